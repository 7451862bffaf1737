"""The choices and the checks that the contract's tests share."""

import pytest

from tests.rig.agents import PROFILES
from ullage.scripted import Reply, Shell

SENTINEL = "[Context sentinel]"
REPLAY = "</conversation_history>"


def each_agent(applies=lambda agent: True):
    """Generate the test for the profiles that it applies to, and for no others."""
    agents = [agent for agent in PROFILES.values() if applies(agent)]
    return pytest.mark.parametrize("agent", agents, ids=lambda agent: agent.name)


def true_reading(agent, request):
    return request.total if agent.counts_reply else request.input_tokens


async def meter_agrees(chat, agent, request):
    """The meter comes to the truth: to the token, or roughly and marked as an estimate."""
    truth = true_reading(agent, request)
    if agent.is_exact:
        return await chat.meter_shows(state="known", basis="measured", used=truth)
    await chat.server.until(
        lambda: chat.meter.get("used") == pytest.approx(truth, rel=0.15),
        lambda: f"a meter near {truth}; it is {chat.meter}",
    )
    assert chat.meter["basis"] == "estimated"
    assert "~" in chat.meter["text"]
    return chat.meter


async def answers(rig, chat, prompt):
    """The chat is usable: this prompt reaches the model once, and its reply reaches the thread."""
    before = len(rig.model.turns)
    rig.model.on(prompt, reply := _reply_to(prompt))
    await chat.send(prompt)
    (request,) = rig.model.turns[before:]
    assert request.text.count(prompt) == 1
    assert chat.texts("assistant")[-1].strip() == reply.text
    return request


def _reply_to(prompt):
    return Reply(f"Here is my answer to {prompt.upper()}")


async def fill(rig, chat, agent, occupancy):
    """Talk until the context has this size, and return the meter."""
    for n, reply in enumerate(agent.history(occupancy), 1):
        rig.model.on(prompt := f"Go on with part {n} of the task.", reply)
        await chat.send(prompt)
    return await meter_agrees(chat, agent, rig.model.turns[-1])


async def growth_is_explained(rig, chat):
    """In a new chat, the panel sets each true growth beside the call that caused it."""
    steps = Shell("echo small", 2_000), Shell("echo large", 30_000), Reply("Done.", cached=0.9)
    rig.model.on("Run both", *steps)
    await chat.send("Run both.")
    first, second, third = (request.total for request in rig.model.turns)
    await chat.meter_shows(used=third)
    small, large = (tool["id"] for tool in chat.items("tool"))
    rows = [row for row in chat.section("growth")["rows"] if "itemId" in row]
    listed = [(row["tokens"], row["itemId"]) for row in rows]
    assert listed == [(third - second, large), (second - first, small)]
