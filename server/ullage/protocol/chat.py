"""The thread, the chat's controls and its status, ready to draw."""

from typing import Literal

from ullage.protocol.base import Message
from ullage.protocol.usage import Meter, Panel


class Item(Message):
    """One entry of the thread."""

    id: str
    """A whole number that grows along the thread."""
    kind: Literal["user", "assistant", "thought", "tool", "sentinel", "summary", "notice", "error"]
    text: str
    """Markdown for `assistant`, `thought` and `summary`, else plain. For a tool, its name in a
    line or its whole shell command."""
    title: str | None = None
    """A heading: who speaks, or what a summary is for."""
    state: (
        Literal["running", "completed", "failed", "interrupted", "waiting", "delivered", "dropped"]
        | None
    ) = None
    """The last three belong to `sentinel` items."""
    note: str | None = None
    """Secondary text: the state in words or, on a prompt, what its turn added and cost."""
    tool: Literal["shell", "edit", "read", "search", "fetch", "agent", "other"] | None = None
    output: str | None = None
    diff: str | None = None
    """A unified diff."""
    paths: list[str] | None = None
    """Absolute paths that a tool touches. Reload them when an `edit` completes."""
    attachments: list[str] | None = None
    """A label for each thing attached to a prompt."""
    action: Literal["handoff", "compact"] | None = None
    """A remedy to offer beside an error: the provider picker, or `ullage/compact`."""


class Status(Message):
    state: Literal[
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
    text: str
    """A sentence for the chat. Empty when there is nothing to say."""
    label: str | None = None
    """A word or two to put beside the meter. Absent when idle."""
    busy: bool
    """A turn or a compaction is running: offer Stop."""


class Choice(Message):
    id: str
    label: str
    description: str | None = None


class Picker(Message):
    """A setting of the chat. `model` changes by `ullage/switch`, the others by
    `ullage/configure`."""

    id: Literal["model", "mode", "effort"]
    title: str
    current: str | None = None
    current_label: str
    choices: list[Choice]


class SlashCommand(Message):
    name: str
    """Without the slash."""
    description: str | None = None


class QueuedPrompt(Message):
    id: str
    text: str


class Controls(Message):
    """Everything around the thread."""

    title: str
    provider: str
    provider_title: str
    pickers: list[Picker]
    commands: list[SlashCommand]
    queue: list[QueuedPrompt]
    queue_paused: bool
    """The queue waits for `ullage/resumeQueue`, as it does after Stop or an error."""


class Snapshot(Message):
    """A whole chat, with its newest page of items, oldest first."""

    session_id: str
    provider: str
    meter: Meter
    panel: Panel
    status: Status
    controls: Controls
    items: list[Item]
    has_older: bool
