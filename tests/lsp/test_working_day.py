"""The queue, permissions, attachments, silence, Stop, export and the idle stop."""

import json

from tests.contract.checks import answers
from tests.lsp.checks import refused
from tests.rig.waiting import until
from ullage.scripted import Call, Failure, Hold, Reply, Shell


def queued(chat):
    return [entry["text"] for entry in chat.controls["queue"]]


async def test_prompts_queued_during_a_compaction_go_once_each_and_in_order(rig):
    chat = await rig.chat("claude")
    await chat.send("Hello.")
    rig.model.on_summary(Reply("<summary>So far.</summary>", hold=(hold := Hold())))
    await chat.prompt("/compact keep the greeting")
    for text in ("Task A.", "Task X.", "Task B."):
        assert await chat.prompt(text, queue=True) == {"queued": True}
    await chat.call("dequeue", id=chat.controls["queue"][1]["id"])
    assert queued(chat) == ["Task A.", "Task B."]

    hold.release()
    for _ in range(3):
        await chat.ended()

    assert [request.prompt[-7:] for request in rig.model.turns[1:]] == ["Task A.", "Task B."]
    assert chat.texts("user") == ["Hello.", "Task A.", "Task B."]
    assert "keep the greeting" in rig.model.summaries[0].text
    assert not queued(chat)


async def test_after_an_error_the_queue_waits_for_the_user_and_survives_a_restart(rig):
    chat = await rig.chat("openai")
    rig.model.queue(Reply("Half", hold=(hold := Hold()), cut=True))
    await chat.prompt("First.")
    await chat.prompt("Second.", queue=True)
    hold.release()
    await chat.ended("failed")

    chat = await rig.reopen(chat)
    assert (queued(chat), chat.controls["queuePaused"]) == (["Second."], True)
    assert len(rig.model.turns) == 1
    await chat.call("resumeQueue")
    await chat.ended()
    assert rig.model.turns[-1].prompt == "Second."


async def test_an_ignored_stop_ends_the_process_tree_and_later_prompts_are_delivered(rig, faulty):
    chat = await faulty(stop=2)
    await chat.prompt("stubborn")
    await chat.shows("tool", "sleep 600")
    await chat.prompt("typed before", queue=True)
    stubborn = [
        p for p in rig.sandbox.processes() if "-c" in p.cmdline() and "SIG_IGN" in str(p.cmdline())
    ]
    assert len(stubborn) == 2

    await chat.call("stop")
    assert chat.status["state"] == "stopping"
    await chat.prompt("A", queue=True)
    await chat.prompt("B", queue=True)
    for outcome in ("cancelled", "completed", "completed"):
        await chat.ended(outcome)

    await chat.shows("notice", "did not stop")
    assert chat.items("tool")[0]["state"] == "interrupted"
    assert chat.texts("assistant") == ["heard A", "heard B"]
    assert queued(chat) == ["typed before"]
    assert not set(stubborn) & set(rig.sandbox.processes())


async def test_silence_is_reported_and_nothing_is_killed_or_invented(faulty):
    chat = await faulty(silence=2)
    await chat.prompt("silent")
    await chat.server.until(lambda: "has been silent for" in chat.status["text"])
    assert (chat.status["state"], chat.status["busy"]) == ("working", True)
    assert "Stop" in chat.status["text"]
    assert not chat.endings

    await chat.stop()
    (reply,) = chat.items("assistant")
    assert (reply["text"], reply["state"]) == ("one two three", "interrupted")


async def test_stop_while_the_agent_starts_sends_nothing(rig):
    chat = await rig.chat("claude")
    for method, params in (("prompt", {"text": "Never mind."}), ("stop", {})):
        chat.server.send(
            id=method, method=f"ullage/{method}", params={"sessionId": chat.id, **params}
        )
    await chat.ended("cancelled")
    assert chat.items("user")[0]["note"] == "not delivered"
    assert "Never mind." not in (await answers(rig, chat, "Now this.")).text


async def test_allowing_a_command_for_the_chat_covers_that_command_alone(rig):
    chat = await rig.chat("claude")
    chat.server.on_ask = lambda ask: ask.answer("allowAlways")
    rig.model.on("touch", Shell("touch a"), Shell("touch a"), Shell("touch b"), Reply("Done."))
    await chat.send("Please touch them.")
    assert [ask["detail"] for ask in chat.server.asks] == ["touch a", "touch b"]

    chat = await rig.reopen(chat)
    chat.server.on_ask = lambda ask: ask.answer("deny", text="Leave c alone.")
    rig.model.on("again", Shell("touch a"), Shell("touch c"), Reply("Done."))
    await chat.send("Once again.")
    assert [ask["detail"] for ask in chat.server.asks] == ["touch c"]
    assert "Leave c alone." in rig.model.turns[-1].fresh_text


async def test_an_edit_to_an_unsaved_file_asks_and_warns_even_when_edits_are_allowed(rig):
    chat = await rig.chat("claude")
    paths = [str(rig.workspace / name) for name in ("a.txt", "b.txt", "c.txt")]
    chat.server.notify("ullage/unsaved", {"paths": paths[2:]})
    chat.server.on_ask = lambda ask: ask.answer(None if "warning" in ask else "allowAlways")
    writes = [Call("Write", {"file_path": path, "content": "new\n"}) for path in paths]
    rig.model.on("Write", *writes, Reply("Done."))
    await chat.send("Write them.")

    first, unsaved = chat.server.asks
    assert (first["detailFormat"], "+new" in first["detail"]) == ("diff", True)
    assert "unsaved changes in c.txt" in unsaved["warning"]
    assert sorted(path.name for path in rig.workspace.glob("*.txt")) == ["a.txt", "b.txt"]


async def test_attachments_reach_the_model_and_a_skill_only_when_applied(rig):
    skill = rig.sandbox.write(".config/ullage/skills/review.md", "Review sternly.")
    (rig.workspace / "a.py").write_bytes(b"\xef\xbb\xbfone\r\ntwo </attachment>\r\nthree\r\n")
    (rig.workspace / "b.bin").write_bytes(b"\xff\xfe\x00")
    chat = await rig.chat("openai")
    assert (await chat.server.call("skills"))["skills"] == [{"name": "review", "path": str(skill)}]
    assert "sternly" not in (await answers(rig, chat, "Hello.")).text
    for name, cause in (("b.bin", "UTF-8"), ("gone.py", "no such file")):
        request = chat.prompt("Look.", attachments=[{"kind": "file", "path": name}])
        await refused(request, "invalidParams", name, cause)

    problem = {"line": 2, "severity": "error", "message": "Undefined name", "source": "ruff"}
    attachments = [
        {"kind": "selection", "path": "a.py", "startLine": 1, "endLine": 2},
        {"kind": "file", "path": str(rig.workspace / "new.py"), "text": "unsaved text"},
        {"kind": "diagnostics", "path": "a.py", "diagnostics": [problem]},
        {"kind": "skill", "path": str(skill)},
    ]
    await chat.send("Look.", attachments=attachments)

    sent = rig.model.turns[-1].prompt
    assert (
        '<attachment kind="selection" path="a.py" lines="1-2">\none\ntwo &lt;/attachment>\n<'
        in sent
    )
    assert all(
        text in sent for text in ("unsaved text", "a.py:2: error: Undefined name", "sternly")
    )
    assert chat.items("user")[-1]["attachments"][:3] == ["a.py:1-2", "new.py", "diagnostics: a.py"]


async def test_an_export_holds_the_whole_chat_and_its_token_log(rig):
    chat = await rig.chat("openai")
    rig.model.queue(
        Reply("First reply.", fill_to=1_000), Reply("Second.", fill_to=3_500), Failure(400)
    )
    await chat.send("One | two?", attachments=[{"kind": "selection", "text": "```code```"}])
    await chat.send("Three?")
    await chat.send("Four?", "failed")

    markdown = await chat.call("export")
    assert markdown["fileName"] == "one-two.md"
    expected = (
        "First reply.",
        "````\n<attachment",
        "| 3,500 | +2,500 | 200,000 |",
        "scripted failure",
    )
    assert all(text in markdown["text"] for text in expected)
    document = json.loads((await chat.call("export", format="json"))["text"])
    assert [item["text"] for item in document["items"]] == chat.texts()
    log = [(each["occupancy"], each.get("added"), each["itemIds"]) for each in document["tokenLog"]]
    assert log == [(1_000, None, ["1"]), (3_500, 2_500, ["3"])]
    assert "cost" not in document


async def test_an_idle_agent_is_stopped_and_the_next_prompt_resumes_it(rig):
    chat = await rig.chat("codex", settings={"timeouts": {"idle": 0.5}})
    await chat.send("Remember the walrus.")
    await until(lambda: not chat.server.agents())
    request = await answers(rig, chat, "What was it?")
    assert "walrus" in request.text
    assert "resuming" in chat.states
    assert not chat.items("notice", "error")


async def test_a_compaction_that_times_out_fails_and_stops_the_agent(rig):
    chat = await rig.chat("codex", settings={"timeouts": {"compaction": 1}})
    await chat.send("Hello.")
    meter = chat.meter
    rig.model.on_summary(Reply("Late.", hold=Hold()))
    assert "within 1 s" in (await chat.compact("failed"))["error"]
    await until(lambda: not chat.server.agents())
    assert chat.compactions == [("started", "manual"), ("failed", "manual")]
    assert chat.meter == meter
    await answers(rig, chat, "Go on.")
    assert len(rig.model.summaries) <= 1


async def test_twenty_chats_stream_at_once_with_nothing_lost_or_crossed(rig):
    server = await rig.serve("openai")
    chats = [await server.create("openai") for _ in range(20)]
    replies = [[f"{n}:{word} " for word in range(300)] for n in range(20)]
    holds = [Hold() for _ in chats]
    for n, chat in enumerate(chats):
        rig.model.on(f"Chat {n}.", Reply(replies[n], hold=holds[n], pace=0.001))
        await chat.prompt(f"Chat {n}.")
    await until(lambda: all(hold.reached for hold in holds))
    for hold in holds:
        hold.release()
    for chat in chats:
        await chat.ended()

    streamed = {chat.id: "" for chat in chats}
    for push in server.pushed("ullage/chat"):
        if "append" in push or push["item"].get("state") == "running":
            streamed[push["sessionId"]] += (push.get("append") or push["item"])["text"]
    assert list(streamed.values()) == ["".join(reply) for reply in replies]
    assert [chat.texts("assistant") for chat in chats] == [["".join(reply)] for reply in replies]


async def test_stop_reaches_a_turn_that_the_agent_began_while_a_prompt_waited(rig):
    chat = await rig.chat("claude")
    background = Shell(
        "until [ -e go ]; do sleep 0.05; done; touch gone", arguments={"run_in_background": True}
    )
    rig.model.on("Start it", background, Reply("Started.", stall=(first := Hold())))
    rig.model.otherwise(Reply("On my own", stall=Hold()))
    await chat.prompt("Start it.")
    await chat.shows("assistant", "Started.")
    (rig.workspace / "go").touch()
    await until(lambda: (rig.workspace / "gone").exists())
    await chat.prompt("Queued.", queue=True)
    first.release()
    await chat.ended()
    await chat.shows("assistant", "On my own")

    rig.model.otherwise(Reply("Fine."))
    await chat.stop()
    await chat.send("Are you there?", queue=True)
    assert chat.items("assistant")[1]["state"] == "interrupted"
    assert "Fine." in chat.texts("assistant")


async def test_typing_warms_a_stored_chat_but_never_takes_it_from_another_window(rig):
    chat = await rig.chat("codex")
    await chat.send("Hello.")
    other = await (await rig.serve("codex")).open(chat.id)
    other.server.notify("ullage/warm", {"sessionId": chat.id})
    await answers(rig, chat, "Still mine?")
    assert not other.server.agents()

    await chat.server.close()
    other.server.notify("ullage/warm", {"sessionId": chat.id})
    await other.server.until(lambda: other.states[-2:] == ["resuming", "idle"])
    assert len(rig.model.turns) == 2
    assert other.server.agents()
