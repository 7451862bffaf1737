"""What several of these tests look at."""

import resource

import pytest

from tests.rig.server import RequestError


async def refused(request, code, *words):
    """The request fails with this code, and its message holds these words."""
    with pytest.raises(RequestError) as caught:
        await request
    assert caught.value.code == code, caught.value
    assert all(word in str(caught.value) for word in words), caught.value


def cap_memory(server):
    """Input past a limit must be refused, not swallowed. Thread stacks count towards this."""
    server.process.rlimit(resource.RLIMIT_DATA, (300 << 20, 300 << 20))


def store_bytes(sandbox):
    return b"".join(path.read_bytes() for path in sandbox.state.glob("chats.sqlite3*"))


async def whole_thread(chat):
    """Every item, by opening the chat and paging back."""
    page = await chat.call("open")
    items = page["items"]
    while page["hasOlder"]:
        page = await chat.call("history", before=items[0]["id"])
        items = page["items"] + items
    return items
