"""Claude's context report: the window, the compaction policy, and what the context holds."""

from collections.abc import Iterable
from typing import Literal

from ullage.bridges.claude.billing import USAGE_LABELS, bill
from ullage.bridges.rpc import Json
from ullage.domain.events import Breakdown, Figure, Occupancy, Policy, Topic, WindowReported

_Use = Literal["used", "reserved", "free", "deferred"]
_USES: dict[str, _Use] = {"buffer": "reserved", "free": "free", "deferred": "deferred"}
# Older binaries give a category no `kind`.
_KINDS = {"Free space": "free", "Autocompact buffer": "buffer", "Compact buffer": "buffer"}
_TOPICS: dict[str, Topic] = {
    "system prompt": "prompt",
    "mcp": "mcp",
    "tools": "tools",
    "memory": "memory",
    "agents": "agents",
    "skills": "skills",
    "commands": "commands",
    "messages": "messages",
}
_MESSAGE_PARTS = {
    "userMessageTokens": "Your messages",
    "assistantMessageTokens": "Replies",
    "toolCallTokens": "Tool calls",
    "toolResultTokens": "Tool results",
    "attachmentTokens": "Attachments",
    "redirectedContextTokens": "Redirected context",
    "unattributedTokens": "Unattributed",
}
_TRIGGER_SOURCES = {
    "env": "Claude's environment",
    "settings": "Claude's settings",
    "model-default": "Claude's default for this model",
}
_LIVE = "Claude's context report"


def window(report: Json) -> WindowReported | None:
    # Until its first reply a process reports the model's capacity, and names the window to come.
    size = report.get("autoWindowAhead") or report.get("maxTokens") or report.get("rawMaxTokens")
    guessed = report.get("autocompactSource") == "unknown-model"
    return WindowReported(size, "static" if guessed else "session") if size else None


def policy(report: Json) -> Policy:
    enabled, source = report.get("isAutoCompactEnabled"), report.get("autocompactSource")
    enabled_source = None if enabled is None else _LIVE
    trigger = report.get("autoCompactThreshold")
    # Under `auto` the threshold is not acted on: Claude compacts once the API refuses a prompt.
    if not enabled or not trigger or source in (None, "auto") or report.get("autoWindowAhead"):
        return Policy(enabled, enabled_source)
    trigger_source = _TRIGGER_SOURCES.get(source, _LIVE)
    return Policy(enabled, enabled_source, trigger, trigger_source, enforced=True)


def occupancy(report: Json, counted: Occupancy | None, cycle: int) -> Occupancy:
    """The larger of the report's sum, which holds estimates, and the request's own counts."""
    total = _sum(report, "used") or report.get("totalTokens") or 0
    request = counted.request if counted else None
    if counted and counted.tokens >= total:
        return Occupancy(counted.tokens, "measured", request, cycle)
    return Occupancy(total, "estimated", request, cycle)


def restored_counts(report: Json) -> Occupancy | None:
    """A resumed session remembers the usage of its last request."""
    last = bill("", report.get("apiUsage") or {})
    return Occupancy(last.input + last.output) if last.input else None


def breakdown(report: Json, capacity: int | None, cycle: int) -> Breakdown:
    categories = [_category(report, row) for row in report.get("categories") or ()]
    if ahead := report.get("autoWindowAhead"):
        # Free space was worked out against a window that will not last.
        categories = [row for row in categories if row.use != "free"]
    usage = report.get("apiUsage") or {}
    figures = {
        "Reported total": report.get("totalTokens"),
        "Sum of active categories": _sum(report, "used"),
        "Sum of deferred categories": _sum(report, "deferred"),
        "Max tokens": report.get("maxTokens"),
        "Raw max tokens": report.get("rawMaxTokens"),
        "Max tokens after the first reply": ahead,
        "Model capacity": capacity if (capacity or 0) > report.get("maxTokens", 0) else None,
        **{f"API usage: {label.lower()}": usage.get(key) for key, label in USAGE_LABELS.items()},
    }
    diagnostics = (Figure(label, n) for label, n in figures.items() if n is not None)
    return Breakdown(tuple(categories), tuple(diagnostics), cycle)


def _use(row: Json) -> _Use:
    kind = row.get("kind") or ("deferred" if row.get("isDeferred") else _KINDS.get(row["name"]))
    return _USES.get(kind or "", "used")


def _sum(report: Json, use: _Use) -> int:
    return sum(row["tokens"] for row in report.get("categories") or () if _use(row) == use)


def _category(report: Json, row: Json) -> Figure:
    name, use = row["name"], _use(row)
    topic: Topic = next((topic for word, topic in _TOPICS.items() if word in name.lower()), "other")
    return Figure(name, row["tokens"], topic, use, _details(report, name.lower(), topic, use))


def _details(report: Json, name: str, topic: Topic, use: _Use) -> tuple[Figure, ...]:
    def listed(rows: Iterable[Json] | None, label: str = "name") -> tuple[Figure, ...]:
        return _largest_first(Figure(row[label], row["tokens"], topic, use) for row in rows or ())

    match topic:
        case "mcp" if "tools" in name:
            loaded = use != "deferred"
            tools = report.get("mcpTools") or ()
            # With tool search off, every tool is in use although none is flagged as loaded.
            if loaded and not any(tool.get("isLoaded") for tool in tools):
                return listed(tools)
            return listed(tool for tool in tools if bool(tool.get("isLoaded")) == loaded)
        case "tools":
            return listed(report.get("systemTools" if use == "used" else "deferredBuiltinTools"))
        case "prompt":
            return listed(report.get("systemPromptSections"))
        case "memory":
            return listed(report.get("memoryFiles"), "path")
        case "agents":
            return listed(report.get("agents"), "agentType")
        case "skills":
            commands = (report.get("slashCommands") or {}).get("tokens")
            skills = listed((report.get("skills") or {}).get("skillFrontmatter"))
            return (
                (*skills, Figure("Slash commands, together", commands, "commands"))
                if commands
                else skills
            )
        case "messages":
            return _message_details(report.get("messageBreakdown") or {})
    return ()


def _message_details(parts: Json) -> tuple[Figure, ...]:
    tools, attachments = parts.get("toolCallsByType") or (), parts.get("attachmentsByType") or ()
    nested = {
        "toolCallTokens": [Figure(row["name"], row["callTokens"], "tools") for row in tools],
        "toolResultTokens": [Figure(row["name"], row["resultTokens"], "tools") for row in tools],
        "attachmentTokens": [Figure(row["name"], row["tokens"], "files") for row in attachments],
    }
    return _largest_first(
        Figure(label, parts.get(key, 0), "messages", details=_largest_first(nested.get(key, ())))
        for key, label in _MESSAGE_PARTS.items()
    )


def _largest_first(figures: Iterable[Figure]) -> tuple[Figure, ...]:
    return tuple(sorted((each for each in figures if each.tokens), key=lambda each: -each.tokens))
