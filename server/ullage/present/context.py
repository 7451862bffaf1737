"""The panel's account of the window now: levels, bar, categories and policy."""

from collections.abc import Sequence

from ullage.domain.events import Figure, Topic
from ullage.domain.meter import Meter
from ullage.domain.transcript import headline
from ullage.domain.usage import Compaction
from ullage.present.meter import SOURCES, shown_tokens, tokens_left
from ullage.present.numbers import about, exact, fraction, percent, short
from ullage.present.rows import milliseconds, token_row
from ullage.present.text import line
from ullage.protocol.usage import Bar, Icon, Mark, Row, Section, Segment

_ICONS: dict[Topic, Icon] = {
    "prompt": "gear",
    "tools": "tools",
    "mcp": "plug",
    "memory": "book",
    "agents": "hubot",
    "skills": "sparkle",
    "commands": "terminal",
    "messages": "comment-discussion",
    "files": "attach",
    "other": "layers",
}
_UNUSED_ICONS: dict[str, Icon] = {
    "reserved": "lock",
    "free": "circle-large-outline",
    "deferred": "clock",
}
# Hundreds of MCP tools would otherwise travel with every push.
_DETAIL_ROWS = 60
_LABEL_LENGTH = 80


def level_rows(meter: Meter) -> list[Row]:
    reading, limits, used = meter.reading, meter.limits, shown_tokens(meter)
    estimated = reading is not None and reading.basis == "estimated"
    guessed = limits is not None and limits.source == "static"
    rows = []
    if reading and used:
        share = about(estimated or guessed) + percent(used, limits.window) if limits else None
        more = {"percent": share, "note": reading.basis, "time": milliseconds(reading.at)}
        rows.append(token_row("occupancy", "dashboard", "In context", used, estimated, **more))
        if limits:
            left, rough = tokens_left(used, limits), estimated or (guessed and not limits.budget)
            note = "of the prompt budget" if limits.budget else None
            rows.append(token_row("left", "circle-large-outline", "Left", left, rough, note=note))
    if limits is None:
        note = "Name it under `windows` in the provider's settings." if reading else None
        return [*rows, Row(id="window", icon="window", label="Window", value="unknown", note=note)]
    note = SOURCES[limits.source]
    rows.append(token_row("window", "window", "Window", limits.window, guessed, note=note))
    if limits.budget:
        note = SOURCES["session"]
        rows.append(token_row("budget", "lock", "Prompt budget", limits.budget, note=note))
    return rows


def marks(meter: Meter, tiers: Sequence[int]) -> list[Mark]:
    limits = meter.limits
    if limits is None:
        return []
    found = [
        Mark(
            kind="tier",
            fraction=fraction(limits.usable * tier / 100, limits.window),
            label=f"Sentinel at {tier}%" + (" of the budget" if limits.budget else ""),
        )
        for tier in sorted(set(tiers))
    ]
    if limits.budget:
        label = f"Prompt budget {short(limits.budget)}"
        found.append(
            Mark(kind="budget", fraction=fraction(limits.budget, limits.window), label=label)
        )
    if meter.trigger:
        label = f"Compacts at {short(meter.trigger)}"
        found.append(
            Mark(kind="trigger", fraction=fraction(meter.trigger, limits.window), label=label)
        )
    return found


def bar(meter: Meter, tiers: Sequence[int]) -> Bar | None:
    """Its length is occupancy. Categories only divide it, since they come at another time."""
    limits, used = meter.limits, shown_tokens(meter)
    if limits is None or used is None:
        return None
    parts = [(line(each.label), each.tokens) for each in _in_use(meter)] or [("In context", used)]
    whole = limits.window * sum(tokens for _, tokens in parts) / used
    segments = [
        Segment(label=f"{label}: {exact(tokens)}", fraction=fraction(tokens, whole), color=color)
        for color, (label, tokens) in enumerate(parts)
    ]
    return Bar(fraction=fraction(used, limits.window), segments=segments, marks=marks(meter, tiers))


def breakdown_section(meter: Meter) -> Section:
    if meter.breakdown is None or not meter.breakdown.categories:
        note = "The agent has reported no breakdown of its context, only totals."
        return Section(id="breakdown", title="What it holds", note=note, rows=[])
    categories, used = meter.breakdown.categories, _in_use(meter)
    most = _details_each(categories)
    rows = []
    for color, figure in enumerate(used):
        share = percent(figure.tokens, meter.limits.window) if meter.limits else None
        row = _figure_row(f"category.{figure.label}", figure, most)
        rows.append(row.model_copy(update={"percent": share, "color": color}))
    for figure in categories:
        if figure.use != "used":
            unused = {"icon": _UNUSED_ICONS[figure.use], "muted": True, "note": "not in use"}
            rows.append(
                _figure_row(f"category.{figure.label}", figure, most).model_copy(update=unused)
            )
    return Section(
        id="breakdown", title="What it holds", note="By the agent's own count.", rows=rows
    )


def diagnostics_section(meter: Meter) -> Section | None:
    figures = meter.breakdown.diagnostics if meter.breakdown else ()
    rows = [_figure_row(f"raw.{figure.label}", figure, _DETAIL_ROWS) for figure in figures]
    if meter.reading and meter.reading.tokens != shown_tokens(meter):
        note = "more than the window, so the meter stops at 100%"
        rows.insert(
            0, token_row("raw", "pulse", "Reported occupancy", meter.reading.tokens, note=note)
        )
    note = "Raw figures. They overlap, and are never added to occupancy."
    section = Section(id="diagnostics", title="Diagnostics", note=note, rows=rows, collapsed=True)
    return section if rows else None


def policy_section(meter: Meter, latest: Compaction | None) -> Section:
    policy = meter.policy
    enabled = {True: "on", False: "off", None: "unknown"}[policy.enabled]
    source = _origin(policy.enabled_source)
    rows = [Row(id="enabled", icon="gear", label="Automatic", value=enabled, note=source)]
    if policy.trigger is None:
        source = _origin(policy.trigger_source)
        rows.append(Row(id="trigger", icon="bell", label="Trigger", value="unknown", note=source))
    else:
        counts = {
            "everything": "counts everything",
            "added": "counts tokens added since compacting",
        }
        notes = [_origin(policy.trigger_source), counts.get(policy.counts or "")]
        notes.append(None if policy.enforced else "as read when the agent started")
        label = "Trigger" if policy.enforced else "Configured threshold"
        note = line("; ".join(filter(None, notes))) or None
        rows.append(token_row("trigger", "bell", label, policy.trigger, note=note))
    if meter.trigger and (reading := meter.reading):
        distance, estimated = max(meter.trigger - reading.tokens, 0), reading.basis == "estimated"
        rows.append(token_row("distance", "arrow-up", "Until the trigger", distance, estimated))
    rows.append(_latest_row(latest))
    return Section(id="policy", title="Compaction", rows=rows)


def _origin(source: str | None) -> str | None:
    return f"source: {line(source)}" if source else None


def _latest_row(latest: Compaction | None) -> Row:
    if latest is None:
        return Row(id="latest", icon="fold", label="Latest", value="none seen")
    return Row(
        id="latest",
        icon="fold",
        label="Latest",
        value=f"{latest.trigger}, {latest.status}",
        note=line(headline(latest.reason, 200)) if latest.reason else None,
        time=milliseconds(latest.at),
        severity="warning" if latest.status == "failed" else None,
    )


def _in_use(meter: Meter) -> list[Figure]:
    categories = meter.breakdown.categories if meter.breakdown else ()
    used = [figure for figure in categories if figure.use == "used" and figure.tokens > 0]
    rest = (shown_tokens(meter) or 0) - sum(figure.tokens for figure in used)
    return [*used, Figure("Not itemised", rest)] if used and rest > 0 else used


def _details_each(categories: Sequence[Figure]) -> int:
    """The longest list of details that keeps all of them within the limit."""

    def rows(figures: Sequence[Figure], most: int) -> int:
        return sum(1 + rows(_largest(each.details, most), most) for each in figures)

    limit = len(categories) + _DETAIL_ROWS
    return next((most for most in (60, 40, 25, 15, 10, 6) if rows(categories, most) <= limit), 3)


def _largest(figures: Sequence[Figure], most: int) -> list[Figure]:
    return sorted(figures, key=lambda figure: -figure.tokens)[:most]


def _figure_row(name: str, figure: Figure, most: int) -> Row:
    shown = _largest(figure.details, most)
    children = [_figure_row(f"{name}.{n}", each, most) for n, each in enumerate(shown)]
    if hidden := len(figure.details) - len(shown):
        rest = sum(each.tokens for each in figure.details) - sum(each.tokens for each in shown)
        children.append(token_row(f"{name}.rest", "layers", f"{hidden:,} smaller ones", rest))
    unused = figure.use != "used"
    return token_row(
        name,
        _ICONS[figure.topic],
        line(headline(figure.label, _LABEL_LENGTH)),
        figure.tokens,
        children=children or None,
        muted=unused or None,
        note="not in use" if unused else None,
    )
