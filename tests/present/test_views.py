import json
from dataclasses import replace

import pytest

from ullage.domain import growth, usage
from ullage.domain.asks import Approval, Permission
from ullage.domain.events import (
    Breakdown,
    BudgetReported,
    Figure,
    Occupancy,
    Policy,
    Quota,
    QuotaWindow,
    WindowReported,
)
from ullage.domain.ledger import Ledger
from ullage.domain.transcript import Item
from ullage.domain.usage import Usage
from ullage.present import numbers
from ullage.present.asks import ask_view
from ullage.present.chat import item_view
from ullage.present.panel import usage_views

WINDOW = WindowReported(200_000)


def after(*events, state=None):
    state = state or Usage()
    for event in events:
        state, _ = usage.step(state, event, 1.0, may_infer=False)
    return state


def views(*events):
    meter, panel = usage_views(after(*events), [80, 90])
    return meter, panel, {s.id: {row.label: row for row in s.rows} for s in panel.sections}


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        (950, "950"),
        (1_000, "1k"),
        (4_249, "4.2k"),
        (9_960, "10k"),
        (41_499, "41k"),
        (999_499, "999k"),
        (999_500, "1M"),
        (1_234_567, "1.2M"),
        (-2_000, "-2k"),
    ],
)
def test_counts_are_shortened(tokens, text):
    assert numbers.short(tokens) == text


@pytest.mark.parametrize(
    ("events", "text", "severity"),
    [
        ([], "no reading", "normal"),
        ([WINDOW], "no reading · ?/200k", "normal"),
        ([Occupancy(8_000)], "8k · window unknown", "normal"),
        ([WINDOW, Occupancy(12)], "<1% · 12/200k", "normal"),
        ([WINDOW, Occupancy(124_000)], "62% · 124k/200k", "normal"),
        ([WINDOW, Occupancy(160_000, "estimated")], "~80% · ~160k/200k", "warning"),
        ([WindowReported(200_000, "static"), Occupancy(20_000)], "~10% · 20k/~200k", "normal"),
        ([WINDOW, Occupancy(199_700)], "99% · 200k/200k", "critical"),
        ([WINDOW, Occupancy(248_107)], "100% · 200k/200k", "critical"),
        (
            [WindowReported(400_000), BudgetReported(258_400), Occupancy(207_000)],
            "52% · 207k/400k · 51k left",
            "warning",
        ),
    ],
)
def test_the_meter_reads(events, text, severity):
    meter, *_ = views(*events)
    assert (meter.text, meter.severity) == (text, severity)


def test_a_count_above_the_window_is_capped_and_shown_whole_under_diagnostics():
    meter, panel, rows = views(WINDOW, Occupancy(248_107))
    assert (meter.used, meter.percent, panel.bar.fraction) == (200_000, 100, 1)
    assert rows["diagnostics"]["Reported occupancy"].exact == "248,107 tokens"


def test_categories_divide_the_bar_and_unused_ones_have_no_share():
    figures = Figure("Tools", 20_000), Figure("Messages", 30_000), Figure("Free", 9, use="free")
    _, panel, rows = views(WINDOW, Occupancy(60_000), Breakdown(figures))
    assert [segment.fraction for segment in panel.bar.segments] == [0.1, 0.15, 0.05]
    assert [row.percent for row in rows["breakdown"].values()] == ["10%", "15%", "5%", None]
    assert rows["breakdown"]["Free"].note == "not in use"


def test_only_an_enforced_trigger_is_marked_and_counted_down_to():
    for enforced, label in ((True, "Trigger"), (False, "Configured threshold")):
        policy = Policy(trigger=167_000, enforced=enforced)
        _, panel, rows = views(WINDOW, Occupancy(100_000), policy)
        assert rows["policy"][label].tokens == 167_000
        assert rows["policy"]["Automatic"].value == "unknown"
        assert ("Until the trigger" in rows["policy"]) == enforced
        assert any(mark.kind == "trigger" for mark in panel.bar.marks) == enforced


def test_a_push_stays_small_in_a_long_chat_with_many_tools():
    tools = tuple(Figure(f"mcp__server__a_long_tool_name_{n}", 100 + n) for n in range(400))
    categories = tuple(Figure(f"Category {n}", 9_000, details=tools) for n in range(8))
    state = after(WINDOW, Breakdown(categories))
    for n in range(1_000):
        for call in range(7):
            cause = growth.Cause(n * 9 + call, "shell", "x" * 80)
            state = replace(state, growth=growth.note_cause(state.growth, cause))
        state = after(Occupancy(100_000 + n * 7, request=f"abcdef:msg_{n:024}"), state=state)
    meter, panel = usage_views(state, [80, 90])
    assert len(json.dumps([meter.to_wire(), panel.to_wire()])) < 32_000
    children = next(s for s in panel.sections if s.id == "breakdown").rows[0].children
    assert sum(row.tokens for row in children) == sum(tool.tokens for tool in tools)


def test_no_control_sequence_reaches_a_client():
    nasty = "a\x1b]0;title\x07b\x1b[31mc\x9b\r\x00"
    shown = item_view(Item("tool", nasty, output=nasty, diff=nasty, title=nasty)).to_wire()
    shown["reply"] = item_view(Item("assistant", nasty)).text
    assert shown["output"] == "abc\ufffd\ufffd"
    assert not set("".join(shown.values())) & set("\x1b\x07\x9b\r\x00")


def test_a_command_to_approve_hides_nothing():
    permission = Permission("Run", command="rm -r ~ \r\x1b[2Kecho \u202ehi")
    ask = ask_view("chat", "ask", Approval(permission, "this command", ()))
    assert ask.detail == r"rm -r ~ \r\x1b[2Kecho \u202ehi"


def test_a_quota_is_unknown_once_its_window_has_reset():
    windows = QuotaWindow("5 hours", 100, 1_000), QuotaWindow("Week", 93, 4_000_000_000)
    _, panel = usage_views(Usage(ledger=Ledger(quota=Quota(windows))), [])
    shown = [(row.value, row.severity) for row in panel.summary if row.id.startswith("quota")]
    assert shown == [("unknown", None), ("93% used", "critical")]
