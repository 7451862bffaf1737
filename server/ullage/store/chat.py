"""One chat's rows, and the lock that admits one writer to them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from ullage.domain.chat import ChatState, Continuity
from ullage.domain.errors import UllageError
from ullage.domain.replay import Past
from ullage.domain.transcript import Item, Queued
from ullage.domain.usage import LogEntry
from ullage.store.database import Database, pack, unpack

Plea = Literal["release", "stop"]
"""What another window asks of the chat's owner."""

PAGE = 60


@dataclass(frozen=True, slots=True)
class Stored:
    workspace: Path
    updated: float
    revision: int
    state: ChatState
    queue: tuple[Queued, ...]
    last_seq: int
    damaged: bool


@dataclass(slots=True)
class Changes:
    """What goes to disk with the state, in one transaction."""

    items: dict[int, Item] = field(default_factory=dict)
    log: dict[int, LogEntry] = field(default_factory=dict)
    queue: dict[str, Queued | None] = field(default_factory=dict)
    seed: str | None = None
    """An empty one deletes the stored seed."""


class StoredChat:
    def __init__(self, database: Database, chat_id: str) -> None:
        self.id = chat_id
        self._database = database
        self._lock_path = database.folder / "locks" / chat_id
        self._lock: FileLock | None = None

    def load(self) -> Stored:
        query = (
            "SELECT workspace, provider, title, updated, revision, state FROM chats WHERE id = ?"
        )
        row = self._database.row(query, self.id)
        if row is None:
            raise UllageError("unknownSession", f"There is no chat `{self.id}`.")
        workspace, provider, title, updated, revision, body = row
        state = unpack(ChatState, body)
        queue = [
            unpack(Queued, body)
            for (body,) in self._select("body FROM queue WHERE chat = ? ORDER BY rowid")
        ]
        ((last_seq,),) = self._select("max(seq) FROM items WHERE chat = ?")
        return Stored(
            Path(workspace),
            updated,
            revision,
            state or ChatState(provider, title, continuity=Continuity(provider)),
            tuple(filter(None, queue)),
            last_seq or 0,
            damaged=state is None or None in queue,
        )

    def save(
        self, workspace: Path, updated: float, revision: int, state: ChatState, changes: Changes
    ) -> None:
        statements: list[tuple[str, tuple[object, ...]]] = [
            (
                "INSERT INTO chats VALUES (?, ?, ?, ?, ?, ?, NULL, ?) ON CONFLICT DO UPDATE SET"
                " provider = ?3, title = ?4, updated = ?5, revision = ?6, state = ?7",
                (
                    self.id,
                    str(workspace),
                    state.provider,
                    state.title,
                    updated,
                    revision,
                    pack(state),
                ),
            )
        ]

        def add(query: str, *values: object) -> None:
            statements.append((query, (self.id, *values)))

        for item in changes.items.values():
            row = (item.seq, revision, item.unfinished, _heard(item), pack(item))
            add("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?)", *row)
        for entry in changes.log.values():
            add("INSERT OR REPLACE INTO token_log VALUES (?, ?, ?)", entry.number, pack(entry))
        for name, queued in changes.queue.items():
            if queued:
                upsert = "INSERT INTO queue VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET body = ?3"
                add(upsert, name, pack(queued))
            else:
                add("DELETE FROM queue WHERE chat = ? AND id = ?", name)
        if changes.seed is not None:
            add("INSERT OR REPLACE INTO seeds VALUES (?, ?)", changes.seed)
        self._database.write(statements)

    def delete(self) -> None:
        self._database.write([("DELETE FROM chats WHERE id = ?", (self.id,))])
        self.unlock()
        with suppress(OSError):
            self._lock_path.unlink()
        # Otherwise its text would linger in the write-ahead log.
        self._database.row("PRAGMA wal_checkpoint(TRUNCATE)")

    def newest_before(self, seq: int) -> list[Item]:
        return list(self._items("seq < ? ORDER BY seq DESC LIMIT ?", seq, PAGE))[::-1]

    def items_from(self, seq: int, limit: int = -1) -> Iterator[Item]:
        return self._items("seq >= ? ORDER BY seq LIMIT ?", seq, limit)

    def changed_since(self, revision: int) -> list[Item]:
        return sorted(self._items("revision > ?", revision), key=lambda item: item.seq)

    def unfinished(self) -> list[Item]:
        return list(self._items("unfinished"))

    def seed(self) -> str | None:
        return (
            next((text for (text,) in self._select("text FROM seeds WHERE chat = ?")), "") or None
        )

    def past(self, since: int) -> Past:
        """Read lazily, so that bounding a long chat reads only what fits."""
        said = "heard = 'said' AND seq >= ?"
        ((count,),) = self._select(f"count(*) FROM items WHERE chat = ? AND {said}", since)
        first = next(iter(list(self._items(f"{said} ORDER BY seq LIMIT 1", since))), None)
        return Past(self.seed(), first, self._items(f"{said} ORDER BY seq DESC", since), count)

    def heard(self, since: int) -> Iterator[Item]:
        """All that a stateless endpoint was told, sentinel lines included."""
        items = self._items("heard IS NOT NULL AND seq >= ? ORDER BY seq", since)
        return (item for item in items if _heard(item))

    def token_log(self) -> list[LogEntry]:
        rows = self._select("body FROM token_log WHERE chat = ? ORDER BY number")
        return [entry for (body,) in rows if (entry := unpack(LogEntry, body))]

    def pulse(self) -> tuple[int, Plea | None] | None:
        """The revision and any plea. None once the chat is deleted."""
        pulse: tuple[int, Plea | None] | None = self._database.row(
            "SELECT revision, plea FROM chats WHERE id = ?", self.id
        )
        return pulse

    def plead(self, plea: Plea | None) -> None:
        query = "UPDATE chats SET plea = ?1 WHERE id = ?2 AND plea IS NOT ?1"
        self._database.write([(query, (plea, self.id))])

    def lock(self) -> bool:
        """The operating system frees the lock when its holder dies."""
        if self._lock is None:
            lock = FileLock(self._lock_path, thread_local=False)
            with self._database.explaining("lock a chat in"):
                try:
                    lock.acquire(blocking=False)
                except Timeout:
                    return False
            self._lock = lock
        return True

    def unlock(self) -> None:
        if self._lock:
            self._lock.release()
            self._lock = None

    @property
    def locked(self) -> bool:
        return self._lock is not None

    def _select(self, query: str, *values: object) -> Iterator[Any]:
        return self._database.rows(f"SELECT {query}", self.id, *values)

    def _items(self, condition: str, *values: object) -> Iterator[Item]:
        query = f"seq, CAST(body AS BLOB) FROM items WHERE chat = ? AND {condition}"
        for seq, body in self._select(query, *values):
            yield unpack(Item, body) or Item("notice", "This item could not be read.", seq)


def _heard(item: Item) -> Literal["said", "told"] | None:
    """Whether a model had it in context. Private reasoning never counts."""
    if item.kind in ("user", "assistant", "tool") and item.sent:
        return "said"
    return "told" if item.kind == "sentinel" and item.state == "delivered" else None
