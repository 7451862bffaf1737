"""A scripted reply made concrete for one request: its deltas, its calls and its counts."""

import json
import re
import secrets
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ullage.scripted.request import Request
from ullage.scripted.scales import Scales, tokens
from ullage.scripted.steps import Call, Reply, Shell

_SHELL_TOOL = re.compile(r"bash|shell(_command)?|exec_command|(run_)?terminal\w*", re.IGNORECASE)
_WORD = re.compile(r"\s*\S+\s*|\s+")


class ScriptError(Exception):
    """The script asks for something that this request does not allow."""


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


@dataclass
class Answer:
    request: Request
    reply: Reply
    deltas: list[str]
    calls: dict[str, Call]
    """By call id."""
    reports_usage: bool = True
    flush: Callable[[], None] = lambda: None

    @property
    def text(self) -> str:
        return "".join(self.deltas)

    @property
    def thoughts(self) -> list[str]:
        return _WORD.findall(self.reply.thinking)

    @property
    def reasoning_tokens(self) -> int:
        return tokens(self.reply.thinking)

    def stream(self) -> Iterator[str]:
        """The text's deltas, with the pauses that the script asks for."""
        for delta in self.deltas:
            if self.reply.pace:
                self.flush()
                time.sleep(self.reply.pace)
                self.request.delta_times.append(time.time())
            yield delta
        if self.reply.stall:
            self.flush()
            self.reply.stall.wait()
        if self.reply.cut:
            raise ConnectionAbortedError
        self.request.finished = True


def arguments_text(call: Call) -> str:
    return call.arguments if isinstance(call.arguments, str) else json.dumps(dict(call.arguments))


def compose(reply: Reply, request: Request, scales: Scales) -> Answer:
    """Also enters the reply's counts in the log, and its weight on the scales."""
    calls = {new_id("call"): _resolve(call, request) for call in reply.calls}
    answer = Answer(request, reply, _deltas(reply, request), calls)
    if reply.input_tokens is not None:
        request.input_tokens = reply.input_tokens
    written = tokens(answer.text + "".join(map(arguments_text, calls.values())))
    written += answer.reasoning_tokens
    weight = reply.weight
    if reply.fill_to is not None:
        weight = reply.fill_to - request.input_tokens - written
        if weight < 0:
            raise ScriptError(f"The context is already past fill_to={reply.fill_to}.")
    request.output_tokens = written + weight
    if reply.weight_as_text:
        answer.deltas.append(padding(weight))
        weight = 0
    request.cached_tokens = round(request.input_tokens * reply.cached)
    request.cache_written_tokens = round(request.input_tokens * reply.cache_written)
    request.signature = secrets.token_hex(24) if reply.thinking else None
    for n, (call_id, call) in enumerate(calls.items()):
        scales.add_call(call_id, reply=0 if n else weight, result=call.weight)
    if not calls:
        scales.add_text(answer.text, weight)
    return answer


def _deltas(reply: Reply, request: Request) -> list[str]:
    if not reply.text and not reply.calls:
        reply = replace(reply, text=f"This is reply {secrets.token_hex(4)}.")
    deltas = _WORD.findall(reply.text) if isinstance(reply.text, str) else list(reply.text)
    if reply.pad:
        deltas.append(padding(reply.pad))
    if request.kind == "summary" and "<summary>" in request.prompt:
        return ["<summary>", *deltas, "</summary>"]
    return deltas


def padding(size: int) -> str:
    """Text of `size` tokens, varied because some agents cut off a reply that repeats itself."""
    return "".join(f" {secrets.token_hex(4)[:7]}" for _ in range(size // 2))


def _resolve(call: Call | Shell, request: Request) -> Call:
    if isinstance(call, Call):
        return call
    name = next(filter(_SHELL_TOOL.fullmatch, request.tools), None)
    if name is None:
        raise ScriptError(f"The agent offers no shell tool, only {sorted(request.tools)}.")
    schema = request.tools[name]
    properties = schema.get("properties", {})
    key = "cmd" if "cmd" in properties else "command"
    as_list = properties.get(key, {}).get("type") == "array"
    arguments = dict.fromkeys(schema.get("required", ()), "Run a command")
    command = {key: ["sh", "-c", call.command] if as_list else call.command}
    return Call(name, {**arguments, **command, **call.arguments}, call.weight)
