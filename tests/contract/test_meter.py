"""The meter against the size that the model itself measured."""

import pytest

from tests.contract.checks import each_agent, meter_agrees, true_reading
from ullage.scripted import Hold, Reply, Shell


@each_agent()
async def test_plain_and_cached_turns_read_true(rig, agent):
    rig.model.on("first", agent.filling(agent.usable // 5))
    rig.model.on("second", Reply(cached=0.8))
    chat = await rig.chat(agent.name)
    assert (chat.meters[0]["state"], chat.meters[0].get("used")) == ("unknown", None)

    for prompt in ("Here is the first question.", "Here is the second question."):
        await chat.send(prompt)
        await meter_agrees(chat, agent, rig.model.turns[-1])

    meter = await chat.meter_shows(window=agent.window, budget=agent.budget)
    assert meter["percent"] == pytest.approx(100 * meter["used"] / agent.window, abs=0.1)
    assert all(each.get("used") != 0 for each in chat.meters)
    assert not chat.compactions


@each_agent(lambda agent: agent.has_tools)
async def test_a_tool_run_reads_its_latest_request_and_never_their_sum(rig, agent):
    weight = 0 if agent.sizes_by_text else 15_000
    steps = [Reply(calls=[Shell(f"echo step {n}", weight)], cached=0.5) for n in range(3)]
    rig.model.on("three steps", *steps, Reply("Done.", cached=0.5, hold=(last := Hold())))
    chat = await rig.chat(agent.name)

    await chat.prompt("Do it in three steps.")
    await chat.server.until(lambda: last.reached)
    if agent.reads_each_request:
        third = true_reading(agent, rig.model.turns[2])
        await chat.server.until(lambda: third in [meter.get("used") for meter in chat.meters])
    last.release()
    await chat.ended()

    requests = rig.model.turns
    assert len(requests) == 4
    await meter_agrees(chat, agent, requests[-1])
    truths = {size for request in requests for size in (request.input_tokens, request.total)}
    measured = {meter["used"] for meter in chat.meters if meter.get("basis") == "measured"}
    # Anthropic's stream opens with one token of output.
    assert measured <= truths | {request.input_tokens + 1 for request in requests}
