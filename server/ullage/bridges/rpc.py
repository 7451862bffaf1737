"""JSON-RPC over a child's lines, in wire order."""

import asyncio
import itertools
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import anyio
from anyio.abc import TaskGroup
from pydantic_core import from_json

from ullage.bridges.process import Child
from ullage.domain.errors import AgentError

Json = dict[str, Any]
OnNotification = Callable[[str, Json], None]
OnRequest = Callable[[str, Json], Awaitable[Any]]

METHOD_NOT_FOUND = -32601
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)
"""What reading a message of an unexpected shape raises."""
_log = logging.getLogger(__name__)


class RpcError(AgentError):
    """An error reply from the agent or, raised by a request handler, one to send to it."""

    def __init__(self, rpc_code: int, message: str, data: Any = None) -> None:
        super().__init__(message)
        self.rpc_code = rpc_code
        self.data = data


class SkipMalformed:
    """One message of an unexpected shape must not end a session. Its text is never logged."""

    __slots__ = ("_name",)

    def __init__(self, name: object) -> None:
        self._name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> bool:
        if error is None or not isinstance(error, MALFORMED):
            return False
        _log.warning("Skipped a malformed %s: %s", self._name, type(error).__name__)
        return True


def decode(line: bytes | str) -> Json | None:
    """The object on a line, or None: agents and their plugins also print banners and debris."""
    try:
        value = from_json(line)
    except ValueError:
        # JavaScript cuts strings inside a surrogate pair, and only the slower parser takes that.
        try:
            whole = json.dumps(json.loads(line), ensure_ascii=False)
            value = from_json(whole.encode(errors="replace"))
        except (ValueError, RecursionError):
            return None
    return value if isinstance(value, dict) else None


def encode(message: Json) -> bytes:
    return json.dumps(message).encode() + b"\n"


class Envelope:
    """How messages look on the wire. An agent with its own framing maps it to and from JSON-RPC."""

    def wrap(self, message: Json) -> Json:
        return {"jsonrpc": "2.0", **message}

    def unwrap(self, message: Json) -> Json:
        return message


class Peer:
    def __init__(
        self,
        child: Child,
        tasks: TaskGroup,
        on_notification: OnNotification,
        on_request: OnRequest,
        envelope: Envelope,
    ) -> None:
        self.tasks = tasks
        """For the bridge's own background work, which ends with the connection."""
        self._child = child
        self._envelope = envelope
        self._on_notification = on_notification
        self._on_request = on_request
        self._ids = itertools.count(1)
        self._replies: dict[int, asyncio.Future[Json]] = {}
        self._answering: dict[int | str, anyio.CancelScope] = {}

    async def request(self, method: str, params: Json) -> Any:
        """The caller runs on to its next `await` before any later message is handled."""
        request_id = next(self._ids)
        reply = self._replies[request_id] = asyncio.get_running_loop().create_future()
        try:
            await self._send({"id": request_id, "method": method, "params": params})
            message = await reply
        finally:
            del self._replies[request_id]
        if error := message.get("error"):
            raise RpcError(error.get("code", 0), str(error.get("message")), error.get("data"))
        return message.get("result")

    async def notify(self, method: str, params: Json) -> None:
        await self._send({"method": method, "params": params})

    def withdraw(self, request_id: int | str) -> None:
        """Cancel the handler of a request that the agent no longer wants answered."""
        if scope := self._answering.get(request_id):
            scope.cancel()

    async def _send(self, message: Json) -> None:
        await self._child.write(encode(self._envelope.wrap(message)))

    async def _read(self) -> None:
        try:
            async for lines in self._child.batches():
                for line in lines:
                    message = decode(line)
                    if message is not None and self._dispatch(self._envelope.unwrap(message)):
                        await anyio.lowlevel.checkpoint()
        except AgentError as death:
            for reply in self._replies.values():
                if not reply.done():
                    reply.set_result({"error": {"message": str(death)}})
            raise

    def _dispatch(self, message: Json) -> bool:
        """Whether another task now has to run, before the next message, to keep wire order."""
        method, message_id = message.get("method"), message.get("id")
        params = message.get("params")
        params = params if isinstance(params, dict) else {}
        if isinstance(method, str) and isinstance(message_id, int | str):
            scope = self._answering[message_id] = anyio.CancelScope()
            self.tasks.start_soon(self._answer, scope, message_id, method, params)
            return True
        if isinstance(method, str):
            with SkipMalformed(method):
                self._on_notification(method, params)
            return False
        reply = self._replies.get(message_id) if isinstance(message_id, int) else None
        if reply is None or reply.done() or not isinstance(message.get("error") or {}, dict):
            return False
        reply.set_result(message)
        return True

    async def _answer(
        self, scope: anyio.CancelScope, request_id: int | str, method: str, params: Json
    ) -> None:
        reply: Json | None = None
        with scope:
            try:
                reply = {"result": await self._on_request(method, params)}
            except RpcError as error:
                reply = {"error": {"code": error.rpc_code, "message": str(error)}}
            except MALFORMED:
                reply = {"error": {"code": -32602, "message": f"Malformed params of {method}"}}
        self._answering.pop(request_id, None)
        if reply is not None:
            await self._send({"id": request_id, **reply})


@asynccontextmanager
async def run_peer(
    child: Child,
    on_notification: OnNotification,
    on_request: OnRequest,
    envelope: Envelope | None = None,
) -> AsyncIterator[Peer]:
    """Notifications are handled on the reader; each request from the agent gets its own task."""
    async with anyio.create_task_group() as tasks:
        peer = Peer(child, tasks, on_notification, on_request, envelope or Envelope())
        tasks.start_soon(peer._read)
        yield peer
        tasks.cancel_scope.cancel()
