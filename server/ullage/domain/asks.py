"""What the user can be asked to decide."""

from dataclasses import dataclass

from ullage.domain.events import Choice


@dataclass(frozen=True, slots=True)
class Permission:
    """An agent wants to use a tool. Give the whole `command`, the `diff`, or else `detail`."""

    title: str
    command: str | None = None
    diff: str | None = None
    detail: str | None = None
    paths: tuple[str, ...] = ()
    """Absolute paths of the files that it would change."""


@dataclass(frozen=True, slots=True)
class Decision:
    """Allowing for the whole chat is the server's business: an agent only ever hears "once"."""

    allowed: bool
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    choices: tuple[Choice, ...] = ()
    detail: str | None = None
    free_text: bool = True


@dataclass(frozen=True, slots=True)
class Approval:
    """A permission as the user sees it."""

    permission: Permission
    scope: str | None
    """What allowing it for the chat would cover, where that is offered."""
    unsaved: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Trust:
    folder: str


@dataclass(frozen=True, slots=True)
class Review:
    summary: str


@dataclass(frozen=True, slots=True)
class WindowTooSmall:
    model: str
    occupancy: int
    usable: int


Ask = Approval | Question | Trust | Review | WindowTooSmall


@dataclass(frozen=True, slots=True)
class Answer:
    option: str | None = None
    text: str | None = None
