"""What Claude says that it consumed: requests, turn counters, cost and rate limits."""

from collections.abc import Iterator

from ullage.bridges.rpc import Json
from ullage.domain.events import Billed, BillingEvent, CostTotal, Counters, Quota, QuotaWindow

USAGE_LABELS = {
    "input_tokens": "Input",
    "output_tokens": "Output",
    "cache_read_input_tokens": "Cache read",
    "cache_creation_input_tokens": "Cache write",
}
_QUOTA_LABELS = {"five_hour": "5 hours", "seven_day": "7 days"}


def bill(request: str, usage: Json, subagent_model: str | None = None) -> Billed:
    """Anthropic's `input_tokens` leaves out what was read from or written to the cache."""
    fresh, output, read, written = (int(usage.get(key) or 0) for key in USAGE_LABELS)
    return Billed(
        request,
        fresh + read + written,
        output,
        read,
        written,
        subagent=subagent_model is not None,
        model=subagent_model,
    )


def turn_totals(result: Json) -> Iterator[BillingEvent]:
    usage = result.get("usage") or {}
    counts = tuple((label, usage.get(key) or 0) for key, label in USAGE_LABELS.items())
    if any(count for _, count in counts):
        yield Counters("Turn", counts)
    # Claude prices a model that it does not know as if it were its default one.
    models = (result.get("modelUsage") or {}).values()
    guessed = sum(model["costUSD"] for model in models if model.get("costBasis") == "unknown")
    # The total carries on through a resume, and restarts with the new session id of a `/clear`.
    if (cost := round((result.get("total_cost_usd") or 0) - guessed, 9)) > 0:
        yield CostTotal(result["session_id"], cost)


def quota(limits: Json) -> Quota:
    windows = {limits.get("rateLimitType"): limits, **(limits.get("unifiedWindows") or {})}
    return Quota(tuple(_window(name, window) for name, window in windows.items() if name))


def _window(name: str, window: Json) -> QuotaWindow:
    label = name
    for span, words in _QUOTA_LABELS.items():
        label = label.replace(span, words)
    share = window.get("utilization")
    percent = None if share is None else round(share * 100, 1)
    return QuotaWindow(
        label.replace("_", ", ", 1).replace("_", " "), percent, window.get("resetsAt")
    )
