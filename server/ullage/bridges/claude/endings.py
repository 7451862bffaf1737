"""How a Claude turn ended, and why it is waiting."""

from ullage.bridges.causes import cause_of_status, failed_turn
from ullage.bridges.rpc import Json
from ullage.domain.events import FailureCause, TurnEnded, Waiting

_CAUSES: dict[str | None, FailureCause] = {
    "authentication_failed": "login",
    "rate_limit": "quota",
    "billing_error": "quota",
    "prompt_too_long": "overflow",
    "blocking_limit": "overflow",
}
_LOG_IN = "Run `claude` in a terminal to log in, or set ANTHROPIC_API_KEY."


def ending(result: Json, error_kind: str | None) -> TurnEnded:
    """`subtype` cannot be trusted: an API error says `success`, and a cancel says `error`."""
    reason = result.get("terminal_reason") or ""
    if reason.startswith("aborted"):
        return TurnEnded("cancelled")
    if not result.get("is_error"):
        return TurnEnded("completed")
    cause = (
        _CAUSES.get(reason)
        or _CAUSES.get(error_kind)
        or cause_of_status(result.get("api_error_status"))
    )
    return failed_turn(failure_text(result), cause, _LOG_IN)


def failure_text(result: Json) -> str:
    said = "\n".join(result.get("errors") or ()) or result.get("result")
    return said or f"Claude stopped: {result.get('terminal_reason') or result.get('subtype')}."


def retrying(frame: Json) -> Waiting:
    status = frame.get("error_status")
    problem = f"The API answered {status}" if status else "The connection to the API failed"
    seconds = max(1, round(frame["retry_delay_ms"] / 1000))
    return Waiting(f"{problem}. Retry {frame['attempt']} of {frame['max_retries']} in {seconds} s")
