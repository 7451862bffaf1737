"""pygls, made to keep plain dicts and to answer every request.

Left alone, pygls 3.0 turns custom params into namedtuples and renames their keys, parses any
nested object with a `jsonrpc` key as a message, leaves malformed requests unanswered, logs whole
messages, and blocks the loop while it writes. All of that is dealt with here and in `stdio`.
"""

import asyncio
import inspect
import logging
import threading
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from cattrs import Converter
from lsprotocol import types
from pydantic import ValidationError
from pygls import io_
from pygls.exceptions import JsonRpcException
from pygls.protocol import JsonRPCProtocol
from pygls.server import JsonRPCServer

from ullage.domain.errors import Code, UllageError
from ullage.lsp.stdio import MAX_MESSAGE_BYTES, Input, Output, on_loop
from ullage.protocol.base import Message
from ullage.protocol.methods import Notification, Params, Request, Result
from ullage.settings import name_problems

Json = dict[str, Any]
_log = logging.getLogger(__name__)


class _Protocol(JsonRPCProtocol):
    def __init__(self, server: JsonRPCServer, converter: Converter) -> None:
        super().__init__(server, converter)
        self._route_on_loop = on_loop(self._route)

    def structure_message(self, data: Json) -> Json:
        """Editors can cut text inside a surrogate pair, which nothing can store or send."""
        for key, value in data.items():
            if isinstance(value, str) and not value.isascii():
                data[key] = value.encode(errors="replace").decode()
        return data

    def handle_message(self, message: Any) -> None:
        """Called on the reading thread."""
        self._route_on_loop(message)

    def refuse(self, request_id: object, code: int, message: str, data: Json | None = None) -> None:
        error = {"code": code, "message": message} | ({"data": data} if data else {})
        self._send_data({"jsonrpc": self.VERSION, "id": request_id, "error": error})

    def _route(self, message: Any) -> None:
        message = message if isinstance(message, dict) else {}
        method, request_id = message.get("method"), message.get("id")
        params = message.get("params") or {}
        if not isinstance(request_id, int | str):
            request_id = None
        if "oversized" in message:
            text = f"A message over {MAX_MESSAGE_BYTES >> 20} MB was refused."
            self.refuse(request_id, types.LSPErrorCodes.RequestFailed, text, {"code": "tooLarge"})
        elif method == types.CANCEL_REQUEST:
            if isinstance(params, dict) and isinstance(params.get("id"), int | str):
                self._handle_notification(method, SimpleNamespace(id=params["id"]))
        elif isinstance(method, str) and request_id is not None:
            self._handle_request(request_id, method, params)
        elif isinstance(method, str):
            self._handle_notification(method, params)
        elif request_id is not None and ("result" in message or "error" in message):
            # An error in place of an answer is a dismissal.
            self._handle_response(request_id, message.get("result"))
        else:
            self.refuse(request_id, types.ErrorCodes.InvalidRequest, "Not a JSON-RPC message.")

    def _serialize_message(self, data: Any) -> Json:
        """Only pygls's own envelopes come here, and what is inside them is JSON already."""
        fields = {field.name: getattr(data, field.name) for field in data.__attrs_attrs__}
        return {key: value for key, value in fields.items() if value is not None or key == "result"}


class Connection(JsonRPCServer):
    protocol: _Protocol

    def __init__(self, drained: Callable[[], None], closed: Callable[[], None]) -> None:
        super().__init__(_Protocol, Converter)
        logging.getLogger("pygls").setLevel(logging.CRITICAL)
        self.output = Output(drained, closed)
        self.protocol.set_writer(self.output)
        self._closed, self._refuse = on_loop(closed), on_loop(self.protocol.refuse)

    def listen(self) -> None:
        threading.Thread(target=self._read, name="stdin", daemon=True).start()

    def report_server_error(self, error: Exception, source: object) -> None:
        """Handlers log what is unexpected. The rest has been sent to the client."""

    def on(self, name: str, handler: Callable[[Any], Any]) -> None:
        """A plain function is answered at once, so no notification can overtake its result."""

        def run(params: Any) -> Any:
            try:
                return _to_wire(handler(params))
            except Exception as error:
                raise _refusal(name, error) from None

        async def run_async(params: Any) -> Any:
            try:
                return _to_wire(await handler(params))
            except Exception as error:
                raise _refusal(name, error) from None

        self.protocol.fm.add_builtin_feature(
            name, run_async if inspect.iscoroutinefunction(handler) else run
        )

    def serve(
        self,
        method: Request[Params, Result] | Notification[Params],
        handler: Callable[[Params], Result | Awaitable[Result] | None],
    ) -> None:
        def call(params: Any) -> Any:
            return handler(_parse(method.params, params))

        async def call_async(params: Any) -> Any:
            return await call(params)

        self.on(method.name, call_async if inspect.iscoroutinefunction(handler) else call)

    def notify(self, name: str, params: Json) -> None:
        self.protocol.notify(name, params)

    def post(self, name: str, params: Json) -> None:
        """A request whose answer is of no interest."""
        self.protocol.send_request(name, params).cancel()

    async def ask(self, method: Request[Params, Result], params: Callable[[str], Params]) -> Result:
        """Cancelling it withdraws the request. A malformed answer counts as an empty one."""
        request_id = str(uuid.uuid4())
        try:
            sent = params(request_id).to_wire()
            answer = await self.protocol.send_request_async(method.name, sent, request_id)
        except asyncio.CancelledError:
            self.notify(types.CANCEL_REQUEST, {"id": request_id})
            raise
        with suppress(ValidationError):
            return method.result.model_validate(answer)
        return method.result()

    def _read(self) -> None:
        def unreadable(error: Exception, source: object) -> None:
            self._refuse(None, types.ErrorCodes.ParseError, "Not valid JSON.")

        try:
            io_.run(threading.Event(), Input(self.output), self.protocol, None, unreadable)
        finally:
            self._closed()


def _parse(kind: type[Params], params: object) -> Params:
    try:
        return kind.model_validate(params, strict=True)
    except ValidationError as error:
        raise UllageError("invalidParams", f"Bad params: {name_problems(error)}") from None


def _to_wire(result: object) -> object:
    return result.to_wire() if isinstance(result, Message) else result


def _refusal(method: str, error: Exception) -> JsonRpcException:
    if not isinstance(error, UllageError):
        _log.error("%s failed", method, exc_info=error)
        message = f"ullage failed in {method}: {type(error).__name__}: {error}"
        return JsonRpcException(message, types.ErrorCodes.InternalError, {"code": "internal"})
    code: Code = error.code
    invalid = code == "invalidParams"
    number = types.ErrorCodes.InvalidParams if invalid else types.LSPErrorCodes.RequestFailed
    return JsonRpcException(str(error), number, {"code": code})
