"""Hermes: limits come from its `/context` command, and a Stop may need a fresh process."""

from contextlib import suppress
from functools import partial

import anyio

from ullage.bridges.acp.bridge import open_session
from ullage.bridges.acp.requests import Requests
from ullage.bridges.acp.session import Session
from ullage.bridges.acp.translate.failures import RefusalError
from ullage.bridges.acp.translate.hermes import HermesTranslator
from ullage.bridges.acp.translate.standard import TurnKind
from ullage.bridges.interface import Capabilities, Connect
from ullage.bridges.process import run_child
from ullage.bridges.rpc import Json, decode
from ullage.domain.errors import AgentError, ResumeError

_SETTINGS_SECONDS = 20


class HermesRequests(Requests):
    patience = 60


class Hermes(Session[HermesTranslator]):
    translator_kind = HermesTranslator
    requests_kind = HermesRequests
    arguments = ("acp",)
    expands_mentions = False
    can_resume = False  # given an unknown id, it silently makes a new session

    _default_model: str | None = None
    _model_settings: Json | None = None

    @property
    def capabilities(self) -> Capabilities:
        return Capabilities(self._translator.compact_command is not None)

    async def _resume(self, params: Json) -> Json:
        result = await super()._resume(params)
        if not result.get("models"):
            raise ResumeError(f"{self._launch.title} no longer has the session.")
        self._translator.restarted()
        return result

    async def _apply_choices(self) -> None:
        if not self._launch.resume_id and self._default_model is None:
            self._default_model = self._translator.model
        await super()._apply_choices()

    async def _learn_limits(self) -> None:
        translator = self._translator
        with anyio.move_on_after(_SETTINGS_SECONDS):
            await self._listed.wait()
        translator.begin_probe()
        try:
            # An unknown command would go to the model.
            if translator.is_command("/context"):
                await self._call(*self._prompt_request(["/context"]))
        finally:
            self._emit(translator.end_probe())
        is_default = translator.model == self._default_model
        self._emit(translator.window({} if is_default else await self._read_model_settings()))

    async def _read_model_settings(self) -> Json:
        launch = self._launch
        if self._model_settings is None:
            self._model_settings = {}
            command = (*launch.command, "config", "get", "model", "--json")
            with suppress(AgentError), anyio.move_on_after(_SETTINGS_SECONDS):
                async with run_child(launch.title, command, launch.env, launch.cwd) as child:
                    async for lines in child.batches():
                        self._model_settings = decode(lines[-1]) or self._model_settings
        return self._model_settings

    async def _after_turn(self, kind: TurnKind, result: Json | AgentError) -> None:
        is_clean = isinstance(result, dict) and result.get("stopReason") == "cancelled"
        if self._translator.is_unsaved:
            with suppress(RefusalError):
                await self._save()
        if self._cancels > (1 if is_clean else 0):
            # A cancel during a tool leaves the session busy for good, and one that comes late
            # aborts the next prompt. Only a new process mends either.
            self._restart()
        elif kind == "command":
            await self._learn_limits()  # it may have been `/model`
            self._keep_model()

    async def _save(self) -> None:
        """Go on in a fork, which Hermes saves whole."""
        translator = self._translator
        translator.is_unsaved = False
        self._keep_model()
        fork = await self._call("session/fork", {"cwd": str(self._cwd), "mcpServers": []})
        translator.session_id = fork.get("sessionId") or translator.session_id
        translator.restarted()
        translator.options.read(fork)
        self._offer_resume()
        await self._apply_choices()
        await self._learn_limits()

    def _keep_model(self) -> None:
        if model := self._translator.options.current("model"):
            self._chosen["model"] = model


connect: Connect = partial(open_session, kind=Hermes)
