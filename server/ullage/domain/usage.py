"""Everything that the meter and the panel show, as one value that moves together."""

from dataclasses import dataclass, field, replace
from typing import Literal

from ullage.domain import growth, history, meter
from ullage.domain.events import Basis, ContextEvent, Occupancy
from ullage.domain.growth import Growth
from ullage.domain.history import History, Landmark
from ullage.domain.ledger import Ledger
from ullage.domain.meter import Effect, Meter
from ullage.domain.sentinel import Sentinel

Trigger = Literal["manual", "automatic"]
CompactionStatus = Literal["started", "completed", "failed", "inferred"]


@dataclass(frozen=True, slots=True)
class Compaction:
    status: CompactionStatus
    trigger: Trigger
    at: float
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Usage:
    meter: Meter = field(default_factory=Meter)
    sentinel: Sentinel = field(default_factory=Sentinel)
    growth: Growth = field(default_factory=Growth)
    history: History = field(default_factory=History)
    ledger: Ledger = field(default_factory=Ledger)
    compaction: Compaction | None = None

    @property
    def compacting(self) -> bool:
        return self.compaction is not None and self.compaction.status == "started"


@dataclass(frozen=True, slots=True)
class LogEntry:
    """One request in the token log."""

    number: int
    at: float
    provider: str
    model: str | None
    cycle: int
    occupancy: int
    basis: Basis
    window: int | None
    added: int | None
    items: tuple[int, ...]


def step(usage: Usage, event: ContextEvent, now: float, may_infer: bool) -> tuple[Usage, Effect]:
    moved, effect = meter.step(usage.meter, event, now, may_infer and not usage.compacting)
    if effect == "inferred":
        usage = cross_boundary(usage, "compaction")
    usage = replace(usage, meter=moved)
    if effect and moved.reading and isinstance(event, Occupancy):
        usage = replace(usage, growth=growth.note_reading(usage.growth, event, moved.reading))
        if event.request is not None:
            window = moved.limits.window if moved.limits else None
            usage = replace(
                usage, history=history.note_request(usage.history, moved.reading, window)
            )
    return usage, effect


def cross_boundary(usage: Usage, landmark: Landmark | None) -> Usage:
    return replace(
        usage,
        meter=meter.cross_boundary(usage.meter),
        growth=Growth(),
        history=history.note_landmark(usage.history, landmark) if landmark else usage.history,
    )


def change_provider(usage: Usage) -> Usage:
    """Limits, policy, counters and quota describe one agent, and say nothing of the next."""
    ledger = replace(usage.ledger, counters={}, quota=None)
    return replace(usage, meter=Meter(usage.meter.cycle), ledger=ledger)


def log_entry(usage: Usage, provider: str) -> LogEntry | None:
    reading, limits, step = usage.meter.reading, usage.meter.limits, usage.growth.latest
    if reading is None or reading.request is None:
        return None
    measured = step if step and step.request == reading.request else None
    return LogEntry(
        number=usage.history.requests,
        at=reading.at,
        provider=provider,
        model=usage.meter.model,
        cycle=usage.meter.cycle,
        occupancy=measured.tokens if measured else reading.tokens,
        basis="measured" if measured else reading.basis,
        window=limits.window if limits else None,
        added=measured.added if measured else None,
        items=tuple(cause.item for cause in measured.causes.first) if measured else (),
    )
