"""A disposable agent session that answers one request for a summary."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import anyio

from ullage.bridges.interface import Capabilities, Prompt
from ullage.bridges.summaries import bare_summary
from ullage.domain.asks import Decision, Permission, Question
from ullage.domain.errors import AgentError, UllageError
from ullage.domain.events import (
    Billed,
    BillingEvent,
    CostTotal,
    Event,
    ModelResolved,
    Setting,
    TextDelta,
    TurnEnded,
)
from ullage.sessions.link import Link
from ullage.sessions.workspace import Workspace

Bill = Callable[[BillingEvent, Capabilities, str | None], None]


async def summarise(
    workspace: Workspace, like: Link, chosen: Mapping[Setting, str], request: str, bill: Bill
) -> str:
    """Ask the provider of `like`. What it consumes is billed, and never metered."""
    listener = _Collector(bill)
    chosen = dict(chosen)
    chosen.pop("mode", None)
    launch = replace(like.launch, chosen=chosen, resume_id=None, disposable=True)
    link = Link(like.provider, launch, listener)
    timeouts = workspace.settings.timeouts
    workspace.spawn(link.live, timeouts.start)
    try:
        with anyio.move_on_after(timeouts.compaction):
            bridge = await link.settled()
            link.dispatch(lambda: bridge.prompt(Prompt(request)))
            await listener.done.wait()
    finally:
        link.close()
    ending = listener.ending or TurnEnded("failed", f"No answer in {timeouts.compaction:g} s.")
    summary = bare_summary("".join(listener.parts))
    if ending.outcome != "completed" or not summary:
        raise AgentError(ending.error or "The summary came back empty.", ending.cause)
    return summary


class _Collector:
    cycle = 0

    def __init__(self, bill: Bill) -> None:
        self.parts: list[str] = []
        self.ending: TurnEnded | None = None
        self.done = anyio.Event()
        self._bill = bill
        self._model: str | None = None

    def ready(self, link: Link) -> None:
        link.adopt()

    def hear(self, link: Link, event: Event) -> None:
        match event:
            case TextDelta(kind="assistant"):
                self.parts.append(event.text)
            case ModelResolved():
                self._model = event.model
            case Billed() | CostTotal():
                self._bill(event, link.capabilities, self._model)
            case TurnEnded():
                self.ending = self.ending or event
                self.done.set()

    def lost(self, link: Link, error: UllageError) -> None:
        self.hear(link, TurnEnded("failed", str(error)))

    def take_sentinel(self) -> None:
        return None

    async def permit(self, permission: Permission) -> Decision:
        return Decision(False, "Write the summary without tools.")

    async def ask(self, question: Question) -> None:
        return None
