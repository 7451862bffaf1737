"""The sentinel, proved from the requests that the model received."""

import re

from tests.contract.checks import SENTINEL, answers, each_agent, meter_agrees
from ullage.scripted import Reply, Shell


def past(agent, tier):
    """An occupancy past this tier even on a reading that is an estimate."""
    return agent.usable * (tier * 10 + (5 if agent.is_exact else 50)) // 1000


def tiers_in(request):
    return [int(tier) for tier in re.findall(r"Context window usage crossed (\d+)%", request.text)]


async def chat_with_tiers(rig, agent):
    return await rig.chat(agent.name, settings={"sentinel": {"thresholds": list(agent.tiers)}})


@each_agent()
async def test_each_line_joins_the_next_prompt_once(rig, agent):
    chat = await chat_with_tiers(rig, agent)

    for n, tier in enumerate(agent.tiers):
        rig.model.on(f"chapter {n}", agent.filling(past(agent, tier)))
        await chat.send(f"Write chapter {n}.")
        if not agent.counts_reply:
            await chat.send("Is that all?")
        meter = await meter_agrees(chat, agent, rig.model.turns[-1])
        left = round((agent.usable - meter["used"]) / 1000)
        line = (
            f"{SENTINEL} Context window usage crossed {tier}%. Approximately {left}k tokens remain."
        )
        assert (await chat.shows("sentinel", f"{tier}%"))["text"] == line
        assert tiers_in(rig.model.turns[-1]) == list(agent.tiers[:n])

        request = await answers(rig, chat, f"What comes after number {n}?")
        assert line in request.text
        assert tiers_in(request) == list(agent.tiers[: n + 1])

    assert [item["state"] for item in chat.items("sentinel")] == ["delivered"] * len(agent.tiers)
    assert len(rig.model.turns) == len(chat.items("user"))

    chat = await rig.reopen(chat)
    await answers(rig, chat, "Do you remember?")
    request = await answers(rig, chat, "Are you sure?")
    assert len(chat.items("sentinel")) == len(agent.tiers)
    assert len(tiers_in(request)) == len(set(tiers_in(request)))


@each_agent(lambda agent: agent.has_tools)
async def test_a_line_joins_a_tool_run_without_an_extra_request(rig, agent):
    tier = agent.tiers[0]
    crossing = agent.filling(past(agent, tier), calls=[Shell("echo one")])
    # An agent that does not wait for us takes the line while a tool runs, so one must take a while.
    later = [Shell("sleep 1; echo two" if agent.sentinel_lag else "echo two"), Shell("echo three")]
    rig.model.on("long job", crossing, *later, Reply("Finished."))
    chat = await chat_with_tiers(rig, agent)

    await chat.send("Do the long job.")

    seen = [tiers_in(request) for request in rig.model.turns]
    assert len(seen) == 4
    if agent.sentinel_lag is None:
        assert seen == [[]] * 4
    else:
        lag = 0 if agent.counts_reply else 1
        assert seen[0] == []
        assert all(each == [tier] for each in seen[1 + lag + agent.sentinel_lag :]), seen
        assert [item["state"] for item in chat.items("sentinel")] == ["delivered"]
    assert tiers_in(await answers(rig, chat, "Anything else?")) == [tier]
    assert len(rig.model.turns) == 5
