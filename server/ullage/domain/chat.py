"""What a chat remembers beside its items, and what it is doing now."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ullage.domain.events import Command, Offered, Setting
from ullage.domain.transcript import Queued
from ullage.domain.usage import Usage

Phase = Literal[
    "idle",
    "starting",
    "resuming",
    "replaying",
    "summarizing",
    "working",
    "asking",
    "compacting",
    "stopping",
]


@dataclass(frozen=True, slots=True)
class Continuity:
    """Where the conversation lives.

    Only the holder's resume id is kept: any other provider's session has missed turns, and is
    never resumed.
    """

    holder: str | None = None
    resume_id: str | None = None
    since: int = 0
    """The replay history is the stored seed, then the items from this one on."""
    outgrown: bool = False
    """The user chose a handoff to a model whose window cannot hold the session."""


@dataclass(frozen=True, slots=True)
class ChatState:
    provider: str
    title: str | None = None
    chosen: dict[str, dict[Setting, str]] = field(default_factory=dict)
    """The user's model, mode and effort, for each provider."""
    continuity: Continuity = Continuity()
    allowed: tuple[str, ...] = ()
    """Digests of what the user allowed for the whole chat."""
    usage: Usage = field(default_factory=Usage)
    running: bool = False
    """A turn is open. Found true with no owner, the server was killed."""

    @property
    def needs_handoff(self) -> bool:
        return self.continuity.holder not in (None, self.provider) or self.continuity.outgrown

    @property
    def resume_id(self) -> str | None:
        """For the selected provider."""
        return None if self.needs_handoff else self.continuity.resume_id


@dataclass(frozen=True, slots=True)
class Offers:
    """What a provider last offered in a workspace, kept so that pickers need no running agent."""

    settings: dict[Setting, Offered] = field(default_factory=dict)
    commands: tuple[Command, ...] = ()


@dataclass(frozen=True, slots=True)
class Activity:
    """Never stored."""

    phase: Phase
    provider: str
    """Its title."""
    busy: bool = False
    detail: str | None = None
    silent_seconds: int | None = None
    elsewhere: bool = False
    handoff_next: bool = False


@dataclass(frozen=True, slots=True)
class Setup:
    """What a client's controls show."""

    title: str | None
    provider: str
    provider_title: str
    chosen: dict[Setting, str]
    offers: Offers
    queue: tuple[Queued, ...]


class ChatEntry(NamedTuple):
    id: str
    title: str | None
    provider: str
    updated: float
