"""Makes a chat's sessions ask, and takes their permission requests and questions to the user."""

from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from ullage.bridges.approvals import command_permission, denial
from ullage.bridges.calls import shown_path
from ullage.bridges.interface import Host
from ullage.bridges.opencode import permissions
from ullage.bridges.opencode.permissions import EDIT, SHELL, SUBAGENT
from ullage.bridges.opencode.server import RefusedError, Server
from ullage.bridges.rpc import MALFORMED, Json
from ullage.domain.asks import Decision


class Asking:
    def __init__(self, server: Server, host: Host, tasks: TaskGroup, cwd: Path) -> None:
        self._server = server
        self._host = host
        self._tasks = tasks
        self._cwd = cwd
        self._rules: dict[str, list[Json]] = {}
        self._commands: dict[tuple[str, str], tuple[str, str]] = {}
        """By session and call: each command that is yet to be asked about, and its folder."""
        self._open: dict[str, anyio.CancelScope] = {}
        self._undecided: dict[str, set[str]] = {}
        self._denials: dict[str, list[tuple[str, str]]] = {}

    def recall(self, session: Json) -> None:
        self._rules[session["id"]] = session.get("permission") or []

    async def guard(self, session: str, agent: str, *, asking: bool, is_own: bool) -> None:
        """Give a session its rules. OpenCode reads them at the start of a run."""
        known = self._server.catalog.agents.get(agent)
        theirs = known.rules if known else ()
        rules = [
            rule
            for permission in (SHELL, EDIT)
            for rule in permissions.copy_rules(theirs, permission, asking=asking)
        ]
        if is_own and asking and not self._server.has_plugin:
            rules.append(permissions.blanket(SUBAGENT, "deny"))  # nothing could make it ask
        elif is_own:
            rules += permissions.copy_rules(theirs, SUBAGENT, asking=False)
        if self._rules.get(session, [])[-len(rules) :] != rules:
            await self._server.call("PATCH", f"/session/{session}", {"permission": rules})
        self._rules[session] = rules

    def expect_command(self, session: str, call: str, command: str, folder: str | None) -> None:
        self._commands[session, call] = command, shown_path(folder or ".", self._cwd)

    async def refusal(self, session: str, call: str) -> str | None:
        """OpenCode asks nothing about a line in which it finds no program, such as `> file`."""
        command, folder = self._commands.pop((session, call), (None, None))
        if command is None or permissions.may_be_allowed(self._rules.get(session, ()), command):
            return None
        decision = await self._host.permit(command_permission(command, folder))
        return None if decision.allowed else denial(decision.reason)

    def on_event(self, kind: str, event: Json) -> None:
        match kind:
            case "permission.asked":
                folder = None
                if event["permission"] == SHELL and event.get("tool"):
                    call = event["sessionID"], event["tool"]["callID"]
                    _, folder = self._commands.pop(call, (None, None))
                self._undecided.setdefault(event["sessionID"], set()).add(event["id"])
                self._begin(partial(self._permit, folder), event)
            case "question.asked":
                self._begin(self._ask, event)
            case "permission.replied" | "question.replied" | "question.rejected":
                if scope := self._open.get(event["requestID"]):
                    scope.cancel()

    def withdraw_all(self) -> None:
        """An aborted run's requests get no closing event."""
        self._commands.clear()
        for scope in self._open.values():
            scope.cancel()

    def _begin(self, handle: Callable[[Json], Coroutine[None, None, None]], request: Json) -> None:
        self._open[request["id"]] = anyio.CancelScope()
        self._tasks.start_soon(handle, request)

    async def _permit(self, folder: str | None, request: Json) -> None:
        name, session, decision = request["id"], request["sessionID"], Decision(False)
        with self._open[name], suppress(*MALFORMED):
            permission = permissions.permission_for(request, self._cwd, folder)
            decision = await self._host.permit(permission)
        del self._open[name]
        if decision.allowed:
            await self._reply(f"/permission/{name}/reply", {"reply": "once"})
        else:
            self._denials.setdefault(session, []).append((name, decision.reason or ""))
        # One rejection also rejects the session's other requests, so it waits for their answers.
        self._undecided[session].discard(name)
        if not self._undecided[session]:
            del self._undecided[session]
            await self._reject(self._denials.pop(session, []))

    async def _reject(self, denials: list[tuple[str, str]]) -> None:
        # With no message OpenCode would end the run instead of telling the model.
        message = denial(" ".join(reason for _, reason in denials if reason))
        for name, _ in denials:
            await self._reply(f"/permission/{name}/reply", {"reply": "reject", "message": message})

    async def _ask(self, request: Json) -> None:
        name, answers = request["id"], []
        with self._open[name], suppress(*MALFORMED):
            for asked in request["questions"]:
                if (answer := await self._host.ask(permissions.question_for(asked))) is None:
                    break
                answers.append([answer])
        del self._open[name]
        if answers:
            await self._reply(f"/question/{name}/reply", {"answers": answers})
        else:
            await self._reply(f"/question/{name}/reject", {})

    async def _reply(self, path: str, body: Json) -> None:
        with suppress(RefusedError):  # it has been withdrawn
            await self._server.call("POST", path, body)
