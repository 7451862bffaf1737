"""A chat's state and items on their way to disk."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ullage.domain.chat import ChatState
from ullage.domain.errors import UllageError
from ullage.domain.transcript import Item, Queued
from ullage.domain.usage import LogEntry
from ullage.sessions.outlet import Outlet
from ullage.store.chat import PAGE, Changes, Stored, StoredChat


class Journal:
    """Changes gather here until a save succeeds, so a full disk loses nothing while we live."""

    def __init__(self, stored: StoredChat, loaded: Stored, outlet: Outlet) -> None:
        self.stored = stored
        self.folder: Path = loaded.workspace
        self._outlet = outlet
        self._changes = Changes()
        self.failing = False
        self.adopt(loaded)

    def adopt(self, loaded: Stored) -> None:
        self.state: ChatState = loaded.state
        self.queue: tuple[Queued, ...] = loaded.queue
        self.revision = loaded.revision
        self.last_seq = loaded.last_seq
        self._updated = loaded.updated
        self._saved: ChatState | None = loaded.state if loaded.revision else None

    def number(self, item: Item) -> Item:
        self.last_seq += 1
        self._updated = time.time()
        return replace(item, seq=self.last_seq, at=self._updated)

    def write(self, item: Item) -> None:
        self._changes.items[item.seq] = item

    def log(self, entry: LogEntry) -> None:
        self._changes.log[entry.number] = entry

    def set_queue(self, queue: tuple[Queued, ...]) -> None:
        before, after = ({entry.id: entry for entry in each} for each in (self.queue, queue))
        for name in before | after:
            if before.get(name) is not after.get(name):
                self._changes.queue[name] = after.get(name)
        self.queue = queue

    def hold_queue(self, held: bool) -> None:
        self.set_queue(tuple(e if e.held == held else replace(e, held=held) for e in self.queue))

    def restart_history(self, seed: str, since: int) -> None:
        """From now on the replay history is `seed`, then the items from `since`."""
        self._changes.seed = seed
        self.state = replace(self.state, continuity=replace(self.state.continuity, since=since))

    @property
    def unsaved(self) -> bool:
        return self.state is not self._saved or self._changes != Changes()

    def commit(self) -> None:
        if self.unsaved:
            revision = self.revision + 1
            self.stored.save(self.folder, self._updated, revision, self.state, self._changes)
            self.revision, self._saved, self._changes = revision, self.state, Changes()
            self.failing = False

    def save(self) -> None:
        """For changes that cannot be refused. A failure shows in the thread, once."""
        try:
            self.commit()
        except UllageError as error:
            if not self.failing:
                self.failing = True
                advice = "This chat is kept in memory, and is saved as soon as that is mended."
                item = self.number(Item("error", f"{error} {advice}"))
                self.write(item)
                self._outlet.item(item)

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """For a request: its changes reach the disk, or are undone and the error is its reply."""
        changes = self._changes
        self._changes = replace(changes, items={**changes.items}, queue={**changes.queue})
        before = self.state, self.queue, self.last_seq
        try:
            yield
            self.commit()
        except BaseException:
            self._changes = changes
            self.state, self.queue, self.last_seq = before
            raise

    def page_before(self, seq: int) -> list[Item]:
        return self._with_unsaved(self.stored.newest_before(seq), 0, seq)[-PAGE:]

    def items_from(self, seq: int, count: int) -> list[Item]:
        return self._with_unsaved(list(self.stored.items_from(seq, count)), seq, seq + count)

    def _with_unsaved(self, stored: list[Item], low: int, high: int) -> list[Item]:
        items = {item.seq: item for item in stored} | self._changes.items
        return [items[seq] for seq in sorted(items) if low <= seq < high]
