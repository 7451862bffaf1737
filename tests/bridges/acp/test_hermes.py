"""What is particular to Hermes, on the real binary."""

import json

from tests.contract.checks import fill
from tests.rig.agents import PROFILES
from ullage.scripted import DIGEST_MARK, Call, Reply, Shell


async def test_a_configured_window_does_not_outlive_its_model(rig):
    settings = rig.sandbox.settings(rig.model, "hermes")
    settings["providers"]["hermes"]["windows"] = {"small": 80_000}
    chat = await (await rig.serve(settings=settings)).create("hermes")
    await chat.send("Hello.")
    await chat.meter_shows(window=200_000, basis="estimated")
    marks = {mark["kind"]: mark["fraction"] for mark in chat.panel["bar"]["marks"]}
    assert marks["trigger"] == 0.75

    await chat.call("switch", model="custom:small")
    await chat.send("And you?")
    await chat.meter_shows(window=80_000)

    await chat.send("/model unheard-of")
    await chat.meter_shows(window=None, percent=None)

    chat = await rig.reopen(chat)
    await chat.call("switch", model="custom:unheard-of")
    await chat.send("Still there?")
    await chat.meter_shows(state="known", window=None, percent=None)
    assert [request.model for request in rig.model.turns] == ["scripted", "small", "unheard-of"]


async def test_tools_that_it_never_reports_as_finished_finish(rig):
    note = rig.workspace / "note.txt"
    note.write_text("old\n")

    def edit(old, new):
        return Call("patch", {"path": "note.txt", "old_string": old, "new_string": new})

    long_command = "echo " + "x" * 200
    steps = edit("old", "new"), Call("read_file", {"path": "note.txt"}), Shell(long_command)
    rig.model.on("Edit", *steps, Reply("Done."))
    rig.model.on("Undo", edit("new", "old"), Reply("Left."))
    chat = await rig.chat("hermes")

    await chat.send("Edit it.")
    chat.server.on_ask = lambda ask: ask.answer("deny")
    await chat.send("Undo it.")

    edited, _, shell, _ = tools = chat.items("tool")
    assert [tool["state"] for tool in tools] == ["completed", "completed", "completed", "failed"]
    assert "-old\n+new" in edited["diff"]
    assert edited["paths"] == [str(note)]
    assert (shell["text"], shell["output"]) == (long_command, "x" * 200)
    assert note.read_text() == "new\n"


async def test_totals_are_billed_once_and_commands_are_not_failures(rig):
    rig.model.on("Second", Reply("Yes.", input_tokens=30_000, cached=1))
    rig.model.otherwise(Reply("Yes.", input_tokens=30_000))
    chat = await rig.chat("hermes")
    await chat.send("First.")
    await chat.compact(outcome="failed")
    await chat.send("Second.")

    chat = await rig.reopen(chat)
    await chat.send("Third.")
    await chat.server.until(lambda: "33%" in json.dumps(chat.panel))

    await chat.send("/version")
    assert "Hermes Agent v" in chat.texts("assistant")[-1]
    await chat.send("/reset")
    assert chat.meter["state"] == "cleared"
    assert len(rig.model.turns) == 3
    assert not {"steer", "queue"} & {command["name"] for command in chat.controls["commands"]}


async def test_a_manual_compaction_survives_a_restart(rig):
    chat = await rig.chat("hermes")
    await chat.send("Hello.")
    await chat.call("configure", mode="accept_edits")
    await fill(rig, chat, PROFILES["hermes"], 90_000)
    await chat.send("/compact")
    await chat.send("Remember swordfish.")
    assert "accept_edits" in [picker["current"] for picker in chat.controls["pickers"]]

    chat = await rig.reopen(chat)
    await chat.send("Where were we?")

    request = rig.model.turns[-1]
    assert request.input_tokens < 30_000
    assert request.text.count(DIGEST_MARK) == request.text.count("swordfish") == 1
