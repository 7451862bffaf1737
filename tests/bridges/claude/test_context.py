"""Claude's context report, and how it is reconciled with the stream's counts."""

import pytest

from tests.bridges.recordings import RecordingHost, recording
from ullage.bridges.claude import context
from ullage.bridges.claude.gauge import Gauge
from ullage.domain.events import Billed, Boundary, Breakdown, Occupancy, Policy, WindowReported

SUM = 32_000


@pytest.fixture
def report():
    return recording("claude/report")[0]


@pytest.fixture
def host():
    return RecordingHost()


@pytest.fixture
def gauge(host, report):
    made = Gauge(host)
    made.use_model(report["model"])
    return made


@pytest.mark.parametrize(
    ("counted", "expected"), [(SUM + 50, (SUM + 50, "measured")), (SUM - 50, (SUM, "estimated"))]
)
def test_the_larger_of_counts_and_sum_stands(host, gauge, report, counted, expected):
    gauge.count(Billed("request", counted, 0))
    gauge.take_report(report, gauge.now())
    assert host.only(Occupancy)[-1] == Occupancy(*expected, "request", 0)


def test_a_report_never_replaces_a_later_request(host, gauge, report):
    gauge.count(Billed("first", 10_000, 0))
    asked = gauge.now()
    gauge.count(Billed("second", 11_000, 0))
    gauge.take_report(report, asked)
    assert host.only(Occupancy)[-1] == Occupancy(11_000, request="second")
    assert host.only(WindowReported) == [WindowReported(400_000)]


def test_a_report_from_before_a_boundary_is_no_reading(host, gauge, report):
    asked = gauge.now()
    gauge.forget()
    host.emit(Boundary())
    gauge.take_report(report, asked)
    assert not host.only(Occupancy)


def test_a_report_on_the_previous_model_is_dropped(host, gauge, report):
    asked = gauge.now()
    gauge.use_model("claude-haiku-4-5")
    gauge.take_report(report, asked)
    assert not host.only(WindowReported, Policy, Occupancy)


def test_a_resumed_session_reads_its_last_request(host, gauge, report):
    gauge.take_report(report, gauge.now())
    assert host.only(Occupancy) == [Occupancy(32_050, "measured", cycle=0)]


def test_a_fresh_session_is_an_estimate_in_the_window_that_it_will_have(host, gauge):
    (fresh,) = recording("claude/report-fresh")
    gauge.take_report(fresh, gauge.now())
    assert fresh["maxTokens"] == 1_000_000
    assert host.only(WindowReported) == [WindowReported(400_000)]
    assert host.only(Policy)[0].trigger is None
    assert host.only(Occupancy) == [Occupancy(fresh["totalTokens"], "estimated", cycle=0)]


def test_without_a_report_the_window_is_the_capacity_of_the_model(host, gauge):
    gauge.note_capacity({"modelUsage": {gauge.model: {"contextWindow": 200_000}}})
    gauge.do_without_report()
    assert host.only(WindowReported) == [WindowReported(200_000, "catalog")]


def test_a_capacity_that_comes_after_the_report_is_shown(host, gauge, report):
    gauge.take_report(report, gauge.now())
    gauge.note_capacity({"modelUsage": {report["model"]: {"contextWindow": 2_000_000}}})
    diagnostics = {row.label: row.tokens for row in host.only(Breakdown)[-1].diagnostics}
    assert diagnostics["Model capacity"] == 2_000_000


def test_an_older_binary_is_summed_by_name_or_else_by_its_total(report):
    for row in report["categories"]:
        del row["kind"]
    assert context.occupancy(report, None, 0).tokens == SUM
    assert context.occupancy({"totalTokens": 123}, None, 0).tokens == 123


@pytest.mark.parametrize(
    ("change", "trigger"),
    [({}, 367_000), ({"autocompactSource": "auto"}, None), ({"isAutoCompactEnabled": False}, None)],
)
def test_only_a_threshold_that_claude_acts_on_is_a_trigger(report, change, trigger):
    policy = context.policy(report | change)
    assert (policy.trigger, policy.enforced) == (trigger, trigger is not None)


def test_the_window_of_an_unknown_model_is_a_guess(report):
    assert context.window(report | {"autocompactSource": "unknown-model"}).source == "static"


def test_categories_have_their_use_their_details_and_diagnostics(report):
    breakdown = context.breakdown(report, 1_000_000, 0)
    rows = {row.label: row for row in breakdown.categories}

    assert {label: row.use for label, row in rows.items() if row.use != "used"} == {
        "System tools (deferred)": "deferred",
        "Autocompact buffer": "reserved",
        "Free space": "free",
    }
    assert [row.label for row in rows["Memory files"].details] == ["/project/CLAUDE.md"]
    assert [row.label for row in rows["Custom agents"].details] == ["tester"]
    assert rows["Skills"].details[-1].label == "Slash commands, together"
    results = next(row for row in rows["Messages"].details if row.label == "Tool results")
    assert (results.details[0].label, results.details[0].tokens) == ("Edit", 53)
    figures = {row.label: row.tokens for row in breakdown.diagnostics}
    assert figures["Sum of active categories"] == figures["Reported total"] == SUM
    assert (figures["Max tokens"], figures["Model capacity"]) == (400_000, 1_000_000)
    assert figures["API usage: output"] == 50


def test_a_large_tool_result_can_foretell_a_compaction(gauge, report):
    gauge.take_report(report, gauge.now())
    gauge.count(Billed("request", 360_000, 0))
    assert not gauge.compacts_after(1_000)
    assert gauge.compacts_after(30_000)
