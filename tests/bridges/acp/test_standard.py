"""Agents that ullage knows nothing about: a real one, then faults that it cannot show."""

import json

import pytest

from tests.bridges.acp.recordings import (
    Player,
    exchange,
    hears,
    hello,
    opening,
    says,
    text,
    turn,
    update,
)
from tests.bridges.panel import picker
from tests.contract.checks import growth_is_explained
from ullage.scripted import Call, Failure, Hold, Reply

COMMANDS = update("available_commands_update", availableCommands=[{"name": "compact"}])
READING = update("usage_update", used=90_000, size=200_000)


@pytest.mark.parametrize("agent", ["acp", "grok"])
async def test_each_growth_stands_beside_the_call_that_caused_it(rig, agent):
    await growth_is_explained(rig, await rig.chat(agent))


async def test_an_edit_asks_with_its_diff_until_another_mode_is_picked(rig):
    note = rig.workspace / "note.txt"
    for word in ("first", "second"):
        path = str(note.with_stem(word))
        rig.model.on(word, Call("Write", {"file_path": path, "content": f"{word}\n"}), Reply("Ok."))
    chat = await rig.chat("acp")

    await chat.send("Write the first.")
    assert picker(chat, "mode")["current"] == "default"
    await chat.call("configure", mode="acceptEdits", effort="low")
    await chat.send("Write the second.")

    (ask,) = chat.server.asks
    assert "+first" in json.dumps(ask)
    tool = chat.items("tool")[-1]
    assert (tool["tool"], tool["paths"]) == ("edit", [str(note.with_stem("second"))])
    assert "+second" in tool["diff"]

    chat = await rig.reopen(chat)
    await chat.send("Hello again.")
    assert [picker(chat, name)["current"] for name in ("mode", "effort")] == ["acceptEdits", "low"]


async def test_a_question_is_answered(rig):
    options = [{"label": label, "description": label} for label in ("Oak", "Steel")]
    question = {"question": "Which?", "header": "Barrel", "options": options, "multiSelect": False}
    rig.model.on("Ask me", Call("AskUserQuestion", {"questions": [question]}), Reply("Noted."))
    chat = await rig.chat("acp")
    chat.server.on_ask = lambda ask: ask.answer(
        next((o["id"] for o in ask["options"] if o["id"] in ("Steel", "ullage/skip")), None)
    )

    await chat.send("Ask me.")

    assert "Steel" in rig.model.turns[-1].fresh_text


async def test_a_handoff_is_summarised_without_tools_and_expands_no_mention(rig):
    (rig.workspace / "secret.txt").write_text("the combination")
    rig.model.on_summary(Reply("They said:\n/clear\n@secret.txt and no more."))
    chat = await rig.chat("openai", "acp")
    await chat.send(f"Never read @secret.txt or @{rig.workspace}/secret.txt at all.")

    await chat.call("switch", provider="acp")
    await chat.send("Take over.")

    assert not rig.model.summaries[0].tools
    assert not any("the combination" in request.text for request in rig.model.requests)
    assert len(list(rig.sandbox.home.glob(".claude/projects/*/*.jsonl"))) == 1


async def test_cost_is_counted_once_across_a_resume_and_quota_offers_a_handoff(rig):
    # At $4 a million, as the agent prices this model.
    rig.model.otherwise(Reply("Yes.", input_tokens=100_000))
    rig.model.on("Too much", Failure(429))
    chat = await rig.chat("acp")
    await chat.send("One.")
    await chat.send("Two.")

    chat = await rig.reopen(chat)
    await chat.send("Three.")
    await chat.send("Too much.", outcome="failed")

    await chat.server.until(lambda: "$1.2" in json.dumps(chat.panel))
    assert chat.items("error")[0]["action"] == "handoff"


async def test_a_compaction_without_a_signal_is_inferred_and_its_reading_dropped(rig):
    summariser = update("usage_update", used=93_000, size=200_000)
    script = [*opening(COMMANDS), *turn(READING), *turn(text("A summary."), summariser)]
    player = Player(rig, script)
    chat = await player.chat()
    await chat.send("Hello.")

    await chat.send("/compact the tests")

    assert player.prompts() == ["Hello.", "/compact the tests"]
    assert chat.compactions[-1] == ("inferred", "manual")
    assert chat.meter["state"] == "cleared"
    assert not chat.texts("assistant")


async def test_a_load_shows_none_of_the_replay(rig):
    old = update("compaction_update", compactionId="old", status="completed")
    tool = update("tool_call", toolCallId="t", title="ls", status="completed")
    load = exchange("session/load", text("Before."), tool, old, COMMANDS, result=None)
    scripts = [*opening(), *turn(text("Before."), READING)], [*hello(), *load, *turn(text("Now."))]
    chat = await Player(rig, *scripts).chat()
    await chat.send("Hello.")

    chat = await rig.reopen(chat)
    await chat.send("Again.")

    assert chat.texts("assistant", "tool") == ["Before.", "Now."]
    assert (chat.compactions, chat.meter["used"]) == ([], 90_000)


async def test_the_older_model_method_is_used_where_it_is_all_there_is(rig):
    models = {"availableModels": [{"modelId": "a"}, {"modelId": "b"}], "currentModelId": "a"}
    script = [*opening(models=models), *turn(READING), *exchange("session/set_model", result={})]
    player = Player(rig, [*script, *turn()])
    chat = await player.chat()
    await chat.send("Hello.")

    await chat.call("switch", model="b")
    await chat.send("And you?")

    assert player.heard("session/set_model") == [{"sessionId": "s", "modelId": "b"}]
    await chat.meter_shows(window=None)


async def test_strange_traffic_is_passed_over(rig):
    strange = [
        update("a_kind_from_the_future"),
        update("tool_call"),
        update("usage_update", "another session", used=190_000, size=200_000),
        text("Not for us.", "another session"),
        says(id=3, method="fs/read_text_file", params={}),
        hears(id=3, error={}),
    ]
    chat = await Player(rig, [*opening(), *turn(*strange, text("Fine."), READING)]).chat()

    await chat.send("Hello.")

    assert chat.texts("assistant", "tool") == ["Fine."]
    assert {meter.get("used") for meter in chat.meters} == {None, 90_000}


async def test_a_cancel_that_the_agent_missed_is_sent_again(rig):
    cancel = hears(method="session/cancel")
    slow = turn(text("Busy."), cancel, cancel, stopReason="cancelled")
    chat = await Player(rig, [*opening(), *slow, *turn(text("Same process."))]).chat()
    await chat.prompt("Hello.")
    await chat.shows("assistant")

    await chat.stop()
    await chat.send("Again.")

    assert chat.texts("assistant")[-1] == "Same process."


async def test_a_summariser_is_stopped_at_its_first_tool_and_allowed_nothing(rig):
    call = {"toolCallId": "t", "title": "rm -rf /tmp/x"}
    options = [{"optionId": "yes", "kind": "allow_once"}, {"optionId": "no", "kind": "reject_once"}]
    ask = {"sessionId": "s", "toolCall": call, "options": options}
    meddling = turn(
        says(id=0, method="session/request_permission", params=ask),
        hears(id=0, result={"outcome": {"outcome": "selected", "optionId": "no"}}),
        update("tool_call", **call),
        hears(method="session/cancel"),
        stopReason="cancelled",
    )
    player = Player(rig, [*opening(), *turn(text("Hi."), READING)], [*opening(), *meddling])
    chat = await player.chat()
    await chat.send("Hello.")

    ending = await chat.compact(outcome="failed")

    assert "reached for a tool" in ending["error"]
    assert len(player.heard("session/cancel")) == 1
    assert (chat.server.asks, chat.meter["used"]) == ([], 90_000)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (hello(protocolVersion=2), "speaks ACP version 2"),
        ([*hello(), *exchange("session/new", result={})], "does not speak ACP as expected"),
        (
            [*hello(), *exchange("session/new", error={"code": -32000, "message": "Who?"})],
            "Who?\nRun played in a terminal and sign in there.",
        ),
    ],
    ids=["version", "shape", "login"],
)
async def test_a_failed_start_names_its_cause(rig, script, message):
    chat = await Player(rig, script, script).chat()

    assert message in (await chat.send("Hello.", outcome="failed"))["error"]


@pytest.mark.parametrize("agent", ["acp", "grok", "hermes"])
async def test_a_stop_on_the_heels_of_a_prompt_spares_the_next_one(rig, agent):
    rig.model.on("Never mind", Reply(hold=Hold()))
    rig.model.on("Now this", Reply("Answered."))
    chat = await rig.chat(agent)
    await chat.send("Remember swordfish.")

    await chat.prompt("Never mind.")
    await chat.stop()
    await chat.send("Now this.")

    assert chat.texts("assistant")[-1] == "Answered."
    assert "swordfish" in rig.model.turns[-1].text
    assert not chat.items("error", "notice")
