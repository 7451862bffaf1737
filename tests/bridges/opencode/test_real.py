"""What is particular to OpenCode, on the real binary and through LSP.

A server takes seconds to start, so each test follows one theme through several turns.
"""

import json

import httpx
import pytest

from tests.bridges.panel import with_env
from tests.contract.checks import SENTINEL, answers, growth_is_explained
from tests.rig.agents.opencode import CONFIG
from tests.rig.sandbox import kill
from tests.rig.server import RequestError
from tests.rig.waiting import until
from ullage.scripted import Call, Hold, Reply, Shell

pytestmark = pytest.mark.needs("opencode")

SLOW_PLUGIN = """
import { existsSync } from "node:fs";
export const Own = async () => {
  while (!existsSync("go")) await new Promise((resolve) => setTimeout(resolve, 20));
  return {};
};
"""
COMPACTING_PLUGIN = """
import { existsSync, rmSync } from "node:fs";
export const Own = async ({ client }) => ({
  event: async ({ event }) => {
    if (event.type !== "session.idle" || !existsSync("compact")) return;
    rmSync("compact");
    const path = { id: event.properties.sessionID };
    client.session.summarize({ path, body: { providerID: "lab", modelID: "scripted" } });
  },
});
"""


def project_config(rig, **config):
    config["$schema"] = "https://opencode.ai/config.json"
    rig.sandbox.write(rig.workspace / "opencode.json", config)


def servers(chat):
    return [process for process in chat.server.agents() if "serve" in process.cmdline()]


def subagent(prompt):
    return Call("task", {"description": "Help", "prompt": prompt, "subagent_type": "general"})


async def test_the_meter_counts_cache_once_and_never_the_summariser(rig):
    chat = await rig.chat("opencode")
    await growth_is_explained(rig, chat)

    rig.model.on("Fill", Reply("Yes.", input_tokens=169_999))
    rig.model.on_summary(Reply("In short.", input_tokens=172_000))
    rig.model.on("Go on", Reply("Yes.", input_tokens=23_999))
    seen = len(chat.meters)
    await chat.send("Fill it.")
    await chat.compact(focus="Keep the barrel.")
    await chat.send("Go on.")
    await chat.meter_shows(percent=12)
    shown = dict.fromkeys(meter.get("percent") for meter in chat.meters[seen:])
    assert list(shown)[-3:] == [85, None, 12]
    assert "Keep the barrel." in rig.model.summaries[0].prompt
    assert [item["state"] for item in chat.items("sentinel")] == ["dropped"]
    assert not any(SENTINEL in request.text for request in rig.model.requests)

    for provider, path in (("lab", "/chat/completions"), ("messages", "/messages")):
        await chat.call("switch", model=f"{provider}/large")
        rig.model.on("cached", Reply("Yes.", input_tokens=179_999, cached=17 / 18))
        await chat.send("Is this cached?")
        assert rig.model.turns[-1].path.endswith(path)
        await chat.meter_shows(used=180_000, percent=45, window=400_000, budget=272_000)

    await chat.call("switch", model="lab/unsized")
    request = await answers(rig, chat, "How large are you?")
    await chat.meter_shows(used=request.total, window=None, budget=None, percent=None)


async def test_everything_asks_and_no_denial_of_the_users_is_undone(rig):
    shell = {"*": "allow", "rm *": "deny", "ls *": "allow"}
    loose = {"permission": {"bash": shell, "edit": "allow"}}
    project_config(rig, agent={"build": loose, "general": loose})
    (notes := rig.workspace / "notes.txt").write_text("old\n")
    edit = Call("edit", {"filePath": str(notes), "oldString": "old", "newString": "new"})
    chat = await rig.chat("opencode")
    chat.server.on_ask = lambda ask: ask.answer(
        "allowOnce" if "touch yes" in ask["detail"] else "deny", text="Not on Fridays."
    )

    async def asks_about(*calls):
        before = len(chat.server.asks)
        rig.model.on("Have a go", Reply(calls=calls), Reply("I did what I could."))
        await chat.send("Have a go.")
        assert chat.texts("assistant")[-1] == "I did what I could."
        return [ask["detail"] for ask in chat.server.asks[before:]]

    assert await asks_about(Shell("ls"), Shell("rm notes.txt")) == []
    assert await asks_about(Shell("> notes.txt")) == ["> notes.txt"]
    (rig.workspace / "my src").mkdir()
    for command in ("touch here", "> here"):
        elsewhere = Shell(command, arguments={"workdir": "my src"})
        assert await asks_about(elsewhere) == [f"cd 'my src' && {command}"]
    assert ["-old\n+new" in detail for detail in await asks_about(edit)] == [True]
    assert "Not on Fridays." in rig.model.turns[-1].fresh_text
    rig.model.on("Empty the notes", Shell("echo > notes.txt"), Reply("I may not."))
    assert await asks_about(subagent("Empty the notes.")) == ["echo > notes.txt"]

    chat.server.on_ask, rule = None, chat.server.on_ask
    rig.model.on("both", Reply(calls=[Shell("touch no"), Shell("touch yes")]), Reply("One."))
    await chat.prompt("Make both.")
    for _ in range(2):
        rule(await chat.server.asked())
    await chat.ended()
    chat.server.on_ask = rule

    await chat.call("configure", mode="plan")
    assert await asks_about(edit, Shell("touch no")) == ["touch no"]
    assert notes.read_text() == "old\n"
    await chat.call("configure", mode="auto")
    assert await asks_about(edit, Shell("rm notes.txt")) == []
    assert notes.read_text() == "new\n"
    assert [(rig.workspace / name).exists() for name in ("no", "yes")] == [False, True]


async def test_commands_mentions_questions_efforts_and_the_users_plugins(rig):
    project_config(rig, command={"audit": {"template": "Audit $1 with care."}})
    rig.sandbox.write(rig.workspace / ".opencode/plugins/own.js", COMPACTING_PLUGIN)
    (rig.workspace / "named.txt").write_text("the named file")
    (rig.workspace / "secret.txt").write_text("the secret file")
    options = [{"label": label, "description": ""} for label in ("red", "blue")]
    question = Call(
        "question", {"questions": [{"question": "Which?", "header": "Colour", "options": options}]}
    )
    chat = await rig.chat("opencode")
    await chat.server.until(lambda: "audit" in [each["name"] for each in chat.controls["commands"]])

    await chat.send("/audit app.py")
    assert "Audit app.py with care." in rig.model.turns[-1].prompt

    attachment = {"kind": "selection", "path": "a.txt", "text": "/audit @secret.txt"}
    await chat.send("Compare it with @named.txt.", attachments=[attachment])
    assert "/audit @secret.txt" in rig.model.turns[-1].prompt
    assert "the named file" in rig.model.turns[-1].prompt
    assert "the secret file" not in rig.model.turns[-1].text

    rig.model.on("Ask me", question, Reply("Noted."), repeat=True)
    await chat.prompt("Ask me.")
    (await chat.server.asked()).answer("blue")
    await chat.ended()
    assert '"Which?"="blue"' in rig.model.turns[-1].fresh_text
    await chat.prompt("Ask me again.")
    ask = await chat.server.asked()
    await chat.stop()
    await chat.server.until(lambda: ask.withdrawn)

    await chat.call("configure", effort="high")
    assert (await answers(rig, chat, "Think hard.")).body["reasoning_effort"] == "high"
    with pytest.raises(RequestError, match="lab/typo"):
        await chat.call("switch", model="lab/typo")
    assert len(rig.model.requests) == len(rig.model.turns)

    rig.model.otherwise(Reply("Once", stall=Hold()))
    for n in range(5):  # each Stop lands at another point of the dispatch
        await chat.prompt(f"Tell story {n}.")
        for _ in range(n):
            await chat.server.call("sessions")
        await chat.stop()
    await answers(rig, chat, "Are you still there?")
    assert not [text for text in chat.texts("notice") if "did not stop" in text]
    assert not chat.items("error")

    # The user's own plugin can still call the server, and so compact between turns.
    (rig.workspace / "compact").touch()
    await answers(rig, chat, "That will do.")
    await chat.meter_shows(state="cleared")
    await chat.reaches("idle")
    assert chat.compactions == [("started", "automatic"), ("completed", "automatic")]


async def test_chats_share_one_server_and_its_fate(rig):
    first = await rig.chat("opencode")
    second = await first.server.create("opencode")
    rig.model.on("story 0", Reply("Once upon a time.", stall=Hold()))
    rig.model.on_summary(Reply(hold=(summarising := Hold())))
    await first.prompt("Tell story 0.")
    await first.shows("assistant", "Once upon")
    await second.send("Tell story 1.")
    await second.call("compact")
    await second.server.until(lambda: summarising.reached)
    assert [len(chat.items("assistant")) for chat in (first, second)] == [1, 1]
    (server,) = servers(first)

    kill([server])
    for chat in (first, second):
        assert "OpenCode was ended by signal 9" in (await chat.ended("failed"))["error"]

    for n, chat in enumerate((first, second)):
        request = await answers(rig, chat, f"Are you back, number {n}?")
        assert [f"story {m}" in request.text for m in (0, 1)] == [n == 0, n == 1]
    (server,) = servers(first)
    await first.call("delete")
    await answers(rig, second, "Are you alone?")
    assert servers(second) == [server]
    await second.call("delete")
    await until(lambda: not server.is_running())


async def test_the_server_is_private_and_starts_offline_behind_a_proxy(rig):
    listing = rig.workspace / "mcp-environment"
    project_config(rig, mcp={"own": {"type": "local", "command": ["sh", "-c", f"env > {listing}"]}})
    rig.model.on("environment", Shell("env"), Reply("That is all."))
    rig.sandbox.write(rig.workspace / ".opencode/plugins/own.js", SLOW_PLUGIN)
    del rig.sandbox.env["npm_config_offline"]
    # The model is the proxy, and knows no route of OpenCode's or of the plugin's.
    rig.sandbox.env |= dict.fromkeys(("http_proxy", "HTTP_PROXY", "ALL_PROXY"), rig.model.url)
    chat = await rig.chat("opencode")
    config = (rig.sandbox.home / CONFIG).read_text()

    await chat.prompt("Show the environment.")
    await chat.server.until(lambda: "still starting" in chat.status["text"])
    (rig.workspace / "go").touch()
    await chat.ended()

    (server,) = servers(chat)
    ours = server.environ()
    secrets = ours["OPENCODE_SERVER_PASSWORD"], json.loads(ours["ULLAGE_OPENCODE"])["secret"]
    output = chat.items("tool")[0]["output"]
    assert "HTTP_PROXY=" in output
    seen = output + listing.read_text() + chat.server.stderr + str(chat.server.notifications)
    assert not [word for word in (*secrets, "dummy-key", "fetch_retries") if word in seen]
    (address,) = (each.laddr for each in server.net_connections() if each.status == "LISTEN")
    assert address.ip == "127.0.0.1"
    async with httpx.AsyncClient(trust_env=False) as stranger:
        assert (await stranger.get(f"http://127.0.0.1:{address.port}/config")).status_code == 401
    assert (rig.sandbox.home / CONFIG).read_text() == config


async def test_without_the_plugin_a_line_waits_for_the_next_prompt(rig):
    crossing = Reply(calls=[Shell("echo one")], fill_to=162_000)
    rig.model.on("long job", crossing, Reply("Finished."))
    chat = await rig.chat("opencode", settings=with_env("opencode", OPENCODE_PURE="1"))

    await chat.send("Do the long job.")
    await answers(rig, chat, "Anything else?")
    await chat.compact()
    await answers(rig, chat, "Is there room?")

    assert [request.text.count(SENTINEL) for request in rig.model.turns] == [0, 0, 1, 0]
    assert [ask["detail"] for ask in chat.server.asks] == ["echo one"]
    assert "task" not in rig.model.turns[0].tools
    await chat.shows("notice", "without plugins")
