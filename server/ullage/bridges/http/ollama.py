"""Ollama through its own API. Its `/v1` drops old messages silently and cannot set a window."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial

from ullage.bridges.http.bridge import open_bridge
from ullage.bridges.http.endpoint import Endpoint
from ullage.bridges.http.replies import EndpointError, Piece, ollama_piece
from ullage.bridges.interface import Connect, Launch
from ullage.bridges.rpc import Json
from ullage.domain.events import BudgetReported, Choice, Event, WindowReported


class Ollama:
    is_priced = False

    def __init__(self, endpoint: Endpoint, launch: Launch) -> None:
        self._endpoint = endpoint
        self._wanted = launch.settings.windows
        self._loaded: str | None = None

    async def models(self) -> tuple[Choice, ...]:
        return tuple(Choice(entry["name"], entry["name"]) for entry in await self._list("tags"))

    async def limits(self, model: str) -> list[Event]:
        if model != self._loaded:
            # A model has a window only while it is loaded, and an empty chat loads it.
            async for _ in self.reply(model, []):
                pass
            self._loaded = model
        for entry in await self._list("ps"):
            if _tagged(entry["name"]) == _tagged(model) and (size := entry.get("context_length")):
                # Ollama grants no more than the model was trained for, whatever the user asked.
                capped = size < (self._window_wanted(model) or 0)
                return [WindowReported(size), *([BudgetReported(size)] if capped else [])]
        return []

    async def reply(self, model: str, conversation: list[Json]) -> AsyncGenerator[Piece]:
        body: Json = {"model": model, "messages": conversation, "truncate": False, "shift": False}
        if window := self._window_wanted(model):
            body["options"] = {"num_ctx": window}
        url = self._endpoint.url("/api/chat", from_root=True)
        try:
            async with aclosing(self._endpoint.documents(url, body)) as documents:
                async for document in documents:
                    yield ollama_piece(document)
        except EndpointError as error:
            if error.status == 404 and "model" in error.said:
                error.said += f". Fetch it with `ollama pull {model}`."
            raise

    def _window_wanted(self, model: str) -> int | None:
        return next(
            (n for name, n in self._wanted.items() if _tagged(name) == _tagged(model)), None
        )

    async def _list(self, page: str) -> list[Json]:
        listed = await self._endpoint.page(self._endpoint.url(f"/api/{page}", from_root=True))
        return list(listed["models"] or ())


def _tagged(model: str) -> str:
    return model.lower() if ":" in model else f"{model.lower()}:latest"


connect: Connect = partial(open_bridge, kind=Ollama)
