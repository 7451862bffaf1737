"""The scripted model as its user sees it: a script, some switches, an address and a log."""

import threading
from collections.abc import Callable
from typing import Literal, Self

from ullage.scripted.answer import Answer, ScriptError, compose
from ullage.scripted.endpoint import TOO_LONG, Endpoint
from ullage.scripted.request import Request
from ullage.scripted.scales import Scales
from ullage.scripted.script import Script
from ullage.scripted.steps import Call, Failure, Hold, Reply, Shell, Step


class ScriptedModel:
    def __init__(self, port: int = 0) -> None:
        self.requests: list[Request] = []
        """Every POST, in order of arrival."""
        self.override: Callable[[Request], Step | None] = lambda request: None
        """Asked before the script: `lambda request: Failure(429)` refuses everything."""
        self.limit: int | None = None
        """Larger requests are refused, as the real APIs do."""
        self.key: str | None = None
        """When set, a request without it gets 401."""
        self.usage: Literal["always", "on_request", "never"] = "always"
        """When the OpenAI APIs report usage. `on_request` wants `stream_options.include_usage`."""
        self.headers: dict[str, str] = {}
        """Added to every reply."""
        catalog = [{"id": "scripted", "object": "model", "context_length": 200_000}]
        self.pages: dict[str, object] = {"/v1/models": {"object": "list", "data": catalog}}
        """The JSON that a GET of each path returns."""
        self._script = Script()
        self._scales = Scales()
        self._holds: list[Hold] = []
        self._lock = threading.Lock()
        self._endpoint = Endpoint(port, self)
        self.url = f"http://127.0.0.1:{self._endpoint.server_address[1]}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._endpoint.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._endpoint.shutdown()
        self._endpoint.server_close()
        for hold in self._holds:
            hold.release()

    def on(self, phrase: str, *steps: Step, repeat: bool = False) -> None:
        """Answer the next prompt that holds `phrase`, and the requests that its tool calls cause.

        A rule is spent once it starts, so replayed history cannot set it off again.
        """
        with self._lock:
            self._script.add_rule(phrase, steps, repeat)

    def queue(self, *steps: Step) -> None:
        """Answer the next requests that no rule claims, one step each."""
        self._script.queued.extend(steps)

    def otherwise(self, step: Step) -> None:
        """Answer whatever is left. Until this is called, that gets a short numbered reply."""
        self._script.default = step

    def on_summary(self, step: Step) -> None:
        """Answer every summary request from now on. At first they get a digest that succeeds."""
        self._script.summary = step

    @property
    def turns(self) -> list[Request]:
        """The requests of conversations, without summaries, titles and counts."""
        return [request for request in self.requests if request.kind == "turn"]

    @property
    def summaries(self) -> list[Request]:
        return [request for request in self.requests if request.kind == "summary"]

    def weigh(self, request: Request) -> None:
        """Enter a request in the log, with its true size."""
        with self._lock:
            request.input_tokens = self._scales.weigh(request)
            self.requests.append(request)

    def answer(self, request: Request) -> Answer | Failure:
        step = self._refuse(request) or self.override(request)
        with self._lock:
            step, run = (step, None) if step else self._script.choose(request)
            if isinstance(step, Failure):
                return step
            reply = Reply(calls=[step]) if isinstance(step, Call | Shell) else step
            try:
                answer = compose(reply, request, self._scales)
            except ScriptError as error:
                return Failure(400, f"The script is wrong. {error}")
            if run:
                run.call_ids = set(answer.calls)
            self._holds += filter(None, (reply.hold, reply.stall))
        asked = (request.body.get("stream_options") or {}).get("include_usage", False)
        answer.reports_usage = {"always": True, "on_request": asked, "never": False}[self.usage]
        return answer

    def _refuse(self, request: Request) -> Failure | None:
        offered = (request.headers.get("x-api-key"), request.headers.get("authorization"))
        if self.key and not {self.key, f"Bearer {self.key}"}.intersection(offered):
            return Failure(401, "invalid API key")
        if self.limit is not None and request.input_tokens > self.limit:
            sizes = f"{request.input_tokens} tokens > {self.limit} maximum"
            return Failure(400, f"prompt is too long: {sizes}", TOO_LONG)
        return None
