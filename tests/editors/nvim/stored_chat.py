"""A long chat, written straight into a sandbox's store."""

import time

from ullage.domain.chat import ChatState
from ullage.domain.transcript import Item
from ullage.store.chat import Changes, StoredChat
from ullage.store.database import Database

REPLY = """\
Reply {0} changes `retry.py:13`, because the delay was **too short** for the rate limit:

```lua
local delay = base * 2 ^ attempt
```

- it now doubles each time"""


def store_long_chat(sandbox, count):
    """Turns of four items: a prompt, a thought, a shell call and a reply."""
    shapes = (
        lambda n: Item("user", f"Prompt {n}.", n),
        lambda n: Item("thought", f"Thought {n}.\nIt goes on.", n),
        lambda n: Item("tool", f"make {n}", n, state="completed", tool="shell", output="ok\n" * 20),
        lambda n: Item("assistant", REPLY.format(n), n),
    )
    items = {n: shapes[(n - 1) % 4](n) for n in range(1, count + 1)}
    database = Database(sandbox.state)
    state = ChatState("claude", "A long chat")
    StoredChat(database, "long").save(sandbox.workspace, time.time(), 1, state, Changes(items))
    database.close()
