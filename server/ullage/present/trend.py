"""The panel's account of change: what filled the window, its history, and the forecast."""

from collections.abc import Sequence

from ullage.domain.growth import Cause, Step
from ullage.domain.history import History
from ullage.domain.usage import Usage
from ullage.present.context import marks
from ullage.present.numbers import about, counted, exact, fraction, percent, signed
from ullage.present.rows import token_row
from ullage.present.text import line
from ullage.protocol.usage import Chart, Icon, Point, Row, Section

_ICONS: dict[str, Icon] = {
    "prompt": "person",
    "shell": "terminal",
    "edit": "file",
    "read": "file",
    "agent": "hubot",
}
_MOST_TURNS = 999
_CAUSES_SHOWN = 4


def growth_section(usage: Usage) -> Section:
    """Its rows add up to occupancy."""
    growth, reading = usage.growth, usage.meter.reading
    if growth.baseline is None or reading is None:
        note = "This needs measured readings, and there are none since the context began."
        return Section(id="growth", title="What filled it", note=note, rows=[])
    largest = growth.largest
    scale = (largest[0].added or 1) if largest else 1
    rows = [_step_row(step, scale) for step in largest]
    rest = reading.tokens - growth.baseline - sum(step.added or 0 for step in largest)
    if rest:
        estimated = reading.basis == "estimated"
        rows.append(token_row("growth.rest", "layers", "All other changes", rest, estimated))
    note = "the first request since the context began"
    rows.append(token_row("growth.baseline", "archive", "Baseline", growth.baseline, note=note))
    note = "Growth from one request to the next, replies included."
    return Section(id="growth", title="What filled it", note=note, rows=rows)


def forecast_rows(usage: Usage) -> list[Row]:
    reading, limits = usage.meter.reading, usage.meter.limits
    ends = (
        ("forecast", "Turns left", limits and limits.usable),
        ("forecast.trigger", "Turns until it compacts", usage.meter.trigger),
    )
    rows: list[Row] = []
    for name, label, limit in ends:
        turns = usage.growth.turns_until(limit, reading.tokens) if reading and limit else None
        if turns is not None:
            value = f"over {_MOST_TURNS}" if turns > _MOST_TURNS else f"~{turns}" if turns else "<1"
            note = None if rows else "estimated at the recent pace"
            rows.append(Row(id=name, icon="clock", label=label, value=value, note=note))
    return rows


def history_section(usage: Usage, tiers: Sequence[int]) -> Section | None:
    history = usage.history
    if not history.points:
        return None
    counts = {"compaction": history.compactions, "handoff": history.handoffs}
    note = ", ".join(
        counted(count, noun)
        for noun, count in {"request": history.requests, **counts}.items()
        if count
    )
    peak = max(point.tokens for point in history.points)
    chart = Chart(
        points=_points(history, peak),
        marks=marks(usage.meter, tiers),
        description=f"Occupancy over {note}. The highest point is {exact(peak)}.",
    )
    return Section(id="history", title="History", note=note, chart=chart, rows=[])


def _points(history: History, peak: int) -> list[Point]:
    points = []
    for point in history.points:
        label = f"#{point.number}: {about(point.estimated)}{exact(point.tokens)}"
        if point.window:
            label += f", {percent(point.tokens, point.window)}"
        points.append(
            Point(
                fraction=round(fraction(point.tokens, point.window or peak), 3),
                event=point.after,
                estimated=point.estimated or None,
                label=f"{label}, after a {point.after}" if point.after else label,
            )
        )
    if history.landmark:
        points.append(Point(event=history.landmark, label=history.landmark.capitalize()))
    return points


def _step_row(step: Step, scale: int) -> Row:
    added, causes, name = step.added or 0, step.causes, f"growth.{step.request}"
    shown = [_cause_row(name, cause) for cause in causes.first[:_CAUSES_SHOWN]]
    more = causes.count - 1
    return Row(
        id=name,
        icon=shown[0].icon if shown else "comment-discussion",
        label=shown[0].label if shown else "The model's reply",
        value=signed(added),
        exact=exact(added),
        tokens=added,
        fraction=fraction(added, scale),
        note=f"and {more:,} more, together" if more > 0 else None,
        item_id=shown[0].item_id if shown else None,
        children=shown if more > 0 else None,
    )


def _cause_row(step: str, cause: Cause) -> Row:
    return Row(
        id=f"{step}.{cause.item}",
        icon=_ICONS.get(cause.kind, "tools"),
        label=line(cause.label) or "Attachments",
        item_id=str(cause.item),
    )
