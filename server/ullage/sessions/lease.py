"""One window writes a chat. The others follow it, and take over when it is dead or idle."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import anyio

from ullage.domain.errors import UllageError
from ullage.domain.transcript import Item
from ullage.sessions.gauge import Gauge
from ullage.sessions.journal import Journal
from ullage.sessions.outlet import Outlet
from ullage.sessions.thread import Thread

_TAKEOVER_SECONDS = 10
_RETRY_SECONDS = 0.05


@dataclass(slots=True)
class Lease:
    journal: Journal
    thread: Thread
    gauge: Gauge
    outlet: Outlet
    changed: Callable[[], None]

    @property
    def held(self) -> bool:
        return self.journal.stored.locked

    async def take(self) -> None:
        if self.held:
            return
        stored = self.journal.stored
        with anyio.move_on_after(_TAKEOVER_SECONDS):
            while not stored.lock():
                self.follow()
                if self.journal.state.running:
                    break
                stored.plead("release")
                await anyio.sleep(_RETRY_SECONDS)
        if not self.held:
            raise UllageError("busy", "This chat is in use in another window.")
        self._take_over()

    def take_if_free(self) -> bool:
        if not self.held and self.journal.stored.lock():
            self._take_over()
        return self.held

    def follow(self) -> bool:
        """Show what the owner has saved since we last looked. True if its state was damaged."""
        loaded = self.journal.stored.load()
        if loaded.revision != self.journal.revision:
            items = self.journal.stored.changed_since(self.journal.revision)
            self.journal.adopt(loaded)
            for item in items:
                self.outlet.item(item)
            self.gauge.show()
            self.changed()
        return loaded.damaged

    def mend_if_abandoned(self, damaged: bool = False) -> None:
        suspect = (damaged or self.journal.state.running) and not self.held
        if suspect and self.take_if_free() and not self.journal.unsaved:
            self.journal.stored.unlock()

    def _take_over(self) -> None:
        journal = self.journal
        try:
            damaged = self.follow()
            unfinished = journal.stored.unfinished()
            if (pulse := journal.stored.pulse()) and pulse[1]:
                journal.stored.plead(None)
        except UllageError:
            journal.stored.unlock()
            raise
        killed, self.gauge.line = journal.state.running, None
        journal.hold_queue(True)
        for item in unfinished:
            if item.state == "waiting" and journal.state.usage.sentinel.waiting:
                self.gauge.line = item
            else:
                self.thread.put(
                    replace(item, state="dropped" if item.state == "waiting" else "interrupted")
                )
        if (compaction := journal.state.usage.compaction) and compaction.status == "started":
            self.gauge.compaction("failed", compaction.trigger, "Interrupted")
        if killed:
            journal.state = replace(journal.state, running=False)
            self.thread.add(Item("notice", "Interrupted: the server ended in the middle of this."))
        if damaged:
            text = "Part of this chat's saved state could not be read. Its messages are intact."
            self.thread.add(Item("notice", text))
        self.gauge.apply_settings()
        journal.save()
        self.changed()
