"""One connection to an agent, from its start to its end."""

import logging
import math
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Protocol

import anyio
from anyio.abc import TaskGroup

from ullage.bridges.interface import Bridge, Capabilities, Launch
from ullage.bridges.registry import Provider
from ullage.domain import events
from ullage.domain.asks import Decision, Permission, Question
from ullage.domain.errors import AgentError, UllageError, first_cause
from ullage.domain.events import Event, Setting, TurnEnded
from ullage.domain.keys import Keys
from ullage.sessions.vetting import vetted

_log = logging.getLogger(__name__)
_CONFIGURE_SECONDS = 120
_NEVER_HELD = (events.Offered, events.CommandsOffered, events.Waiting, TurnEnded)


class Listener(Protocol):
    @property
    def cycle(self) -> int: ...
    def ready(self, link: "Link") -> None: ...
    def hear(self, link: "Link", event: Event) -> None: ...
    def lost(self, link: "Link", error: UllageError) -> None: ...
    def take_sentinel(self) -> str | None: ...
    async def permit(self, permission: Permission) -> Decision: ...
    async def ask(self, question: Question) -> str | None: ...


class Link:
    """It is the bridge's host.

    Until the chat adopts the session, what the agent reports is held back. So a failed resume, or
    a handoff to a provider that never answers, leaves no trace in the meter.
    """

    def __init__(self, provider: Provider, launch: Launch, listener: Listener) -> None:
        self.provider = provider
        self.launch = launch
        self.held: list[Event] | None = []
        self.informed = launch.resume_id is not None
        """The agent knows the conversation so far."""
        self.resume_id = launch.resume_id
        self.on_reply: Callable[[], None] | None = None
        """Called once, before the first sign that a model took the prompt."""
        self.closed = False
        self.ended = anyio.Event()
        self._listener = listener
        self._keys = Keys(launch.env, launch.settings.api_key_env)
        self._name = secrets.token_hex(3)
        self._scope = anyio.CancelScope()
        self._started = anyio.Event()
        self._turn_over: anyio.Event | None = None
        self._dispatching = anyio.Lock(fast_acquire=True)
        self._session: tuple[Bridge, TaskGroup] | None = None
        self._failure: UllageError = AgentError(f"{provider.title} was stopped.")
        self._first_cycle = 0
        self._dying = False
        self._configuring = anyio.CancelScope()

    @property
    def starting(self) -> bool:
        return not self._started.is_set()

    @property
    def alive(self) -> bool:
        """False from the first moment of its end. Ending its processes takes a while longer."""
        return not (self.closed or self._dying)

    @property
    def busy(self) -> bool:
        return self.alive and self._turn_over is not None

    @property
    def bridge(self) -> Bridge:
        if self._session is None or not self.alive:
            raise self._failure
        return self._session[0]

    @property
    def capabilities(self) -> Capabilities:
        return self._session[0].capabilities if self._session else Capabilities()

    async def live(self, start_seconds: float, after: "Link | None" = None) -> None:
        """`after` must be gone first: agents admit one process to a session."""
        failure: UllageError | None = None
        try:
            if after:
                await after.ended.wait()
            with self._scope:
                self._scope.deadline = anyio.current_time() + start_seconds
                await self._connect()
            if not self.closed:
                title = self.provider.title
                failure = AgentError(f"{title} did not start within {start_seconds:g} s.")
        except Exception as error:
            failure = explain(error, self.provider.title)
            failure.args = (self._keys.hide(str(failure)),)
        finally:
            unexpected, self.closed = not self.closed, True
            self._failure = failure or self._failure
            self._wake()
            self.ended.set()
        if unexpected:
            self._listener.lost(self, self._failure)

    async def started(self) -> None:
        if self.starting:
            await self._started.wait()

    async def settled(self) -> Bridge:
        """Wait until the agent has started and is between turns, or raise why it is gone."""
        await self.started()
        while self._turn_over:
            await self._turn_over.wait()
        if self._dispatching.locked():
            async with self._dispatching:
                pass
        if self._dying:
            await self.ended.wait()
        return self.bridge

    async def configure(self, setting: Setting, value: str) -> None:
        """Unlike a turn this cannot be stopped, so it ends with the link or at a deadline."""
        bridge = self.bridge
        deadline = anyio.current_time() + _CONFIGURE_SECONDS
        with anyio.CancelScope(deadline=deadline) as self._configuring:
            await bridge.configure(setting, value)
            return
        raise AgentError(f"{self.provider.title} did not take the new {setting}.")

    def adopt(self) -> None:
        held, self.held = self.held or [], None
        self._first_cycle = self._listener.cycle
        for event in held:
            self._deliver(event)

    def dispatch(self, call: Callable[[], Awaitable[None]]) -> None:
        """Begin a prompt or a compaction. Its failure arrives as the turn's end."""

        async def run() -> None:
            async with self._dispatching:
                try:
                    await call()
                except AgentError as error:
                    if self._turn_over is this_turn:
                        self.emit(TurnEnded("failed", str(error), error.cause))

        assert self._session is not None
        this_turn = self._turn_over = anyio.Event()
        self._session[1].start_soon(run)

    def interrupt(self) -> None:
        async def run() -> None:
            try:
                await self.bridge.interrupt()
            except AgentError as error:
                _log.info("The interrupt was refused: %s", type(error).__name__)

        if self._session and self.alive:
            self._session[1].start_soon(run)

    def close(self) -> None:
        self.closed = True
        self._scope.cancel()
        self._wake()

    @property
    def cycle(self) -> int:
        return 0 if self.held is not None else self._listener.cycle - self._first_cycle

    def emit(self, event: Event) -> None:
        if self.closed or (sound := vetted(event)) is None:
            return
        event = sound
        if self.on_reply and _shows_reply(event):
            self._confirm()
        if isinstance(event, events.TurnStarted):
            self._turn_over = self._turn_over or anyio.Event()
        elif isinstance(event, TurnEnded):
            self._end_turn()
        if self.held is None or isinstance(event, _NEVER_HELD):
            self._deliver(event)
        else:
            self.held.append(event)

    def take_sentinel(self) -> str | None:
        return None if self.held is not None or self.closed else self._listener.take_sentinel()

    async def permit(self, permission: Permission) -> Decision:
        self._confirm()
        return await self._listener.permit(permission)

    async def ask(self, question: Question) -> str | None:
        return await self._listener.ask(question)

    async def _connect(self) -> None:
        connect = await self.provider.load()
        async with connect(self.launch, self) as bridge, anyio.create_task_group() as tasks:
            self._scope.deadline = math.inf
            self._session = bridge, tasks
            self._started.set()
            if not self.closed:
                self._listener.ready(self)
            try:
                await anyio.sleep_forever()
            finally:
                self._dying = True

    def _confirm(self) -> None:
        confirm, self.on_reply = self.on_reply, None
        if confirm:
            confirm()

    def _end_turn(self) -> None:
        over, self._turn_over = self._turn_over, None
        if over:
            over.set()

    def _wake(self) -> None:
        self._started.set()
        self._configuring.cancel()
        self._end_turn()

    def _deliver(self, event: Event) -> None:
        """An agent's names and cycles count from its own start, so make them the chat's."""
        if isinstance(event, events.TextDelta):
            self._listener.hear(self, event)
            return
        match event := self._keys.hide_in(event):
            case events.ToolUpdate():
                event = replace(event, call=f"{self._name}:{event.call}")
            case events.Occupancy() | events.Billed() if event.request is not None:
                event = replace(event, request=f"{self._name}:{event.request}")
        if isinstance(event, events.Occupancy | events.Breakdown) and event.cycle is not None:
            event = replace(event, cycle=self._first_cycle + event.cycle)
        self._listener.hear(self, event)


def _shows_reply(event: Event) -> bool:
    match event:
        case events.TextDelta() | events.ToolUpdate() | TurnEnded(outcome="completed"):
            return True
        case events.Occupancy():
            return event.request is not None and event.basis == "measured" and event.tokens > 0
    return False


def explain(error: Exception, title: str) -> UllageError:
    cause = first_cause(error)
    if isinstance(cause, UllageError):
        return cause
    _log.error("Unexpected failure while running %s", title, exc_info=cause)
    return AgentError(f"ullage failed while running {title}: {type(cause).__name__}: {cause}")
