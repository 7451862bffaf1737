"""The one line that tells the user and the model that the window is filling."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ullage.domain.meter import Meter


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    tier: int
    usable: int


@dataclass(frozen=True, slots=True)
class Sentinel:
    cycle: int = 0
    announced: int = 0
    """The highest tier that the model has been told of in this cycle."""
    waiting: Line | None = None


def step(sentinel: Sentinel, meter: Meter, tiers: Sequence[int]) -> Sentinel:
    """Follow the meter. A higher tier replaces a waiting line, whose count is out of date."""
    if sentinel.cycle != meter.cycle:
        sentinel = Sentinel(meter.cycle)
    limits, waiting = meter.limits, sentinel.waiting
    # Another model or another setting can make a waiting line untrue.
    if waiting and (waiting.tier not in tiers or not limits or limits.usable != waiting.usable):
        waiting = None
    if meter.reading and limits:
        used, usable = meter.reading.tokens, limits.usable
        crossed = max((tier for tier in tiers if used * 100 >= usable * tier), default=0)
        if crossed > (waiting.tier if waiting else sentinel.announced):
            waiting = Line(_wording(crossed, max(usable - used, 0)), crossed, usable)
    return replace(sentinel, waiting=waiting)


def take(sentinel: Sentinel, meter: Meter) -> tuple[Sentinel, str | None]:
    """Hand over the waiting line, unless the agent is about to compact and make it stale."""
    line = sentinel.waiting
    if line is None or (meter.reading and meter.trigger and meter.reading.tokens >= meter.trigger):
        return sentinel, None
    return Sentinel(sentinel.cycle, line.tier), line.text


def _wording(tier: int, left: int) -> str:
    count = str(left) if left < 1000 else f"{(left + 500) // 1000}k"
    return (
        f"[Context sentinel] Context window usage crossed {tier}%. "
        f"Approximately {count} tokens remain."
    )
