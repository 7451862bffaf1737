"""How full the window is: a pure function of what the agent reported.

The meter holds the latest reading and the limits of the current model. Only `Occupancy` sets a
reading. A boundary ends the cycle and clears it, and nothing from that cycle can set it again:
a reading that was asked for carries the cycle it was asked in, and a reading of a request carries
the request's name. With no boundary, a steep fall from a nearly full window is taken for a
compaction that the agent did not announce.
"""

from dataclasses import dataclass, field, replace
from typing import Literal, assert_never

from ullage.domain.events import (
    Basis,
    Breakdown,
    BudgetReported,
    ContextEvent,
    ModelResolved,
    Occupancy,
    Policy,
    WindowReported,
)

WindowSource = Literal["setting", "session", "catalog", "static"]
Effect = Literal["reading", "inferred"] | None

_PRECEDENCE: tuple[WindowSource, ...] = ("setting", "session", "catalog", "static")
_INFER_FROM_PERCENT = 80
_INFER_BELOW_PERCENT = 60
_REMEMBERED_REQUESTS = 16


@dataclass(frozen=True, slots=True)
class Reading:
    tokens: int
    basis: Basis
    at: float
    request: str | None = None


@dataclass(frozen=True, slots=True)
class Limits:
    window: int
    source: WindowSource
    budget: int | None = None

    @property
    def usable(self) -> int:
        return self.budget or self.window


@dataclass(frozen=True, slots=True)
class Meter:
    cycle: int = 0
    reading: Reading | None = None
    model: str | None = None
    windows: dict[WindowSource, int] = field(default_factory=dict)
    budget: int | None = None
    breakdown: Breakdown | None = None
    policy: Policy = field(default_factory=Policy)
    comparable: bool = False
    """The reading was measured on this model, so a fall from it means something."""
    requests: tuple[str, ...] = ()

    @property
    def limits(self) -> Limits | None:
        source = next((source for source in _PRECEDENCE if source in self.windows), None)
        if source is None:
            return Limits(self.budget, "session") if self.budget else None
        window = self.windows[source]
        if self.budget is None or self.budget == window:
            return Limits(window, source)
        if self.budget < window:
            return Limits(window, source, self.budget)
        return Limits(window, source) if source == "setting" else Limits(self.budget, "session")

    @property
    def trigger(self) -> int | None:
        """Where the agent will certainly compact."""
        policy = self.policy
        return policy.trigger if policy.enforced and policy.enabled is not False else None


def step(meter: Meter, event: ContextEvent, now: float, may_infer: bool) -> tuple[Meter, Effect]:
    match event:
        case Occupancy():
            return _read(meter, event, now, may_infer)
        case WindowReported(tokens, source):
            return (with_window(meter, source, tokens) if tokens > 0 else meter), None
        case BudgetReported(tokens):
            return (replace(meter, budget=tokens) if tokens > 0 else meter), None
        case ModelResolved(model):
            return _on_model(meter, model), None
        case Breakdown():
            stale = event.cycle not in (None, meter.cycle)
            return (meter if stale else replace(meter, breakdown=event)), None
        case Policy():
            return replace(meter, policy=event), None
        case _:
            assert_never(event)


def cross_boundary(meter: Meter) -> Meter:
    return replace(meter, cycle=meter.cycle + 1, reading=None, breakdown=None, comparable=False)


def with_window(meter: Meter, source: WindowSource, tokens: int | None) -> Meter:
    others = {name: size for name, size in meter.windows.items() if name != source}
    return replace(meter, windows=others if tokens is None else {**others, source: tokens})


def _on_model(meter: Meter, model: str) -> Meter:
    if meter.model in (None, model):
        return replace(meter, model=model)
    policy = Policy() if meter.policy.enforced else meter.policy
    return replace(
        meter, model=model, windows={}, budget=None, breakdown=None, policy=policy, comparable=False
    )


def _read(meter: Meter, event: Occupancy, now: float, may_infer: bool) -> tuple[Meter, Effect]:
    last = meter.reading
    if event.tokens <= 0 or event.cycle not in (None, meter.cycle) or _is_repeat(meter, event):
        return meter, None
    tokens, basis = event.tokens, event.basis
    if event.new_output is not None:
        tokens, basis = max(tokens, last.tokens + event.new_output if last else 0), "estimated"
    inferred = may_infer and basis == "measured" and _is_steep_fall(meter, tokens)
    if inferred:
        meter = cross_boundary(meter)
    requests = meter.requests
    if event.request is not None and event.request not in requests:
        requests = (*requests, event.request)[-_REMEMBERED_REQUESTS:]
    request = event.request or (meter.reading.request if meter.reading else None)
    reading = Reading(tokens, basis, now, request)
    meter = replace(meter, reading=reading, comparable=basis == "measured", requests=requests)
    return meter, "inferred" if inferred else "reading"


def _is_repeat(meter: Meter, event: Occupancy) -> bool:
    last = meter.reading
    if event.request is not None and event.request not in meter.requests:
        return False
    if last is None or event.request not in (None, last.request):
        return event.request is not None
    if event.new_output is not None and event.request is not None:
        return True
    return event.tokens == last.tokens and event.basis in (last.basis, "estimated")


def _is_steep_fall(meter: Meter, tokens: int) -> bool:
    if not (meter.comparable and meter.reading and (limits := meter.limits)):
        return False
    last = meter.reading.tokens
    return (
        last * 100 >= limits.usable * _INFER_FROM_PERCENT
        and tokens * 100 < last * _INFER_BELOW_PERCENT
    )
