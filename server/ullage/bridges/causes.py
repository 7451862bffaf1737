"""Why a model refused or stopped short, and how to say so."""

import re

from ullage.bridges.rpc import decode
from ullage.domain.events import FailureCause, TurnEnded

CUT_SHORT = "The reply was cut short by the model's length limit."

_STATUS = re.compile(r"(?:HTTP|status|code|API Error):? (\d{3})\b|\((\d{3})\)", re.IGNORECASE)
_WORDS: dict[FailureCause, str] = {
    "quota": r"rate.?limit|quota|usage limit|credit balance|out of credits",
    "login": r"authentication|unauthori[sz]ed|invalid.api.key|not logged in",
    "overflow": r"context.length.exceeded|exceeds?.(the.)?(\w+.)?context|maximum context"
    r"|(prompt|input) (is )?too long",
}


def cause_of_status(status: int | None) -> FailureCause | None:
    """What a model endpoint's HTTP status means for the user."""
    if status in (402, 429):
        return "quota"
    return "login" if status == 401 else None


def cause_of(text: str, status: int | None = None) -> FailureCause | None:
    """For agents that leave it to the words of an error."""
    if status is None and (quoted := _STATUS.search(text)):
        status = int(quoted[1] or quoted[2])
    by_words = (cause for cause, words in _WORDS.items() if re.search(words, text, re.IGNORECASE))
    return cause_of_status(status) or next(by_words, None)


def readable(error: str) -> str:
    """Puts the message of a provider's JSON in place of the JSON."""
    lead, brace, rest = error.partition("{")
    body = decode(brace + rest) or {}
    inner = body["error"] if isinstance(body.get("error"), dict) else body
    return f"{lead}{inner['message']}" if inner.get("message") else error


def failed_turn(text: str, cause: FailureCause | None, how_to_log_in: str) -> TurnEnded:
    return TurnEnded("failed", f"{text}\n{how_to_log_in}" if cause == "login" else text, cause)
