"""Compactions that are asked for, that happen unasked, that fail and that are stopped."""

from tests.contract.checks import SENTINEL, answers, each_agent, fill, meter_agrees
from ullage.scripted import DIGEST_MARK, Failure, Hold, Reply, Shell


async def half_full_chat(rig, agent):
    chat = await rig.chat(agent.name, settings={"sentinel": {"thresholds": []}})
    return chat, await fill(rig, chat, agent, agent.usable // 2)


async def nothing_was_lost(rig, chat, agent, meter):
    assert chat.compactions == [("started", "manual"), ("failed", "manual")]
    assert chat.meter["used"] == meter["used"] or not agent.is_exact
    assert all(each["state"] != "cleared" for each in chat.meters)
    rig.model.on_summary(Reply("A summary that nobody should ask for."))
    asked = len(rig.model.summaries)
    request = await answers(rig, chat, "Carry on as we were.")
    assert request.input_tokens > meter["used"] * 0.9
    assert len(rig.model.summaries) == asked
    await meter_agrees(chat, agent, request)


@each_agent()
async def test_a_manual_compaction_clears_the_meter_until_the_next_reading(rig, agent):
    chat, full = await half_full_chat(rig, agent)
    turns, thread = len(rig.model.turns), chat.texts("assistant")

    await chat.send("/compact")

    assert chat.compactions == [("started", "manual"), ("completed", "manual")]
    ours = "Summarise the conversation above" in rig.model.summaries[-1].text
    assert ours != agent.compacts_natively
    assert len(rig.model.turns) == turns
    assert chat.texts("assistant") == thread
    assert chat.meter["state"] == "cleared" or chat.meter["basis"] == "estimated"
    assert chat.meter.get("used", 0) < full["used"]

    request = await answers(rig, chat, "Where were we?")
    assert DIGEST_MARK in request.text
    assert request.input_tokens < full["used"] * 0.75
    await meter_agrees(chat, agent, request)
    assert len(chat.compactions) == 2


@each_agent(lambda agent: agent.reports_failed_compaction)
async def test_a_failed_compaction_changes_nothing(rig, agent):
    chat, full = await half_full_chat(rig, agent)
    rig.model.on_summary(Failure(400, "no summary today"))

    ending = await chat.compact(outcome="failed")

    assert ending["error"]
    await nothing_was_lost(rig, chat, agent, full)


@each_agent()
async def test_a_stopped_compaction_changes_nothing(rig, agent):
    chat, full = await half_full_chat(rig, agent)
    rig.model.on_summary(Reply(hold=(summarising := Hold())))

    await chat.call("compact")
    await chat.server.until(lambda: summarising.reached)
    await chat.reaches("compacting")
    await chat.stop()

    await nothing_was_lost(rig, chat, agent, full)


@each_agent(lambda agent: agent.trigger)
async def test_an_automatic_compaction_is_seen_once_and_leaves_no_stale_line(rig, agent):
    chat = await rig.chat(agent.name, settings={"sentinel": {"thresholds": list(agent.tiers)}})
    await fill(rig, chat, agent, agent.usable * (agent.tiers[0] - 2) // 100)
    turns, meters = len(rig.model.turns), len(chat.meters)
    past_everything = agent.filling(agent.trigger + 1_000, calls=[Shell("echo one")])
    rig.model.on("last push", past_everything, Shell("echo two"), Reply("Finished."))

    await chat.send("Make one last push.")

    assert chat.compactions == [("started", "automatic"), ("completed", "automatic")]
    _, *after = rig.model.turns[turns:]
    assert len(after) == 2
    assert chat.texts("assistant")[-1].strip() == "Finished."
    await meter_agrees(chat, agent, after[-1])
    assert after[-1].total < agent.usable * agent.tiers[0] // 100
    summarisers = {size for each in rig.model.summaries for size in (each.input_tokens, each.total)}
    assert not summarisers & {meter.get("used") for meter in chat.meters[meters:]}

    after.append(await answers(rig, chat, "Is there room again?"))
    if agent.withholds_stale_line:
        assert not any(SENTINEL in request.text for request in after)
        assert all(item["state"] == "dropped" for item in chat.items("sentinel"))
