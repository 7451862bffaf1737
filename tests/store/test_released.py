"""Chats stored by a release open, whole, in this version. Never regenerate these fixtures."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.contract.checks import answers
from tests.lsp.checks import whole_thread
from ullage.store.schema import MIGRATIONS

FIXTURES = Path(__file__).parents[2] / "fixtures" / "store"


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
async def test_a_chat_of_each_format_opens_whole_and_goes_on(rig, version):
    expected = json.loads((FIXTURES / f"format-{version}.json").read_text())
    rig.sandbox.state.mkdir()
    with closing(sqlite3.connect(rig.sandbox.state / "chats.sqlite3")) as connection, connection:
        connection.executescript((FIXTURES / f"format-{version}.sql").read_text())
        connection.execute("UPDATE chats SET workspace = ?", [str(rig.workspace)])
    server = await rig.serve("claude")

    (entry,) = (await server.call("sessions"))["sessions"]
    chat = await server.open(entry["sessionId"])

    items = await whole_thread(chat)
    assert len(items) == len(expected["items"])
    for item, saved in zip(items, expected["items"], strict=True):
        assert item.items() >= saved.items()
    assert chat.meter.items() >= expected["meter"].items()
    assert [each["text"] for each in chat.controls["queue"]] == expected["queue"]
    exported = json.loads((await chat.call("export", format="json"))["text"])
    assert [each["occupancy"] for each in exported["tokenLog"]] == expected["occupancies"]
    assert exported["cost"]["usd"] == expected["cost"]
    assert expected["summary"] in (await answers(rig, chat, "Go on.")).text
