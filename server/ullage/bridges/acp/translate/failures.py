"""What an agent's error means. ACP has no field for the cause, so it is read from the words."""

from ullage.bridges.causes import cause_of
from ullage.bridges.rpc import RpcError
from ullage.domain.errors import AgentError
from ullage.domain.events import FailureCause

AUTHENTICATION_REQUIRED = -32000
_DETAIL_KEYS = ("message", "details", "detail", "reason")


class RefusalError(AgentError):
    """The agent is alive, and answered with an error."""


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
    return refusal(text, "login" if error.rpc_code == AUTHENTICATION_REQUIRED else cause, title)


def refusal(text: str, cause: FailureCause | None, title: str) -> RefusalError:
    advice = f"\nRun {title} in a terminal and sign in there." if cause == "login" else ""
    return RefusalError(text + advice, cause)
