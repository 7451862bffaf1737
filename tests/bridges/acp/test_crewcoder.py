"""CrewCoder cannot be installed, so its recordings are played to a real server."""

import json

import pytest

from tests.bridges.acp.recordings import (
    Player,
    exchange,
    hello,
    opening,
    recorded,
    text,
    turn,
    update,
    without,
)

NO_SENTINEL = {"sentinel": {"thresholds": []}}
COMPACTS = {"crewcoder/sessionCompact": {"method": "session/compact", "preview": True}}
USAGE = {"inputTokens": 90_000, "turns": 1, "lastInputTokens": 90_000, "contextWindow": 200_000}


async def playing(rig, *scripts):
    player = Player(rig, *scripts)
    return player, await player.chat("crewcoder", NO_SENTINEL)


async def test_the_reading_is_the_last_input_and_never_the_session_total(rig):
    _, chat = await playing(rig, recorded("plain-turn"))

    for used in (3_364, 3_392):
        await chat.send("Hello.")
        await chat.meter_shows(used=used, window=200_000, basis="measured")

    assert chat.texts("assistant")[0] == "word0 word1 END-OF-REPLY"
    await chat.server.until(lambda: "6,756" in json.dumps(chat.panel))


async def test_a_gated_tool_is_one_item_and_a_denial_is_no_failure(rig):
    _, chat = await playing(rig, recorded("tool-permission"))
    await chat.send("Tidy up.")
    chat.server.on_ask = lambda ask: ask.answer("deny")

    await chat.send("Once more.", outcome="cancelled")

    tools = [(tool["text"], tool["state"]) for tool in chat.items("tool")]
    assert tools == [("rm -f old.txt", "completed"), ("rm -f new.txt", "failed")]
    assert [ask["detail"] for ask in chat.server.asks] == ["rm -f old.txt", "rm -f new.txt"]
    await chat.meter_shows(used=23_480)


async def test_a_loaded_session_replays_nothing_and_bills_only_what_is_new(rig):
    player, chat = await playing(
        rig, recorded("tool-permission"), without(recorded("load-replay"), 2)
    )
    await chat.send("Tidy up.")
    chat.server.on_ask = lambda ask: ask.answer("deny")
    await chat.send("Once more.", outcome="cancelled")
    thread = chat.texts("assistant")

    chat = await rig.reopen(chat)
    await chat.send("Continue.")

    assert chat.texts("assistant") == [*thread, "word0 END-OF-REPLY"]
    assert player.heard("session/load")[0]["sessionId"].endswith("081o4g")
    await chat.meter_shows(used=23_580)
    # 8,409 of the session's 63,878 input tokens came from cache.
    await chat.server.until(lambda: "13%" in json.dumps(chat.panel))


async def test_an_unknown_session_is_replayed(rig):
    missing = recorded("load-replay")[:4]
    player, chat = await playing(rig, recorded("plain-turn"), missing, [*opening(), *turn()])
    await chat.send("Remember swordfish.")

    chat = await rig.reopen(chat)
    await chat.send("What was it?")

    assert "swordfish" in player.prompts()[-1]
    assert not chat.items("error")


async def test_an_automatic_compaction_is_one_boundary(rig):
    _, chat = await playing(rig, recorded("auto-compaction"))

    await chat.send("A long job.")

    assert chat.compactions == [("started", "automatic"), ("completed", "automatic")]
    await chat.meter_shows(used=88_011)


async def test_a_skipped_compaction_is_no_boundary(rig):
    _, chat = await playing(rig, recorded("compaction-skipped"))

    await chat.send("A short job.")

    assert chat.compactions == [("started", "automatic"), ("failed", "automatic")]
    assert "cleared" not in [meter["state"] for meter in chat.meters]
    await chat.meter_shows(used=200_000, percent=100)


async def test_stop_and_a_model_error_keep_the_reading(rig):
    _, chat = await playing(rig, without(recorded("follow-up-cancel-error"), 4, 5, 6))
    await chat.send("Work.")
    await chat.prompt("Slowly.")
    await chat.shows("assistant", "word2")
    await chat.stop()

    ending = await chat.send("Break.", outcome="failed")

    assert "api_error: scripted failure" in ending["error"]
    assert not any("scripted failure" in words for words in chat.texts("assistant"))
    await chat.meter_shows(used=3_557)


async def test_an_older_build_is_compacted_by_a_summary_in_an_empty_folder(rig):
    summariser = [*opening(), *turn(text("The digest."))]
    player, chat = await playing(rig, recorded("plain-turn"), summariser, [*opening(), *turn()])
    await chat.send("Hello.")

    await chat.send("/compact")
    await chat.send("Where were we?")

    assert chat.texts("summary") == ["The digest."]
    assert "The digest." in player.prompts()[-1]
    assert not any(prompt.startswith("/compact") for prompt in player.prompts())
    folders = [params["cwd"] == str(rig.workspace) for params in player.heard("session/new")]
    assert folders == [True, False, True]


def progress(**fields):
    return update("_crewcoder/compaction_update", automatic=False, **fields)


@pytest.mark.parametrize(
    ("updates", "reply", "status"),
    [
        (
            [progress(status="started"), progress(status="completed", summary="The digest.")],
            {"result": {"compacted": True, "summary": "The digest."}},
            "completed",
        ),
        ([], {"result": {"compacted": True, "summary": "The digest."}}, "completed"),
        ([], {"result": {"compacted": False, "summary": ""}}, "failed"),
        ([], {"error": {"code": -32602, "message": "session is running"}}, "failed"),
    ],
    ids=["with updates", "by its result", "too small", "refused"],
)
async def test_a_newer_build_compacts_by_its_own_method(rig, updates, reply, status):
    script = [
        *hello(_meta=COMPACTS),
        *opening()[2:],
        *turn(usage=USAGE),
        *exchange("session/compact", *updates, **reply),
    ]
    _, chat = await playing(rig, script)
    await chat.send("Hello.")

    await chat.compact(outcome=status)

    assert chat.compactions == [("started", "manual"), (status, "manual")]
    assert chat.meter.get("used") == (None if status == "completed" else 90_000)
