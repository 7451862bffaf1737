"""Long chats written straight into a store, for tests and the benchmark."""

import time
import uuid

from ullage.domain.chat import ChatState, Continuity
from ullage.domain.transcript import Item
from ullage.store.chat import Changes, StoredChat
from ullage.store.database import Database

REPLY = "I changed the parser and ran its tests, which pass. " * 6
MARKDOWN_REPLY = """\
Reply {0} changes `retry.py:13`, because the delay was **too short** for the rate limit:

```lua
local delay = base * 2 ^ attempt
```

- it now doubles each time"""


def seed_chat(sandbox, provider, turns):
    """Returns the id of a chat whose agent session is gone."""
    items = []
    for n in range(turns):
        for kind, text in (("user", f"Please fix bug {n}."), ("assistant", REPLY)):
            items.append(Item(kind, text, len(items) + 1, time.time(), "completed"))
    return _store(sandbox, provider, items)


def store_long_chat(sandbox, count):
    """Something for an editor to draw: a prompt, a thought, a shell call and a reply, in turn."""
    shapes = (
        lambda n: Item("user", f"Prompt {n}.", n),
        lambda n: Item("thought", f"Thought {n}.\nIt goes on.", n),
        lambda n: Item("tool", f"make {n}", n, state="completed", tool="shell", output="ok\n" * 20),
        lambda n: Item("assistant", MARKDOWN_REPLY.format(n), n),
    )
    return _store(sandbox, "claude", [shapes[n % 4](n + 1) for n in range(count)])


def _store(sandbox, provider, items):
    database = Database(sandbox.state)
    chat = StoredChat(database, str(uuid.uuid4()))
    state = ChatState(provider, "A long chat", continuity=Continuity(provider))
    chat.save(sandbox.workspace, time.time(), 1, state, Changes({item.seq: item for item in items}))
    database.close()
    return chat.id
