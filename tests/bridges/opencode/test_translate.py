"""Recordings of OpenCode 1.19.5 in, events out."""

import pytest

from tests.bridges.recordings import CWD, recording
from ullage.bridges.opencode.tools import tool_update
from ullage.bridges.opencode.translate import Translator, broken_compaction, ending_of
from ullage.domain.events import (
    Billed,
    Boundary,
    CompactionFailed,
    CompactionStarted,
    Occupancy,
    TextDelta,
    ToolUpdate,
    TurnEnded,
    TurnStarted,
)


def recorded(name):
    return [(event["type"], event["properties"]) for event in recording(f"opencode/{name}")]


def replay(name):
    """What each recorded event gives."""
    translator, events = Translator(CWD), recorded(name)
    translator.session = events[0][1]["sessionID"]
    return [list(translator.translate(kind, event)) for kind, event in events]


def only(kinds, batches):
    return [event for batch in batches for event in batch if isinstance(event, kinds)]


def test_each_request_of_a_tool_run_is_read_once_with_its_cache_and_reasoning():
    events = replay("tool-run")

    readings = only(Occupancy, events)
    assert [reading.tokens for reading in readings] == [10_011, 11_016, 12_002]
    assert len({reading.request for reading in readings}) == 3
    assert all(reading.after_tools for reading in readings)
    bill = only(Billed, events)[0]
    assert (bill.input, bill.cache_read, bill.output) == (10_000, 5_000, 11)
    assert bill.cost == pytest.approx((5_000 * 3 + 5_000 * 0.3 + 11 * 15) / 1e6)


def test_text_thinking_and_calls_are_told_apart_and_the_prompt_is_not_echoed():
    events = replay("tool-run")

    said = {"thought": "", "assistant": ""}
    for delta in only(TextDelta, events):
        said[delta.kind] += delta.text
    assert said == {"thought": "Read first.", "assistant": "Looking.Done."}
    shell, write = (call for call in only(ToolUpdate, events) if call.state == "completed")
    assert (shell.kind, shell.title, shell.output) == ("shell", "cat a.txt", "one\n")
    assert (write.kind, write.title, write.paths) == ("edit", "Write a.txt", ("/project/a.txt",))
    assert write.diff.startswith("--- a.txt\n+++ a.txt\n@@")
    assert "-one\n+two" in write.diff


def test_a_subagent_is_billed_apart_and_never_metered():
    events = replay("subagent")

    assert [reading.tokens for reading in only(Occupancy, events)] == [40_021, 43_003]
    assert [bill.input for bill in only(Billed, events) if bill.subagent] == [165_000, 166_000]
    assert "".join(delta.text for delta in only(TextDelta, events)) == "One file."
    calls = only(ToolUpdate, events)
    assert len({call.call for call in calls}) == 1
    assert "ls" in [call.output for call in calls]
    assert only(TurnEnded, events) == [TurnEnded("completed")]


@pytest.mark.parametrize(
    ("name", "outcome", "cause"), [("abort", "cancelled", None), ("login-error", "failed", "login")]
)
def test_a_run_that_goes_idle_twice_ends_at_the_second(name, outcome, cause):
    events = replay(name)
    _, second = (
        n for n, (_, event) in enumerate(recorded(name)) if event.get("status") == {"type": "idle"}
    )

    assert [type(each) for each in only((TurnStarted, TurnEnded, Occupancy), events)] == [
        TurnStarted,
        TurnEnded,
    ]
    (ending,) = events[second]
    assert (ending.outcome, ending.cause) == (outcome, cause)


def test_an_overflow_that_is_compacted_away_does_not_fail_the_turn():
    events = replay("overflow")

    started, boundary, reading, ending = only(
        (CompactionStarted, Boundary, Occupancy, TurnEnded), events
    )
    assert (started, boundary) == (CompactionStarted(), Boundary("The story so far."))
    assert (reading.tokens, ending) == (24_002, TurnEnded("completed"))
    assert [bill.input for bill in only(Billed, events)] == [172_000, 24_000]
    assert "".join(delta.text for delta in only(TextDelta, events)) == "Fine."


def test_a_failed_compaction_has_no_boundary():
    events = only((CompactionFailed, Boundary, TurnEnded), replay("failed-compaction"))

    assert events == [CompactionFailed("no summary today"), TurnEnded("failed", "no summary today")]


def test_an_error_that_only_its_words_explain_has_a_cause():
    data = {"statusCode": 400, "message": "Your credit balance is too low"}

    assert ending_of({"name": "APIError", "data": data}).cause == "quota"


def request(name):
    return {"info": {"id": name, "summary": {"diffs": []}}, "parts": [{"type": "compaction"}]}


def summary(parent, **fields):
    return {
        "info": {"id": f"of-{parent}", "parentID": parent, "summary": True, **fields},
        "parts": [],
    }


@pytest.mark.parametrize(
    ("messages", "broken"),
    [
        ([request("a"), summary("a", finish="stop")], []),
        ([summary("a", finish="stop"), request("b")], ["b"]),
        ([request("a"), summary("a")], ["of-a", "a"]),
        ([request("a"), summary("a", finish="error", error={"name": "x"})], ["of-a", "a"]),
    ],
)
def test_only_an_unfinished_compaction_is_taken_out(messages, broken):
    assert broken_compaction(messages) == broken


def completed(tool, **metadata):
    state = {"status": "completed", "input": {}, "output": "", "metadata": metadata}
    return tool_update({"id": "1", "tool": tool, "state": state}, CWD)


def test_a_patch_names_every_file_that_it_touches():
    files = [{"filePath": "/project/a"}, {"filePath": "/project/b", "movePath": "/other/c"}]

    call = completed("apply_patch", diff="--- a\n", files=files)

    assert (call.title, call.paths) == (
        "Edit a, b, /other/c",
        ("/project/a", "/project/b", "/other/c"),
    )


def test_a_command_that_exits_with_an_error_has_failed():
    assert [completed("bash", exit=code).state for code in (0, 2)] == ["completed", "failed"]
