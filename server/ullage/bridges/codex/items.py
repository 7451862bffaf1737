"""Codex's tool items, as the chat shows them."""

import json
import re
import shlex
from pathlib import Path

from ullage.bridges.calls import absolute_path, edit_title, shown_path
from ullage.bridges.diffs import unified_diff
from ullage.bridges.rpc import Json
from ullage.domain.events import ToolState, ToolUpdate

# Only a system shell is left out: the model can name any program as its shell.
_SYSTEM_SHELL = re.compile(r"(/usr|/usr/local|/opt/homebrew)?/bin/(ba|z|da)?sh")
_AGENT_TITLES = {
    "spawnAgent": "Start a subagent",
    "wait": "Wait for subagents",
    "closeAgent": "Close a subagent",
    "interruptAgent": "Interrupt a subagent",
    "listAgents": "List subagents",
}
_STEP_MARKS = {"completed": "[x]", "inProgress": "[>]"}


def describe_item(item: Json, finished: bool, cwd: Path) -> ToolUpdate | None:
    """None for an item that is not a tool call."""
    call, state = item["id"], _state(item, finished)
    match item["type"]:
        case "commandExecution":
            return ToolUpdate(call, state, "shell", bare_command(item["command"]), _output(item))
        case "fileChange":
            paths = _changed_paths(item["changes"], cwd)
            title = edit_title(paths, cwd)
            diff = "\n".join(_diff(change, cwd) for change in item["changes"])
            return ToolUpdate(call, state, "edit", title, diff=diff, paths=paths)
        case "mcpToolCall":
            return ToolUpdate(call, state, "other", f"{item['server']}: {item['tool']}", _mcp(item))
        case "collabAgentToolCall":
            title = _AGENT_TITLES.get(item["tool"], "Message a subagent")
            replies = (agent.get("message") for agent in (item.get("agentsStates") or {}).values())
            output = "\n\n".join(filter(None, (item.get("prompt"), *replies)))
            return ToolUpdate(call, state, "agent", title, output or None)
        case "subAgentActivity":
            return ToolUpdate(call, state, "agent", f"Subagent {item['agentPath']} {item['kind']}")
        case "webSearch":
            return ToolUpdate(call, state, "fetch", f"Search the web for {item['query']}")
        case "imageView":
            title = f"View {shown_path(item['path'], cwd)}"
            return ToolUpdate(call, state, "read", title, paths=(absolute_path(item["path"], cwd),))
        case "imageGeneration":
            return ToolUpdate(call, state, "other", "Generate an image", item.get("savedPath"))
        case "sleep":
            return ToolUpdate(call, state, "other", f"Wait {item['durationMs'] / 1000:g} s")
    return None


def describe_plan(update: Json) -> ToolUpdate:
    steps = (f"{_STEP_MARKS.get(row['status'], '[ ]')} {row['step']}" for row in update["plan"])
    output = "\n".join(filter(None, (update.get("explanation"), *steps)))
    return ToolUpdate(f"plan:{update['turnId']}", "completed", "other", "Update the plan", output)


def bare_command(command: str) -> str:
    """The command as the model wrote it, without the shell that Codex wraps it in."""
    try:
        # Given None, shlex would read our own standard input.
        shell, flag, script = shlex.split(command or "")
    except ValueError:
        return command
    return script if _SYSTEM_SHELL.fullmatch(shell) and flag in ("-c", "-lc") else command


def _state(item: Json, finished: bool) -> ToolState:
    if not finished:
        return "running"
    return "failed" if item.get("status") in ("failed", "declined") else "completed"


def _output(item: Json) -> str | None:
    output: str | None = item.get("aggregatedOutput")
    if code := item.get("exitCode"):
        return f"{(output or '').rstrip()}\nExit code {code}".lstrip("\n")
    return output


def _mcp(item: Json) -> str | None:
    if error := item.get("error"):
        return str(error["message"])
    parts = (item.get("result") or {}).get("content") or ()
    text = "\n".join(part.get("text") or f"[{part['type']}]" for part in parts)
    return text or (json.dumps(item["arguments"]) if item.get("arguments") else None)


def _changed_paths(changes: list[Json], cwd: Path) -> tuple[str, ...]:
    named = (
        path for change in changes for path in (change["path"], change["kind"].get("move_path"))
    )
    return tuple(absolute_path(path, cwd) for path in named if path)


def _diff(change: Json, cwd: Path) -> str:
    """For an added or deleted file, Codex's `diff` is the file's text."""
    path, kind, text = shown_path(change["path"], cwd), change["kind"], change["diff"]
    if kind["type"] == "add":
        return unified_diff(path, "", text)
    if kind["type"] == "delete":
        return unified_diff(path, text, "")
    moved = kind.get("move_path")
    hunks = text.removesuffix(f"\n\nMoved to: {moved}").removesuffix("\n")
    return f"--- {path}\n+++ {shown_path(moved, cwd) if moved else path}\n{hunks}"
