"""How a tool call is shown, for agents that give only the tool's name and arguments."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ullage.domain.events import ToolKind, ToolUpdate


@dataclass(frozen=True, slots=True)
class Tool:
    kind: ToolKind
    verb: str
    subject: str = ""
    """The argument that says what the call acts on."""
    is_path: bool = False


def absolute_path(path: str, cwd: Path) -> str:
    return os.path.normpath(cwd / os.path.expanduser(path))  # noqa: PTH111


def shown_path(path: str, cwd: Path) -> str:
    """Relative inside the workspace, and whole outside it."""
    whole = Path(absolute_path(path, cwd))
    return str(whole.relative_to(cwd) if whole.is_relative_to(cwd) else whole)


def edit_title(paths: Iterable[str], cwd: Path) -> str:
    return "Edit " + ", ".join(shown_path(path, cwd) for path in paths)


def describe_call(
    tools: Mapping[str, Tool], call: str, name: str, arguments: Mapping[str, Any], cwd: Path
) -> ToolUpdate:
    tool = tools.get(name) or Tool("other", name)
    subject = arguments.get(tool.subject)
    if not isinstance(subject, str) or not subject:
        return ToolUpdate(call, "running", tool.kind, tool.verb or name)
    paths = (absolute_path(subject, cwd),) if tool.is_path else None
    shown = shown_path(subject, cwd) if tool.is_path else subject
    title = f"{tool.verb} {shown}" if tool.verb else shown
    return ToolUpdate(call, "running", tool.kind, title, paths=paths)
