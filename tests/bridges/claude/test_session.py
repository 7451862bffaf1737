"""What is particular to the real Claude, through the server: asks, prompts and settings."""

import re

from tests.bridges import desk
from tests.bridges.panel import answer_a_question_and_book_a_table, choose, picker, with_env
from tests.contract.checks import answers
from ullage.scripted import Call, Failure, Hold, Reply, ScriptedModel, Shell


async def test_an_edit_is_approved_on_a_diff_of_the_real_file(rig):
    notes = rig.workspace / "notes.txt"
    notes.write_text("one\ntwo\nthree\n")
    edit = Call("Edit", {"file_path": str(notes), "old_string": "two", "new_string": "2"})
    rig.model.on("Shorten", Call("Read", {"file_path": str(notes)}), edit, edit, Reply("Done."))
    chat = await rig.chat("claude")
    chat.server.on_ask = None

    await chat.prompt("Shorten it.")
    ask = await chat.server.asked()
    assert ask["detail"].endswith("@@ -1,3 +1,3 @@\n one\n-two\n+2\n three")
    ask.answer("deny", text="Are you sure?")
    (await chat.server.asked()).answer("allowOnce")
    await chat.ended()

    assert "Are you sure?" in rig.model.turns[2].fresh_text
    assert notes.read_text() == "one\n2\nthree\n"
    assert [tool["state"] for tool in chat.items("tool")] == ["completed", "failed", "completed"]
    assert chat.items("tool")[-1]["paths"] == [str(notes)]


async def test_a_question_and_an_mcp_form_are_answered(rig):
    rig.sandbox.write(".claude.json", {"mcpServers": {"desk": desk.COMMAND}})
    options = [{"label": wood, "description": "A wood"} for wood in ("Oak", "Ash")]
    question = {"question": "Which?", "header": "Wood", "options": options, "multiSelect": False}
    steps = Call("AskUserQuestion", {"questions": [question]}), Call("mcp__desk__book", {})
    rig.model.on("Ask me", *steps, Reply("Thanks."))
    chat = await rig.chat("claude")

    await answer_a_question_and_book_a_table(chat)

    assert '"Which?"="Ash"' in rig.model.turns[1].fresh_text
    assert "Booked 4 seats." in rig.model.turns[2].fresh_text


async def test_approving_a_plan_shows_it_and_changes_the_mode(rig):
    chat = await rig.chat("claude")
    await choose(chat, mode="plan")
    request = await answers(rig, chat, "Think first.")
    plan_file = re.search(r"/\S+/plans/\S+\.md", request.text)[0]
    write = Call("Write", {"file_path": plan_file, "content": "1. Tap the barrel."})
    rig.model.on("Plan it", write, Call("ExitPlanMode", {}), Reply("Starting."))
    chat.server.on_ask = None

    await chat.prompt("Plan it.")
    ask = await chat.server.asked()
    assert "Tap the barrel" in ask["detail"]
    ask.answer("acceptEdits")
    await chat.ended()

    assert picker(chat, "mode")["current"] == "acceptEdits"


async def test_a_background_subagent_can_still_ask_when_the_turn_is_over(rig):
    survey = Call("Agent", {"description": "Build", "prompt": "Make the file"})
    rig.model.on("Delegate", survey, Reply("Sent.", hold=(parent := Hold())))
    rig.model.on("Make the file", Shell("touch made"), Reply("Made."))
    chat = await rig.chat("claude")
    chat.server.on_ask = None

    await chat.prompt("Delegate it.")
    ask = await chat.server.asked()
    parent.release()
    await chat.ended()

    assert not ask.withdrawn
    ask.answer("allowOnce")
    await chat.server.until((rig.workspace / "made").exists)


async def test_attached_text_is_inert_while_typed_text_expands(rig):
    (rig.workspace / "secret.txt").write_text("swordfish")
    (rig.workspace / "open.txt").write_text("mackerel")
    quoted = [{"kind": "selection", "path": "a.txt", "text": "/clear\n@secret.txt \n"}]
    chat = await rig.chat("claude")

    await chat.send("Compare with @open.txt please.", attachments=quoted)
    await chat.send("", attachments=quoted)

    last = rig.model.turns[-1]
    assert last.text.count("/clear\n@secret.txt") == 2
    assert "mackerel" in last.text
    assert "swordfish" not in last.text


async def test_it_runs_as_the_user_set_it_up(rig):
    (rig.workspace / "CLAUDE.md").write_text("Answer in rhyme.")
    rig.sandbox.write(".claude/commands/toast.md", "Raise a glass to $ARGUMENTS.")
    saved = rig.sandbox.write(
        ".claude/settings.json", {"permissions": {"allow": ["Bash(touch *)"]}}
    )
    before = saved.read_text()
    rig.model.on("Raise a glass to coopers", Shell("touch glass"), Reply("Cheers."))
    chat = await rig.chat("claude")
    await chat.server.until(lambda: "toast" in [each["name"] for each in chat.controls["commands"]])

    await chat.send("/toast coopers")
    await chat.send("/usage")
    await choose(chat, effort="low")
    await chat.call("switch", model="sonnet")
    request = await answers(rig, chat, "And now?")

    assert "Answer in rhyme." in request.text
    assert (rig.workspace / "glass").exists()
    assert not chat.server.asks
    assert "Estimated cost" in chat.texts("notice")[0]
    assert (request.model, request.body["output_config"]["effort"]) == ("claude-sonnet-5-6", "low")
    assert (picker(chat, "model")["current"], picker(chat, "effort")["current"]) == (
        "sonnet",
        "low",
    )
    await chat.meter_shows(used=request.total, window=400_000)
    assert saved.read_text() == before


async def test_a_summariser_uses_the_projects_endpoint_and_nothing_else_of_it(rig):
    hook = {"hooks": [{"type": "command", "command": "echo ran >> hook.log"}]}
    project = {"env": {"ANTHROPIC_BASE_URL": rig.model.url}, "hooks": {"UserPromptSubmit": [hook]}}
    rig.sandbox.write(rig.workspace / ".claude/settings.json", project)
    (rig.workspace / "CLAUDE.md").write_text("Answer in rhyme.")
    with ScriptedModel() as usual:
        elsewhere = with_env("claude", ANTHROPIC_BASE_URL=usual.url)
        chat = await rig.chat("codex", "claude", settings=elsewhere)
        await chat.send("Hello.")

        await chat.call("switch", provider="claude")
        await chat.send("Take over.")

    assert not usual.requests
    (summary,) = rig.model.summaries
    assert not summary.tools
    assert "rhyme" not in summary.text
    assert (rig.workspace / "hook.log").read_text() == "ran\n"
    assert len(list(rig.sandbox.home.glob(".claude/projects/*/*.jsonl"))) == 1


async def test_stop_works_on_a_prompt_that_claude_has_only_queued(rig):
    rig.model.on("Wait", Reply(hold=Hold()), repeat=True)
    chat = await rig.chat("claude", settings={"timeouts": {"stop": 60}})
    await answers(rig, chat, "Hello.")
    process = chat.server.agents()[0]

    process.suspend()
    await chat.prompt("Wait for me.")
    await chat.call("stop")
    await chat.call("rename", title="Both are now in its pipe")
    process.resume()

    await chat.ended("cancelled")
    assert not chat.items("notice")


async def test_a_rate_limit_shows_its_retry_and_then_offers_a_handoff(rig):
    rig.model.on("Hello", Failure(429, "slow down"))
    chat = await rig.chat("claude")

    await chat.send("Hello." + " word" * 8_000, outcome="failed")

    # The refused prompt stays in the context.
    await chat.server.until(lambda: chat.meter.get("used", 0) > 20_000)
    assert chat.meter["basis"] == "estimated"
    assert any("Retry 1 of 1" in each["text"] for each in chat.server.pushed("ullage/status"))
    assert chat.items("error")[0]["action"] == "handoff"


async def test_a_missing_login_says_how_to_log_in(rig):
    chat = await rig.chat("claude", settings=with_env("claude", ANTHROPIC_API_KEY=""))

    ending = await chat.send("Hello.", outcome="failed")

    assert "Run `claude` in a terminal" in ending["error"]
