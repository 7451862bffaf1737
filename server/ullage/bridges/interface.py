"""The contract between a chat and the agent that it runs.

A bridge module exposes `connect(launch, host)`, an async context manager:

- Entering starts the agent and opens or resumes its session. It raises `ResumeError` when
  `launch.resume_id` is dead, and `AgentError` for anything else. It may be cancelled at any point.
- While it is open the bridge reports to the host in wire order, between prompts too.
- An exception from one of its background tasks, such as the `AgentError` of a dead process,
  leaves the context. The chat then fails the turn, and reconnects on the next prompt.
- Leaving, which may be by cancellation, ends the agent's processes.
"""

from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from ullage.domain.asks import Decision, Permission, Question
from ullage.domain.events import Event, Setting
from ullage.settings import ProviderSettings

SUMMARISER_PROMPT = "You summarise coding conversations."


@dataclass(frozen=True, slots=True)
class Launch:
    provider: str
    title: str
    """The provider's name for a person, to use in messages."""
    settings: ProviderSettings
    command: tuple[str, ...]
    """The executable and the user's own arguments. Empty for an HTTP provider."""
    env: Mapping[str, str]
    """The agent's whole environment."""
    cwd: Path
    chosen: Mapping[Setting, str]
    """The user's model, mode and effort. With no mode, and none in the agent's own settings,
    shell commands and edits ask."""
    resume_id: str | None = None
    disposable: bool = False
    """A summariser: `SUMMARISER_PROMPT`, no tools, nothing kept, one prompt taken verbatim."""


@dataclass(frozen=True, slots=True)
class Prompt:
    text: str
    """As typed: the agent's slash commands and `@file` mentions work in it."""
    context: tuple[str, ...] = ()
    """Replayed history and attachments. They go before `text`, and reach the model verbatim."""
    history: tuple[tuple[Literal["user", "assistant"], str], ...] = ()
    """The conversation so far, given only to a stateless bridge."""
    is_command: bool = False
    """`text` calls one of the agent's slash commands, and comes with no context."""


@dataclass(frozen=True, slots=True)
class Capabilities:
    native_compaction: bool = True
    stateless: bool = False
    signals_every_compaction: bool = False
    """A drop in occupancy is then never taken for a compaction."""
    asks_between_turns: bool = False
    """Its background work can wait on the user, so a completed turn withdraws no prompt."""
    pricing: Literal["per_request", "running_total", "none"] = "per_request"
    """`per_request` takes `Billed.cost`, else list prices; `running_total` takes `CostTotal`."""


class Host(Protocol):
    """The chat, as its bridge sees it."""

    @property
    def cycle(self) -> int: ...

    def emit(self, event: Event) -> None:
        """The event has taken full effect on return, so `take_sentinel` can follow at once."""

    def take_sentinel(self) -> str | None:
        """The waiting line, if any, which now counts as delivered.

        Call it only where the line will join a request that is coming anyway: inside a tool run,
        and when sending a prompt that is not a command.
        """

    async def permit(self, permission: Permission) -> Decision:
        """Cancel the call to withdraw the prompt. The turn's end withdraws it too, as a denial."""

    async def ask(self, question: Question) -> str | None:
        """A choice's id or free text; None when dismissed or withdrawn."""


class Bridge(Protocol):
    """One agent session. The chat runs one prompt or compaction at a time."""

    @property
    def capabilities(self) -> Capabilities:
        """Read at each use, so it may follow what the agent advertises."""

    async def prompt(self, prompt: Prompt) -> None:
        """Run a turn, which ends with exactly one `TurnEnded` unless this raises `AgentError`.

        It may return as soon as the prompt is dispatched, or when the turn is over.
        """

    async def compact(self, focus: str | None) -> None:
        """Compact natively, ending like `prompt`. Without a `Boundary` it counts as failed."""

    async def interrupt(self) -> None:
        """Ask the running turn to end. It may come at any time after `prompt` was entered."""

    async def configure(self, setting: Setting, value: str) -> None:
        """Change a setting and keep the session, or raise `AgentError`. A model changes only
        between turns; report `ModelResolved` and the new limits as soon as they are known."""


Connect = Callable[[Launch, Host], AbstractAsyncContextManager[Bridge]]
