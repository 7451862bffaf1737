"""Occupancy over a chat's requests, thinned so that it never outgrows a chart."""

from dataclasses import dataclass, replace
from typing import Literal

from ullage.domain.meter import Reading

Landmark = Literal["compaction", "handoff"]
MAX_POINTS = 118


@dataclass(frozen=True, slots=True)
class Point:
    number: int
    tokens: int
    window: int | None
    estimated: bool
    after: Landmark | None = None


@dataclass(frozen=True, slots=True)
class History:
    points: tuple[Point, ...] = ()
    stride: int = 1
    """How many requests one point stands for. It shows the last of them."""
    request: str | None = None
    landmark: Landmark | None = None
    """Passed since the last point."""
    compactions: int = 0
    handoffs: int = 0

    @property
    def requests(self) -> int:
        return self.points[-1].number if self.points else 0


def note_request(history: History, reading: Reading, window: int | None) -> History:
    refines = reading.request == history.request
    if refines and reading.basis == "estimated" and not history.points[-1].estimated:
        return history
    number = history.requests + (not refines)
    point = Point(number, reading.tokens, window, reading.basis == "estimated", history.landmark)
    points, stride = history.points, history.stride
    if points and (refines or (number - 1) % stride):
        points = (*points[:-1], _merge(points[-1], point))
    else:
        if len(points) == MAX_POINTS:
            points, stride = tuple(map(_merge, points[::2], points[1::2])), stride * 2
        points = (*points, point)
    return replace(history, points=points, stride=stride, request=reading.request, landmark=None)


def note_landmark(history: History, landmark: Landmark) -> History:
    return replace(
        history,
        landmark=_weightier(history.landmark, landmark),
        compactions=history.compactions + (landmark == "compaction"),
        handoffs=history.handoffs + (landmark == "handoff"),
    )


def _merge(earlier: Point, later: Point) -> Point:
    return replace(later, after=_weightier(earlier.after, later.after))


def _weightier(one: Landmark | None, other: Landmark | None) -> Landmark | None:
    return one if one == "handoff" else other or one
