"""OpenCode's tool calls, as they are shown."""

import re
from dataclasses import replace
from pathlib import Path

from ullage.bridges.calls import Tool, describe_call, edit_title, shown_path
from ullage.bridges.diffs import unified_diff
from ullage.bridges.rpc import Json
from ullage.domain.events import ToolUpdate

_TOOLS = {
    "bash": Tool("shell", "", "command"),
    "read": Tool("read", "Read", "filePath", is_path=True),
    "edit": Tool("edit", "Edit", "filePath", is_path=True),
    "write": Tool("edit", "Write", "filePath", is_path=True),
    "apply_patch": Tool("edit", "Apply a patch"),
    "glob": Tool("search", "Find", "pattern"),
    "grep": Tool("search", "Search for", "pattern"),
    "webfetch": Tool("fetch", "Fetch", "url"),
    "websearch": Tool("fetch", "Search the web for", "query"),
    "task": Tool("agent", "Subagent:", "description"),
    "skill": Tool("read", "Load the skill", "name"),
    "todowrite": Tool("other", "Update the to-do list"),
    "question": Tool("other", "Ask you"),
}
_HEADER = re.compile(r"^Index: (.*)\n=+\n--- .*\n\+\+\+ .*", re.MULTILINE)


def plain_diff(patch: str, cwd: Path) -> str:
    """With two header lines a file, and short paths."""
    return _HEADER.sub(lambda found: "--- {0}\n+++ {0}".format(shown_path(found[1], cwd)), patch)


def changed_paths(metadata: Json) -> tuple[str, ...]:
    """The files of a patch, and where it moves them to."""
    files = metadata.get("files") or ()
    return tuple(file[key] for file in files for key in ("filePath", "movePath") if file.get(key))


def tool_update(part: Json, cwd: Path, asked_diff: str | None = None) -> ToolUpdate:
    """A write has a diff only in its permission request, which is `asked_diff`."""
    state = part["state"]
    metadata: Json = {"diff": asked_diff, **(state.get("metadata") or {})}
    call = describe_call(_TOOLS, part["id"], part["tool"], state["input"], cwd)
    if call.kind == "edit":
        call = _with_changes(call, state["input"], metadata, cwd)
    match state["status"]:
        case "error":
            return replace(call, state="failed", output=state["error"])
        case "completed":
            # A command that exits with an error still counts as completed.
            has_failed = call.kind == "shell" and metadata.get("exit", 0) != 0
            call = replace(call, output=state["output"])
            return replace(call, state="failed" if has_failed else "completed")
    return replace(call, output=metadata.get("output") if call.kind == "shell" else None)


def _with_changes(call: ToolUpdate, arguments: Json, metadata: Json, cwd: Path) -> ToolUpdate:
    if paths := changed_paths(metadata):
        call = replace(call, title=edit_title(paths, cwd), paths=paths)
    if metadata.get("diff"):
        return replace(call, diff=plain_diff(metadata["diff"], cwd))
    if metadata.get("exists") is False and call.paths:
        name = shown_path(call.paths[0], cwd)
        return replace(call, diff=unified_diff(name, "", arguments["content"]))
    return call
