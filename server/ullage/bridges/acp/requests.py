"""What an agent asks of the user."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

import anyio

from ullage.bridges.acp.translate.standard import Translator
from ullage.bridges.diffs import present_text
from ullage.bridges.elicitation import elicit
from ullage.bridges.interface import Host
from ullage.bridges.rpc import METHOD_NOT_FOUND, Json, RpcError
from ullage.domain.asks import Decision, Question
from ullage.domain.events import Notice

_T = TypeVar("_T")
_LARGEST_DIFFED_BYTES = 1 << 20


class Requests:
    patience: float | None = None
    """Seconds after which the agent takes silence for a denial, and does not tell us."""

    def __init__(self, host: Host, translator: Translator, *, disposable: bool) -> None:
        self._host = host
        self._translator = translator
        self._disposable = disposable
        self._waiting: set[anyio.CancelScope] = set()

    @property
    def _is_stopping(self) -> bool:
        return self._translator.turn is not None and self._translator.turn.stopped

    def withdraw_all(self) -> None:
        for scope in self._waiting:
            scope.cancel()

    async def answer(self, method: str, params: Json) -> Json:
        if method == "session/request_permission":
            return await self._permit(params)
        if method == "elicitation/create":
            form = (params["message"], params.get("requestedSchema"), params.get("url"))
            return await elicit(self._ask, self._translator.title, *form)
        raise RpcError(METHOD_NOT_FOUND, f"Method not found: {method}")

    async def _ask(self, question: Question) -> str | None:
        return await self._unless_stopped(lambda: self._host.ask(question))

    async def _unless_stopped(self, ask: Callable[[], Awaitable[_T]]) -> _T | None:
        if self._disposable or self._is_stopping:
            return None
        with anyio.move_on_after(self.patience) as scope:
            self._waiting.add(scope)
            try:
                return await ask()
            finally:
                self._waiting.discard(scope)
        if self.patience and anyio.current_time() >= scope.deadline:
            title = self._translator.title
            self._host.emit(Notice(f"{title} waits {self.patience:g} s, and took that as a no."))
        return None

    async def _permit(self, params: Json) -> Json:
        call = params["toolCall"]
        read = partial(present_text, largest_bytes=_LARGEST_DIFFED_BYTES)
        permission = self._translator.tools.permission(call, read)
        decision = await self._unless_stopped(lambda: self._host.permit(permission))
        decision = decision or Decision(False)
        # "Always" would outlive the chat in the agent's own settings, so it is never chosen.
        kind = "allow_once" if decision.allowed else "reject_once"
        chosen = next((each for each in params["options"] if each.get("kind") == kind), None)
        for event in self._translator.answered(call, decision.allowed and chosen is not None):
            self._host.emit(event)
        if chosen is None or self._is_stopping:
            if decision.allowed and chosen is None:
                self._host.emit(Notice("The agent has no way to allow this only once."))
            return {"outcome": {"outcome": "cancelled"}}
        reply = {"outcome": {"outcome": "selected", "optionId": chosen["optionId"]}}
        if decision.reason and not decision.allowed:
            return reply | self._carry_reason(decision.reason)
        return reply

    def _carry_reason(self, reason: str) -> Json:
        title = self._translator.title
        self._host.emit(Notice(f"{title} hears only the denial. Send this as a prompt: {reason}"))
        return {}
