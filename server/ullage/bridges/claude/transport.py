"""Joins the SDK to a process that we own.

The SDK speaks the control protocol, and is given only that. The conversation is translated as it
is read, so a hook or a permission prompt never overtakes the events that came before it.
"""

import math
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

import anyio
from anyio.abc import TaskGroup
from claude_agent_sdk import Transport

from ullage.bridges.process import Child
from ullage.bridges.rpc import MALFORMED, Json, SkipMalformed, decode, encode
from ullage.domain.errors import AgentError

_CONTROL = ("control_request", "control_response", "control_cancel_request")


class ChildTransport(Transport):
    def __init__(
        self, child: Child, tasks: TaskGroup, on_elicitation: Callable[[Json], Awaitable[Json]]
    ) -> None:
        self._child = child
        self._tasks = tasks
        self._on_elicitation = on_elicitation
        self._eliciting: dict[str, anyio.CancelScope] = {}
        self._to_sdk, self._for_sdk = anyio.create_memory_object_stream[Json](math.inf)

    async def read(self, on_frame: Callable[[Json], None]) -> None:
        """Runs until the process dies, and raises that."""
        async for lines in self._child.batches():
            for line in lines:
                if (frame := decode(line)) is None:
                    continue
                with SkipMalformed(frame.get("type")):
                    if frame["type"] in _CONTROL:
                        self._route(frame)
                    else:
                        on_frame(frame)

    def _route(self, frame: Json) -> None:
        request_id, request = frame.get("request_id", ""), frame.get("request") or {}
        # The SDK refuses every elicitation, and the hook of that name cannot answer one.
        if request.get("subtype") == "elicitation":
            self._eliciting[request_id] = anyio.CancelScope()
            self._tasks.start_soon(self._elicit, request_id, request)
        elif scope := self._eliciting.get(request_id):
            scope.cancel()
        else:
            self._to_sdk.send_nowait(frame)

    async def _elicit(self, request_id: str, request: Json) -> None:
        answer: Json = {"action": "cancel"}
        with self._eliciting[request_id], suppress(*MALFORMED):
            answer = await self._on_elicitation(request)
        del self._eliciting[request_id]
        reply = {"subtype": "success", "request_id": request_id, "response": answer}
        await self._child.write(encode({"type": "control_response", "response": reply}))

    async def connect(self) -> None:
        """The process is already running."""

    async def write(self, data: str) -> None:
        with suppress(AgentError):  # `read` reports the death, once
            await self._child.write(data.encode())

    def read_messages(self) -> AsyncIterator[Json]:
        return self._for_sdk

    async def close(self) -> None:
        self._to_sdk.close()
        self._for_sdk.close()

    def is_ready(self) -> bool:
        return True

    async def end_input(self) -> None:
        """Input closes when the process is ended."""
