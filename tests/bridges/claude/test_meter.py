"""The real Claude's figures, through the server to the meter, the panel and the sentinel."""

import anyio
import pytest

from tests.bridges import desk
from tests.bridges.panel import growth_is_listed_beside_its_cause, row, with_env
from tests.contract.checks import SENTINEL
from tests.rig.waiting import PATIENCE
from ullage.scripted import Call, Failure, Hold, Reply, Shell


async def mcp_row(chat, row_id):
    """Claude does not wait for a slow MCP server. A local command makes it report again."""
    with anyio.fail_after(PATIENCE):
        while not (found := row(chat, row_id)):
            await chat.send("/usage")
    return found


async def test_cached_tokens_fill_the_window_once(rig):
    rig.model.queue(Reply("Ok", input_tokens=179_999, cached=170_000 / 179_999))
    chat = await rig.chat("claude")

    await chat.send("Hello.")

    await chat.meter_shows(used=180_000, percent=45, basis="measured")
    assert max(meter.get("used", 0) for meter in chat.meters) == 180_000
    await chat.server.until(lambda: row(chat, "counters.Turn.Cache read"))
    assert row(chat, "counters.Turn.Cache read")["tokens"] == 170_000


async def test_a_message_that_arrives_in_parts_is_one_request_with_its_final_output(rig):
    rig.model.queue(Reply("Yes.", thinking="Hm.", input_tokens=30_000, fill_to=30_400))
    chat = await rig.chat("claude")

    await chat.send("Is it?")

    await chat.meter_shows(used=30_400)
    assert row(chat, "total")["note"] == "1 request"
    assert (row(chat, "total.Input")["tokens"], row(chat, "total.Output")["tokens"]) == (
        30_000,
        400,
    )


async def test_a_subagent_never_moves_the_meter_and_its_end_starts_a_turn(rig):
    survey = Call("Agent", {"description": "Survey", "prompt": "Look around"})
    rig.model.on("Delegate", Reply(calls=[survey], fill_to=39_000), Reply("Sent.", fill_to=40_000))
    rig.model.on("Look around", Reply("All quiet.", input_tokens=165_000, hold=(busy := Hold())))
    rig.model.queue(Reply("It is back.", fill_to=43_000))
    chat = await rig.chat(
        "claude", settings=with_env("claude", CLAUDE_CODE_AUTO_COMPACT_WINDOW="200000")
    )

    await chat.send("Delegate it.")
    await chat.meter_shows(used=40_000, percent=20)
    busy.release()
    await chat.shows("assistant", "It is back.")
    await chat.meter_shows(used=43_000, percent=21.5)
    await chat.reaches("idle")

    assert max(meter.get("used", 0) for meter in chat.meters) == 43_000
    assert not chat.items("sentinel")
    assert not chat.compactions
    assert row(chat, "subagents")["tokens"] == 165_003
    assert [(tool["state"], tool["output"]) for tool in chat.items("tool")] == [
        ("completed", "All quiet.")
    ]
    assert len(chat.endings) == 1


async def test_growth_is_listed_beside_its_cause(rig):
    await growth_is_listed_beside_its_cause(rig, "claude")


async def test_a_fresh_chat_shows_an_estimate_and_the_window_that_will_hold(rig):
    (rig.workspace / "CLAUDE.md").write_text("Answer in rhyme.")
    rig.sandbox.write(".claude.json", {"mcpServers": {"desk": desk.COMMAND}})
    chat = await rig.chat("claude", settings=with_env("claude", CLAUDE_CODE_AUTO_COMPACT_WINDOW=""))

    fresh = await chat.meter_shows(basis="estimated")
    assert {request.kind for request in rig.model.requests} == {"count"}
    await chat.send("Hello.")

    (request,) = rig.model.turns
    await chat.meter_shows(used=request.total, window=fresh["window"])
    assert fresh["used"] == pytest.approx(request.input_tokens, rel=0.1)
    await chat.server.until(lambda: row(chat, "trigger").get("tokens") == fresh["window"] - 33_000)
    assert row(chat, "category.Memory files.0")["label"].endswith("CLAUDE.md")
    assert row(chat, "raw.Model capacity")["tokens"] == 1_000_000
    deferred = await mcp_row(chat, "category.MCP tools (deferred).0")
    assert (deferred["label"], deferred["muted"]) == ("mcp__desk__book", True)


async def test_cost_is_counted_once_across_a_resume_and_a_clear(rig):
    rig.model.otherwise(Reply("Noted.", weight=1_000, cached=0.5))
    chat = await rig.chat("claude")
    await chat.send("Remember swordfish.")
    chat = await rig.reopen(chat)
    await chat.send("Still there?")

    await chat.send("/clear")
    assert chat.meter["state"] == "cleared" or chat.meter["basis"] == "estimated"
    await chat.send("Start again.")
    chat = await rig.reopen(chat)
    await chat.send("And now?")

    last = rig.model.turns[-1]
    assert "Start again." in last.text
    assert "swordfish" not in last.text
    await chat.meter_shows(used=last.total)
    dollars = sum(
        4 * (each.input_tokens - each.cached_tokens)
        + 0.2 * each.cached_tokens
        + 20 * each.output_tokens
        for each in rig.model.turns
    )
    assert float(row(chat, "cost.chat")["exact"][1:]) == pytest.approx(dollars / 1e6, abs=1e-5)


async def test_a_line_is_held_back_when_a_tool_result_will_cause_a_compaction(rig):
    (rig.workspace / "big.txt").write_text("word " * 5_000)
    rig.model.on("Begin", Reply("Begun.", fill_to=300_000))
    near = Reply(calls=[Shell("cat big.txt")], fill_to=364_000)
    rig.model.on("Read it", near, Reply("Read."))
    chat = await rig.chat("claude")

    await chat.send("Begin.")
    await chat.server.until(lambda: row(chat, "trigger").get("tokens"))
    await chat.send("Read it.")

    assert chat.compactions == [("started", "automatic"), ("completed", "automatic")]
    assert not any(SENTINEL in request.text for request in rig.model.turns)
    assert {item["state"] for item in chat.items("sentinel")} == {"dropped"}


async def test_a_line_goes_to_the_parent_and_never_to_its_subagent(rig):
    survey = {"description": "Survey", "prompt": "Look around", "run_in_background": False}
    rig.model.on("Delegate", Reply(calls=[Call("Agent", survey)], fill_to=330_000), Reply("Done."))
    rig.model.on("Look around", Shell("echo here"), Reply("All quiet."))
    chat = await rig.chat("claude")
    await chat.meter_shows(window=400_000)

    await chat.send("Delegate it.")

    assert [request.text.count(SENTINEL) for request in rig.model.turns] == [0, 0, 0, 1]


async def test_a_compaction_takes_its_focus_and_shows_its_summary(rig):
    rig.model.on_summary(Reply("We spoke of barrels."))
    chat = await rig.chat("claude")
    await chat.send("Hello.")

    await chat.send("/compact the cooperage")

    assert "the cooperage" in rig.model.summaries[0].prompt
    assert chat.texts("summary") == ["We spoke of barrels."]


async def test_a_failed_automatic_compaction_leaves_the_turn_and_the_reading(rig):
    rig.model.queue(Reply(fill_to=60_000), Reply(fill_to=70_000))
    rig.model.on_summary(Failure(400))
    chat = await rig.chat(
        "claude", settings=with_env("claude", CLAUDE_CODE_AUTO_COMPACT_WINDOW="100000")
    )

    for prompt in ("One.", "Two.", "Three."):
        await chat.send(prompt)

    assert chat.compactions == [("started", "automatic"), ("failed", "automatic")]
    assert (await chat.meter_shows(used=rig.model.turns[-1].total))["used"] > 70_000
    assert "cleared" not in [meter["state"] for meter in chat.meters]


async def test_haiku_shows_no_trigger_and_is_told_no_other_count_of_tokens(rig):
    rig.sandbox.write(".claude.json", {"mcpServers": {"desk": desk.COMMAND}})
    settings = with_env("claude", CLAUDE_CODE_AUTO_COMPACT_WINDOW="", ENABLE_TOOL_SEARCH="false")
    server = await rig.serve("claude", settings=settings)
    chat = await server.create("claude", model="claude-haiku-4-5")

    await chat.send("Hello.")

    await chat.meter_shows(window=200_000, used=rig.model.turns[-1].total)
    assert (await mcp_row(chat, "category.MCP tools.0"))["tokens"]
    assert (row(chat, "enabled")["value"], row(chat, "trigger")["value"]) == ("on", "unknown")
    assert "tokens left" not in rig.model.turns[-1].text
