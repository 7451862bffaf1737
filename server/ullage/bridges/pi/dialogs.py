"""Answers Pi's dialogs: those of our extension, and the questions of the user's own extensions."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import anyio
from anyio import to_thread

from ullage.bridges.approvals import denial
from ullage.bridges.calls import shown_path
from ullage.bridges.diffs import present_text
from ullage.bridges.interface import Host
from ullage.bridges.pi import tools
from ullage.bridges.pi.sentinel import RequestEditor
from ullage.bridges.rpc import Json
from ullage.domain.asks import Question
from ullage.domain.events import Choice, ToolUpdate
from ullage.domain.grants import is_ordinary

_YES_OR_NO = (Choice("yes", "Yes"), Choice("no", "No"))


class Dialogs:
    def __init__(self, host: Host, cwd: Path, call_name: Callable[[Json], str]) -> None:
        self.mode = "ask"
        self._host = host
        self._cwd = cwd
        self._call_name = call_name
        self._editor = RequestEditor()

    async def answer(self, method: str, dialog: Json) -> Json | None:
        """None dismisses the dialog, which for a tool call is a denial."""
        match dialog["title"]:
            case "ullage:permission":
                answer = await self._permit(json.loads(dialog["placeholder"]))
            case "ullage:request":
                request = json.loads(dialog["placeholder"])
                answer = self._editor.edit(request, self._host.cycle, self._host.take_sentinel())
            case _:
                return await self._ask(method, dialog)
        return {"value": json.dumps(answer)}

    async def _permit(self, request: Json) -> Json:
        arguments = request["input"]
        call = tools.describe(self._call_name(request), request["toolName"], arguments, self._cwd)
        diff, is_plain = None, False
        if call.kind == "edit" and call.paths:
            diff, is_plain = await to_thread.run_sync(self._preview, call.paths[0], request)
            self._host.emit(ToolUpdate(call.call, title=call.title, diff=diff, paths=call.paths))
        if not tools.needs_permission(self.mode, call, request, is_ordinary_file=is_plain):
            return {"allowed": True}
        decision = await self._host.permit(tools.permission_for(call, arguments, diff))
        return {"allowed": decision.allowed, "reason": denial(decision.reason)}

    def _preview(self, path: str, request: Json) -> tuple[str, bool]:
        """The edit's diff, and whether the file, through any links, is an ordinary one."""
        is_plain, shown = False, shown_path(path, self._cwd)
        with suppress(OSError, RuntimeError):
            is_plain = is_ordinary(Path(path).resolve(), self._cwd.resolve())
        diff = tools.proposed_diff(request["toolName"], shown, present_text(path), request["input"])
        return diff, is_plain

    async def _ask(self, method: str, dialog: Json) -> Json | None:
        options = tuple(Choice(option, option) for option in dialog.get("options") or ())
        question = Question(
            dialog["title"],
            _YES_OR_NO if method == "confirm" else options,
            dialog.get("message") or dialog.get("prefill") or dialog.get("placeholder"),
            free_text=method in ("input", "editor"),
        )
        answer = None
        # Pi gives up on a dialog at its timeout without saying so.
        with anyio.move_on_after(dialog["timeout"] / 1000 if dialog.get("timeout") else None):
            answer = await self._host.ask(question)
        if answer is None:
            return None
        return {"confirmed": answer == "yes"} if method == "confirm" else {"value": answer}
