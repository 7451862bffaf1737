"""Claude's tool calls and their results, as the chat shows them."""

from dataclasses import replace
from pathlib import Path

from ullage.bridges.calls import Tool, describe_call, shown_path
from ullage.bridges.diffs import unified_diff
from ullage.bridges.rpc import Json
from ullage.domain.events import ToolUpdate

_TOOLS = {
    "Bash": Tool("shell", "", "command"),
    "PowerShell": Tool("shell", "", "command"),
    "Monitor": Tool("shell", "", "command"),
    "Read": Tool("read", "Read", "file_path", is_path=True),
    "Edit": Tool("edit", "Edit", "file_path", is_path=True),
    "Write": Tool("edit", "Write", "file_path", is_path=True),
    "NotebookEdit": Tool("edit", "Edit", "notebook_path", is_path=True),
    "Grep": Tool("search", "Search for", "pattern"),
    "Glob": Tool("search", "Find", "pattern"),
    "ToolSearch": Tool("search", "Look up tools:", "query"),
    "WebSearch": Tool("fetch", "Search the web for", "query"),
    "WebFetch": Tool("fetch", "Fetch", "url"),
    "Agent": Tool("agent", "Subagent:", "description"),
    "Task": Tool("agent", "Subagent:", "description"),
    "Skill": Tool("other", "Use the skill", "skill"),
    "AskUserQuestion": Tool("other", "Ask a question"),
    "EnterPlanMode": Tool("other", "Start planning"),
    "ExitPlanMode": Tool("other", "Propose the plan"),
    "TodoWrite": Tool("other", "Update the to-do list"),
}


def describe_use(call: str, name: str, arguments: Json, cwd: Path) -> ToolUpdate:
    readable = name.removeprefix("mcp__").replace("__", ": ", 1)
    update = describe_call(_TOOLS, call, readable, arguments, cwd)
    if not update.paths:
        return update
    return replace(update, diff=edit_diff(name, arguments, shown_path(update.paths[0], cwd), ""))


def edit_diff(name: str, arguments: Json, path: str, current: str) -> str | None:
    """What an edit would change. The file's `current` text gives it context and line numbers."""
    if name == "Write":
        return unified_diff(path, current, str(arguments.get("content", "")))
    if name != "Edit":
        return None
    old, new = str(arguments.get("old_string", "")), str(arguments.get("new_string", ""))
    if not old or old not in current:
        return unified_diff(path, old, new)
    edited = current.replace(old, new, -1 if arguments.get("replace_all") else 1)
    return unified_diff(path, current, edited)


def describe_result(block: Json, outcome: object, cwd: Path) -> ToolUpdate:
    """`outcome` is the tool's own structured result, of which the model sees only `block`."""
    call, content = block["tool_use_id"], block.get("content") or ""
    if not isinstance(content, str):
        content = "\n".join(part.get("text") or f"[{part['type']}]" for part in content)
    if block.get("is_error"):
        reason = content.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
        return ToolUpdate(call, "failed", output=reason)
    details = outcome if isinstance(outcome, dict) else {}
    if "structuredPatch" in details:
        return ToolUpdate(call, "completed", diff=_applied_diff(details, cwd))
    if details.get("status") == "async_launched":
        content = "Running in the background."
    return ToolUpdate(call, "completed", output=content)


def _applied_diff(details: Json, cwd: Path) -> str | None:
    lines = []
    for hunk in details["structuredPatch"]:
        lines.append("@@ -{oldStart},{oldLines} +{newStart},{newLines} @@".format_map(hunk))
        lines += hunk["lines"]
    path = shown_path(details["filePath"], cwd)
    return "\n".join([f"--- {path}", f"+++ {path}", *lines]) if lines else None
