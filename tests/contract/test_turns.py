"""Streams, tools, permissions, Stop and errors."""

from contextlib import suppress

import psutil
import pytest

from tests.contract.checks import answers, each_agent, meter_agrees
from ullage.scripted import Failure, Hold, Reply, Shell

AWKWARD = 'Lines\u2028and\u2029breaks, "quotes", <tags> & 100% of 🛢️.\n\n```py\nx = 1\n```'
DESTRUCTIVE = "rm -rf junk"


@pytest.fixture
def junk(rig):
    folder = rig.workspace / "junk"
    folder.mkdir()
    return folder


@each_agent()
async def test_a_reply_streams_before_it_ends_and_arrives_whole(rig, agent):
    unfinished = Hold()
    rig.model.on("Greet me", Reply(AWKWARD, thinking="They want a greeting.", stall=unfinished))
    chat = await rig.chat(agent.name)

    await chat.prompt("Greet me, please.")
    await chat.shows("assistant", "Lines")
    assert chat.status["state"] == "working"
    assert not chat.endings
    unfinished.release()
    await chat.ended()
    await chat.reaches("idle")

    thought = [("thought", "They want a greeting.")] if agent.shows_thinking else []
    thread = [(i["kind"], i["text"].strip()) for i in chat.items("user", "thought", "assistant")]
    assert thread == [("user", "Greet me, please."), *thought, ("assistant", AWKWARD)]
    assert len(chat.endings) == len(rig.model.turns) == 1
    assert not chat.items("error")


@each_agent(lambda agent: agent.has_tools)
async def test_a_tool_call_shows_its_command_and_output(rig, agent):
    (rig.workspace / "notes.txt").write_text("the barrel is half full\n")
    look = Reply("Let me look.", calls=[Shell("cat notes.txt")])
    rig.model.on("Read my notes", look, Reply("Half full."))
    chat = await rig.chat(agent.name)

    await chat.send("Read my notes.")

    before, tool, after = chat.items("assistant", "tool")
    assert (before["text"].strip(), after["text"].strip()) == ("Let me look.", "Half full.")
    assert (tool["tool"], tool["text"], tool["state"]) == ("shell", "cat notes.txt", "completed")
    assert "the barrel is half full" in tool["output"]
    assert "the barrel is half full" in rig.model.turns[-1].fresh_text


@each_agent(lambda agent: agent.has_tools and agent.asks_permission)
async def test_a_command_runs_only_once_allowed(rig, agent, junk):
    rig.model.on("Tidy up", agent.guarded(DESTRUCTIVE), Reply("Tidied."))
    chat = await rig.chat(agent.name)
    chat.server.on_ask = None

    await chat.prompt("Tidy up.")
    ask = await chat.server.asked()
    await chat.reaches("asking")
    assert ask["kind"] == "permission"
    assert DESTRUCTIVE in ask["detail"]
    assert junk.exists()
    ask.answer("allowOnce")
    await chat.ended()

    assert not junk.exists()
    assert [tool["state"] for tool in chat.items("tool")] == ["completed"]
    assert len(chat.server.asks) == 1


@each_agent(lambda agent: agent.has_tools and agent.asks_permission)
async def test_a_denied_or_withdrawn_command_never_runs(rig, agent, junk):
    rig.model.on("Tidy up", agent.guarded(DESTRUCTIVE), Reply("I left it."))
    rig.model.on("Try again", agent.guarded(f"{DESTRUCTIVE} litter"))
    chat = await rig.chat(agent.name)
    chat.server.on_ask = None

    await chat.prompt("Tidy up.")
    (await chat.server.asked()).answer("deny", text="I still need that.")
    ending = await chat.ended("completed" if agent.goes_on_after_denial else None)
    assert ending["outcome"] != "failed"
    assert [tool["state"] for tool in chat.items("tool")] in (["failed"], ["interrupted"])

    await chat.prompt("Try again.")
    ask = await chat.server.asked()
    await chat.stop()
    await chat.server.until(lambda: ask.withdrawn)

    await answers(rig, chat, "Are you still there?")
    assert junk.exists()


@each_agent()
async def test_stop_keeps_the_text_so_far_and_the_chat(rig, agent):
    rig.model.on("Tell a story", Reply("Once upon a time there was a barrel.\n\n", stall=Hold()))
    chat = await rig.chat(agent.name)

    await chat.prompt("Tell a story.")
    await chat.shows("assistant", "Once upon")
    await chat.stop()

    assert chat.texts("assistant")[0].startswith("Once upon")
    assert not chat.items("error")
    await meter_agrees(chat, agent, await answers(rig, chat, "Something shorter?"))
    assert len(chat.endings) == 2


@each_agent(lambda agent: agent.has_tools)
async def test_stop_ends_a_turn_whose_tool_never_returns(rig, agent):
    (rig.workspace / "build.log").touch()
    rig.model.on("Watch the log", Shell("tail -f build.log"))
    chat = await rig.chat(agent.name)

    def is_running():
        with suppress(psutil.Error):
            return any(process.name() == "tail" for process in chat.server.agents())

    await chat.prompt("Watch the log.")
    await chat.server.until(is_running)
    await chat.shows("tool", "tail -f")
    await chat.stop()

    assert chat.items("tool")[0]["state"] != "running"
    await answers(rig, chat, "Are you still there?")


@each_agent()
async def test_a_model_error_is_shown_as_one_and_the_chat_goes_on(rig, agent):
    rig.model.on("This one fails", Failure(400, "the model has a headache"))
    chat = await rig.chat(agent.name)
    meter = await meter_agrees(chat, agent, await answers(rig, chat, "This one works."))

    ending = await chat.send("This one fails.", outcome="failed")

    assert "headache" in ending["error"]
    assert ["headache" in text for text in chat.texts("error")] == [True]
    assert not any("headache" in text for text in chat.texts("assistant"))
    assert chat.meter["used"] == meter["used"] or chat.meter["basis"] == "estimated"
    await meter_agrees(chat, agent, await answers(rig, chat, "And this one works again."))
