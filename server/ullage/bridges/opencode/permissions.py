"""The rules that make OpenCode ask, and its requests as the user sees them.

OpenCode takes the last rule that matches, and a session's rules come last of all. A plain "ask"
there, or in the configuration, would also undo every "deny", the plan agent's among them. So each
session gets a copy of its agent's own rules, in which only a blanket "allow" has become "ask".
"""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from ullage.bridges.approvals import command_permission, labelled_choices, shown_arguments
from ullage.bridges.calls import absolute_path, edit_title
from ullage.bridges.opencode.tools import changed_paths, plain_diff
from ullage.bridges.rpc import Json
from ullage.domain.asks import Permission, Question

SHELL, EDIT, SUBAGENT = "bash", "edit", "task"

_TITLES = {
    "external_directory": "Reach outside the workspace",
    "doom_loop": "Repeat the same call again",
    "read": "Read a protected file",
    "webfetch": "Fetch a page",
    SUBAGENT: "Start a subagent",
}


def blanket(permission: str, action: str) -> Json:
    return {"permission": permission, "pattern": "*", "action": action}


def copy_rules(rules: Sequence[Json], permission: str, *, asking: bool) -> list[Json]:
    """They start with a blanket rule, so they replace whatever the session had before."""
    copied = [blanket(permission, "ask")]
    for rule in rules:
        if not fnmatchcase(permission, rule["permission"]):
            continue
        if rule["pattern"] == "*":
            is_tightened = asking and rule["action"] == "allow"
            copied = [blanket(permission, "ask" if is_tightened else rule["action"])]
        else:
            copied.append({**rule, "permission": permission})
    return copied


def may_be_allowed(rules: Sequence[Json], command: str) -> bool:
    """Whether a rule can be the reason why OpenCode did not ask about this command."""
    return any(
        fnmatchcase(command, f"*{rule['pattern'].removesuffix(' *')}*")
        for rule in rules
        if rule["permission"] == SHELL and rule["action"] == "allow"
    )


def permission_for(request: Json, cwd: Path, folder: str | None) -> Permission:
    """A request does not say in which `folder` its command would run."""
    kind, metadata = request["permission"], request["metadata"]
    if kind == SHELL:
        return command_permission(metadata.get("command") or "\n".join(request["patterns"]), folder)
    if kind == EDIT and metadata.get("diff"):
        paths = changed_paths(metadata) or (absolute_path(metadata["filepath"], cwd),)
        return Permission(
            edit_title(paths, cwd), diff=plain_diff(metadata["diff"], cwd), paths=paths
        )
    lines = [pattern for pattern in request["patterns"] if pattern != "*"]
    if arguments := shown_arguments(metadata):
        lines.append(arguments)
    return Permission(_TITLES.get(kind, f"Use {kind}"), detail="\n".join(lines) or kind)


def question_for(asked: Json) -> Question:
    choices = labelled_choices(asked["options"])
    return Question(asked["question"], choices, free_text=asked.get("custom") is not False)
