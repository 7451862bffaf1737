"""A chat with a stateless endpoint: one request for each prompt."""

import secrets
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Protocol, TypeVar

import anyio

from ullage.bridges.causes import CUT_SHORT
from ullage.bridges.http.endpoint import Endpoint
from ullage.bridges.http.replies import EndpointError, Piece, Usage, messages
from ullage.bridges.interface import Bridge, Capabilities, Host, Launch, Prompt
from ullage.bridges.rpc import MALFORMED, Json
from ullage.domain.errors import AgentError
from ullage.domain.events import (
    Choice,
    Event,
    ModelResolved,
    Notice,
    Offered,
    Setting,
    TextDelta,
    TurnEnded,
    Waiting,
)

_RETRY_SECONDS = (0.5, 2.0)
_LONGEST_RETRY_SECONDS = 60
_LOADING_POLL_SECONDS = 0.5
_MODELS_NAMED = 5
_CUT_SHORT = {
    "length": CUT_SHORT,
    "content_filter": "The reply was cut short by the provider's content filter.",
}
_T = TypeVar("_T")


class Api(Protocol):
    """What differs between kinds of server."""

    @property
    def is_priced(self) -> bool: ...

    async def models(self) -> tuple[Choice, ...]: ...

    async def limits(self, model: str) -> list[Event]:
        """Asked when a model is chosen, and after each reply: a local server can be restarted."""

    def reply(self, model: str, conversation: list[Json]) -> AsyncGenerator[Piece]: ...


@asynccontextmanager
async def open_bridge(
    launch: Launch, host: Host, kind: Callable[[Endpoint, Launch], Api]
) -> AsyncIterator[Bridge]:
    endpoint = Endpoint(launch)
    try:
        bridge = _HttpBridge(launch, host, endpoint, kind(endpoint, launch))
        await bridge.start()
        yield bridge
    finally:
        with anyio.CancelScope(shield=True):
            await endpoint.client.aclose()


class _HttpBridge:
    def __init__(self, launch: Launch, host: Host, endpoint: Endpoint, api: Api) -> None:
        self._launch = launch
        self._host = host
        self._endpoint = endpoint
        self._api = api
        self._model = ""
        self._models: tuple[Choice, ...] = ()
        self._turn = anyio.CancelScope()
        self._replying = False
        self._reports_cost = False

    @property
    def capabilities(self) -> Capabilities:
        return Capabilities(
            native_compaction=False,
            stateless=True,
            signals_every_compaction=True,
            pricing="per_request" if self._api.is_priced or self._reports_cost else "none",
        )

    async def start(self) -> None:
        model = self._launch.chosen.get("model") or self._launch.settings.model
        try:
            self._models = await self._patiently(self._api.models, retries=())
        except _RefusedError:
            # Many endpoints have no catalog, or keep it from a restricted key.
            if not model:
                raise
        if not model and len(self._models) == 1:
            model = self._models[0].id
        self._host.emit(Offered("model", self._models, model))
        if not model:
            raise AgentError(self._ask_for_a_model())
        await self.configure("model", model)

    async def configure(self, setting: Setting, value: str) -> None:
        if setting != "model":
            raise AgentError(f"{self._launch.title} has no {setting} to choose.")
        limits = await self._patiently(lambda: self._api.limits(value))
        self._model = value
        for event in (ModelResolved(value), *limits, Offered("model", self._models, value)):
            self._host.emit(event)

    async def prompt(self, prompt: Prompt) -> None:
        sentinel = self._host.take_sentinel()
        conversation = messages(prompt, sentinel, summarising=self._launch.disposable)
        ending = TurnEnded("cancelled")
        with anyio.CancelScope() as self._turn:
            try:
                await self._patiently(lambda: self._stream(conversation))
            except AgentError as error:
                ending = TurnEnded("failed", str(error), error.cause)
            else:
                ending = TurnEnded("completed")
            finally:
                self._replying = False
        self._host.emit(ending)

    async def compact(self, focus: str | None) -> None:
        raise AgentError(f"{self._launch.title} keeps no conversation to compact.")

    async def interrupt(self) -> None:
        self._turn.cancel()

    async def _stream(self, conversation: list[Json]) -> None:
        finish: str | None = None
        usage: Usage | None = None
        async with aclosing(self._api.reply(self._model, conversation)) as pieces:
            async for piece in pieces:
                if piece.thought:
                    self._show(TextDelta(piece.thought, "thought"))
                if piece.text:
                    self._show(TextDelta(piece.text))
                finish, usage = piece.finish or finish, piece.usage or usage
        if finish is None:
            raise AgentError(f"{self._launch.title} ended its reply before finishing it.")
        if finish in _CUT_SHORT:
            self._host.emit(Notice(_CUT_SHORT[finish]))
        events: list[Event] = []
        try:
            with suppress(AgentError, *MALFORMED):
                events = await self._api.limits(self._model)
        finally:
            if usage:
                self._reports_cost |= usage.cost is not None
                events += usage.events(secrets.token_hex(8))
            for event in events:
                self._host.emit(event)

    def _show(self, delta: TextDelta) -> None:
        self._replying = True
        self._host.emit(delta)

    async def _patiently(
        self, attempt: Callable[[], Awaitable[_T]], retries: tuple[float, ...] = _RETRY_SECONDS
    ) -> _T:
        """Try again after a passing refusal, but never once a reply has begun to show."""
        pauses = iter(retries)
        while True:
            try:
                return await attempt()
            except MALFORMED:
                raise _RefusedError(f"{self._launch.title} answered in an unknown form.") from None
            except EndpointError as error:
                refused = self._endpoint.explain(error)
                pause = _LOADING_POLL_SECONDS if error.is_loading else next(pauses, None)
                if pause is not None and error.retry_after is not None:
                    pause = error.retry_after
                hopeless = self._replying or not error.may_pass
                if hopeless or pause is None or pause > _LONGEST_RETRY_SECONDS:
                    raise _RefusedError(str(refused), refused.cause) from None
                status = f"{self._launch.title} answered {error.status}; retrying in {pause:.3g} s"
                self._host.emit(Waiting("Loading the model" if error.is_loading else status))
                await anyio.sleep(pause)

    def _ask_for_a_model(self) -> str:
        title, setting = self._launch.title, f"`providers.{self._launch.provider}.model`"
        if not self._models:
            return f"{title} lists no models. Add one to the server, or set {setting}."
        names = ", ".join(choice.id for choice in self._models[:_MODELS_NAMED])
        more = ", ..." if len(self._models) > _MODELS_NAMED else ""
        count = len(self._models)
        return f"{title} offers {count} models ({names}{more}). Pick one, or set {setting}."


class _RefusedError(AgentError):
    """The endpoint is there, but did not do what was asked."""
