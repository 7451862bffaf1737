"""What a client sends, and the results that it gets."""

from typing import Literal

from ullage.protocol.base import Message
from ullage.protocol.chat import Item


class ProviderEntry(Message):
    id: str
    title: str
    available: bool
    problem: str | None = None
    """Why it is not available, and what to do."""
    note: str | None = None
    """What to know before choosing it, such as that it runs some commands unasked."""


class ProvidersResult(Message):
    providers: list[ProviderEntry]


class SessionsParams(Message):
    before: str | None = None
    """A session id: list the chats older than it."""


class SessionEntry(Message):
    session_id: str
    title: str
    provider: str
    updated: int
    """Milliseconds since the epoch."""


class SessionsResult(Message):
    sessions: list[SessionEntry]
    has_older: bool


class CreateParams(Message):
    provider: str
    model: str | None = None


class SessionParams(Message):
    session_id: str


class HistoryParams(SessionParams):
    before: str
    """An item id."""


class HistoryResult(Message):
    items: list[Item]
    has_older: bool


class Diagnostic(Message):
    line: int
    """Counted from 1."""
    severity: str
    message: str
    source: str | None = None


class Attachment(Message):
    kind: Literal["selection", "file", "diagnostics", "skill"]
    path: str | None = None
    text: str | None = None
    """The editor's text, unsaved changes included. Without it the server reads `path`."""
    start_line: int | None = None
    """Counted from 1."""
    end_line: int | None = None
    diagnostics: list[Diagnostic] | None = None


class PromptParams(SessionParams):
    text: str
    attachments: list[Attachment] | None = None
    queue: bool | None = None
    """If the chat is busy, queue the prompt. An idle chat sends it at once."""


class PromptResult(Message):
    queued: bool


class CompactParams(SessionParams):
    focus: str | None = None
    """What the summary should keep."""
    queue: bool | None = None


class SwitchParams(SessionParams):
    provider: str | None = None
    model: str | None = None


class SwitchResult(Message):
    switched: bool
    """False when the user was asked about a window that is too small, and cancelled. If they
    chose to compact first, the model changes when that succeeds."""


class ConfigureParams(SessionParams):
    mode: str | None = None
    effort: str | None = None


class DequeueParams(SessionParams):
    id: str


class RenameParams(SessionParams):
    title: str


class ExportParams(SessionParams):
    format: Literal["markdown", "json"] = "markdown"


class ExportResult(Message):
    text: str
    file_name: str
    """A name to suggest. The server writes no file."""


class Skill(Message):
    name: str
    path: str


class SkillsResult(Message):
    skills: list[Skill]
    folder: str
    """Where the user saves skill files."""


class UnsavedParams(Message):
    paths: list[str]
    """Absolute paths of all files with unsaved changes."""
