"""Recordings of Pi 1.11.0 in, events out."""

import json

import pytest

from tests.bridges.recordings import CWD, recording
from ullage.bridges.pi import tools
from ullage.bridges.pi.sentinel import RequestEditor
from ullage.bridges.pi.translate import Translator, failure
from ullage.bridges.pi.wire import PiEnvelope
from ullage.domain.events import (
    Billed,
    Boundary,
    CompactionFailed,
    CompactionStarted,
    ContextCleared,
    Counters,
    Occupancy,
    Policy,
    Resumable,
    TextDelta,
    ToolUpdate,
    Waiting,
)


def replay(name, translator=None):
    translator, events = translator or Translator(CWD, "run"), []
    for call in map(PiEnvelope().unwrap, recording(f"pi/{name}")):
        events += translator.translate(call["method"], call["params"])
    return events


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]


def report_state(translator, file="a.jsonl", window=200_000, enabled=True):
    state = {
        "sessionFile": file,
        "model": {"provider": "lab", "id": "m", "contextWindow": window},
        "compaction": {"enabled": enabled, "reserveTokens": 16_384},
    }
    status = {"statusKey": "ullage:state", "statusText": json.dumps(state)}
    return list(translator.translate("setStatus", status))


def test_each_request_of_a_tool_run_is_read_once_with_its_cache():
    events = replay("tool-run")

    readings = only(Occupancy, events)
    assert [reading.tokens for reading in readings] == [10_011, 11_017, 12_002]
    assert len({reading.request for reading in readings}) == 3
    bill = only(Billed, events)[0]
    assert (bill.input, bill.cache_read, bill.output) == (10_000, 5_000, 11)
    assert bill.cost == pytest.approx((5_000 * 3 + 5_000 * 0.3 + 11 * 15) / 1e6)
    assert dict(only(Counters, events)[0].values)["Input"] == 5_000
    assert len(only(Resumable, events)) == 1


def test_text_thinking_and_calls_are_told_apart():
    events = replay("tool-run")

    said = {"thought": "", "assistant": ""}
    for delta in only(TextDelta, events):
        said[delta.kind] += delta.text
    assert said == {"thought": "Read first.", "assistant": "Looking.Done."}
    calls = only(ToolUpdate, events)
    assert [(call.kind, call.title, call.paths) for call in calls if call.title] == [
        ("shell", "cat a.txt", None),
        ("edit", "Edit a.txt", ("/project/a.txt",)),
    ]
    shell, edit = (call for call in calls if call.state == "completed")
    assert shell.output == "one\n"
    assert "-one\n+two" in edit.diff


def test_a_call_id_that_a_later_reply_uses_again_names_a_new_call():
    translator = Translator(CWD, "run")

    calls = only(ToolUpdate, replay("tool-run", translator) + replay("tool-run", translator))

    assert len({call.call for call in calls}) == 4


def test_retries_are_waits_and_their_zeros_are_no_reading():
    events = replay("retries", translator := Translator(CWD, "run"))

    assert events == [Waiting(f"Pi is retrying ({n} of 3): 429: slow down") for n in (1, 2, 3)]
    assert failure(translator.error).cause == "quota"


def test_a_summary_is_billed_and_never_metered():
    events = replay("compaction-after-reply")

    assert [reading.tokens for reading in only(Occupancy, events)] == [190_008]
    started, bill, boundary = events[-3:]
    assert started == CompactionStarted()
    assert bill.input == 2 * 172_000
    assert isinstance(boundary, Boundary)
    assert "The story so far." in boundary.summary


def test_a_failed_compaction_has_no_boundary():
    started, failed = replay("failed-compaction")

    assert (type(started), type(failed)) == (CompactionStarted, CompactionFailed)
    assert failed.reason.endswith("400: no summary today")


@pytest.mark.parametrize(
    ("message", "cause", "shown"),
    [
        ('401 {"error":{"message":"bad key"}}', "login", "401 bad key\nRun `pi`"),
        ("No API key found for lab.\n\nSee /some/docs", "login", "for lab.\nRun `pi`"),
        ('402: {"message":"no credit"}', "quota", "402: no credit"),
        ('400: {"message":"too big","code":"context_length_exceeded"}', "overflow", "too big"),
        ("The prompt is too long: 429 tokens over", "overflow", "429 tokens"),
        ("Connection error. {not json", None, "Connection error. {not json"),
    ],
)
def test_an_error_names_its_cause(message, cause, shown):
    ending = failure(message)

    assert ending.cause == cause
    assert shown in ending.error


@pytest.mark.parametrize(
    ("window", "enabled", "trigger"),
    [(200_000, True, 183_616), (8_000, True, None), (1, False, None)],
)
def test_the_trigger_is_shown_only_where_pi_acts_on_one(window, enabled, trigger):
    (policy,) = only(Policy, report_state(Translator(CWD, "run"), window=window, enabled=enabled))

    assert (policy.enabled, policy.trigger, policy.enforced) == (enabled, trigger, bool(trigger))


def test_moving_to_another_session_clears_the_context():
    translator = Translator(CWD, "run")

    cleared = [ContextCleared() in report_state(translator, file) for file in ("a", "a", "b")]

    assert cleared == [False, False, True]


def test_cache_warming_is_billed_and_never_metered():
    usage = {"input": 0, "output": 0, "cacheRead": 500, "cacheWrite": 0, "cost": {"total": 0}}
    event = {"entry": {"type": "usage", "provider": "lab", "model": "m", "usage": usage}}

    (bill,) = Translator(CWD, "run").translate("entry_appended", event)

    assert (bill.input, bill.cache_read, bill.cost) == (500, 500, None)


@pytest.mark.parametrize(
    ("mode", "name", "read_only", "ordinary", "asks"),
    [
        ("ask", "bash", False, False, True),
        ("ask", "write", False, True, True),
        ("ask", "read", False, False, False),
        ("ask", "mcp__db__drop", False, False, True),
        ("ask", "mcp__db__query", True, False, False),
        ("edit", "edit", False, True, False),
        ("edit", "edit", False, False, True),
        ("edit", "bash", False, False, True),
        ("auto", "bash", False, False, False),
    ],
)
def test_what_asks_in_each_mode(mode, name, read_only, ordinary, asks):
    request = {"toolName": name, "readOnly": read_only}
    call = tools.describe("1", name, {}, CWD)

    assert tools.needs_permission(mode, call, request, is_ordinary_file=ordinary) is asks


@pytest.mark.parametrize(
    ("edits", "changes"),
    [
        ([("c", "a"), ("a", "c")], ["+c", "+b", " a", "-b", "-c"]),
        ([("b", "B")], [" a", "-b", "+B", " c"]),
        ([("loose", "tight")], ["-loose", "+tight"]),
    ],
)
def test_an_edit_is_previewed_against_the_file_as_it_is(edits, changes):
    arguments = {"edits": [{"oldText": old, "newText": new} for old, new in edits]}

    assert tools.proposed_diff("edit", "f", "a\nb\nc\n", arguments).split("\n")[3:] == changes


def note(name, tier, at=10):
    return {"name": name, "at": at, "text": f"usage crossed {tier}%."}


def test_a_tier_is_said_by_whichever_sentinel_came_first():
    editor, theirs = RequestEditor(), [note("early", 80)]
    first = editor.edit({"last": "m1", "notes": theirs}, 0, "ours: 80%")
    second = editor.edit({"last": "m2", "notes": theirs}, 0, "ours: 90%")
    third = editor.edit({"last": "m3", "notes": [*theirs, note("late", 90)]}, 0, None)

    assert first == {"add": [], "hide": []}
    assert second == {"add": [{"after": "m2", "text": "ours: 90%"}], "hide": []}
    assert third == {"add": second["add"], "hide": ["late"]}


def test_no_line_outlives_a_compaction():
    editor = RequestEditor()
    editor.edit({"last": "m1", "notes": []}, 0, "ours: 90%")
    notes = [note("stale", 80, at=10), note("fresh", 80, at=30)]

    answer = editor.edit({"last": "m2", "notes": notes, "compactedAt": 20}, 1, None)

    assert answer == {"add": [], "hide": ["stale"]}
