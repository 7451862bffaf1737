"""The items of a chat."""

from dataclasses import dataclass
from typing import Literal

from ullage.domain.events import FailureCause, ToolKind
from ullage.domain.ledger import Spend
from ullage.domain.meter import Reading

ItemKind = Literal["user", "assistant", "thought", "tool", "sentinel", "summary", "notice", "error"]
ItemState = Literal[
    "running", "completed", "failed", "interrupted", "waiting", "delivered", "dropped"
]


@dataclass(frozen=True, slots=True)
class Attached:
    label: str
    text: str
    """As the model gets it."""


@dataclass(frozen=True, slots=True)
class Tally:
    """What a finished turn added and cost."""

    added: int | None
    reading: Reading | None
    spend: Spend


@dataclass(frozen=True, slots=True)
class Item:
    kind: ItemKind
    text: str
    seq: int = 0
    at: float = 0
    state: ItemState | None = None
    title: str | None = None
    tool: ToolKind | None = None
    output: str | None = None
    diff: str | None = None
    paths: tuple[str, ...] = ()
    attachments: tuple[Attached, ...] = ()
    sent: bool = True
    """False for a prompt that is in no agent's context, and so is never replayed."""
    tally: Tally | None = None
    cause: FailureCause | None = None

    @property
    def unfinished(self) -> bool:
        return self.state in ("running", "waiting")


@dataclass(frozen=True, slots=True)
class Queued:
    id: str
    text: str
    attachments: tuple[Attached, ...] = ()
    held: bool = False
    """It was queued before a Stop or an error, and waits for the user."""


def clip(text: str, size: int) -> str:
    """At most `size` bytes of UTF-8: both ends, and a note of what was cut between them."""
    data = text.encode()
    if len(data) <= size:
        return text
    half = max(size - 48, 0) // 2
    head, tail = data[:half], data[len(data) - half :]
    note = f"\n[… {len(data) - 2 * half:,} bytes left out …]\n"
    return head.decode(errors="ignore") + note + tail.decode(errors="ignore")


def headline(text: str, length: int) -> str:
    """The text's start, on one line."""
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"
