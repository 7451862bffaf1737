"""Failures with a message for a person and a code for a program."""

from typing import Literal

from ullage.domain.events import FailureCause

Code = Literal[
    "busy",
    "unknownSession",
    "unknownProvider",
    "unavailable",
    "untrusted",
    "tooLarge",
    "invalidParams",
    "invalidSettings",
    "storeFailed",
    "agentFailed",
]


class UllageError(Exception):
    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code


class AgentError(UllageError):
    """An agent refused, failed or died. The message names the cause."""

    def __init__(self, message: str, cause: FailureCause | None = None) -> None:
        super().__init__("agentFailed", message)
        self.cause = cause


class ResumeError(AgentError):
    """The agent no longer has the session, so the chat is replayed into a fresh one."""


def first_cause(error: BaseException) -> BaseException:
    """Look inside the groups that task groups wrap a failure in."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
