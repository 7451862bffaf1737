"""What filled this cycle: the differences between measured requests, and what came between.

A difference belongs to everything between its two requests together, and is never split. Only
the largest are kept, so the state has the same size however long the chat runs.
"""

from dataclasses import dataclass, replace
from typing import Literal

from ullage.domain.events import Occupancy, ToolKind
from ullage.domain.meter import Reading

_LARGEST = 8
_CAUSES = 6
_TURNS = 10
_FORECAST_AFTER_TURNS = 3


@dataclass(frozen=True, slots=True)
class Cause:
    item: int
    kind: Literal["prompt"] | ToolKind
    label: str


@dataclass(frozen=True, slots=True)
class Causes:
    first: tuple[Cause, ...] = ()
    count: int = 0

    def __add__(self, other: "Causes") -> "Causes":
        return Causes((self.first + other.first)[:_CAUSES], self.count + other.count)


@dataclass(frozen=True, slots=True)
class Step:
    """One measured request."""

    request: str
    tokens: int
    previous: int | None
    causes: Causes

    @property
    def added(self) -> int | None:
        return None if self.previous is None else self.tokens - self.previous


@dataclass(frozen=True, slots=True)
class Growth:
    baseline: int | None = None
    latest: Step | None = None
    """Apart from the settled ones, because the agent may still refine it."""
    settled: tuple[Step, ...] = ()
    before: Causes = Causes()
    """What the next request will carry, however the agent reports."""
    tools: Causes = Causes()
    """Tool calls since the last reading."""
    turn_start: int | None = None
    """The measured occupancy when this turn began, while no estimate has come since."""
    turn_ends: tuple[int, ...] = ()

    @property
    def largest(self) -> tuple[Step, ...]:
        steps = (*self.settled, self.latest) if self.latest else self.settled
        grown = (step for step in steps if (step.added or 0) > 0)
        return tuple(sorted(grown, key=lambda step: -(step.added or 0))[:_LARGEST])

    @property
    def turn_added(self) -> int | None:
        if self.turn_start is None or self.latest is None:
            return None
        return self.latest.tokens - self.turn_start

    def turns_until(self, limit: int, used: int) -> int | None:
        """At the pace of the last few turns. None while there is no pace to go by."""
        ends = self.turn_ends
        if len(ends) < _FORECAST_AFTER_TURNS or ends[-1] <= ends[0]:
            return None
        return max(limit - used, 0) * (len(ends) - 1) // (ends[-1] - ends[0])


def rename_cause(growth: Growth, cause: Cause) -> Growth:
    """Some agents name a call only after announcing it."""

    def renamed(causes: Causes) -> Causes:
        first = tuple(cause if known.item == cause.item else known for known in causes.first)
        return replace(causes, first=first)

    return replace(growth, before=renamed(growth.before), tools=renamed(growth.tools))


def note_cause(growth: Growth, cause: Cause) -> Growth:
    new = Causes((cause,), 1)
    if cause.kind != "prompt":
        return replace(growth, tools=growth.tools + new)
    start = growth.latest.tokens if growth.latest else None
    before = growth.before + growth.tools + new
    return replace(growth, before=before, tools=Causes(), turn_start=start)


def note_reading(growth: Growth, event: Occupancy, reading: Reading) -> Growth:
    latest = growth.latest
    if latest and event.request in (None, latest.request):
        if event.request is None or reading.basis == "estimated":
            return growth
        first = growth.baseline == latest.tokens and latest.previous is None
        baseline = reading.tokens if first else growth.baseline
        return replace(growth, baseline=baseline, latest=replace(latest, tokens=reading.tokens))
    if event.request is None:
        return growth
    # Tools seen before a late report were called by that request, so they fill the next one.
    carried = growth.tools if event.after_tools else Causes()
    causes = growth.before if event.after_tools else growth.before + growth.tools
    growth = replace(growth, settled=growth.largest, before=carried, tools=Causes())
    if reading.basis == "estimated":
        return replace(growth, latest=None, turn_start=None)
    step = Step(event.request, reading.tokens, latest.tokens if latest else None, causes)
    return replace(growth, baseline=growth.baseline or reading.tokens, latest=step)


def note_turn_end(growth: Growth, reading: Reading) -> Growth:
    return replace(growth, turn_ends=(*growth.turn_ends, reading.tokens)[-_TURNS:])
