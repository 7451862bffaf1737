"""Tool calls, which arrive in instalments, and the permission requests that refer to them."""

import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ullage.bridges.approvals import command_permission, shown_arguments
from ullage.bridges.calls import absolute_path, shown_path
from ullage.bridges.diffs import unified_diff
from ullage.bridges.rpc import Json
from ullage.domain.asks import Permission
from ullage.domain.events import ToolKind, ToolState, ToolUpdate

_KINDS: dict[str, ToolKind] = {
    "execute": "shell",
    "edit": "edit",
    "delete": "edit",
    "move": "edit",
    "read": "read",
    "search": "search",
    "fetch": "fetch",
}
_ENDS: dict[str, ToolState] = {"completed": "completed", "failed": "failed"}
_FENCED = re.compile(r"(`{3,})\w*\n(.*)\n\1\s*", re.DOTALL)


def block_text(content: Any) -> str:
    """The text in a content block, or in a list of them."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(block_text, content)))
    if isinstance(content, dict):
        return block_text(content.get("text") or content.get("content") or content.get("resource"))
    return content if isinstance(content, str) else ""


class ToolCalls:
    def __init__(self, cwd: Path) -> None:
        self._cwd = cwd
        self.open: dict[str, Json] = {}
        self._finished: set[str] = set()

    def update(self, update: Json) -> ToolUpdate | None:
        call_id = update["toolCallId"]
        is_new = update.get("sessionUpdate") == "tool_call"
        if call_id in self._finished and not is_new and update.get("status") not in _ENDS:
            return None  # a background command reporting on a call that has returned
        earlier = self.open.pop(call_id, {})
        call = _merged(earlier, update)
        state = _ENDS.get(call.get("status", ""), "running")
        if state == "running":
            self.open[call_id] = call
            self._finished.discard(call_id)
        else:
            self._finished.add(call_id)
        # Until a call runs, its content describes it and is not its output.
        has_run = call.get("status", "pending") != "pending"
        return ToolUpdate(
            call_id,
            state,
            _KINDS.get(call["kind"], "other") if "kind" in call else None,
            _command(call) or call.get("title"),
            _output(update) if has_run else None,
            self._diff(update, lambda _: "") if "content" in update else None,
            self._paths(call) or None,
        )

    def permission(self, request: Json, read: Callable[[str], str]) -> Permission:
        """`read` gives a file's text, since agents describe an overwrite as a new file."""
        earlier = self.open.get(request.get("toolCallId", ""), {})
        call = _merged(earlier, request)
        if command := _command(call):
            return command_permission(command)
        diff = self._diff(call, read) or self._diff(earlier, read)
        changes = diff or _KINDS.get(call.get("kind", "")) == "edit"
        detail = shown_arguments(call.get("rawInput"))
        return Permission(
            call.get("title") or "Use a tool",
            diff=diff,
            detail=None if diff else detail or block_text(call.get("content")) or None,
            paths=self._paths(call) if changes else (),
        )

    def _paths(self, call: Json) -> tuple[str, ...]:
        places = (*(call.get("locations") or ()), *_edits(call))
        return tuple(dict.fromkeys(absolute_path(place["path"], self._cwd) for place in places))

    def _diff(self, call: Json, read: Callable[[str], str]) -> str | None:
        diffs = (
            unified_diff(
                shown_path(edit["path"], self._cwd),
                edit.get("oldText") or read(absolute_path(edit["path"], self._cwd)),
                edit.get("newText") or "",
            )
            for edit in _edits(call)
        )
        return "\n".join(filter(None, diffs)) or None


def _merged(earlier: Json, update: Json) -> Json:
    return earlier | {key: value for key, value in update.items() if value is not None}


def _edits(call: Json) -> list[Json]:
    return [each for each in call.get("content") or () if each.get("type") == "diff"]


def _command(call: Json) -> str | None:
    arguments = call.get("rawInput")
    if call.get("kind") != "execute" or not isinstance(arguments, dict):
        return None
    command = arguments.get("command")
    if isinstance(command, list):
        return shlex.join(map(str, command))
    return command if isinstance(command, str) else None


def _output(update: Json) -> str | None:
    text = block_text(update.get("content")) or block_text(update.get("rawOutput"))
    fenced = _FENCED.fullmatch(text)
    return (fenced[2] if fenced else text) or None
