"""Every request gets a reply, and a bad one costs nothing."""

import random

import pytest

from tests.contract.checks import answers
from tests.lsp.checks import cap_memory, refused, store_bytes, whole_thread
from tests.rig.server import RequestError
from tests.store.seeding import seed_chat
from ullage.protocol.methods import METHODS, Request
from ullage.scripted import Hold, Reply


async def test_the_handshake_names_the_protocol_version(rig):
    server = await rig.serve()
    assert server.initialize_result["capabilities"] == {"experimental": {"ullage": {"version": 1}}}
    await server.close()
    assert server._server.returncode == 0


async def test_bad_requests_name_their_fault_and_the_chat_goes_on(rig):
    missing = {"providers": {"codex": {"command": ["/no/such/codex"]}}}
    chat = await rig.chat("openai", settings=missing)
    server = chat.server
    cap_memory(server)

    await refused(server.call("create", provider="nope"), "unknownProvider", "nope", "claude")
    await refused(server.call("create", provider="codex"), "unavailable", "/no/such/codex")
    await refused(chat.call("switch", provider="codex"), "unavailable", "providers.codex.command")
    await refused(server.call("open", sessionId="../x"), "unknownSession", "../x")
    await refused(server.request("ullage/prompt"), "invalidParams", "sessionId", "text")
    await refused(chat.prompt(7), "invalidParams", "text")
    await refused(chat.prompt(" \n"), "invalidParams", "empty")
    selection = [{"kind": "selection", "text": "x"}]
    await refused(chat.prompt("/compact", attachments=selection), "invalidParams", "attachments")
    await refused(chat.call("history", before="x"), "invalidParams", "before")
    await refused(chat.call("configure", mode="wild"), "invalidParams", "wild")
    await refused(chat.prompt("é" * (4 * 2**20 + 1)), "tooLarge", "8 MB")
    await refused(chat.prompt("x" * 65 * 2**20), "tooLarge", "64 MB")
    nested = {"sessionId": chat.id, "from": {"jsonrpc": "2.0", "id": 1}}
    assert (await server.request("ullage/open", nested))["items"] == []

    listed = {each["id"]: each for each in (await server.request("ullage/providers"))["providers"]}
    assert listed["openai"]["available"]
    assert "/no/such/codex" in listed["codex"]["problem"]
    await answers(rig, chat, "Still there?")
    await chat.send("Half an emoji: \ud83d")
    assert rig.model.turns[-1].prompt == "Half an emoji: ?"


@pytest.mark.parametrize("body", [b"{not json", b"\xff\xfe", b"42", b"[]", b'{"id": 1}'])
async def test_a_message_that_is_not_json_rpc_gets_an_error(rig, body):
    server = await rig.serve()
    server.protocol.writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    await server.call("sessions")
    codes = [reply["error"]["code"] for reply in server._responses.values() if "error" in reply]
    assert codes in ([-32700], [-32600])


async def test_random_params_never_break_a_handler(rig):
    chat = await rig.chat("openai")
    choose = random.Random(7).choice
    values = [None, True, -1, 2**70, 0.5, "", "1", "²", "\x00", "\ud83d", "openai", "../..", [], {}]
    values += [[{"kind": "file", "path": path}] for path in ("/", "\x00", "/dev/zero", "x" * 5000)]
    values += [[{"kind": "selection", "text": "t", "startLine": -3}], "/compact", "json"]
    requests = [m for m in METHODS if isinstance(m, Request) and m.sender == "client"]
    requests = [method for method in requests if method.name != "ullage/delete"]

    for _ in range(1_200):
        method = choose(requests)
        fields = [field.alias for field in method.params.model_fields.values()]
        params = {name: choose(values) for name in fields if choose([True, True, False])}
        if choose([True, True, True, False]):
            params["sessionId"] = chat.id
        try:
            await chat.server.request(method.name, choose([params] * 9 + values[:6]))
        except RequestError as error:
            assert error.code not in (None, "internal"), (method.name, params)  # noqa: PT017
    assert not chat.server.stderr


async def test_a_second_turn_is_refused_unless_it_asks_to_be_queued(rig):
    chat = await rig.chat("openai")
    rig.model.queue(Reply("First.", hold=(hold := Hold())))
    await chat.prompt("One.")
    await refused(chat.prompt("Two."), "busy")
    await refused(chat.call("compact"), "busy")
    await refused(chat.call("switch", model="other"), "busy")
    hold.release()
    await chat.ended()
    assert chat.texts("user") == ["One."]


async def test_history_pages_back_to_the_first_item(rig):
    session = seed_chat(rig.sandbox, "openai", 130)
    chat = await (await rig.serve("openai")).open(session)
    assert len(chat.items()) >= 50
    assert chat.snapshot["hasOlder"]
    assert [item["id"] for item in await whole_thread(chat)] == [str(n) for n in range(1, 261)]


async def test_chats_are_listed_newest_first_renamed_and_deleted(rig):
    older = [seed_chat(rig.sandbox, "openai", 1) for _ in range(55)]
    server = await rig.serve("openai")
    chat = await server.create("openai")
    await chat.send("Explain   the\nzebra module.")

    page = await server.call("sessions")
    rest = await server.call("sessions", before=page["sessions"][-1]["sessionId"])
    assert (page["hasOlder"], rest["hasOlder"]) == (True, False)
    ids = [entry["sessionId"] for entry in page["sessions"] + rest["sessions"]]
    assert ids == [chat.id, *reversed(older)]
    assert page["sessions"][0]["title"] == "Explain the zebra module."

    await chat.call("rename", title="Stripes")
    assert (
        chat.controls["title"]
        == (await server.call("sessions"))["sessions"][0]["title"]
        == "Stripes"
    )
    await chat.call("delete")
    assert server.pushed("ullage/deleted") == [{"sessionId": chat.id}]
    await refused(chat.call("open"), "unknownSession")
    await server.close()
    assert b"zebra" not in store_bytes(rig.sandbox)


async def test_waiting_states_go_out_as_progress_to_a_client_that_wants_it(rig):
    chat = await rig.chat("openai", capabilities={"window": {"workDoneProgress": True}})
    await chat.send("Hello.")
    await chat.compact()
    values = [each["value"] for each in chat.server.pushed("$/progress")]
    begun = [value["message"] for value in values if value["kind"] == "begin"]
    assert "Compacting…" in [value.get("message") for value in values]
    assert len(begun) == sum(value["kind"] == "end" for value in values) >= 2
