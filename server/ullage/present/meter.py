"""The meter: one line for a status bar."""

from ullage.domain.meter import Limits, Meter, WindowSource
from ullage.present.numbers import about, exact, percent, short
from ullage.present.text import line
from ullage.protocol import usage as view

SOURCES: dict[WindowSource, str] = {
    "setting": "from your settings",
    "session": "reported by the agent",
    "catalog": "from the provider's model catalog",
    "static": "an estimate from static model data",
}
_WARNING_PERCENT = 80
_CRITICAL_PERCENT = 90


def severity(share: float) -> view.Severity:
    """`share` is a percentage."""
    if share >= _CRITICAL_PERCENT:
        return "critical"
    return "warning" if share >= _WARNING_PERCENT else "normal"


def shown_tokens(meter: Meter) -> int | None:
    if meter.reading is None:
        return None
    return min(meter.reading.tokens, meter.limits.window) if meter.limits else meter.reading.tokens


def tokens_left(used: int, limits: Limits) -> int:
    return max(limits.usable - used, 0)


def why_no_reading(meter: Meter) -> str:
    if meter.cycle:
        return "The context has started afresh. Its size is unknown until the next reading."
    return "The meter starts when the agent reports its first request."


def meter_view(meter: Meter) -> view.Meter:
    reading, limits, used = meter.reading, meter.limits, shown_tokens(meter)
    return view.Meter(
        state="known" if reading else "cleared" if meter.cycle else "unknown",
        used=used,
        window=limits and limits.window,
        budget=limits and limits.budget,
        percent=used * 100 / limits.window if used and limits else None,
        basis=reading and reading.basis,
        window_source=limits and limits.source,
        severity=severity(used * 100 / limits.usable) if used and limits else "normal",
        text=_text(meter),
        tooltip="\n".join(_tooltip(meter)),
    )


def _text(meter: Meter) -> str:
    limits, used = meter.limits, shown_tokens(meter)
    window = f"{about(limits.source == 'static')}{short(limits.window)}" if limits else None
    if used is None or meter.reading is None:
        state = "cleared" if meter.cycle else "no reading"
        return f"{state} · ?/{window}" if window else state
    estimated = meter.reading.basis == "estimated"
    count = f"{about(estimated)}{short(used)}"
    if limits is None:
        return f"{count} · window unknown"
    share = f"{about(estimated or limits.source == 'static')}{percent(used, limits.window)}"
    text = f"{share} · {count}/{window}"
    if limits.budget:
        text += f" · {about(estimated)}{short(tokens_left(used, limits))} left"
    return text


def _tooltip(meter: Meter) -> list[str]:
    reading, limits, used = meter.reading, meter.limits, shown_tokens(meter)
    mark = about(reading is not None and reading.basis == "estimated")
    if reading and used:
        lines = [f"In context: {mark}{exact(used)}, {reading.basis}"]
    else:
        lines = [why_no_reading(meter)]
    if limits:
        lines.append(f"Window: {exact(limits.window)}, {SOURCES[limits.source]}")
        if limits.budget:
            lines.append(f"Prompt budget: {exact(limits.budget)}")
        if used:
            lines.append(f"Left: {mark}{exact(tokens_left(used, limits))}")
    elif reading:
        lines.append("The window is unknown, so there is no percentage.")
    if meter.model:
        lines.append(f"Model: {line(meter.model)}")
    return lines
