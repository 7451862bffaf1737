"""What "allow for this chat" covers. It errs on the narrow side."""

import hashlib
from dataclasses import dataclass
from pathlib import PurePath

from ullage.domain.asks import Permission


@dataclass(frozen=True, slots=True)
class Grant:
    scope: str
    digest: str


def grant_for(permission: Permission, paths: list[PurePath], workspace: PurePath) -> Grant:
    """`paths` and `workspace` have their links resolved."""
    if permission.command is not None:
        return _grant("this command", permission.title, permission.command)
    if permission.diff is not None and paths:
        if all(is_ordinary(path, workspace) for path in paths):
            return _grant("edits in this workspace")
        return _grant("edits to this file", *sorted(map(str, paths)))
    return _grant("this request", permission.title, permission.detail, permission.diff)


def is_ordinary(path: PurePath, workspace: PurePath) -> bool:
    """Hidden files hold hooks and agent settings, so an edit there can run commands."""
    return path.is_relative_to(workspace) and not any(
        part.startswith(".") for part in path.relative_to(workspace).parts
    )


def _grant(scope: str, *identity: str | None) -> Grant:
    return Grant(scope, hashlib.sha256(repr((scope, identity)).encode()).hexdigest()[:32])
