"""One chat: its parts joined up, and what a client can ask of it."""

import secrets
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import anyio

from ullage.domain.errors import UllageError
from ullage.domain.events import Setting, TurnEnded
from ullage.domain.transcript import Queued, headline
from ullage.protocol.requests import Attachment
from ullage.sessions.agents import Agents
from ullage.sessions.asking import Asking
from ullage.sessions.attachments import gather
from ullage.sessions.gauge import Gauge
from ullage.sessions.journal import Journal
from ullage.sessions.lease import Lease
from ullage.sessions.outlet import Outlet
from ullage.sessions.prompts import Prompts
from ullage.sessions.status import Status
from ullage.sessions.switchboard import Switchboard
from ullage.sessions.switching import Switching
from ullage.sessions.thread import Thread
from ullage.sessions.timer import Timer
from ullage.sessions.turns import Turns
from ullage.sessions.workspace import Workspace

_MAX_TITLE_LENGTH = 200


class Chat:
    def __init__(self, journal: Journal, outlet: Outlet, workspace: Workspace) -> None:
        self.id = journal.stored.id
        self.journal = journal
        self.thread = thread = Thread(journal, outlet)
        self.gauge = gauge = Gauge(journal, thread, outlet, workspace)
        self.agents = agents = Agents(journal, gauge, workspace, self._changed)
        self.lease = Lease(journal, thread, gauge, outlet, self._changed)
        self._asking = asking = Asking(journal, outlet, workspace, self._changed)
        self._turns = turns = Turns(
            journal, thread, gauge, agents, asking, outlet, workspace, self._changed, self._ended
        )
        self._board = Switchboard(journal, thread, gauge, agents, asking, turns, self._changed)
        agents.listener = self._board
        self.status = Status(self._board, outlet, workspace)
        self._prompts = Prompts(journal, thread, turns)
        self._switching = Switching(journal, gauge, agents, asking, turns, workspace)
        self._workspace = workspace
        self._admitting = anyio.Lock(fast_acquire=True)
        self._idle = Timer(self._release_if_quiet)
        self._stops = 0
        self._closed = False

    async def warm(self) -> None:
        """Start the agent ahead of the prompt. If that is refused, the prompt will say why."""
        self._stay()
        with suppress(UllageError):
            await self.agents.require(self._asking.user)
            if self.lease.held and not (self._turns.current or self._closed):
                self.agents.start()

    async def expect_prompt(self) -> None:
        """Like `warm`, but it asks nothing of the user or of another window."""
        with suppress(UllageError):
            await self.agents.require(None)
            if not (self._closed or self._admitting.locked()) and self.lease.take_if_free():
                await self.warm()

    async def prompt(self, text: str, attachments: Sequence[Attachment], queue: bool) -> bool:
        """True if it was queued."""
        entry = Queued(secrets.token_hex(6), text, gather(text, attachments, self.journal.folder))
        stops = self._stops
        async with self._writing():
            await self.agents.require(self._asking.user)
            # A Stop can overtake a prompt that waits for trust or for another window.
            stopped = stops != self._stops
            if stopped or (queue and self._turns.current):
                self._prompts.enqueue(replace(entry, held=stopped))
                return True
            self._turns.require_idle()
            self._prompts.send(entry)
            return False

    async def compact(self, focus: str | None, queue: bool) -> None:
        await self.prompt(f"/compact {focus or ''}".strip(), (), queue)

    def stop(self) -> None:
        self._stops += 1
        if self.lease.held:
            self._prompts.hold()
            self._turns.stop()
            self._changed()
        elif self.journal.state.running:
            self.journal.stored.plead("stop")

    async def dequeue(self, name: str) -> None:
        async with self._writing():
            self._prompts.dequeue(name)

    async def resume_queue(self) -> None:
        async with self._writing():
            await self.agents.require(self._asking.user)
            self._prompts.hold(False)
            self._prompts.send_next()

    async def rename(self, title: str) -> None:
        if not (title := headline(title, _MAX_TITLE_LENGTH)):
            raise UllageError("invalidParams", "`title` is empty.")
        async with self._writing():
            with self.journal.all_or_nothing():
                self.journal.state = replace(self.journal.state, title=title)

    async def configure(self, setting: Setting, value: str) -> None:
        async with self._writing():
            await self._switching.setting(setting, value)

    async def switch(self, provider: str | None, model: str | None) -> bool:
        """False if the user thought better of it."""
        async with self._writing():
            self._turns.require_idle()
            if provider and provider != self.journal.state.provider:
                self._switching.provider(provider)
            switched = not model or await self._switching.model(model)
            self._workspace.spawn(self.warm)
            return switched

    async def delete(self) -> None:
        self._asking.withdraw()
        async with self._writing():
            self._wind_down()
            self.journal.stored.delete()
            self.close()

    async def release(self) -> None:
        """Stop the agent and let another window have the chat, unless it is in use."""
        async with self._admitting:
            if self._turns.current or self._asking.waiting or not self.lease.held:
                return
            for link in self.agents.close():
                await link.ended.wait()
            self._wind_down()
            if not self.journal.unsaved:
                self.journal.stored.unlock()
            self._changed()

    def close(self) -> None:
        if self.lease.held:
            self._wind_down()
        self._idle.cancel()
        self._closed = True

    @asynccontextmanager
    async def _writing(self) -> AsyncIterator[None]:
        """Requests that change the chat take effect in the order that they came."""
        async with self._admitting:
            if self._closed:
                raise UllageError("unknownSession", f"There is no chat `{self.id}`.")
            await self.lease.take()
            self._stay()
            try:
                yield
            finally:
                self._changed()

    def _wind_down(self) -> None:
        self.journal.hold_queue(True)
        self._turns.end(TurnEnded("cancelled"))
        self.agents.close()
        self.thread.end_turn(completed=False)
        self.gauge.flush()

    def _ended(self, ending: TurnEnded, stopped: bool) -> None:
        self._stay()
        self._prompts.after_turn(ending, stopped)
        self._changed()

    def _stay(self) -> None:
        self._idle.restart(self._workspace.settings.timeouts.idle)

    def _release_if_quiet(self) -> None:
        """An agent's background work counts as use."""
        quiet = time.monotonic() - self._board.heard_at
        if self._asking.waiting:
            self._stay()
        elif (left := self._workspace.settings.timeouts.idle - quiet) > 0:
            self._idle.restart(left)
        else:
            self._workspace.spawn(self.release)

    def _changed(self) -> None:
        if not self._closed:
            self.status.show()
