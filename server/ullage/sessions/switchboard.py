"""Sends each of an agent's events to the part of the chat that it concerns."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import assert_never

from ullage.domain import events
from ullage.domain.asks import Decision, Permission, Question
from ullage.domain.errors import ResumeError, UllageError
from ullage.domain.events import Event, TurnEnded
from ullage.domain.transcript import Item
from ullage.sessions.agents import Agents
from ullage.sessions.asking import Asking
from ullage.sessions.gauge import Gauge
from ullage.sessions.journal import Journal
from ullage.sessions.link import Link
from ullage.sessions.thread import Thread
from ullage.sessions.turns import Turns


@dataclass(slots=True)
class Switchboard:
    journal: Journal
    thread: Thread
    gauge: Gauge
    agents: Agents
    asking: Asking
    turns: Turns
    changed: Callable[[], None]
    waiting: str | None = None
    """Why the agent last said that nothing is happening, until its next event."""
    heard_at: float = 0
    silent: bool = False

    @property
    def cycle(self) -> int:
        return self.gauge.usage.meter.cycle

    def ready(self, link: Link) -> None:
        self.waiting = None
        if link is self.agents.own:
            self.agents.adopt(link)
        self.changed()

    def hear(self, link: Link, event: Event) -> None:
        self.heard_at = time.monotonic()
        if self.waiting or self.silent:
            self.waiting, self.silent = None, False
            self.changed()
        if isinstance(event, events.TextDelta):
            self.thread.stream(event, link.provider.title)
            return
        self.thread.send_text()
        if isinstance(event, events.ContextEvent):
            self.gauge.context(event, link.capabilities)
        elif isinstance(event, events.BillingEvent):
            self.gauge.billing(event, link.capabilities, self.gauge.usage.meter.model)
        else:
            self._route(link, event)

    def lost(self, link: Link, error: UllageError) -> None:
        turn = self.turns.current
        self.waiting = None
        if turn and turn.link is link:
            self.turns.end(TurnEnded("failed", f"{error}\nThe next prompt starts it again."))
        elif turn is None and not isinstance(error, ResumeError):
            self.thread.end_turn(completed=False)
            self.thread.add(Item("error", str(error)))
        self.changed()

    def take_sentinel(self) -> str | None:
        return self.gauge.take_sentinel()

    async def permit(self, permission: Permission) -> Decision:
        turn = self.turns.current
        return Decision(False) if turn and turn.stopping else await self.asking.permit(permission)

    async def ask(self, question: Question) -> str | None:
        return await self.asking.ask(question)

    def _route(self, link: Link, event: events.ChatEvent) -> None:
        match event:
            case events.ToolUpdate():
                item, new = self.thread.tool(event)
                if new or event.title or event.kind:
                    self.gauge.cause(item, new)
            case events.Notice():
                self.thread.add(Item("notice", event.text))
            case events.Waiting():
                self.waiting = event.text
                self.changed()
            case events.TurnStarted():
                self.turns.unprompted(link, "unprompted")
            case TurnEnded():
                if self.turns.current and self.turns.current.link is link:
                    self.turns.end(event)
            case events.CompactionStarted():
                self.turns.compaction_started(link)
            case events.CompactionFailed():
                self.turns.compaction_failed(event.reason)
            case events.Boundary():
                self.turns.compaction_finished(event)
            case events.ContextCleared():
                self.journal.restart_history("", self.journal.last_seq + 1)
                self.gauge.fresh_session(None)
                self.agents.inform(link)
                self.thread.add(Item("notice", "The agent's context was cleared."))
            case events.Resumable():
                link.resume_id = event.resume_id
                if link.informed:
                    self.agents.inform(link)
            case events.Offered() | events.CommandsOffered():
                self.agents.note_offer(link, event)
            case _:
                assert_never(event)
