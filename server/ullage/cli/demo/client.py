"""The demo's LSP client. It talks to `ullage serve` exactly as an editor does."""

import asyncio
import os
import sys
from collections import deque
from typing import Any, Self

from pygls.client import JsonRPCClient
from pygls.protocol import JsonRPCProtocol

from ullage.cli.demo.stage import Stage
from ullage.protocol.base import Message
from ullage.protocol.methods import METHODS, Params, Request, Result
from ullage.protocol.pushes import AskResult

_Json = dict[str, Any]
_PUSHES: dict[str, type[Message]] = {
    method.name: method.params for method in METHODS if method.sender == "server"
}
_PATIENCE_SECONDS = 120


class DemoError(Exception):
    pass


class _Inbox(JsonRPCProtocol):
    """Queues whole messages as dicts, so that one task can draw them in order."""

    messages: asyncio.Queue[_Json | DemoError]

    def structure_message(self, data: _Json) -> _Json:
        return data

    def handle_message(self, message: Any) -> None:
        self.messages.put_nowait(message)

    def send(self, **message: object) -> None:
        self._send_data({"jsonrpc": self.VERSION, **message})


class Client(JsonRPCClient):
    protocol: _Inbox

    def __init__(self, stage: Stage) -> None:
        super().__init__(_Inbox)
        self.protocol.messages = asyncio.Queue()
        self._stage = stage
        self._early: deque[_Json] = deque()
        self._ask_id: object = None

    async def __aenter__(self) -> Self:
        # In a session of its own, so that Ctrl-C reaches only us and we close it in good order.
        await self.start_io(
            *(sys.executable, "-m", "ullage", "serve"),
            env=self._stage.environment(),
            cwd=self._stage.workspace,
            start_new_session=True,
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        assert self._server
        assert self._server.stdin
        self._server.stdin.close()
        await self._server.wait()
        await self.stop()  # type: ignore[no-untyped-call]

    async def server_exit(self, server: asyncio.subprocess.Process) -> None:
        assert server.stderr
        said = (await server.stderr.read()).decode(errors="replace")
        self.protocol.messages.put_nowait(DemoError(f"The server exited.\n{said}"))

    async def initialize(self) -> None:
        workspace = self._stage.workspace
        params = {
            "processId": os.getpid(),
            "capabilities": {},
            "workspaceFolders": [{"uri": workspace.as_uri(), "name": workspace.name}],
            "initializationOptions": {"trusted": True},
        }
        await self._call("initialize", params)
        self.protocol.send(method="initialized", params={})

    async def request(self, method: Request[Params, Result], params: Params) -> Result:
        return method.result.model_validate(await self._call(method.name, params.to_wire()))

    async def next_push(self) -> Message:
        while True:
            message = self._early.popleft() if self._early else await self._receive()
            if kind := _PUSHES.get(message.get("method", "")):
                self._ask_id = message.get("id")
                return kind.model_validate(message["params"])

    def answer(self, result: AskResult) -> None:
        """Answer the ask that `next_push` has just returned."""
        self.protocol.send(id=self._ask_id, result=result.to_wire())

    async def _call(self, method: str, params: _Json) -> object:
        self.protocol.send(id=method, method=method, params=params)
        while "method" in (message := await self._receive()):
            self._early.append(message)
        if "error" in message:
            raise DemoError(message["error"]["message"])
        return message["result"]

    async def _receive(self) -> _Json:
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                message = await self.protocol.messages.get()
        except TimeoutError:
            raise DemoError(f"The server said nothing for {_PATIENCE_SECONDS} s.") from None
        if isinstance(message, DemoError):
            raise message
        return message
