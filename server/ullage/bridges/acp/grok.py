"""Grok: hooks carry the sentinel, and vendor methods give limits, questions and plans."""

from contextlib import suppress
from functools import partial

from ullage.bridges.acp.bridge import open_session
from ullage.bridges.acp.requests import Requests
from ullage.bridges.acp.session import Session
from ullage.bridges.acp.translate.grok import GrokTranslator
from ullage.bridges.interface import SUMMARISER_PROMPT, Capabilities, Connect
from ullage.bridges.rpc import MALFORMED, Json
from ullage.domain.asks import Question
from ullage.domain.errors import AgentError
from ullage.domain.events import Choice

_HOOK = [{"matcher": "*", "hookCallbackIds": ["ullage"]}]
_HOOKS = {"x.ai/hooks": {"PostToolUse": _HOOK, "PostToolUseFailure": _HOOK}}
_SUMMARISER = {
    "systemPromptOverride": SUMMARISER_PROMPT,
    # An empty list means every tool, so one is granted and then taken away.
    "agentProfile": {
        "name": "summariser",
        "description": SUMMARISER_PROMPT,
        "tools": ["read_file"],
        "disallowedTools": ["read_file", "search_tool", "use_tool"],
    },
}
_APPROVE, _REVISE = Choice("approved", "Approve the plan"), Choice("cancelled", "Keep planning")


class GrokRequests(Requests):
    async def answer(self, method: str, params: Json) -> Json:
        match method:
            case "_x.ai/hooks/run":
                is_ours = params.get("sessionId") == self._translator.session_id
                line = self._host.take_sentinel() if is_ours and not self._is_stopping else None
                return {"additionalContext": line} if line else {}
            case "_x.ai/ask_user_question":
                return await self._interview(params["questions"])
            case "_x.ai/exit_plan_mode":
                return await self._review_plan(params.get("planContent"))
        return await super().answer(method, params)

    async def _interview(self, questions: list[Json]) -> Json:
        answers, notes = {}, {}
        for question in questions:
            text, options = question["question"], question.get("options") or ()
            choices = tuple(Choice(o["label"], o["label"], o.get("description")) for o in options)
            answer = await self._ask(Question(text, choices))
            if answer is None:
                return {"outcome": "cancelled"}
            if any(choice.id == answer for choice in choices):
                answers[text] = [answer]
            else:
                answers[text], notes[text] = ["Other"], {"notes": answer}
        return {"outcome": "accepted", "answers": answers, "annotations": notes}

    async def _review_plan(self, plan: str | None) -> Json:
        answer = await self._ask(Question("Go ahead with this plan?", (_APPROVE, _REVISE), plan))
        if answer in (None, _APPROVE.id, _REVISE.id):
            return {"outcome": answer or _REVISE.id}
        return {"outcome": _REVISE.id, "feedback": answer}

    def _carry_reason(self, reason: str) -> Json:
        return {"_meta": {"followup_message": reason}}


class Grok(Session[GrokTranslator]):
    translator_kind = GrokTranslator
    requests_kind = GrokRequests
    arguments = ("agent", "--no-leader", "stdio")
    lists_commands = False

    @property
    def capabilities(self) -> Capabilities:
        return Capabilities(signals_every_compaction=True)

    def _command(self) -> tuple[str, ...]:
        # Without this, "always-approve" in Grok's own settings silences every request.
        command, flag = self._launch.command, "--permission-mode"
        asking = () if any(word.startswith(flag) for word in command) else (flag, "default")
        return (*command, *asking, *self.arguments)

    def _session_extras(self) -> Json:
        return {"_meta": _SUMMARISER if self._launch.disposable else _HOOKS}

    def _prompt_request(self, texts: list[str], *, is_literal: bool = False) -> tuple[str, Json]:
        method, params = super()._prompt_request(texts)
        # Otherwise it cuts the middle out of a prompt of more than 100 KB.
        return method, params | {"_meta": {"verbatim": True}} if is_literal else params

    async def _learn_limits(self) -> None:
        with suppress(AgentError, *MALFORMED):
            self._emit(self._translator.limits(await self._call("_x.ai/session/info", {})))

    async def _delete(self) -> None:
        with suppress(AgentError):
            await self._call("_x.ai/session/delete", {"cwd": str(self._cwd)})


connect: Connect = partial(open_session, kind=Grok)
