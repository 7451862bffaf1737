"""The meter and the context panel, ready to draw."""

from typing import Literal

from ullage.protocol.base import Message

Severity = Literal["normal", "warning", "critical"]

Icon = Literal[
    "archive",
    "arrow-down",
    "arrow-swap",
    "arrow-up",
    "attach",
    "bell",
    "book",
    "circle-large-outline",
    "clock",
    "comment-discussion",
    "credit-card",
    "dashboard",
    "database",
    "file",
    "fold",
    "gear",
    "graph-line",
    "hubot",
    "info",
    "layers",
    "lightbulb",
    "lock",
    "person",
    "plug",
    "pulse",
    "sparkle",
    "symbol-numeric",
    "terminal",
    "tools",
    "window",
]


class Meter(Message):
    """How full the context window is."""

    state: Literal["unknown", "known", "cleared"]
    used: int | None = None
    """Occupancy in tokens, capped at the window. Present only when `known`."""
    window: int | None = None
    budget: int | None = None
    """A smaller limit on the prompt that the agent reports."""
    percent: float | None = None
    """Occupancy over window, from 0 to 100."""
    basis: Literal["measured", "estimated"] | None = None
    window_source: Literal["setting", "session", "catalog", "static"] | None = None
    severity: Severity
    text: str
    """One line for a status bar, such as `62% · 124k/200k`."""
    tooltip: str
    """Plain text of several lines, with exact counts."""


class Row(Message):
    """One line of the panel."""

    id: str
    """Stable between pushes, so that a client can keep folds and focus."""
    icon: Icon
    """Decorative. The names are those of VS Code's codicons."""
    label: str
    value: str | None = None
    """What to show, such as `41k`, `$0.42` or `unknown`."""
    exact: str | None = None
    """The value in full, for hover and assistive text."""
    tokens: int | None = None
    """The count behind `value`, for programs."""
    percent: str | None = None
    """The share of the window, such as `12%`."""
    fraction: float | None = None
    """The length, from 0 to 1, of a small bar beside the row."""
    color: int | None = None
    """The `color` of the bar segment that this row describes."""
    note: str | None = None
    """Secondary text."""
    time: int | None = None
    """Milliseconds since the epoch, drawn after the note as "12 s ago" or "in 2 h"."""
    muted: bool | None = None
    """The row's tokens are not in use."""
    severity: Severity | None = None
    item_id: str | None = None
    """The chat item that selecting this row leads to."""
    children: list["Row"] | None = None


class Segment(Message):
    label: str
    """Name and exact count, for hover and assistive text."""
    fraction: float
    color: int
    """An index into the client's palette, from 0. Wrap around when it runs out."""


class Mark(Message):
    """A level on the bar or the chart."""

    kind: Literal["budget", "trigger", "tier"]
    fraction: float
    label: str


class Bar(Message):
    """The window from 0 to 1. Segments follow one another from the left."""

    fraction: float
    segments: list[Segment]
    marks: list[Mark]


class Point(Message):
    fraction: float | None = None
    """Height from 0 to 1. Absent on a point that only marks an event."""
    event: Literal["compaction", "handoff"] | None = None
    estimated: bool | None = None
    label: str


class Chart(Message):
    """Occupancy over the chat's requests, oldest first, in at most 120 points."""

    points: list[Point]
    marks: list[Mark]
    description: str
    """The chart in words, for assistive text."""


class Section(Message):
    id: str
    title: str
    note: str | None = None
    """A sentence under the title."""
    chart: Chart | None = None
    rows: list[Row]
    collapsed: bool | None = None
    """Folded until the user opens it."""


class Panel(Message):
    """The context panel: headline, bar, then sections in order."""

    headline: str
    caption: str
    """One sentence under the headline. Before the first reading it is the empty state."""
    bar: Bar | None = None
    summary: list[Row]
    """The short summary that a click on the status item shows. Not part of the panel."""
    sections: list[Section]
