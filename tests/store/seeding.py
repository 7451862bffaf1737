"""Long chats written straight into a store, for tests and the benchmark."""

import time
import uuid

from ullage.domain.chat import ChatState, Continuity
from ullage.domain.transcript import Item
from ullage.store.chat import Changes, StoredChat
from ullage.store.database import Database

REPLY = "I changed the parser and ran its tests, which pass. " * 6


def seed_chat(sandbox, provider, turns):
    """Returns the id of a chat whose agent session is gone."""
    items = {}
    for n in range(turns):
        for kind, text in (("user", f"Please fix bug {n}."), ("assistant", REPLY)):
            seq = len(items) + 1
            items[seq] = Item(kind, text, seq, time.time(), "completed")
    database = Database(sandbox.state)
    chat = StoredChat(database, str(uuid.uuid4()))
    state = ChatState(provider, "A long chat", continuity=Continuity(provider))
    chat.save(sandbox.workspace, time.time(), 1, state, Changes(items))
    database.close()
    return chat.id
