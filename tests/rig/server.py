"""A real `ullage serve` process, driven over LSP with plain dicts.

Whatever the server sends is recorded, and checked against the protocol's own models.
"""

import asyncio
import os
import sys
import uuid
from contextlib import suppress

import psutil
from pygls.protocol import JsonRPCProtocol
from pytest_lsp import LanguageClient

from tests.rig.chat import Chat
from tests.rig.sandbox import SERVE, kill
from tests.rig.waiting import source_of, until
from ullage.protocol.methods import METHODS

_METHODS = {method.name: method for method in METHODS}


class RequestError(Exception):
    """The server's refusal. `code` is the one for programs, such as `busy`."""

    def __init__(self, error):
        super().__init__(error["message"])
        self.error = error
        self.code = error.get("data", {}).get("code")


class Ask(dict):
    """The params of an `ullage/ask`, and the means to answer it."""

    def __init__(self, params, respond):
        super().__init__(params)
        self._respond = respond
        self.answered = self.withdrawn = False

    def answer(self, option=None, text=None):
        """Choose by an option's id or kind. With no arguments this is a dismissal."""
        result = {} if text is None else {"text": text}
        if option is not None:
            chosen = [each for each in self["options"] if option in (each["id"], each["kind"])]
            assert chosen, f"no option {option} in {self}"
            result["optionId"] = chosen[0]["id"]
        self.answered = True
        self._respond(result)


def allow_permissions(ask):
    if ask["kind"] == "permission":
        ask.answer("allowOnce")


class _PlainProtocol(JsonRPCProtocol):
    """Leaves messages as dicts: pygls would rename their keys and hide their nulls."""

    def __init__(self, server, converter):
        super().__init__(server, converter)
        self._notification_futures = {}  # pytest-lsp looks here when the server exits

    def structure_message(self, data):
        return data

    def handle_message(self, message):
        self._server.receive(message)


class Server(LanguageClient):
    def __init__(self, sandbox, settings, *, trusted=True, capabilities=None, command=SERVE):
        super().__init__(protocol_cls=_PlainProtocol)
        self.sandbox, self.settings = sandbox, settings
        self._launch = {"trusted": trusted, "capabilities": capabilities, "command": command}
        self.notifications = []
        """Every (method, params), in order."""
        self.asks = []
        self.on_ask = allow_permissions
        """Called with each Ask. Set it to None to answer by hand, after `await server.asked()`."""
        self.stderr = ""
        self.faults = []
        self._asks_by_id, self._responses, self._chats = {}, {}, {}

    async def start(self):
        workspace = self.sandbox.workspace
        await self.start_io(*self._launch["command"], env=self.sandbox.env, cwd=workspace)
        self.process = psutil.Process(self._server.pid)
        self._stderr_forwarder.cancel()
        self._stderr_forwarder = asyncio.create_task(self._keep_stderr())
        params = {
            "processId": os.getpid(),
            "capabilities": self._launch["capabilities"] or {},
            "rootUri": workspace.as_uri(),
            "workspaceFolders": [{"uri": workspace.as_uri(), "name": workspace.name}],
            "initializationOptions": {
                "trusted": self._launch["trusted"],
                "settings": self.settings,
            },
        }
        self.initialize_result = await self.request("initialize", params)
        self.notify("initialized", {})
        return self

    def twin(self):
        """Another server, not yet started, on the same store and with the same settings."""
        return Server(self.sandbox, self.settings, **self._launch)

    async def _keep_stderr(self):
        while chunk := await self._server.stderr.read(1 << 16):
            self.stderr += (text := chunk.decode(errors="replace"))
            sys.stderr.write(text)

    @property
    def running(self):
        return self._server.returncode is None

    async def until(self, condition, describe=None):
        """Like `waiting.until`, but gives up when the server dies or breaks the protocol."""

        def checked():
            assert not self.faults, self.faults
            value = condition()
            assert value or self.running, f"the server exited: {self.stderr[-2000:]}"
            return value

        return await until(checked, describe or (lambda: source_of(condition)))

    def send(self, **message):
        self.protocol._send_data({"jsonrpc": "2.0", **message})

    def notify(self, method, params):
        self.send(method=method, params=params)

    async def request(self, method, params=None):
        """Any request by its full name. Raises RequestError when it is refused."""
        request_id = uuid.uuid4().hex
        self._responses[request_id] = {"method": method}
        self.send(id=request_id, method=method, **({} if params is None else {"params": params}))
        response = self._responses[request_id]
        await self.until(lambda: "id" in response, lambda: f"the reply to {method}")
        if "error" in response:
            raise RequestError(response["error"])
        return response["result"]

    async def call(self, method, **params):
        """An ullage request by its short name, such as `call("sessions")`."""
        return await self.request(f"ullage/{method}", params)

    async def create(self, provider, **params):
        return self._chats[(await self.call("create", provider=provider, **params))["sessionId"]]

    async def open(self, session_id):
        return self._chats[(await self.call("open", sessionId=session_id))["sessionId"]]

    async def asked(self):
        """The oldest ask that is still open."""
        found = await self.until(
            lambda: [ask for ask in self.asks if not ask.answered and not ask.withdrawn]
        )
        return found[0]

    def pushed(self, method):
        """The params of every notification with this full name."""
        return [params for name, params in self.notifications if name == method]

    def receive(self, message):
        try:
            if "method" not in message:
                self._receive_response(message)
            elif "id" in message:
                self._receive_request(message["id"], message["method"], message.get("params"))
            else:
                self._receive_notification(message["method"], message.get("params"))
        except Exception as error:
            self.faults.append(f"{error!r} on {str(message)[:500]}")

    def _receive_response(self, message):
        response = self._responses.setdefault(message["id"], {"method": None})
        response |= message
        if "result" in message and (method := _METHODS.get(response["method"])):
            _check(method.result, result := message["result"])
            # Here and not in the caller, so that no later notification overtakes the snapshot.
            if method.name in ("ullage/create", "ullage/open"):
                if chat := self._chats.get(result["sessionId"]):
                    chat.load(result)
                else:
                    self._chats[result["sessionId"]] = Chat(self, result)

    def _receive_request(self, request_id, method, params):
        if method != "ullage/ask":
            self.send(id=request_id, result=None)
            return
        _check(_METHODS[method].params, params)
        ask = Ask(params, lambda result: self.send(id=request_id, result=result))
        self._asks_by_id[request_id] = ask
        self.asks.append(ask)
        if self.on_ask:
            self.on_ask(ask)

    def _receive_notification(self, method, params):
        self.notifications.append((method, params))
        if method == "$/cancelRequest":
            ask = self._asks_by_id[params["id"]]
            ask.withdrawn = True
            if not ask.answered:
                self.send(id=params["id"], error={"code": -32800, "message": "cancelled"})
        elif method.startswith("ullage/"):
            _check(_METHODS[method].params, params)
            if chat := self._chats.get(params["sessionId"]):
                chat.receive(method, params)

    def agents(self):
        """The server's descendants, but for its own helpers."""
        found = []
        for process in self.process.children(recursive=True):
            with suppress(psutil.Error):
                if not is_helper(process):
                    found.append(process)
        return found

    async def kill(self):
        """`kill -9` the server, and only the server."""
        kill([self.process])
        await until(lambda: not self.running)

    async def close(self):
        """Shut down as an editor does."""
        if self.running:
            await self.request("shutdown")
            self.send(method="exit")
            await until(lambda: not self.running)

    async def discard(self):
        """End the process, whatever state it is in."""
        with suppress(AssertionError, RequestError):
            await self.close()
        kill([self.process])


def is_helper(process):
    return "ullage-reaper" in process.cmdline()


def _check(model, wire):
    assert model.model_validate(wire).to_wire() == wire, "a null, or a field not in the protocol"
