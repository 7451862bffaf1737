"""What an agent's error means. ACP has no field for the cause, so it is read from the words."""

import re

from ullage.bridges.rpc import RpcError
from ullage.domain.errors import AgentError, cause_of_status
from ullage.domain.events import FailureCause

AUTHENTICATION_REQUIRED = -32000
_DETAIL_KEYS = ("message", "details", "detail", "reason")
_STATUS = re.compile(r"(?:HTTP|status|code|API Error):? (\d{3})\b|\((\d{3})\)", re.IGNORECASE)
_CAUSES: dict[FailureCause, str] = {
    "quota": r"rate.?limit|quota|usage limit|credit balance|out of credits",
    "login": r"authentication|unauthori[sz]ed|invalid.api.key|not logged in",
    "overflow": r"context.length.exceeded|(prompt|input) is too long|maximum context length",
}


class RefusalError(AgentError):
    """The agent is alive, and answered with an error."""


def cause_of(text: str) -> FailureCause | None:
    status = _STATUS.search(text)
    by_words = (cause for cause, words in _CAUSES.items() if re.search(words, text, re.IGNORECASE))
    return cause_of_status(int(status[1] or status[2]) if status else None) or next(by_words, None)


def explain(error: RpcError, title: str) -> AgentError:
    """The useful words are usually in `data`, under a message such as "Internal error"."""
    if not error.rpc_code:
        return AgentError(str(error))  # the process died before it answered
    fields = error.data if isinstance(error.data, dict) else {"message": error.data}
    detail = next((fields[key] for key in _DETAIL_KEYS if isinstance(fields.get(key), str)), "")
    message = str(error).removeprefix("Internal error").removeprefix(": ")
    text = detail if message in detail else ": ".join(filter(None, (message, detail)))
    text = text or f"{title} had an internal error."
    cause = cause_of(f"{text} {fields.get('errorKind', '')}")
    if error.rpc_code == AUTHENTICATION_REQUIRED or cause == "login":
        return RefusalError(f"{text}\nRun {title} in a terminal and sign in there.", "login")
    return RefusalError(text, cause)
