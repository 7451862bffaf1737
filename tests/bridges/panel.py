"""Looking things up in a chat's panel, and steps that the tests of several agents share."""

import itertools

from ullage.scripted import Reply, Shell


def row(chat, row_id):
    """The row with this id, at any depth, or None."""
    rows = [each for section in chat.panel["sections"] for each in section["rows"]]
    for each in rows:
        rows += each.get("children", ())
    return next((each for each in rows if each["id"] == row_id), None)


def picker(chat, setting):
    return next((each for each in chat.controls["pickers"] if each["id"] == setting), None)


async def choose(chat, **settings):
    await chat.server.until(lambda: all(picker(chat, setting) for setting in settings))
    await chat.call("configure", **settings)


def with_env(provider, **env):
    return {"providers": {provider: {"env": env}}}


async def answer_a_question_and_book_a_table(chat):
    """The script asks "Ash or Oak?", and then calls the tool of `desk`."""
    chat.server.on_ask = None
    await chat.prompt("Ask me.")
    (await chat.server.asked()).answer("Ash")
    (await chat.server.asked()).answer("allowOnce")
    (await chat.server.asked()).answer(text="4")
    await chat.ended()


async def growth_is_listed_beside_its_cause(rig, agent):
    rig.model.on("Investigate", Shell("echo log", 30_000), Shell("echo diff", 9_000), Reply("Ah."))
    rig.model.on("Write it up", Reply("An essay.", weight=17_000))
    chat = await rig.chat(agent)

    await chat.send("Investigate.")
    await chat.send("Write it up.")

    totals = [request.total for request in rig.model.turns]
    log, diff, essay = (after - before for before, after in itertools.pairwise(totals))
    await chat.meter_shows(used=totals[-1])
    rows = chat.section("growth")["rows"]
    assert [(each["label"], each["tokens"]) for each in rows] == [
        ("echo log", log),
        ("Write it up.", essay),
        ("echo diff", diff),
        ("Baseline", totals[0]),
    ]
    texts = {item["id"]: item["text"] for item in chat.items()}
    assert all(texts[each["itemId"]] == each["label"] for each in rows[:-1])
