"""Puts an agent's permissions and questions to the user."""

from collections.abc import Callable
from dataclasses import replace

import anyio

from ullage.bridges.calls import shown_path
from ullage.domain.asks import Answer, Approval, Ask, Decision, Permission, Question
from ullage.domain.grants import grant_for
from ullage.sessions.journal import Journal
from ullage.sessions.outlet import Outlet
from ullage.sessions.workspace import Workspace


class Asking:
    def __init__(
        self, journal: Journal, outlet: Outlet, workspace: Workspace, changed: Callable[[], None]
    ) -> None:
        self._journal = journal
        self._outlet = outlet
        self._workspace = workspace
        self._changed = changed
        self._open: set[anyio.CancelScope] = set()

    @property
    def waiting(self) -> bool:
        return bool(self._open)

    async def user(self, ask: Ask) -> Answer:
        """A withdrawn prompt reads as a dismissed one."""
        with anyio.CancelScope() as scope:
            self._open.add(scope)
            self._changed()
            try:
                return await self._outlet.ask(ask)
            finally:
                self._open.discard(scope)
                self._changed()
        return Answer()

    def withdraw(self) -> None:
        while self._open:
            self._open.pop().cancel()

    async def permit(self, permission: Permission) -> Decision:
        folder = self._journal.folder.resolve()
        paths = [(folder / path).resolve() for path in permission.paths]
        unsaved = tuple(
            shown_path(str(path), folder) for path in paths if path in self._workspace.unsaved
        )
        grant = grant_for(permission, [*paths], folder)
        if grant.digest in self._journal.state.allowed and not unsaved:
            return Decision(True)
        answer = await self.user(Approval(permission, grant.scope, unsaved))
        if answer.option == "allowAlways":
            state = self._journal.state
            self._journal.state = replace(state, allowed=(*state.allowed, grant.digest))
            self._journal.save()
        allowed = answer.option in ("allowOnce", "allowAlways")
        return Decision(allowed, None if allowed else answer.text or None)

    async def ask(self, question: Question) -> str | None:
        answer = await self.user(question)
        if any(choice.id == answer.option for choice in question.choices):
            return answer.option
        return answer.text or None if question.free_text else None
