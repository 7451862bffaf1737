"""A store that is old, full, damaged or too new."""

import resource
import sqlite3
import stat
from contextlib import closing

from tests.contract.checks import answers
from tests.lsp.checks import refused, store_bytes, whole_thread
from tests.store.seeding import seed_chat
from ullage.scripted import Hold, Reply, Shell


def tamper(rig, statement):
    with closing(sqlite3.connect(rig.sandbox.state / "chats.sqlite3")) as connection, connection:
        connection.execute(statement)


async def test_only_a_chat_that_never_got_a_prompt_ages_out_of_the_list(rig):
    used = await rig.chat("openai")
    await used.send("", attachments=[{"kind": "file", "path": "a.py", "text": "x"}])
    await used.server.create("openai")
    assert len((await used.server.call("sessions"))["sessions"]) == 2
    tamper(rig, "UPDATE chats SET updated = updated - 3601")
    assert [each["title"] for each in (await used.server.call("sessions"))["sessions"]] == ["a.py"]


async def test_one_damaged_item_hides_no_other(rig):
    session = seed_chat(rig.sandbox, "openai", 50)
    tamper(rig, "UPDATE items SET body = substr(body, 1, 30) WHERE seq = 40")
    chat = await (await rig.serve("openai")).open(session)
    await answers(rig, chat, "One more.")

    items = await whole_thread(await rig.reopen(chat))
    assert items.pop(39) == {"id": "40", "kind": "notice", "text": "This item could not be read."}
    assert [item["kind"] for item in items].count("user") == 51
    assert (len(items), items[-2]["text"]) == (101, "One more.")


async def test_a_damaged_snapshot_costs_the_meter_and_not_the_chat(rig):
    session = seed_chat(rig.sandbox, "openai", 3)
    tamper(rig, "UPDATE chats SET state = x'7b22'")
    chat = await (await rig.serve("openai")).open(session)
    assert "could not be read" in chat.texts()[-1]
    assert chat.controls["title"] == "A long chat"
    assert "fix bug 2." in (await answers(rig, chat, "Go on.")).text
    assert len((await rig.reopen(chat)).items("notice")) == 1


async def test_a_store_from_a_newer_version_is_refused_and_left_alone(rig):
    seed_chat(rig.sandbox, "openai", 1)
    tamper(rig, "PRAGMA user_version = 99")
    before = store_bytes(rig.sandbox)
    server = await rig.serve("openai")
    await refused(server.call("sessions"), "storeFailed", "newer ullage", "99")
    await refused(server.create("openai"), "storeFailed", "Upgrade")
    await server.close()
    assert store_bytes(rig.sandbox) == before


async def test_a_file_that_is_no_database_is_an_error_and_not_an_empty_history(rig):
    path = rig.sandbox.write(rig.sandbox.state / "chats.sqlite3", "not a database " * 100)
    server = await rig.serve("openai")
    await refused(server.call("sessions"), "storeFailed", str(path))


async def test_a_full_disk_refuses_prompts_shows_itself_and_loses_nothing(rig):
    chat = await rig.chat("openai")
    rig.model.queue(Reply("Written while full.", hold=(hold := Hold())))
    await chat.prompt("First.")
    await chat.server.until(lambda: hold.reached)
    limits = chat.server.process.rlimit(resource.RLIMIT_FSIZE)
    chat.server.process.rlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
    hold.release()
    await chat.ended()

    await chat.shows("error", "Cannot write")
    await refused(chat.prompt("Refused."), "storeFailed", "chats.sqlite3")
    assert "Written while full." in [item["text"] for item in await whole_thread(chat)]

    chat.server.process.rlimit(resource.RLIMIT_FSIZE, limits)
    await chat.send("Second.")
    await chat.server.kill()
    chat = await rig.reopen(chat)
    assert chat.texts("user", "assistant")[:3] == ["First.", "Written while full.", "Second."]
    assert len(chat.items("error")) == 1


async def test_the_store_is_private_and_no_key_is_stored_logged_or_sent(rig):
    rig.model.key = "sk-very-secret"
    keyed = {"apiKeyEnv": "THE_KEY", "env": {"THE_KEY": rig.model.key}}
    chat = await rig.chat("openai", settings={"providers": {"openai": keyed}})
    await chat.send("A private matter.")

    for path in [rig.sandbox.state, *rig.sandbox.state.glob("chats.*")]:
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path
    assert rig.model.key not in str([chat.server.notifications, store_bytes(rig.sandbox)])
    assert not chat.server.stderr


async def test_a_key_that_a_tool_or_a_dying_agent_prints_is_hidden(rig):
    env = {"SOME_API_KEY": "sk-0123456789abcdef"}
    leaky = {"kind": "acp", "command": ["sh", "-c", "echo bad $SOME_API_KEY >&2"], "env": env}
    chat = await rig.chat(
        "claude", settings={"providers": {"claude": {"env": env}, "leaky": leaky}}
    )
    rig.model.on("Show", Shell("printenv SOME_API_KEY"), Reply("There."))
    await chat.send("Show it.")
    await chat.call("switch", provider="leaky")

    assert "bad [SOME_API_KEY]" in (await chat.send("Go on.", "failed"))["error"]
    assert chat.items("tool")[0]["output"].strip() == "[SOME_API_KEY]"
    assert env["SOME_API_KEY"] not in str([chat.server.notifications, store_bytes(rig.sandbox)])
