"""Where the plugin calls: on loopback, one question a connection, after a line with the secret."""

import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import anyio
from anyio.abc import SocketAttribute, SocketStream
from anyio.streams.buffered import BufferedByteReceiveStream

from ullage.bridges.lines import MAX_LINE_BYTES
from ullage.bridges.rpc import MALFORMED, Json, decode, encode
from ullage.domain.errors import AgentError

_SECRET_BYTES = 128
_BROKEN = (anyio.BrokenResourceError, anyio.IncompleteRead, anyio.DelimiterNotFound, OSError)


@asynccontextmanager
async def run_relay(secret: str, answer: Callable[[Json], Awaitable[Json]]) -> AsyncIterator[int]:
    """Yields the port. A question that fails gets no answer, and the plugin's hook then throws."""

    async def serve(stream: SocketStream) -> None:
        with suppress(AgentError, *_BROKEN, *MALFORMED):
            async with stream:
                lines = BufferedByteReceiveStream(stream)
                offered = await lines.receive_until(b"\n", _SECRET_BYTES)
                if not secrets.compare_digest(offered, secret.encode()):
                    return
                if question := decode(await lines.receive_until(b"\n", MAX_LINE_BYTES)):
                    await stream.send(encode(await answer(question)))

    listener = await anyio.create_tcp_listener(local_host="127.0.0.1")
    async with listener, anyio.create_task_group() as tasks:
        tasks.start_soon(listener.serve, serve)
        yield listener.extra(SocketAttribute.local_port)
        tasks.cancel_scope.cancel()
