"""One turn or compaction at a time: its start, its Stop and its one ending."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Literal

import anyio

from ullage.domain.chat import Phase
from ullage.domain.errors import AgentError, UllageError
from ullage.domain.events import Boundary, TurnEnded
from ullage.domain.transcript import Item, ItemState
from ullage.domain.usage import Trigger
from ullage.sessions.agents import Agents
from ullage.sessions.asking import Asking
from ullage.sessions.continuation import Continuation, DeclinedError
from ullage.sessions.gauge import Gauge
from ullage.sessions.journal import Journal
from ullage.sessions.link import Link, explain
from ullage.sessions.outlet import Outlet
from ullage.sessions.thread import Thread
from ullage.sessions.timer import Timer
from ullage.sessions.workspace import Workspace

Kind = Literal["prompt", "compact", "unprompted", "autocompact"]
"""The last two are the agent's own doing, and have no `turnEnded`."""

_STATES: dict[str, ItemState] = {
    "completed": "completed",
    "cancelled": "interrupted",
    "failed": "failed",
}


@dataclass(slots=True)
class Turn:
    kind: Kind
    requests_before: int
    item: Item | None = None
    link: Link | None = None
    """Set once an agent has the work."""
    phase: Phase | None = None
    replays: bool = False
    stopping: bool = False
    compacted: bool = False
    refusal: str | None = None
    preparing: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    then: Callable[[], None] | None = None
    """For a compaction: what to do if it succeeds, before any queued prompt goes."""


class Turns:
    def __init__(
        self,
        journal: Journal,
        thread: Thread,
        gauge: Gauge,
        agents: Agents,
        asking: Asking,
        outlet: Outlet,
        workspace: Workspace,
        changed: Callable[[], None],
        ended: Callable[[TurnEnded, bool], None],
    ) -> None:
        self.current: Turn | None = None
        self._journal = journal
        self._thread = thread
        self._gauge = gauge
        self._agents = agents
        self._asking = asking
        self._outlet = outlet
        self._workspace = workspace
        self._changed = changed
        self._ended = ended
        self._continuation = Continuation(
            journal, thread, gauge, agents, asking, workspace, self._enter
        )
        self._grace = Timer(self._force_stop)
        self._deadline = Timer(self._time_out)

    def require_idle(self) -> None:
        if self.current:
            raise UllageError("busy", "The chat is busy. Wait for it, or stop it first.")

    def prompt(self, item: Item) -> None:
        """`item` is stored already."""
        turn = self._begin("prompt")
        turn.item = item
        self._outlet.item(item)
        self._drive(turn, lambda: self._send(turn, item))

    def compact(self, focus: str | None, then: Callable[[], None] | None = None) -> None:
        turn = self._begin("compact")
        turn.then = then
        self._gauge.compaction("started", "manual")
        self._drive(turn, lambda: self._compact(turn, focus))

    def unprompted(self, link: Link, kind: Literal["unprompted", "autocompact"]) -> None:
        turn = self.current
        if turn is None:
            turn = self._begin(kind)
            turn.link = link
            self._journal.save()
        elif turn.kind == "autocompact" and kind == "unprompted":
            turn.kind = kind
        self._changed()

    def compaction_started(self, link: Link) -> None:
        if not self._gauge.usage.compacting:
            self.unprompted(link, "autocompact")
            self._gauge.compaction("started", "automatic")
            self._changed()

    def compaction_finished(self, boundary: Boundary) -> None:
        trigger = self._trigger()
        self._gauge.compaction("inferred" if boundary.inferred else "completed", trigger)
        if self.current and trigger == "manual":
            self.current.compacted = True
        title = "Compacted" if trigger == "manual" else "Compacted automatically"
        if boundary.summary:
            self._thread.add(Item("summary", boundary.summary, title=title))
        else:
            doubt = ", as far as can be told: the agent gave no signal" * boundary.inferred
            self._thread.add(Item("notice", f"{title}{doubt}."))
        self._after_compaction()

    def compaction_failed(self, reason: str) -> None:
        if self.current and self._trigger() == "manual":
            self.current.refusal = reason
            return
        stopped = self.current is not None and self.current.stopping
        self._gauge.compaction("failed", "automatic", "Interrupted" if stopped else reason)
        if not stopped:
            self._thread.add(Item("notice", f"Automatic compaction failed. {reason}"))
        self._after_compaction()

    def stop(self) -> None:
        turn = self.current
        if turn is None or turn.stopping:
            self._asking.withdraw()
            return
        turn.stopping = True
        if turn.link is None:
            self.end(TurnEnded("cancelled"))
            # It may have been waiting behind a turn that the agent began by itself.
            self.stop()
            return
        turn.link.interrupt()
        self._asking.withdraw()
        self._grace.restart(self._workspace.settings.timeouts.stop)
        self._changed()

    def end(self, ending: TurnEnded) -> None:
        turn, self.current = self.current, None
        if turn is None:
            return
        turn.preparing.cancel()
        self._grace.cancel()
        self._deadline.cancel()
        ending = self._judge(turn, ending)
        background = turn.link is not None and turn.link.capabilities.asks_between_turns
        if not (background and ending.outcome == "completed"):
            self._asking.withdraw()
        if turn.link and turn.link.on_reply:
            turn.link.on_reply = None
            # Whether this session kept the history is unknown, so the next attempt starts afresh.
            if turn.replays:
                turn.link.close()
        self._thread.end_turn(ending.outcome == "completed")
        self._continuation.end_progress("failed" if ending.outcome == "failed" else "interrupted")
        self._report(turn, ending)
        self._journal.state = replace(self._journal.state, running=False)
        self._gauge.flush()
        if turn.compacted and turn.then:
            turn.then()
        self._changed()
        if turn.kind in ("prompt", "compact"):
            self._outlet.turn_ended(ending)
        if (own := self._agents.own) and own.busy and turn.link is None:
            self.unprompted(own, "unprompted")
        self._ended(ending, turn.stopping)

    def _begin(self, kind: Kind) -> Turn:
        self.current = Turn(kind, self._gauge.usage.history.requests)
        self._journal.state = replace(self._journal.state, running=True)
        if kind != "autocompact":
            self._gauge.begin_turn()
        return self.current

    def _drive(self, turn: Turn, prepare: Callable[[], Awaitable[None]]) -> None:
        async def run() -> None:
            if self.current is not turn:
                return
            try:
                with turn.preparing:
                    await prepare()
                return
            except DeclinedError:
                ending = TurnEnded("cancelled")
            except Exception as error:
                failure = explain(error, self._agents.title())
                cause = failure.cause if isinstance(failure, AgentError) else None
                ending = TurnEnded("failed", str(failure), cause)
            if self.current is turn:
                self.end(ending)

        self._workspace.spawn(run)
        self._changed()

    async def _send(self, turn: Turn, item: Item) -> None:
        delivery = await self._continuation.deliver(item)
        if self.current is not turn:
            return
        link, bridge = delivery.link, delivery.link.bridge

        def delivered() -> None:
            turn.item = replace(item, sent=True)
            self._journal.write(turn.item)
            if delivery.confirm:
                delivery.confirm()
            self._gauge.cause(item)
            self._journal.save()
            self._enter(None)

        turn.link, turn.replays = link, delivery.replays
        link.dispatch(lambda: bridge.prompt(delivery.prompt))
        if delivery.confirm:
            link.on_reply = delivered
            self._enter("replaying" if delivery.replays else None)
        else:
            delivered()

    async def _compact(self, turn: Turn, focus: str | None) -> None:
        if self._journal.state.continuity.holder is None:
            raise AgentError("There is nothing to compact yet.")
        link = await self._agents.connected()
        if self.current is not turn:
            return
        if link is self._agents.own and link.informed and link.capabilities.native_compaction:
            turn.link, bridge = link, link.bridge
            link.dispatch(lambda: bridge.compact(focus))
            self._deadline.restart(self._workspace.settings.timeouts.compaction)
            self._changed()
        else:
            await self._continuation.compact(link, focus)
            turn.compacted = True
            self.end(TurnEnded("completed"))

    def _enter(self, phase: Phase | None) -> None:
        if self.current:
            self.current.phase = phase
        self._changed()

    def _trigger(self) -> Trigger:
        turn = self.current
        return "manual" if turn and turn.kind == "compact" and turn.link else "automatic"

    def _after_compaction(self) -> None:
        if self.current and self.current.kind == "autocompact":
            self.end(TurnEnded("cancelled" if self.current.stopping else "completed"))
        self._changed()

    def _judge(self, turn: Turn, ending: TurnEnded) -> TurnEnded:
        """Only a boundary makes a compaction a success, whatever the agent says."""
        if turn.kind == "compact" and turn.compacted:
            return TurnEnded("completed")
        if turn.stopping and (turn.kind == "compact" or ending.outcome == "failed"):
            return TurnEnded("cancelled")
        if turn.kind == "compact" and ending.outcome != "cancelled":
            reason = ending.error or turn.refusal or "The agent compacted nothing."
            return TurnEnded("failed", f"Compaction failed. {reason}", ending.cause)
        return ending

    def _report(self, turn: Turn, ending: TurnEnded) -> None:
        failed = ending.outcome == "failed"
        if self._gauge.usage.compacting or (turn.kind == "compact" and not turn.compacted):
            trigger: Trigger = "manual" if turn.kind == "compact" else "automatic"
            self._gauge.compaction("failed", trigger, ending.error if failed else "Interrupted")
            if not failed:
                self._thread.add(Item("notice", "Compaction was interrupted."))
        if turn.item:
            tally = self._gauge.end_turn(turn.requests_before)
            self._thread.put(replace(turn.item, state=_STATES[ending.outcome], tally=tally))
        if failed:
            self._thread.add(Item("error", ending.error or "The turn failed.", cause=ending.cause))

    def _force_stop(self) -> None:
        if self.current and (link := self.current.link):
            link.close()
            text = f"{link.provider.title} did not stop, so its processes were ended."
            self._thread.end_turn(completed=False)
            self._thread.add(Item("notice", f"{text} The next prompt resumes the chat."))
            self.end(TurnEnded("cancelled"))

    def _time_out(self) -> None:
        if self.current and self.current.link:
            self.current.link.close()
        seconds = self._workspace.settings.timeouts.compaction
        self.end(TurnEnded("failed", f"It did not finish within {seconds:g} s."))
