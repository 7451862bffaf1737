"""What a client can ask of one chat."""

import re
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import anyio

from ullage.bridges.interface import Capabilities
from ullage.domain.asks import WindowTooSmall
from ullage.domain.errors import UllageError
from ullage.domain.events import Choice, ModelResolved, Setting, TurnEnded, WindowReported
from ullage.domain.transcript import Item, Queued, headline
from ullage.protocol.requests import Attachment
from ullage.sessions.agents import Agents
from ullage.sessions.asking import Asking
from ullage.sessions.attachments import gather
from ullage.sessions.gauge import Gauge
from ullage.sessions.journal import Journal
from ullage.sessions.lease import Lease
from ullage.sessions.outlet import Outlet
from ullage.sessions.status import Status
from ullage.sessions.switchboard import Switchboard
from ullage.sessions.thread import Thread
from ullage.sessions.timer import Timer
from ullage.sessions.turns import Turns
from ullage.sessions.workspace import Workspace

_COMPACT = re.compile(r"\s*/compact(?:\s+(.*))?", re.DOTALL)
_TITLE_LENGTH = 60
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
            journal, thread, gauge, agents, asking, outlet, workspace, self._changed, self._next
        )
        board = Switchboard(journal, thread, gauge, agents, asking, turns, self._changed)
        agents.listener = board
        self.status = Status(board, outlet, workspace)
        self._workspace = workspace
        self._admitting = anyio.Lock(fast_acquire=True)
        self._idle = Timer(lambda: workspace.tasks.start_soon(self.release))
        self._stops = 0
        self._closed = False

    async def warm(self) -> None:
        """Start the agent ahead of the prompt. If that is refused, the prompt will say why."""
        self._idle.restart(self._workspace.settings.timeouts.idle)
        with suppress(UllageError):
            await self._require_agent()
            if self.lease.held and not self._turns.current and self._trusted():
                self.agents.start()

    async def prompt(self, text: str, attachments: Sequence[Attachment], queue: bool) -> bool:
        """True if it was queued."""
        entry = Queued(secrets.token_hex(6), text, gather(text, attachments, self.journal.folder))
        stops = self._stops
        async with self._writing():
            await self._require_agent()
            # A Stop can overtake a prompt that waits for trust or for another window.
            stopped = stops != self._stops
            if self._turns.current or stopped:
                if not (queue or stopped):
                    raise _busy()
                with self.journal.all_or_nothing():
                    self.journal.set_queue((*self.journal.queue, replace(entry, held=stopped)))
                return True
            self._begin(entry)
            return False

    async def compact(self, focus: str | None, queue: bool) -> None:
        await self.prompt(f"/compact {focus or ''}".strip(), (), queue)

    def stop(self) -> None:
        self._stops += 1
        if self.lease.held:
            self._hold_queue(True)
            self._turns.stop()
            self._changed()
        elif self.journal.state.running:
            self.journal.stored.plead("stop")

    async def dequeue(self, name: str) -> None:
        async with self._writing():
            if not any(entry.id == name for entry in self.journal.queue):
                raise UllageError("invalidParams", "That prompt is no longer queued.")
            with self.journal.all_or_nothing():
                self.journal.set_queue(tuple(e for e in self.journal.queue if e.id != name))

    async def resume_queue(self) -> None:
        async with self._writing():
            await self._require_agent()
            self._hold_queue(False)
            self._send_queued()

    async def rename(self, title: str) -> None:
        if not title.strip():
            raise UllageError("invalidParams", "`title` is empty.")
        async with self._writing():
            with self.journal.all_or_nothing():
                title = headline(title, _MAX_TITLE_LENGTH)
                self.journal.state = replace(self.journal.state, title=title)

    async def configure(self, setting: Setting, value: str) -> None:
        async with self._writing():
            if link := self.agents.selected:
                await link.started()
            if self.agents.choice(setting, value) is None:
                title = self.agents.title()
                raise UllageError("invalidParams", f"{title} offers no {setting} `{value}`.")
            await self._apply(setting, value)

    async def switch(self, provider: str | None, model: str | None) -> bool:
        """False if the user thought better of it."""
        async with self._writing():
            if self._turns.current:
                raise _busy()
            if provider and provider != self.journal.state.provider:
                self._change_provider(provider)
            switched = not model or await self._change_model(model)
            state = self.journal.state
            if switched and (state.needs_handoff or state.continuity.holder is None):
                self._workspace.tasks.start_soon(self.warm)
            return switched

    async def delete(self) -> None:
        async with self._writing():
            self.close()
            try:
                self.journal.stored.delete()
            except UllageError:
                self._closed = False
                raise

    async def release(self) -> None:
        """Stop the agent and let another window have the chat, unless it is in use."""
        async with self._admitting:
            if self._turns.current or not self.lease.held:
                return
            if self._asking.waiting:
                self._idle.restart(self._workspace.settings.timeouts.idle)
                return
            for link in self.agents.close():
                await link.ended.wait()
            self.thread.end_turn(completed=False)
            self.gauge.flush()
            if not self.journal.unsaved and not self._turns.current:
                self.journal.stored.unlock()
            self._changed()

    def close(self) -> None:
        if self.lease.held:
            self.journal.hold_queue(True)
            self._turns.end(TurnEnded("cancelled"))
            self.agents.close()
            self.thread.end_turn(completed=False)
            self.gauge.flush()
        self._idle.cancel()
        self._closed = True

    @asynccontextmanager
    async def _writing(self) -> AsyncIterator[None]:
        """Requests that change the chat take effect in the order that they came."""
        async with self._admitting:
            if self._closed:
                raise UllageError("unknownSession", f"There is no chat `{self.id}`.")
            await self.lease.take()
            self._idle.restart(self._workspace.settings.timeouts.idle)
            try:
                yield
            finally:
                self._changed()

    async def _require_agent(self) -> None:
        provider = self._workspace.provider(self.journal.state.provider)
        await self._workspace.require_trust(provider, self.journal.folder, self._asking.user)

    def _trusted(self) -> bool:
        provider = self._workspace.provider(self.journal.state.provider)
        return self._workspace.trusts(provider, self.journal.folder)

    def _begin(self, entry: Queued) -> None:
        journal, command = self.journal, _COMPACT.fullmatch(entry.text)
        self.thread.end_turn(completed=True)
        with journal.all_or_nothing():
            journal.set_queue(tuple(each for each in journal.queue if each.id != entry.id))
            journal.state = replace(journal.state, running=True)
            if not command:
                item = journal.number(
                    Item(
                        "user",
                        entry.text,
                        state="running",
                        attachments=entry.attachments,
                        sent=False,
                    )
                )
                journal.write(item)
                title = journal.state.title or headline(entry.text, _TITLE_LENGTH) or None
                journal.state = replace(journal.state, title=title)
        if command:
            self._turns.compact((command[1] or "").strip() or None)
        else:
            self._turns.prompt(item)

    def _next(self, ending: TurnEnded, stopped: bool) -> None:
        self._idle.restart(self._workspace.settings.timeouts.idle)
        # Stop held the queue when it was pressed. What was typed since then is wanted.
        if ending.outcome != "completed" and not stopped:
            self._hold_queue(True)
        self._send_queued()
        self._changed()

    def _send_queued(self) -> None:
        entry = next((each for each in self.journal.queue if not each.held), None)
        if entry and not self._turns.current:
            try:
                self._begin(entry)
            except UllageError as error:
                self._hold_queue(True)
                self.thread.add(Item("error", f"The queued prompt was not sent. {error}"))

    def _hold_queue(self, held: bool) -> None:
        self.journal.hold_queue(held)
        self.journal.save()

    def _change_provider(self, name: str) -> None:
        self._workspace.provider(name)
        with self.journal.all_or_nothing():
            self.journal.state = replace(self.journal.state, provider=name)
        unused = self.journal.state.continuity.holder is None
        self.agents.close(own=unused)
        if unused:
            self.gauge.reset()

    async def _change_model(self, model: str) -> bool:
        state = self.journal.state
        choice = self.agents.choice("model", model) or Choice(model, model)
        held_here, reading = state.continuity.holder == state.provider, state.usage.meter.reading
        answer = None
        usable = await self.gauge.usable_on(choice) if held_here and reading else None
        if reading and usable and reading.tokens > usable:
            ask = WindowTooSmall(choice.label, reading.tokens, usable)
            answer = (await self._asking.user(ask)).option
            if self._turns.current:
                raise _busy()
            if answer not in ("compact", "handoff"):
                return False
        if held_here:
            self.agents.close(own=False)
            continuity = replace(self.journal.state.continuity, outgrown=answer == "handoff")
            self.journal.state = replace(self.journal.state, continuity=continuity)
        if answer == "compact":
            await self._require_agent()
            turn = self._turns.compact(None)
            await turn.over.wait()
            if not turn.compacted:
                return False
        await self._apply("model", model)
        if self.agents.selected is None and not self.journal.state.needs_handoff:
            self.gauge.context(ModelResolved(choice.resolved or model), Capabilities())
            self.gauge.context(
                WindowReported(usable or 0, "catalog" if choice.window else "static"),
                Capabilities(),
            )
            self.gauge.flush()
        return True

    async def _apply(self, setting: Setting, value: str) -> None:
        link = self.agents.selected
        if link and link.starting and not self._turns.current:
            link.close()
        elif link:
            await link.started()
            await link.bridge.configure(setting, value)
        self.agents.choose(self.journal.state.provider, setting, value)
        self.gauge.apply_settings()
        self.journal.save()

    def _changed(self) -> None:
        if not self._closed:
            self.status.show()


def _busy() -> UllageError:
    return UllageError("busy", "The chat is busy. Wait for it, or stop it first.")
