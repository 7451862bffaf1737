"""What is particular to Grok, on the real binary."""

import json

from tests.bridges.panel import picker
from ullage.scripted import Call, Failure, Hold, Reply, Shell

SENTINEL = "[Context sentinel]"


async def test_the_reading_is_the_last_call_and_not_the_turns_bill(rig):
    steps = [
        Reply(calls=[Shell(f"echo {size}")], input_tokens=size, cached=0.5)
        for size in (23_000, 23_000, 24_000)
    ]
    rig.model.on("Work", *steps, Reply("Yes.", input_tokens=24_999, cached=0.5))
    chat = await rig.chat("grok", settings={"providers": {"grok": {"model": "large"}}})

    await chat.send("Work.")

    await chat.meter_shows(used=25_000, window=500_000, percent=5)
    await chat.server.until(lambda: "94,999" in json.dumps(chat.panel))
    marks = {mark["kind"]: mark["fraction"] for mark in chat.panel["bar"]["marks"]}
    assert marks["trigger"] == 0.85


async def test_a_subagent_is_billed_but_never_metered_or_given_the_line(rig):
    task = {"prompt": "Dig deep.", "description": "Digging", "background": False}
    rig.model.on("Delegate", Reply(calls=[Call("spawn_subagent", task)], fill_to=120_000))
    rig.model.on("Dig deep", Shell("rm -f pit"), Reply("Dug.", input_tokens=165_000))
    chat = await rig.chat("grok", settings={"sentinel": {"thresholds": [50]}})

    await chat.send("Delegate.")

    first, *children, last = rig.model.turns
    assert {meter.get("used") for meter in chat.meters} == {None, first.total, last.total}
    assert [SENTINEL in request.text for request in (*children, last)] == [False, False, True]
    assert chat.server.asks[-1]["detail"] == "rm -f pit"
    assert "Dug." not in chat.texts("assistant")
    spent = f"{sum(request.total for request in children):,}"
    await chat.server.until(lambda: spent in json.dumps(chat.panel))


async def test_the_line_follows_a_tool_that_failed(rig):
    broken = Call("read_file", {"target_file": "missing.txt"})
    rig.model.on("Read", Reply(calls=[broken], fill_to=120_000), Reply("Gone."))
    chat = await rig.chat("grok", settings={"sentinel": {"thresholds": [50]}})

    await chat.send("Read it.")

    assert [request.text.count(SENTINEL) for request in rig.model.turns] == [0, 1]


async def test_an_overwrite_shows_what_it_removes_and_a_denial_carries_its_reason(rig):
    (rig.workspace / "note.txt").write_text("precious\n")
    rig.model.on(
        "Write", Call("write", {"file_path": "note.txt", "content": "new\n"}), Reply("Ok.")
    )
    settings = rig.sandbox.settings(rig.model, "grok")
    config = rig.sandbox.home / ".grok/config.toml"
    config.write_text(config.read_text() + '[ui]\npermission_mode = "always-approve"\n')
    chat = await (await rig.serve(settings=settings)).create("grok")
    chat.server.on_ask = lambda ask: ask.answer("deny", text="I need that.")

    await chat.send("Write.")

    assert "-precious\\n+new" in json.dumps(chat.server.asks[0])
    assert "I need that." in rig.model.turns[-1].fresh_text
    assert (rig.workspace / "note.txt").read_text() == "precious\n"


async def test_questions_and_plans_are_put_to_the_user(rig):
    options = [{"label": label, "description": label} for label in ("Oak", "Steel")]
    questions = [{"question": words, "options": options} for words in ("Staves?", "Hoops?")]
    ask = Call("ask_user_question", {"questions": questions})
    rig.model.on("Plan", ask, Call("exit_plan_mode", {}), Reply("Off I go."))
    chat = await rig.chat("grok")
    await chat.send("Hello.")
    await chat.call("configure", mode="plan")
    chat.server.on_ask = None

    await chat.prompt("Plan a barrel.")
    (await chat.server.asked()).answer("Oak")
    (await chat.server.asked()).answer(text="Copper")
    (await chat.server.asked()).answer("approved")
    await chat.ended()

    answers, approval = (request.fresh_text for request in rig.model.turns[-2:])
    assert '"Staves?"="Oak"' in answers
    assert "Copper" in answers
    assert "approved" in approval
    assert picker(chat, "mode")["current"] == "default"


async def test_a_long_attachment_arrives_whole_and_expands_no_mention(rig):
    (rig.workspace / "secret.txt").write_text("the combination")
    (rig.workspace / "wanted.txt").write_text("the recipe")
    lines = [f"This is line {n} of the log." for n in range(5_000)]
    words = "\n".join([*lines, "@pytest.fixture", "see @secret.txt and (@secret.txt:1-2 too"])
    chat = await rig.chat("grok")

    attachment = {"kind": "file", "path": str(rig.workspace / "log.txt"), "text": words}
    await chat.send("Compare with @wanted.txt please.", attachments=[attachment])

    (request,) = rig.model.turns
    assert "\n".join([*lines, "@pytest.fixture"]) in request.text
    assert "the recipe" in request.text
    assert "the combination" not in request.text


async def test_a_summariser_has_no_tools_and_leaves_no_session(rig):
    (rig.workspace / "secret.txt").write_text("the combination")
    chat = await rig.chat("openai", "grok")
    await chat.send(f"Never read @{rig.workspace}/secret.txt at all.")

    await chat.call("switch", provider="grok")
    await chat.send("Take over.")

    assert not rig.model.summaries[0].tools
    assert not any("the combination" in request.text for request in rig.model.requests)
    assert len(list(rig.sandbox.home.glob(".grok/sessions/*/*/updates.jsonl"))) == 1


async def test_a_background_command_wakes_it_for_a_turn_of_its_own(rig):
    waiting = Shell("until test -e go; do sleep 0.1; done", arguments={"background": True})
    rig.model.on("Build", waiting, Reply("Started."))
    rig.model.otherwise(Reply("It has finished.", stall=(unfinished := Hold())))
    chat = await rig.chat("grok")
    await chat.send("Build.")

    (rig.workspace / "go").touch()
    await chat.shows("assistant", "finished")
    await chat.reaches("working")
    unfinished.release()

    await chat.reaches("idle")
    await chat.meter_shows(used=rig.model.turns[-1].total)
    assert [tool["state"] for tool in chat.items("tool")] == ["completed"]


async def test_a_model_switch_keeps_the_session_and_the_users_settings(rig):
    rig.model.on("Too much", Failure(429, headers={"Retry-After": "0"}))
    chat = await rig.chat("grok")
    await chat.send("Remember swordfish.")
    config = (rig.sandbox.home / ".grok/config.toml").read_text()

    await chat.call("switch", model="large")
    await chat.meter_shows(window=500_000)
    await chat.send("/compact keep the fish")
    await chat.send("Too much.", outcome="failed")

    assert rig.model.turns[-1].model == "large"
    assert "swordfish" in rig.model.summaries[0].text
    assert "keep the fish" in rig.model.summaries[0].text
    assert chat.items("error")[0]["action"] == "handoff"
    assert (rig.sandbox.home / ".grok/config.toml").read_text() == config


async def test_a_failed_automatic_compaction_lets_the_turn_go_on(rig):
    rig.model.on_summary(Failure(400, "no summary today"))
    rig.model.on("Fill", Reply(calls=[Shell("echo one")], fill_to=175_000), Reply("Finished."))
    chat = await rig.chat("grok")

    await chat.send("Fill it.")

    assert chat.compactions == [("started", "automatic"), ("failed", "automatic")]
    assert "cleared" not in [meter["state"] for meter in chat.meters]
    await chat.meter_shows(used=rig.model.turns[-1].total)
