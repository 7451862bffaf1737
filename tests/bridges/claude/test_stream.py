"""Recordings of Claude Code 2.1.358 in, events out."""

import pytest

from tests.bridges.recordings import CWD, RecordingHost, recording
from ullage.bridges.claude import billing, tools
from ullage.bridges.claude.gauge import Gauge
from ullage.bridges.claude.stream import Stream
from ullage.bridges.claude.turns import Turn
from ullage.domain.events import (
    Billed,
    Boundary,
    CompactionFailed,
    CompactionStarted,
    CostTotal,
    Counters,
    Occupancy,
    Quota,
    QuotaWindow,
    TextDelta,
    ToolUpdate,
    TurnEnded,
    Waiting,
)


def replay(frames):
    host = RecordingHost()
    stream = Stream(host, Gauge(host), CWD, lambda: None)
    for frame in frames:
        stream.take(frame)
    return host


def result_of(name):
    return next(frame for frame in recording(f"claude/{name}") if frame["type"] == "result")


def test_each_request_reads_its_whole_input_and_then_its_reply():
    host = replay(recording("claude/tool-run"))
    readings = host.only(Occupancy)
    assert [each.tokens for each in readings] == [30_000, 30_400, 31_000, 31_100, 32_000, 32_050]
    assert len({each.request for each in readings}) == 3
    assert host.only(Billed)[1] == Billed(readings[0].request, 30_000, 400, 15_000, 3_000)
    counts = (("Input", 75_000), ("Output", 550), ("Cache read", 15_000), ("Cache write", 3_000))
    assert host.only(Counters) == [Counters("Turn", counts)]


@pytest.mark.parametrize("streamed", [True, False], ids=["streamed", "in one piece"])
def test_text_and_thinking_are_shown_once(streamed):
    frames = [f for f in recording("claude/tool-run") if streamed or f["type"] != "stream_event"]
    deltas = replay(frames).only(TextDelta)
    assert "".join(each.text for each in deltas if each.kind == "thought") == "Look first."
    assert "".join(each.text for each in deltas if each.kind == "assistant") == "Reading.Done."


def test_tools_have_a_kind_a_title_and_their_outcome():
    calls = {}
    for update in replay(recording("claude/tool-run")).only(ToolUpdate):
        calls.setdefault(update.call, []).append(update)
    (read, was_read), (edit, edited), (shell, ran) = calls.values()

    assert (read.kind, read.title, was_read.state) == ("read", "Read notes.txt", "completed")
    assert (edit.kind, edit.paths) == ("edit", ("/project/notes.txt",))
    assert edited.diff == "--- notes.txt\n+++ notes.txt\n@@ -1,3 +1,3 @@\n one\n-two\n+2\n three"
    assert (shell.kind, shell.title, ran.state) == ("shell", "echo oops; exit 3", "failed")
    assert "oops" in ran.output


def test_a_proposed_edit_shows_every_place_that_it_changes():
    edit = {"old_string": "a", "new_string": "b", "replace_all": True}
    assert tools.edit_diff("Edit", edit, "f", "a\nx\na\n").endswith("-a\n+b\n x\n-a\n+b")
    assert tools.edit_diff("Write", {"content": "new\n"}, "f", "old\n").endswith("-old\n+new")


def test_a_subagent_is_billed_apart_and_shows_only_in_its_call():
    host = replay(recording("claude/subagent"))

    assert max(each.tokens for each in host.only(Occupancy)) == 44_100
    bills = {each.request: each for each in host.only(Billed) if each.subagent}
    assert [each.input for each in bills.values()] == [160_000, 164_500]
    assert list(bills.values())[-1].output == 500
    assert "Surveyed" not in "".join(each.text for each in host.only(TextDelta))
    updates = host.only(ToolUpdate)
    assert len({each.call for each in updates}) == 1
    assert (updates[0].title, updates[-1].output) == ("Subagent: Survey", "Surveyed.")


def test_a_compaction_is_a_boundary_and_its_figures_are_no_reading():
    host = replay(recording("claude/compaction"))
    seen = host.only(CompactionStarted, Boundary, Occupancy, TextDelta, ToolUpdate)
    assert seen == [CompactionStarted(), Boundary()]


def test_a_failed_compaction_fails_although_its_result_says_success():
    host, result = replay(recording("claude/failed-compaction")), result_of("failed-compaction")
    _, ending = Turn("compaction", settled=True).close(result, None)

    assert (result["subtype"], result["is_error"]) == ("success", False)
    assert "400" in host.only(CompactionFailed)[0].reason
    assert ending.outcome == "failed"
    assert not host.only(Boundary)
    assert Turn("compaction", stopping=True).close(result, None) == ([], TurnEnded("cancelled"))


def test_an_api_error_is_a_wait_and_then_a_failure_and_never_a_reply():
    host = replay(recording("claude/rate-limited"))
    _, ending = Turn("prompt").close(result_of("rate-limited"), None)

    assert host.only(Waiting) == [Waiting("The API answered 429. Retry 1 of 1 in 1 s")]
    assert not host.only(TextDelta, Occupancy, Billed)
    assert (ending.outcome, ending.cause) == ("failed", "quota")
    assert "slow down" in ending.error


def test_a_prompt_is_not_ended_by_a_turn_that_claude_started_itself():
    ours, its_own = (f for f in recording("claude/subagent") if f["type"] == "result")
    turn = Turn("prompt", "sent")
    assert not turn.is_ended_by(its_own)
    assert turn.is_ended_by({**its_own, "user_message_uuids": ["sent"]})
    assert not turn.is_ended_by({**ours, "user_message_uuids": ["another"]})
    assert turn.is_ended_by(ours)


def test_a_guessed_price_is_no_cost():
    result = result_of("tool-run")
    assert CostTotal(result["session_id"], pytest.approx(result["total_cost_usd"])) in list(
        billing.turn_totals(result)
    )
    result["modelUsage"]["claude-opus-5-6"]["costBasis"] = "unknown"
    assert [type(event) for event in billing.turn_totals(result)] == [Counters]


def test_rate_limits_become_quota_windows():
    (frame,) = recording("claude/quota")
    five_hours = QuotaWindow("5 hours", 93, 1_900_000_000)
    assert replay([frame]).events == [Quota((five_hours,))]
    weekly = {"unifiedWindows": {"seven_day_opus": {"utilization": 0.4}}}
    windows = billing.quota(frame["rate_limit_info"] | weekly).windows
    assert windows == (five_hours, QuotaWindow("7 days, opus", 40))
