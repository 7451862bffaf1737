"""What a prompt for the user's decision shows, and what the model is told of a denial."""

import json
import shlex
from collections.abc import Iterable

from ullage.bridges.rpc import Json
from ullage.domain.asks import Permission
from ullage.domain.events import Choice


def command_permission(
    command: str, folder: str | None = None, detail: str | None = None
) -> Permission:
    """`folder` is where it runs, as `shown_path` gives it.

    It becomes part of the command, so that allowing it for the chat does not allow it elsewhere.
    """
    lead = "" if folder in (None, ".") else f"cd {shlex.quote(str(folder))} && "
    return Permission("Run a command", lead + command, detail=detail)


def shown_arguments(arguments: object) -> str | None:
    return json.dumps(arguments, indent=2, ensure_ascii=False) if arguments else None


def labelled_choices(options: Iterable[Json] | None) -> tuple[Choice, ...]:
    """The options of a question, for agents that take the label as the answer."""
    return tuple(
        Choice(option["label"], option["label"], option.get("description") or None)
        for option in options or ()
    )


def denial(reason: str | None) -> str:
    return "The user denied this." + (f" They said: {reason}" if reason else "")
