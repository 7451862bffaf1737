"""Updates in, events out."""

from pathlib import Path

import pytest

from tests.bridges.acp.recordings import text, update
from ullage.bridges.acp.files import disarm_mentions
from ullage.bridges.acp.translate.crewcoder import CrewCoderTranslator
from ullage.bridges.acp.translate.failures import explain
from ullage.bridges.acp.translate.grok import GrokTranslator
from ullage.bridges.acp.translate.hermes import HermesTranslator
from ullage.bridges.acp.translate.options import Options
from ullage.bridges.acp.translate.standard import Translator
from ullage.bridges.acp.translate.tools import ToolCalls
from ullage.bridges.rpc import RpcError
from ullage.domain.errors import AgentError
from ullage.domain.events import (
    Billed,
    Boundary,
    CompactionFailed,
    CompactionStarted,
    CostTotal,
    Counters,
    Notice,
    Occupancy,
    TextDelta,
    TurnEnded,
    WindowReported,
)

WORK = Path("/work")
DONE = {"stopReason": "end_turn"}


def translator(kind=Translator, resume_id="s"):
    return kind("Agent", WORK, resume_id)


def run(agent, *entries, result=DONE, kind="prompt"):
    agent.begin(kind).sent = True
    messages = (entry["msg"] for entry in entries)
    events = [event for m in messages for event in agent.notification(m["method"], m["params"])]
    return events + agent.end(result)


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]


def reading(used, **fields):
    return update("usage_update", used=used, size=200_000, **fields)


def compaction(status, **fields):
    return update("compaction_update", compactionId="c", status=status, **fields)


def test_readings_share_a_name_until_a_tool_has_finished():
    call, end = update("tool_call", toolCallId="t"), {"toolCallId": "t", "status": "completed"}
    entries = reading(100), call, reading(120), update("tool_call_update", **end), reading(300)

    first, refined, second = only(Occupancy, run(translator(), *entries, reading(300)))

    assert first.request == refined.request != second.request


def test_a_prompts_result_is_never_a_reading():
    events = run(translator(), result=DONE | {"usage": {"inputTokens": 9, "totalTokens": 9}})
    assert events == [Counters("Latest prompt result", (("Input", 9),)), TurnEnded("completed")]


def test_a_reading_before_any_prompt_is_an_estimate():
    events = translator().update(reading(5_000)["msg"]["params"]["update"])
    assert only(Occupancy, events) == [Occupancy(5_000, "estimated")]


def test_only_dollars_are_a_cost():
    costs = (reading(1, cost={"amount": 2, "currency": currency}) for currency in ("EUR", "USD"))
    assert only(CostTotal, run(translator(), *costs)) == [CostTotal("s", 2)]


def test_nothing_is_a_reading_from_a_compaction_until_the_model_speaks():
    chunk = update("compaction_summary_chunk", compactionId="c", content={"text": "Digest"})
    during = compaction("in_progress"), reading(172_000), chunk, compaction("completed")
    after = compaction("completed"), reading(2_675), text("On."), reading(24_000)

    events = run(translator(), *during, *after)

    assert only(CompactionStarted | Boundary, events) == [CompactionStarted(), Boundary("Digest")]
    assert [each.tokens for each in only(Occupancy, events)] == [24_000]


def test_a_failed_automatic_compaction_lets_the_turn_go_on():
    events = run(translator(), compaction("in_progress"), compaction("failed", error="Too big"))
    assert events[1:] == [CompactionFailed("Too big"), TurnEnded("completed")]


@pytest.mark.parametrize(
    "entries", [[compaction("in_progress")], [text("Error: not enough messages")]]
)
def test_a_doubtful_compaction_is_not_inferred(entries):
    events = run(translator(), *entries, kind="compaction")
    assert (only(Boundary, events), events[-1].outcome) == ([], "failed")


def test_a_reply_that_only_looks_like_an_error_is_kept():
    lookalike = "Error: this is what your program prints"
    for entries in ([text(lookalike)], [text(lookalike), text(".")]):
        assert only(TextDelta, run(translator(), *entries))[0].text == lookalike
    assert run(translator(), text(lookalike), result=AgentError("No")) == [
        TurnEnded("failed", "No")
    ]


@pytest.mark.parametrize(
    ("reason", "outcome", "notices"),
    [("max_tokens", "completed", 1), ("refusal", "failed", 0), ("cancelled", "cancelled", 0)],
)
def test_every_stop_reason_is_told(reason, outcome, notices):
    events = run(translator(), result={"stopReason": reason})
    assert (events[-1].outcome, len(only(Notice, events))) == (outcome, notices)


@pytest.mark.parametrize(
    ("message", "data", "said", "cause"),
    [
        ("Internal error", "HTTP 429: wait", "HTTP 429: wait", "quota"),
        ("Internal error", {"details": "prompt is too long"}, "prompt is too long", "overflow"),
        ("Internal error: No", {"errorKind": "rate_limit"}, "No", "quota"),
        ("Invalid params", {"reason": "not running"}, "Invalid params: not running", None),
        ("Internal error", {"detail": "line 429 is wrong"}, "line 429 is wrong", None),
        ("Internal error", {"message": "Unauthorized (401)"}, "Unauthorized (401)", "login"),
        ("Internal error", None, "Agent had an internal error.", None),
    ],
)
def test_an_error_gives_its_useful_words_and_its_cause(message, data, said, cause):
    error = explain(RpcError(-32603, message, data), "Agent")
    assert (str(error).splitlines()[0], error.cause) == (said, cause)


def test_a_permission_gathers_what_the_call_said_earlier():
    calls = ToolCalls(WORK)
    edit = {"type": "diff", "path": "a.py", "oldText": "x", "newText": "y"}
    calls.update({"toolCallId": "e", "title": "Edit", "kind": "edit", "content": [edit]})
    calls.update({"toolCallId": "s", "kind": "execute", "rawInput": {"command": ["rm", "a b"]}})
    calls.update({"toolCallId": "m", "title": "Send", "rawInput": {"to": "all"}})

    edited, shell, other = (calls.permission({"toolCallId": name}, str) for name in "esm")

    assert (edited.diff.splitlines()[-2:], edited.paths) == (["-x", "+y"], ("/work/a.py",))
    assert shell.command == "rm 'a b'"
    assert '"to": "all"' in other.detail


def test_config_options_win_over_the_older_lists_and_may_be_grouped():
    options = Options()
    group = {"group": "g", "options": [{"value": "a", "name": "A"}]}
    effort = {"id": "e", "category": "thought_level", "options": [{"value": "low"}]}
    model = {"id": "m", "category": "model", "currentValue": "a", "options": [group]}
    options.read({"models": {"availableModels": []}, "configOptions": [model, effort]})
    assert options.request("model", "a")[1] == {"configId": "m", "value": "a"}
    assert options.has("model", "a")

    options.read({"configOptions": [model]})
    assert options.request("effort", "low") is None


@pytest.mark.parametrize(("current", "start"), [("auto", "default"), ("plan", None)])
def test_only_a_bolder_mode_gives_way_to_asking(current, start):
    options = Options()
    options.read({"modes": {"availableModes": [{"id": "default"}], "currentModeId": current}})
    assert options.asking_mode() == start


def test_only_mentions_of_real_files_are_touched(tmp_path):
    (tmp_path / "a.txt").touch()
    harmless = f"@property me@a.txt @{'x' * 5000} @\0"
    assert disarm_mentions(harmless, tmp_path) == harmless
    assert disarm_mentions("(@a.txt:1-2 @@a.txt", tmp_path) == "(@\u2060a.txt:1-2 @@\u2060a.txt"


def test_grok_ignores_a_replayed_compaction():
    params = {"sessionId": "s", "update": {"sessionUpdate": "auto_compact_completed"}}
    grok, method = translator(GrokTranslator), "_x.ai/session_notification"
    assert grok.notification(method, params | {"_meta": {"isReplay": True}}) == []
    assert grok.notification(method, params) == [Boundary()]


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        ("Context compressed: 38 -> 12 messages\n~13,410 -> ~12,521 tokens", "completed"),
        ("Context compressed: 12 -> 12 messages\n~99,610 -> ~16,171 tokens", "completed"),
        ("Context compressed: 2 -> 2 messages\n~12,010 -> ~11,990 tokens", "failed"),
        ("Context compressed: 2 -> 2 messages", "failed"),
        ("Nothing to compress", "failed"),
        ("Compression failed: no", "failed"),
    ],
)
def test_hermes_has_compacted_only_when_its_history_has_shrunk(said, outcome):
    events = run(translator(HermesTranslator), text(said), kind="compaction")
    assert (events[-1].outcome, bool(only(Boundary, events))) == (outcome, outcome == "completed")


def test_hermes_names_its_compact_command_and_admits_a_guessed_window():
    hermes = translator(HermesTranslator)
    commands = update("available_commands_update", availableCommands=[{"name": "compress"}])
    run(hermes, commands, update("usage_update", used=1, size=256_000))
    assert hermes.compact_command == "compress"
    assert hermes.window({}) == [WindowReported(256_000, "static")]


def test_hermes_signals_a_compaction_that_split_its_session():
    origin = {"hermes": {"sessionProvenance": {"reason": "compression"}}}
    events = run(translator(HermesTranslator), update("session_info_update", _meta=origin))
    assert only(Boundary, events) == [Boundary()]


def crew_turn(crew, model="anthropic:claude", window=200_000, last=321, **totals):
    entry = {"providerId": model.partition(":")[0], **totals}
    usage = {"lastInputTokens": last, "contextWindow": window, "byModel": {model: entry}, **totals}
    return run(crew, result=DONE | {"_meta": {"crewcoder/usage": usage}, "usage": {"turns": 0}})


def test_crewcoder_on_anthropic_adds_the_cache_of_a_single_call_even_after_a_resume():
    crew = translator(CrewCoderTranslator)
    events = crew_turn(crew, inputTokens=321, cachedInputTokens=2_888, turns=1)
    assert [(each.tokens, each.basis) for each in only(Occupancy, events)] == [(3_209, "measured")]

    crew = translator(CrewCoderTranslator, crew.resume_id)
    totals = {"inputTokens": 10_321, "cachedInputTokens": 172_888, "turns": 2}
    events = crew_turn(crew, last=10_000, **totals)
    assert crew.session_id == "s"
    assert only(Occupancy, events)[0].tokens == only(Billed, events)[0].input == 180_000


def test_crewcoder_on_anthropic_gives_a_lower_bound_for_several_calls():
    totals = {"inputTokens": 900, "outputTokens": 60, "cachedInputTokens": 9_000, "turns": 3}
    (bound,) = only(Occupancy, crew_turn(translator(CrewCoderTranslator), **totals))
    assert (bound.tokens, bound.new_output) == (321, 60)


@pytest.mark.parametrize("last", [0, None])
def test_crewcoder_without_a_last_input_has_counters_and_no_reading(last):
    events = crew_turn(translator(CrewCoderTranslator), last=last, inputTokens=50_000, turns=2)
    assert not only(Occupancy, events)
    assert only(Counters, events) == [Counters("Session", (("Input", 50_000),))]


def test_crewcoder_does_not_lend_one_models_window_to_the_next():
    crew = translator(CrewCoderTranslator)
    turns = [("x:known", 200_000), ("x:unknown", 200_000), ("x:other", 64_000)]
    windows = [only(WindowReported, crew_turn(crew, *each, turns=1)) for each in turns]
    assert windows == [[WindowReported(200_000)], [], [WindowReported(64_000)]]
