"""Any endpoint that speaks OpenAI's Chat Completions."""

from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from functools import partial

from ullage.bridges.http.bridge import open_bridge
from ullage.bridges.http.endpoint import Endpoint
from ullage.bridges.http.replies import EndpointError, Piece, catalog_choice, completion_piece
from ullage.bridges.interface import Connect, Launch
from ullage.bridges.rpc import Json
from ullage.domain.events import Choice, Event, WindowReported


class ChatCompletions:
    def __init__(self, endpoint: Endpoint, launch: Launch) -> None:
        self._endpoint = endpoint
        self._windows: dict[str, int | None] = {}
        self._is_llama_cpp = False
        self.is_priced = not endpoint.is_local
        self.extras: Json = {"stream_options": {"include_usage": True}}

    async def models(self) -> tuple[Choice, ...]:
        page = await self._endpoint.page(self._endpoint.url("/models"))
        entries = page if isinstance(page, list) else page["data"]
        choices = tuple(map(catalog_choice, entries))
        self._windows = {choice.id: choice.window for choice in choices}
        if any(entry.get("owned_by") == "llamacpp" for entry in entries):
            self._is_llama_cpp, self.is_priced = True, False
        return choices

    async def limits(self, model: str) -> list[Event]:
        if self._is_llama_cpp:
            url = self._endpoint.url("/props", from_root=True).copy_add_param("model", model)
            with suppress(EndpointError, LookupError):
                props = await self._endpoint.page(url)
                if running := props["default_generation_settings"]["n_ctx"]:
                    return [WindowReported(int(running))]
        window = self._windows.get(model)
        return [WindowReported(window, "catalog")] if window else []

    async def reply(self, model: str, conversation: list[Json]) -> AsyncGenerator[Piece]:
        body = {"model": model, "messages": conversation, "stream": True, **self.extras}
        url = self._endpoint.url("/chat/completions")
        async with aclosing(self._endpoint.documents(url, body)) as documents:
            async for document in documents:
                yield completion_piece(document)


connect: Connect = partial(open_bridge, kind=ChatCompletions)
