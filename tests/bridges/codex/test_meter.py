"""The real Codex's figures, through the server to the meter, the panel and the sentinel."""

from tests.bridges.panel import growth_is_listed_beside_its_cause, row
from tests.contract.checks import SENTINEL, answers
from ullage.scripted import Call, Failure, Hold, Reply, Shell

ADVERTISED = {"providers": {"codex": {"windows": {"gpt-5.5": 400_000}}}}


async def test_cached_tokens_fill_the_window_once(rig):
    rig.model.queue(Reply("Ok", input_tokens=179_999, cached=170_000 / 179_999))
    chat = await rig.chat("codex", settings=ADVERTISED)

    await chat.send("Hello.")

    await chat.meter_shows(used=180_000, percent=45, basis="measured")
    assert row(chat, "counters.Latest request.Cached input")["tokens"] == 170_000


async def test_a_repeated_usage_event_is_not_billed_again(rig):
    rig.model.on("first", Reply(input_tokens=1_900, fill_to=2_000))
    rig.model.on("refused", Failure(400), repeat=True)
    rig.model.on("last", Reply(input_tokens=2_900, fill_to=3_000))
    chat = await rig.chat("codex")

    await chat.send("The first.")
    await chat.send("This is refused.", outcome="failed")
    chat = await rig.reopen(chat)
    await chat.send("The last.")

    await chat.meter_shows(used=3_000)
    await chat.server.until(lambda: row(chat, "total")["note"] == "2 requests")
    assert row(chat, "total.Input")["tokens"] + row(chat, "total.Output")["tokens"] == 5_000


async def test_the_sentinel_fires_on_the_budget_of_a_half_full_window(rig):
    rig.model.queue(Reply(fill_to=207_000))
    chat = await rig.chat("codex", settings=ADVERTISED)

    await chat.send("Fill it.")

    meter = await chat.meter_shows(used=207_000, window=400_000, budget=258_400)
    assert round(meter["percent"]) == 52
    assert (row(chat, "window")["tokens"], row(chat, "budget")["tokens"]) == (400_000, 258_400)
    line = f"{SENTINEL} Context window usage crossed 80%. Approximately 51k tokens remain."
    assert chat.texts("sentinel") == [line]


async def test_an_acknowledged_compaction_that_fails_leaves_the_reading_and_the_tiers(rig):
    rig.model.queue(Reply(fill_to=220_000), Reply(fill_to=230_000))
    rig.model.on_summary(Failure(400, "too long", "context_length_exceeded"))
    chat = await rig.chat("codex")
    await chat.send("Fill it.")
    await chat.send("A little more.")

    await chat.compact(outcome="failed")

    assert chat.compactions == [("started", "manual"), ("failed", "manual")]
    assert (chat.meter["used"], chat.meter["basis"]) == (230_000, "measured")
    assert [item["state"] for item in chat.items("sentinel")] == ["delivered"]


async def test_a_model_switch_can_compact_a_nearly_empty_window(rig):
    rig.model.queue(Reply(fill_to=27_000), Reply(input_tokens=4_900, fill_to=5_000))
    chat = await rig.chat("codex")
    await chat.send("Hello.")
    await chat.meter_shows(used=27_000, budget=258_400)

    await chat.call("switch", model="gpt-6.2-sol")
    await chat.meter_shows(window=500_000, budget=475_000, windowSource="catalog")
    await chat.send("Hello again.")

    await chat.meter_shows(used=5_000, basis="measured")
    assert chat.compactions == [("started", "automatic"), ("completed", "automatic")]
    assert "cleared" in [meter["state"] for meter in chat.meters]


async def test_a_subagent_never_moves_the_meter(rig):
    spawn = Call("spawn_agent", {"message": "Look around"}, fields={"namespace": "multi_agent_v1"})
    parent = Reply("Sent.", fill_to=43_000, hold=(waiting := Hold()))
    rig.model.on("Delegate", Reply(calls=[spawn], fill_to=40_000), parent)
    rig.model.on("Look around", Reply("Quiet", input_tokens=240_000, fill_to=240_100))
    chat = await rig.chat("codex")

    await chat.prompt("Delegate it.")
    await chat.server.until(lambda: row(chat, "subagents"))
    await chat.meter_shows(used=40_000)
    assert not chat.endings
    waiting.release()
    await chat.ended()

    assert row(chat, "subagents")["tokens"] == 240_100
    assert 43_000 in [meter.get("used") for meter in chat.meters]
    assert max(meter.get("used", 0) for meter in chat.meters) < 44_000
    assert not chat.items("sentinel")
    assert not chat.compactions
    assert "Quiet" not in chat.texts("assistant")


async def test_growth_is_listed_beside_its_cause(rig):
    await growth_is_listed_beside_its_cause(rig, "codex")


async def test_a_waiting_line_is_held_back_when_the_next_reply_will_cause_a_compaction(rig):
    steps = [Reply(calls=[Shell("echo")], fill_to=size) for size in (210_000, 246_000)]
    rig.model.on("Work", *steps, Reply("Done."))
    chat = await rig.chat("codex")

    await chat.send("Work.")

    assert chat.compactions == [("started", "automatic"), ("completed", "automatic")]
    assert [SENTINEL in request.text for request in rig.model.turns] == [False] * 3
    assert {item["state"] for item in chat.items("sentinel")} == {"dropped"}
    assert row(chat, "trigger")["value"] == "unknown"


async def test_a_line_that_a_stop_discards_joins_the_next_prompt_of_a_resumed_thread(rig):
    rig.model.on("Work", Reply(calls=[Shell("echo")], fill_to=210_000), Shell("sleep 600"))
    chat = await rig.chat("codex")
    await chat.send("Hello.")
    chat = await rig.reopen(chat)

    await chat.prompt("Work.")
    await chat.server.until(lambda: "delivered" in [i["state"] for i in chat.items("sentinel")])
    await chat.stop()

    assert (await answers(rig, chat, "Carry on.")).text.count(SENTINEL) == 1


async def test_a_compaction_takes_its_focus_and_then_forgets_it(rig):
    chat = await rig.chat("codex")
    await chat.send("Hello.")

    await chat.send("/compact the cooperage")

    assert "the cooperage" in rig.model.summaries[0].text
    assert "the cooperage" not in (await answers(rig, chat, "And now?")).text
