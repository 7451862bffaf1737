"""Pi's tools: how each is shown, and which of them ask. Pi itself asks about nothing."""

from pathlib import Path

from ullage.bridges.approvals import command_permission, shown_arguments
from ullage.bridges.calls import Tool, describe_call
from ullage.bridges.diffs import unified_diff
from ullage.bridges.rpc import Json
from ullage.domain.asks import Permission
from ullage.domain.events import Choice, ToolUpdate

_TOOLS = {
    "bash": Tool("shell", "", "command"),
    "powershell": Tool("shell", "", "command"),
    "read": Tool("read", "Read", "path", is_path=True),
    "ls": Tool("read", "List", "path", is_path=True),
    "edit": Tool("edit", "Edit", "path", is_path=True),
    "write": Tool("edit", "Write", "path", is_path=True),
    "grep": Tool("search", "Search for", "pattern"),
    "find": Tool("search", "Find", "pattern"),
    "tool_search": Tool("search", "Find tools for", "query"),
    "subagent": Tool("agent", "Subagent:", "task"),
}
# A codemode script acts only through other tools, and each of those calls asks for itself.
_ASKS_LATER = "codemode"

MODES = (
    Choice("ask", "Ask", "Commands, edits and tools that are not read-only ask first"),
    Choice("edit", "Accept edits", "Edits in the workspace do not ask, but for hidden files"),
    Choice("auto", "Never ask", "Pi's own behaviour"),
)


def describe(call: str, name: str, arguments: Json, cwd: Path) -> ToolUpdate:
    return describe_call(_TOOLS, call, name, arguments, cwd)


def needs_permission(mode: str, call: ToolUpdate, request: Json, *, is_ordinary_file: bool) -> bool:
    if mode == "auto" or call.kind in ("read", "search"):
        return False
    if call.kind == "edit":
        return not (mode == "edit" and is_ordinary_file)
    return not request["readOnly"] and request["toolName"] != _ASKS_LATER


def proposed_diff(name: str, path: str, current: str, arguments: Json) -> str:
    """What an edit or a write would do to a file that now holds `current`."""
    if name == "write":
        return unified_diff(path, current, arguments["content"])
    edits = sorted(
        (current.find(edit["oldText"]), edit["oldText"], edit["newText"])
        for edit in arguments["edits"]
    )
    pieces, done = [], 0
    for start, old, new in edits:
        if start < done:
            # Pi also matches loosely, so the edit may still apply: show it as it was asked for.
            return "\n".join(unified_diff(path, old, new) for _, old, new in edits)
        pieces += [current[done:start], new]
        done = start + len(old)
    return unified_diff(path, current, "".join(pieces) + current[done:])


def permission_for(call: ToolUpdate, arguments: Json, diff: str | None) -> Permission:
    if call.kind == "shell":
        return command_permission(arguments["command"])
    detail = None if diff else shown_arguments(arguments)
    return Permission(call.title or "Use a tool", diff=diff, detail=detail, paths=call.paths or ())
