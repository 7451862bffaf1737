"""The sentinel and the cycle, across restarts and unannounced compactions."""

from tests.contract.checks import SENTINEL, answers
from ullage.scripted import Failure, Reply


async def test_a_waiting_line_survives_a_kill_and_an_announced_tier_is_not_repeated(rig):
    chat = await rig.chat("codex")
    rig.model.queue(Reply("Done.", fill_to=210_000))
    await chat.send("Read it all.")
    await chat.server.kill()

    chat = await rig.reopen(chat)
    assert [item["state"] for item in chat.items("sentinel")] == ["waiting"]
    assert (await answers(rig, chat, "Go on.")).fresh_text.count(SENTINEL) == 1

    chat = await rig.reopen(chat)
    assert SENTINEL not in (await answers(rig, chat, "And on.")).fresh_text
    assert [item["state"] for item in chat.items("sentinel")] == ["delivered"]


async def test_a_steep_fall_is_an_inferred_compaction_that_rearms_the_tiers(faulty):
    chat = await faulty()
    for occupancy in (85_000, 20_000, 81_000):
        await chat.send(str(occupancy))
        await chat.meter_shows(used=occupancy)
    assert chat.compactions == [("inferred", "automatic")]
    assert ["crossed 80%" in text for text in chat.texts("sentinel")] == [True, True]


async def test_there_is_nothing_to_compact_before_the_first_turn(rig):
    chat = await rig.chat("openai")
    assert "nothing to compact" in (await chat.send("/compact", "failed"))["error"]
    assert chat.compactions == [("started", "manual"), ("failed", "manual")]
    assert chat.meter["state"] == "unknown"
    assert not rig.model.requests


async def test_a_model_switch_on_a_stored_chat_forgets_the_old_window(rig):
    small = {"providers": {"openai": {"model": "scripted", "windows": {"small": 8_000}}}}
    chat = await rig.chat("openai", settings=small)
    rig.model.queue(Reply("Done.", fill_to=6_000))
    await chat.send("Hello.")

    chat = await rig.reopen(chat)
    await chat.call("switch", model="small")
    await chat.meter_shows(used=6_000, window=8_000, percent=75)
    await chat.call("switch", model="mystery")
    await chat.meter_shows(used=6_000, window=None, percent=None)


async def test_an_endpoint_reads_a_line_once_even_if_the_request_that_it_joined_failed(rig):
    chat = await rig.chat("openai", settings={"sentinel": {"thresholds": [1]}})
    rig.model.queue(Reply("Done.", fill_to=3_000))
    await chat.send("Hello.")
    rig.model.override = lambda request: Failure(400) if "fails" in request.prompt else None
    await chat.send("This fails.", "failed")
    for prompt in ("This works.", "So does this."):
        assert (await answers(rig, chat, prompt)).text.count(SENTINEL) == 1
