"""The method table. Handlers, the JSON Schema and the protocol page all come from it."""

from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from ullage.protocol import pushes, requests
from ullage.protocol.base import Empty, Message
from ullage.protocol.chat import Snapshot

Params = TypeVar("Params", bound=Message)
Result = TypeVar("Result", bound=Message)
Sender = Literal["client", "server"]


@dataclass(frozen=True)
class Request(Generic[Params, Result]):
    name: str
    params: type[Params]
    result: type[Result]
    purpose: str
    sender: Sender = "client"


@dataclass(frozen=True)
class Notification(Generic[Params]):
    name: str
    params: type[Params]
    purpose: str
    sender: Sender = "server"


PROVIDERS = Request(
    "ullage/providers", Empty, requests.ProvidersResult, "Every provider, and whether it can run."
)
SESSIONS = Request(
    "ullage/sessions",
    requests.SessionsParams,
    requests.SessionsResult,
    "This workspace's chats, newest first, a page at a time.",
)
CREATE = Request(
    "ullage/create",
    requests.CreateParams,
    Snapshot,
    "A new chat, at once. Its agent starts in the background, in the first workspace folder.",
)
OPEN = Request(
    "ullage/open",
    requests.SessionParams,
    Snapshot,
    "A stored chat, and its notifications from now on. Starts no agent.",
)
HISTORY = Request(
    "ullage/history", requests.HistoryParams, requests.HistoryResult, "The page before an item."
)
PROMPT = Request(
    "ullage/prompt",
    requests.PromptParams,
    requests.PromptResult,
    "Send a prompt. Answers once it is stored. `/compact [focus]` compacts.",
)
COMPACT = Request(
    "ullage/compact", requests.CompactParams, Empty, "Compact the chat. Answers on acceptance."
)
SWITCH = Request(
    "ullage/switch",
    requests.SwitchParams,
    requests.SwitchResult,
    "Change the provider or the model. After a change of provider the next prompt is a handoff.",
)
CONFIGURE = Request(
    "ullage/configure", requests.ConfigureParams, Empty, "Change the agent's mode or effort."
)
STOP = Request(
    "ullage/stop", requests.SessionParams, Empty, "Stop what is running, and pause the queue."
)
DEQUEUE = Request("ullage/dequeue", requests.DequeueParams, Empty, "Remove a queued prompt.")
RESUME_QUEUE = Request(
    "ullage/resumeQueue", requests.SessionParams, Empty, "Send the prompts of a paused queue."
)
RENAME = Request("ullage/rename", requests.RenameParams, Empty, "Give the chat a title.")
DELETE = Request(
    "ullage/delete", requests.SessionParams, Empty, "Stop the chat's agent and delete the chat."
)
EXPORT = Request(
    "ullage/export",
    requests.ExportParams,
    requests.ExportResult,
    "The whole chat and its token log.",
)
SKILLS = Request(
    "ullage/skills", Empty, requests.SkillsResult, "The saved skill files that can be attached."
)
WARM = Notification(
    "ullage/warm",
    requests.SessionParams,
    "Send it when the user starts to type a prompt, so that the agent is ready by the end of it.",
    sender="client",
)
UNSAVED = Notification(
    "ullage/unsaved",
    requests.UnsavedParams,
    "Send it whenever the set of unsaved files changes, so that an edit's prompt can warn.",
    sender="client",
)

USAGE = Notification("ullage/usage", pushes.UsageParams, "The meter and the panel, whole.")
COMPACTION = Notification("ullage/compaction", pushes.CompactionParams, "A compaction's progress.")
STATUS = Notification("ullage/status", pushes.StatusParams, "What the chat is doing.")
CHAT = Notification("ullage/chat", pushes.ChatParams, "A change to the thread.")
CONTROLS = Notification(
    "ullage/controls", pushes.ControlsParams, "Title, provider, pickers, commands and queue, whole."
)
TURN_ENDED = Notification(
    "ullage/turnEnded",
    pushes.TurnEndedParams,
    "Exactly one for each prompt that was sent and each accepted compaction.",
)
DELETED = Notification(
    "ullage/deleted", requests.SessionParams, "The chat was deleted, here or in another window."
)
ASK = Request(
    "ullage/ask",
    pushes.AskParams,
    pushes.AskResult,
    "Something for the user to decide. The server withdraws it with `$/cancelRequest`.",
    sender="server",
)

METHODS: tuple[Request[Any, Any] | Notification[Any], ...] = tuple(
    method for method in globals().values() if isinstance(method, Request | Notification)
)
