"""A chat outlives its agent, its server, its saved session and its provider."""

import json

from tests.contract.checks import REPLAY, answers, each_agent, meter_agrees
from tests.rig.agents import PROFILES
from tests.rig.sandbox import kill
from tests.rig.waiting import until
from ullage.scripted import DIGEST_MARK, Hold, Reply

OPENING = "Remember that the password is swordfish."


async def start_endless_reply(rig, chat):
    rig.model.on("Recite", Reply("The first line of very many.\n\n", stall=Hold()))
    await chat.prompt("Recite the manual.")
    await chat.shows("assistant", "The first line")


@each_agent()
async def test_a_new_server_shows_the_chat_at_once_and_resumes_it(rig, agent):
    rig.model.on(OPENING, agent.filling(agent.usable // 4, "Noted."))
    chat = await rig.chat(agent.name)
    await chat.send(OPENING)
    meter = await meter_agrees(chat, agent, rig.model.turns[-1])
    thread = chat.texts("user", "assistant")

    chat = await rig.reopen(chat)
    assert (chat.meter["used"], chat.meter["window"]) == (meter["used"], agent.window)
    assert chat.texts("user", "assistant") == thread
    assert not chat.server.agents()

    request = await answers(rig, chat, "What did I tell you?")
    assert request.text.count(OPENING) == 1
    assert REPLAY not in request.text
    assert chat.texts("user", "assistant")[:-2] == thread
    await meter_agrees(chat, agent, request)


@each_agent(lambda agent: agent.is_process)
async def test_a_dead_resume_id_replays_the_history_once(rig, agent):
    chat = await rig.chat(agent.name)
    await answers(rig, chat, OPENING)
    await chat.server.close()
    await until(lambda: not rig.sandbox.processes())
    agent.forget_sessions(rig.sandbox)

    chat = await rig.reopen(chat)
    notices = len(chat.items("notice"))
    for prompt in ("What did I tell you?", "And what else?"):
        request = await answers(rig, chat, prompt)
        assert request.text.count(REPLAY) == request.text.count(OPENING) == 1

    assert any("replay" in text.lower() for text in chat.texts("notice")[notices:])
    assert not chat.items("error")
    await meter_agrees(chat, agent, request)


@each_agent(lambda agent: agent.is_process)
async def test_a_crashed_agent_fails_its_turn_and_the_next_prompt_resumes(rig, agent):
    chat = await rig.chat(agent.name)
    await answers(rig, chat, OPENING)
    await start_endless_reply(rig, chat)

    kill(chat.server.agents())
    ending = await chat.ended("failed")

    assert ending["error"]
    assert len(chat.items("error")) == 1
    request = await answers(rig, chat, "Are you back?")
    assert request.text.count(OPENING) == 1
    assert REPLAY not in request.text
    await meter_agrees(chat, agent, request)


@each_agent(lambda agent: agent.is_process)
async def test_a_killed_server_leaves_no_process_and_loses_no_prompt(rig, agent):
    chat = await rig.chat(agent.name)
    await answers(rig, chat, OPENING)
    await start_endless_reply(rig, chat)

    await chat.server.kill()
    await until(lambda: not rig.sandbox.processes(), lambda: f"{rig.sandbox.processes()} to end")

    chat = await rig.reopen(chat)
    assert chat.texts("user") == [OPENING, "Recite the manual."]
    assert OPENING in (await answers(rig, chat, "Are you back?")).text


@each_agent()
async def test_a_handoff_in_and_out_carries_a_summary_and_no_reasoning(rig, agent):
    partner = next(PROFILES[name] for name in ("claude", "codex") if name != agent.name)
    chat = await rig.chat(partner.name, agent.name)

    for n, receiver in enumerate((agent, partner), 1):
        rig.model.on(f"fact {n}", Reply(f"I noted number {n}.", thinking=f"Private musing {n}."))
        await chat.send(f"Remember fact {n}.")
        signature, sent = rig.model.turns[-1].signature, len(rig.model.requests)

        await chat.call("switch", provider=receiver.provider)
        request = await answers(rig, chat, f"Take over, number {n}.")

        assert len(rig.model.summaries) == len(chat.items("summary")) == n
        assert f"Remember fact {n}." in rig.model.summaries[-1].text
        assert request.text.count(DIGEST_MARK) == 1
        assert f"Remember fact {n}." not in request.text
        everything = json.dumps([each.body for each in rig.model.requests[sent:]])
        assert signature not in everything
        assert "Private musing" not in everything
        await meter_agrees(chat, receiver, request)
        await chat.meter_shows(window=receiver.window, budget=receiver.budget)

    assert len(chat.items("user")) == 4
    assert not chat.items("error")
