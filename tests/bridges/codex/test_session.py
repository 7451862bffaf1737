"""What is particular to the real Codex, through the server: asks, prompts and settings."""

import json
import shutil
import subprocess
import sys
from contextlib import suppress

import psutil

from tests.bridges import desk
from tests.bridges.panel import answer_a_question_and_book_a_table, choose, picker, row
from tests.bridges.recordings import RecordingHost
from tests.contract.checks import REPLAY, answers
from ullage.bridges.codex.bridge import connect
from ullage.bridges.interface import Launch
from ullage.scripted import Call, Reply, Shell
from ullage.settings import ProviderSettings

DESK = f"""\
[mcp_servers.desk]
command = {json.dumps(sys.executable)}
args = [{json.dumps(desk.__file__)}]
required = true
"""


async def configured_chat(rig, top="", tables=""):
    server = await rig.serve("codex")
    config = rig.sandbox.home / ".codex/config.toml"
    config.write_text(f"{top}\n{config.read_text()}\n{tables}")
    return await server.create("codex"), config


async def test_a_patch_asks_with_its_diff_and_a_denial_carries_its_reason(rig):
    notes = rig.workspace / "notes.txt"
    notes.write_text("one\ntwo\n")
    patch = Call(
        "apply_patch", "*** Begin Patch\n*** Update File: notes.txt\n@@\n-two\n+2\n*** End Patch"
    )
    rig.model.on("Shorten", patch, patch, Reply("Done."))
    chat = await rig.chat("codex")
    chat.server.on_ask = None

    await chat.prompt("Shorten it.")
    ask = await chat.server.asked()
    assert ask["detail"].endswith("@@ -1,2 +1,2 @@\n one\n-two\n+2")
    ask.answer("deny", text="Are you sure?")
    (await chat.server.asked()).answer("allowOnce")
    await chat.ended()

    assert ["Are you sure?" in each.fresh_text for each in rig.model.turns] == [False, True, False]
    assert notes.read_text() == "one\n2\n"
    assert chat.items("tool")[-1]["paths"] == [str(notes)]


async def test_modes_and_efforts_take_effect_and_leave_the_configuration_alone(rig):
    subprocess.run(["git", "init", "-q", rig.workspace], check=True)
    rig.model.on("Make one", Shell("touch one"), Reply())
    rig.model.on("Make two", Shell("touch two"), Reply())
    rig.sandbox.write(rig.workspace / ".codex/config.toml", 'approval_policy = "never"')
    chat, config = await configured_chat(rig, "model_auto_compact_token_limit = 150000")
    before = config.read_text()

    await chat.send("Make one.")
    await choose(chat, mode="full-access", effort="high")
    await chat.send("Make two.")

    assert [ask["detail"] for ask in chat.server.asks] == ["touch one"]
    assert (rig.workspace / "one").exists()
    assert (rig.workspace / "two").exists()
    assert rig.model.turns[-1].body["reasoning"]["effort"] == "high"
    assert picker(chat, "mode")["current"] == "full-access"
    threshold = row(chat, "trigger")
    assert (threshold["label"], threshold["tokens"]) == ("Configured threshold", 150_000)
    assert config.read_text() == before
    assert "until the project is trusted" in chat.texts("notice")[0]


async def test_a_command_that_is_allowed_for_the_chat_asks_again_in_another_folder(rig):
    (rig.workspace / "src").mkdir()
    here, there = Shell("touch a"), Shell("touch a", arguments={"workdir": "src"})
    rig.model.on("Make them", here, here, there, Reply())
    chat = await rig.chat("codex")
    chat.server.on_ask = lambda ask: ask.answer("allowAlways")

    await chat.send("Make them.")

    assert [ask["detail"] for ask in chat.server.asks] == ["touch a", "cd src && touch a"]


async def test_the_default_model_runs_commands_from_a_script(rig):
    script = 'text((await tools.exec_command({cmd: "echo tapped"})).output)'
    rig.model.on("Tap it", Call("exec", script), Reply("Done."))
    chat = await (await rig.serve("codex")).create("codex", model="gpt-6.3-astra")

    await chat.send("Tap it.")

    assert [ask["detail"] for ask in chat.server.asks] == ["echo tapped"]
    assert [tool["output"] for tool in chat.items("tool")] == ["tapped\n"]
    await chat.meter_shows(used=rig.model.turns[-1].total, window=272_000)


async def test_a_question_in_plan_mode_and_an_mcp_form_are_answered(rig):
    options = [{"label": wood, "description": "A wood"} for wood in ("Oak", "Ash")]
    question = {"id": "wood", "header": "Wood", "question": "Which?", "options": options}
    book = Call("book", {}, fields={"namespace": "mcp__desk"})
    plan = Reply("<proposed_plan>\nTap the barrel.\n</proposed_plan>")
    rig.model.on("Ask me", Call("request_user_input", {"questions": [question]}), book, plan)
    chat, _ = await configured_chat(rig, tables=DESK)
    await choose(chat, mode="plan")

    await answer_a_question_and_book_a_table(chat)

    assert '"wood":{"answers":["Ash"]}' in rig.model.turns[1].fresh_text
    assert "Booked 4 seats." in rig.model.turns[2].fresh_text
    assert [text.strip() for text in chat.texts("assistant")] == ["Tap the barrel."]


async def test_a_skill_is_a_command_and_attached_text_cannot_call_it(rig):
    skill = "---\nname: toast\ndescription: Make a toast\n---\nRaise a glass."
    rig.sandbox.write(".codex/skills/toast/SKILL.md", skill)
    (rig.workspace / "AGENTS.md").write_text("Answer in rhyme.")
    chat = await rig.chat("codex")

    quoted = [{"kind": "selection", "path": "a.sh", "text": "echo $toast"}]
    await chat.send("Explain this.", attachments=quoted)
    await chat.send("/toast to coopers")

    explained, toasted = rig.model.turns
    assert explained.text.index("echo $toast") < explained.text.index("Explain this.")
    assert "Answer in rhyme." in explained.text
    assert ("Raise a glass." in explained.text, "Raise a glass." in toasted.text) == (False, True)


async def test_stop_ends_the_command_that_was_running(rig):
    rig.model.on("Wait", Shell("sleep 600"))
    chat = await rig.chat("codex")

    def sleepers():
        with suppress(psutil.Error):
            return [each for each in rig.sandbox.processes() if each.name() == "sleep"]

    await chat.prompt("Wait.")
    await chat.server.until(sleepers)
    await chat.stop()

    await chat.server.until(lambda: sleepers() == [])
    await answers(rig, chat, "Still there?")


async def test_a_summariser_has_no_shell_or_mcp_tool_and_keeps_nothing(rig):
    chat = await rig.chat("claude", "codex")
    with (rig.sandbox.home / ".codex/config.toml").open("a") as config:
        config.write(DESK)
    await chat.send("Hello.")

    await chat.call("switch", provider="codex")
    await chat.send("Take over.")

    (summary,) = rig.model.summaries
    assert set(summary.tools) <= {"apply_patch"}
    assert len(list(rig.sandbox.home.glob(".codex/sessions/**/*.jsonl"))) == 1


async def test_a_prompt_past_the_input_limit_fails_and_the_chat_goes_on(rig):
    chat = await rig.chat("codex")

    ending = await chat.send("x" * 1_100_000, outcome="failed")

    assert "1048576" in ending["error"]
    await answers(rig, chat, "Something shorter.")


async def test_a_thread_that_another_codex_holds_is_reported_and_not_replaced(rig):
    chat = await rig.chat("codex")
    await chat.send("Hello.")
    await chat.server.close()
    (rollout,) = rig.sandbox.home.glob(".codex/sessions/**/*.jsonl")
    env, thread = rig.sandbox.env, rollout.stem[-36:]
    command = (shutil.which("codex", path=env["PATH"]),)
    other = Launch("codex", "Codex", ProviderSettings(), command, env, rig.workspace, {}, thread)

    async with connect(other, RecordingHost()):
        chat = await rig.reopen(chat)
        ending = await chat.send("Are you free?", outcome="failed")

    assert "Another Codex process" in ending["error"]
    assert REPLAY not in (await answers(rig, chat, "And now?")).text
