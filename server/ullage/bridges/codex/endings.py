"""How a Codex turn ended, and how much of the account's quota is left."""

from ullage.bridges.causes import cause_of, cause_of_status, failed_turn, readable
from ullage.bridges.rpc import Json
from ullage.domain.events import FailureCause, QuotaWindow, TurnEnded

_CAUSES: dict[str, FailureCause] = {"contextWindowExceeded": "overflow", "unauthorized": "login"}
_LOG_IN = "Run `codex login` in a terminal, or check the key of your model provider."
_SPANS = (("day", 24 * 60), ("hour", 60), ("minute", 1))


def ending(turn: Json) -> TurnEnded:
    if turn["status"] != "failed":
        return TurnEnded("cancelled" if turn["status"] == "interrupted" else "completed")
    error = turn.get("error") or {}
    text = error_text(error)
    return failed_turn(text, _cause(error.get("codexErrorInfo")) or cause_of(text), _LOG_IN)


def error_text(error: Json) -> str:
    message = error.get("message") or "Codex gave no reason."
    # For a bad request, the message is the API's whole response body.
    if message.startswith("{"):
        message = f"The API refused the request: {readable(message)}"
    return ": ".join(filter(None, (message, error.get("additionalDetails"))))


def _cause(info: str | Json | None) -> FailureCause | None:
    if isinstance(info, dict):
        return next((cause_of_status(each.get("httpStatusCode")) for each in info.values()), None)
    if info and info.endswith("LimitExceeded"):
        return "quota"
    return _CAUSES.get(info or "")


def quota_windows(limits: Json) -> tuple[QuotaWindow, ...]:
    """Empty unless the endpoint reports limits."""
    windows = filter(None, (limits.get("primary"), limits.get("secondary")))
    return tuple(
        QuotaWindow(_label(window, limits), window["usedPercent"], window.get("resetsAt"))
        for window in windows
    )


def _label(window: Json, limits: Json) -> str:
    label = "Limit"
    if minutes := int(window.get("windowDurationMins") or 0):
        unit, count = next((unit, minutes // size) for unit, size in _SPANS if minutes % size == 0)
        label = f"{count} {unit}{'' if count == 1 else 's'}"
    return f"{label}, {limits['limitName']}" if limits.get("limitName") else label
