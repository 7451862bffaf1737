"""Everything that a bridge can report, as frozen values.

Occupancy, limits, billing and compaction are separate types, so that a billing figure cannot
reach the meter by accident.
"""

from dataclasses import dataclass
from typing import Literal

Basis = Literal["measured", "estimated"]
Outcome = Literal["completed", "cancelled", "failed"]
ToolKind = Literal["shell", "edit", "read", "search", "fetch", "agent", "other"]
ToolState = Literal["running", "completed", "failed"]
Setting = Literal["model", "mode", "effort"]
FailureCause = Literal["quota", "overflow", "login"]


@dataclass(frozen=True, slots=True)
class TextDelta:
    """More of the reply. A new `message`, or a tool call in between, starts a new item."""

    text: str
    kind: Literal["assistant", "thought"] = "assistant"
    message: str = ""


@dataclass(frozen=True, slots=True)
class ToolUpdate:
    """A tool call began or changed. A field left as None keeps its value."""

    call: str
    state: ToolState | None = None
    kind: ToolKind | None = None
    title: str | None = None
    """The whole command for a shell call, else a line such as `Read src/app.py`."""
    output: str | None = None
    """All output so far."""
    diff: str | None = None
    paths: tuple[str, ...] | None = None


@dataclass(frozen=True, slots=True)
class Notice:
    """Something for the user to read in the thread. The model never sees it."""

    text: str


@dataclass(frozen=True, slots=True)
class Waiting:
    """Why nothing is happening, such as a retry. Shown until the next event, never stored."""

    text: str


@dataclass(frozen=True, slots=True)
class TurnStarted:
    """The agent began a turn by itself. It ends with `TurnEnded` like any other."""


@dataclass(frozen=True, slots=True)
class TurnEnded:
    outcome: Outcome
    error: str | None = None
    cause: FailureCause | None = None


@dataclass(frozen=True, slots=True)
class Occupancy:
    """Tokens in the context of this chat's own agent session. Zero is ignored."""

    tokens: int
    basis: Basis = "measured"
    request: str | None = None
    """Names the model request. A later reading with the same name refines it. None marks a
    reading that belongs to no new request, such as one restored on resume."""
    cycle: int | None = None
    """For a reading that had to be asked for: `Host.cycle` at the time of asking."""
    after_tools: bool = False
    """The agent reports a request only once the tools that it called have finished."""
    new_output: int | None = None
    """Set when `tokens` is only a lower bound: the output since the previous reading."""


@dataclass(frozen=True, slots=True)
class WindowReported:
    """The current model's full context size. `static` is for an agent's admitted guess."""

    tokens: int
    source: Literal["session", "catalog", "static"] = "session"


@dataclass(frozen=True, slots=True)
class BudgetReported:
    """A limit on the prompt. It serves as the window when no larger one is known."""

    tokens: int


@dataclass(frozen=True, slots=True)
class ModelResolved:
    """The model that answers. A new one forgets the old one's limits, so report it first."""

    model: str


Topic = Literal[
    "prompt", "tools", "mcp", "memory", "agents", "skills", "commands", "messages", "files", "other"
]


@dataclass(frozen=True, slots=True)
class Figure:
    """A named token count, with any detail under it."""

    label: str
    tokens: int
    topic: Topic = "other"
    use: Literal["used", "reserved", "free", "deferred"] = "used"
    details: tuple["Figure", ...] = ()


@dataclass(frozen=True, slots=True)
class Breakdown:
    """What the context holds, and the agent's raw figures. It never moves the meter."""

    categories: tuple[Figure, ...]
    diagnostics: tuple[Figure, ...] = ()
    cycle: int | None = None


@dataclass(frozen=True, slots=True)
class Counters:
    """Billing counts to show as they are. They replace the last ones of the same scope."""

    scope: str
    """Such as `Turn` or `Latest request`."""
    values: tuple[tuple[str, int], ...]


@dataclass(frozen=True, slots=True)
class Billed:
    """What one request, or a run of them, consumed. The same `request` again replaces it."""

    request: str
    input: int
    """Cache reads and writes included."""
    output: int
    """Reasoning included."""
    cache_read: int = 0
    cache_write: int = 0
    cost: float | None = None
    """US dollars, where the agent prices this request. An unpriced model has None, not zero."""
    subagent: bool = False
    model: str | None = None
    """Where it is not the chat's own model."""
    run: bool = False
    """It sums an unknown number of requests, so its input is not the size of any."""


@dataclass(frozen=True, slots=True)
class CostTotal:
    """A running total in US dollars. Report under a new `account` when it restarts from zero."""

    account: str
    cost: float


@dataclass(frozen=True, slots=True)
class QuotaWindow:
    label: str
    percent: float | None = None
    resets_at: float | None = None


@dataclass(frozen=True, slots=True)
class Quota:
    windows: tuple[QuotaWindow, ...]


@dataclass(frozen=True, slots=True)
class Policy:
    """When the agent compacts by itself. What it does not report stays None."""

    enabled: bool | None = None
    enabled_source: str | None = None
    trigger: int | None = None
    trigger_source: str | None = None
    enforced: bool = False
    """The trigger is reported live and acted on, not merely read from configuration."""
    counts: Literal["everything", "added"] | None = None


@dataclass(frozen=True, slots=True)
class CompactionStarted:
    pass


@dataclass(frozen=True, slots=True)
class CompactionFailed:
    reason: str


@dataclass(frozen=True, slots=True)
class Boundary:
    """The agent's own signal that a compaction finished. Send any fresh reading after it."""

    summary: str | None = None
    inferred: bool = False
    """The agent ran a manual compaction and signalled nothing."""


@dataclass(frozen=True, slots=True)
class ContextCleared:
    """The agent forgot the conversation because the user asked it to, as with `/clear`."""


@dataclass(frozen=True, slots=True)
class Resumable:
    """The id by which this agent session can be resumed."""

    resume_id: str


@dataclass(frozen=True, slots=True)
class Choice:
    id: str
    label: str
    description: str | None = None
    window: int | None = None
    """For a model, its usable size where the agent's catalog gives one."""
    resolved: str | None = None
    """For a model alias, the model that it stands for."""


@dataclass(frozen=True, slots=True)
class Offered:
    """The values that a setting can take, and the one in force."""

    setting: Setting
    choices: tuple[Choice, ...]
    current: str | None = None


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    description: str | None = None


@dataclass(frozen=True, slots=True)
class CommandsOffered:
    """The agent's slash commands, named without the slash."""

    commands: tuple[Command, ...]


ContextEvent = Occupancy | WindowReported | BudgetReported | ModelResolved | Breakdown | Policy
BillingEvent = Counters | Billed | CostTotal | Quota
ChatEvent = (
    ToolUpdate
    | Notice
    | Waiting
    | TurnStarted
    | TurnEnded
    | CompactionStarted
    | CompactionFailed
    | Boundary
    | ContextCleared
    | Resumable
    | Offered
    | CommandsOffered
)
Event = TextDelta | ContextEvent | BillingEvent | ChatEvent
