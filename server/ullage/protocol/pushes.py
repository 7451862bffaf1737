"""What the server sends unasked."""

from typing import Literal

from ullage.protocol.base import Message
from ullage.protocol.chat import Controls, Item, Status
from ullage.protocol.requests import SessionParams
from ullage.protocol.usage import Meter, Panel


class UsageParams(SessionParams):
    meter: Meter
    panel: Panel


class CompactionParams(SessionParams):
    status: Literal["started", "completed", "failed", "inferred"]
    trigger: Literal["manual", "automatic"]


class StatusParams(Status, SessionParams):
    pass


class ControlsParams(Controls, SessionParams):
    pass


class Append(Message):
    id: str
    text: str


class ChatParams(SessionParams):
    item: Item | None = None
    """Add it at the end, or replace the item with its id. Ignore one that is older than all
    that you have loaded."""
    append: Append | None = None
    """Add to the text of an item."""


class TurnEndedParams(SessionParams):
    outcome: Literal["completed", "cancelled", "failed"]
    error: str | None = None


class AskOption(Message):
    id: str
    label: str
    kind: Literal["allowOnce", "allowAlways", "deny", "choice"]
    description: str | None = None


class AskInput(Message):
    """The answer may carry text: the reason for a denial, a free answer, or an edited summary."""

    label: str
    value: str | None = None
    """Text to start from."""
    multiline: bool | None = None


class AskParams(SessionParams):
    id: str
    """The request's JSON-RPC id, for clients whose handlers are not told it."""
    kind: Literal["permission", "question", "trust", "review", "window"]
    title: str
    detail: str | None = None
    """Show it whole."""
    detail_format: Literal["text", "command", "diff"] | None = None
    warning: str | None = None
    """Something to read before answering, such as unsaved changes in a file to be edited."""
    options: list[AskOption]
    input: AskInput | None = None


class AskResult(Message):
    option_id: str | None = None
    """Absent for a dismissal, or when `text` alone answers a question."""
    text: str | None = None
