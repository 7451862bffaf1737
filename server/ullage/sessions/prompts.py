"""Accepts prompts: stores each one before it runs, and keeps the queue."""

import re
from dataclasses import dataclass, replace

from ullage.domain.errors import UllageError
from ullage.domain.events import TurnEnded
from ullage.domain.transcript import Item, Queued, headline
from ullage.sessions.journal import Journal
from ullage.sessions.thread import Thread
from ullage.sessions.turns import Turns

_COMPACT = re.compile(r"\s*/compact(?:\s+(.*))?", re.DOTALL)
_TITLE_LENGTH = 60


@dataclass(slots=True)
class Prompts:
    journal: Journal
    thread: Thread
    turns: Turns

    def send(self, entry: Queued) -> None:
        """It leaves the queue and enters the thread in one transaction, so it goes exactly once."""
        journal, command = self.journal, _compact_command(entry)
        self.thread.end_turn(completed=True)
        item = Item("user", entry.text, state="running", attachments=entry.attachments, sent=False)
        with journal.all_or_nothing():
            self._drop(entry.id)
            journal.state = replace(journal.state, running=True)
            if not command:
                journal.write(item := journal.number(item))
                opening = entry.text.strip() or entry.attachments[0].label
                title = journal.state.title or headline(opening, _TITLE_LENGTH)
                journal.state = replace(journal.state, title=title)
        if command:
            self.turns.compact((command[1] or "").strip() or None)
        else:
            self.turns.prompt(item)

    def enqueue(self, entry: Queued) -> None:
        _compact_command(entry)
        with self.journal.all_or_nothing():
            self.journal.set_queue((*self.journal.queue, entry))

    def dequeue(self, name: str) -> None:
        if not any(entry.id == name for entry in self.journal.queue):
            raise UllageError("invalidParams", "That prompt is no longer queued.")
        with self.journal.all_or_nothing():
            self._drop(name)

    def hold(self, held: bool = True) -> None:
        self.journal.hold_queue(held)
        self.journal.save()

    def after_turn(self, ending: TurnEnded, stopped: bool) -> None:
        # Stop held the queue when it was pressed. What was typed since then is wanted.
        if ending.outcome != "completed" and not stopped:
            self.hold()
        self.send_next()

    def send_next(self) -> None:
        entry = next((each for each in self.journal.queue if not each.held), None)
        if entry and not self.turns.current:
            try:
                self.send(entry)
            except UllageError as error:
                self.hold()
                self.thread.add(Item("error", f"The queued prompt was not sent. {error}"))

    def _drop(self, name: str) -> None:
        self.journal.set_queue(tuple(entry for entry in self.journal.queue if entry.id != name))


def _compact_command(entry: Queued) -> re.Match[str] | None:
    command = _COMPACT.fullmatch(entry.text)
    if command and entry.attachments:
        raise UllageError("invalidParams", "`/compact` takes no attachments.")
    return command
