"""The HTTP side of the scripted model."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Protocol
from urllib.parse import urlsplit

from ullage.scripted.answer import Answer
from ullage.scripted.dialects import DIALECTS, responses
from ullage.scripted.request import Request
from ullage.scripted.steps import Failure

TOO_LONG = "context_length_exceeded"
_ERROR_TYPES = {401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}


class Model(Protocol):
    headers: dict[str, str]
    pages: dict[str, object]

    def weigh(self, request: Request) -> None: ...

    def answer(self, request: Request) -> Answer | Failure: ...


class Endpoint(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128  # Claude sends some twenty token counts at once

    def __init__(self, port: int, model: Model) -> None:
        super().__init__(("127.0.0.1", port), _Exchange)
        self.model = model


class _Exchange(BaseHTTPRequestHandler):
    server: Endpoint
    disable_nagle_algorithm = True
    wbufsize = 1 << 16  # a burst leaves in few writes; every pause flushes first

    def log_message(self, *_: object, **__: object) -> None:
        pass

    def handle(self) -> None:
        with suppress(ConnectionError):  # the agent hung up, or the script did
            super().handle()

    def finish(self) -> None:
        with suppress(ConnectionError):
            super().finish()

    def do_GET(self) -> None:
        page = self.server.model.pages.get(urlsplit(self.path).path)
        if page is None:
            self._fail(Failure(404, "not found"))
        else:
            self._send_json(page)

    def do_POST(self) -> None:
        try:
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        except ValueError:
            self._fail(Failure(400, "the body is not JSON"))
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(urlsplit(self.path).path, headers, body)
        dialect = next((d for end, d in DIALECTS.items() if request.path.endswith(end)), None)
        if dialect is None and request.kind != "count":
            self.do_GET()
            return
        self.server.model.weigh(request)
        if dialect is None:
            self._send_json({"input_tokens": request.input_tokens})
            return
        answer = self.server.model.answer(request)
        if isinstance(answer, Failure):
            request.status = answer.status
            if answer.code == TOO_LONG and request.path.endswith("/responses"):
                self._send_stream([responses.refusal(answer)], answer.headers)
            else:
                self._fail(answer)
            return
        if answer.reply.hold:
            answer.reply.hold.wait()
        answer.flush = self.wfile.flush
        if body.get("stream"):
            self._send_stream(dialect.stream(answer), answer.reply.headers)
        else:
            self._send_json(dialect.whole(answer), headers=answer.reply.headers)

    def _fail(self, failure: Failure) -> None:
        usual = "api_error" if failure.status >= 500 else "invalid_request_error"
        error = {"type": _ERROR_TYPES.get(failure.status, usual), "message": failure.message}
        if failure.code:
            error["code"] = failure.code
        self._send_json({"type": "error", "error": error}, failure.status, failure.headers)

    def _send_json(self, value: object, status: int = 200, headers: Mapping[str, str] = {}) -> None:
        content = json.dumps(value).encode()
        framing = {"Content-Type": "application/json", "Content-Length": str(len(content))}
        self._begin(status, {**framing, **headers})
        self.wfile.write(content)

    def _send_stream(self, events: Iterable[str], headers: Mapping[str, str]) -> None:
        self._begin(200, {"Content-Type": "text/event-stream", **headers})
        for event in events:
            self.wfile.write(event.encode())

    def _begin(self, status: int, headers: Mapping[str, str]) -> None:
        self.send_response(status)
        for name, value in {**self.server.model.headers, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
