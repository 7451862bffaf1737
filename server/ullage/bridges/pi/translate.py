"""Pi's events as ours. The bridge decides where a turn begins and ends."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from ullage.bridges.causes import CUT_SHORT, cause_of, failed_turn, readable
from ullage.bridges.pi.tools import describe
from ullage.bridges.rpc import Json
from ullage.bridges.tally import Tally
from ullage.domain.events import (
    Boundary,
    CompactionFailed,
    CompactionStarted,
    ContextCleared,
    Event,
    ModelResolved,
    Notice,
    Occupancy,
    Policy,
    Resumable,
    TextDelta,
    ToolUpdate,
    TurnEnded,
    Waiting,
    WindowReported,
)

_STATUS = re.compile(r"\b([45]\d\d)\b(?! tokens)")
_NO_LOGIN = re.compile("No API key|No model selected")
_DRAFTING = "Pi is writing a tool call"


def model_id(model: Json) -> str:
    return f"{model['provider']}/{model['id']}"


def failure(message: str) -> TurnEnded:
    """Pi gives a model's error as one string, with the HTTP status near its start."""
    status = _STATUS.search(message[:60])
    cause = cause_of(message, int(status[1]) if status else None)
    text = readable(message)
    if cause == "login" or _NO_LOGIN.search(text):
        cause, text = "login", text.partition("\n")[0]
    return failed_turn(text, cause, "Run `pi` in a terminal and use /login.")


class Translator:
    def __init__(self, cwd: Path, account: str) -> None:
        self.model: str | None = None
        self.error: str | None = None
        """Why the latest model request failed."""
        self._cwd = cwd
        self._account = account
        self._replies = self._requests = 0
        self._session_file: str | None = None
        self._announced: str | None = None

    def call_name(self, call: Json) -> str:
        """Some models number their calls afresh in each reply."""
        return f"{self._replies}:{call['toolCallId']}"

    def translate(self, kind: str, event: Json) -> Iterator[Event]:
        match kind:
            case "message_update":
                yield from self._delta(event["assistantMessageEvent"])
            case "message_end":
                yield from self._message(event["message"])
            case "tool_execution_start":
                yield describe(self.call_name(event), event["toolName"], event["args"], self._cwd)
            case "tool_execution_update":
                yield ToolUpdate(self.call_name(event), output=_text(event["partialResult"]))
            case "tool_execution_end":
                yield _finished_call(self.call_name(event), event)
            case "auto_retry_start" | "summarization_retry_scheduled":
                attempt = f"{event['attempt']} of {event['maxAttempts']}"
                yield Waiting(f"Pi is retrying ({attempt}): {readable(event['errorMessage'])}")
            case "compaction_start":
                yield CompactionStarted()
            case "compaction_end":
                yield from self._compacted(event)
            case "entry_appended" if event["entry"]["type"] == "usage":
                yield from self._bill(event["entry"])
            case "setStatus" if event["statusKey"] == "ullage:state":
                yield from self._state(json.loads(event["statusText"]))
            case "notify":
                yield Notice(event["message"])
            case "extension_error":
                name = Path(event["extensionPath"]).name
                yield Notice(f"Pi's extension {name} failed: {event['error']}")

    def _delta(self, delta: Json) -> Iterator[Event]:
        match delta["type"]:
            case "text_delta":
                yield TextDelta(delta["delta"], "assistant", str(self._replies))
            case "thinking_delta":
                yield TextDelta(delta["delta"], "thought", str(self._replies))
            case "toolcall_start":
                yield Waiting(_DRAFTING)

    def _message(self, message: Json) -> Iterator[Event]:
        match message["role"]:
            # Pi writes the session's file only once it holds a message.
            case "user" if self._session_file and self._session_file != self._announced:
                self._announced = self._session_file
                yield Resumable(self._session_file)
            case "assistant":
                yield from self._reply(message)
            case "toolResult":
                yield from self._bill(message, subagent=True)
            case "custom" if message["display"] and message["customType"] != "context-sentinel":
                yield Notice(_text(message))

    def _reply(self, message: Json) -> Iterator[Event]:
        self._replies += 1
        failed = message["stopReason"] == "error"
        self.error = message.get("errorMessage", "The model failed.") if failed else None
        request, tally = self._next_request(), _tally(message["usage"])
        if tally.input:
            yield tally.billed(request, self._other_model(message))
            yield tally.counters()
            yield Occupancy(tally.total, request=request)
        if message["stopReason"] == "length":
            yield Notice(CUT_SHORT)

    def _compacted(self, event: Json) -> Iterator[Event]:
        if result := event.get("result"):
            yield from self._bill(result)
            yield Boundary(result["summary"])
        else:
            reason = event.get("errorMessage") or "It was interrupted."
            yield CompactionFailed(readable(reason.removeprefix("Compaction failed: ")))

    def _bill(self, spender: Json, *, subagent: bool = False) -> Iterator[Event]:
        """For requests that are not part of the conversation, and so never move the meter."""
        if spender.get("usage") and (tally := _tally(spender["usage"])).input:
            yield tally.billed(self._next_request(), self._other_model(spender), subagent=subagent)

    def _other_model(self, spender: Json) -> str | None:
        model = f"{spender['provider']}/{spender['model']}" if "provider" in spender else None
        return None if model == self.model else model

    def _next_request(self) -> str:
        self._requests += 1
        return f"{self._account}-{self._requests}"

    def _state(self, state: Json) -> Iterator[Event]:
        if self._session_file not in (None, state.get("sessionFile")):
            yield ContextCleared()  # a user's extension moved Pi to another session
        self._session_file = state.get("sessionFile")
        if not (model := state.get("model")) or not (window := model.get("contextWindow")):
            return
        self.model = model_id(model)
        yield ModelResolved(self.model)
        yield WindowReported(window, "catalog")
        enabled, reserve = state["compaction"]["enabled"], state["compaction"]["reserveTokens"]
        if enabled and window > reserve:
            source = "Pi's window, less its compaction reserve"
            yield Policy(True, "Pi's settings", window - reserve, source, True, "everything")
        else:
            yield Policy(enabled, "Pi's settings")


def _finished_call(call: str, event: Json) -> ToolUpdate:
    details = event["result"].get("details")
    patch = details.get("patch") if isinstance(details, dict) else None
    return ToolUpdate(
        call,
        "failed" if event["isError"] else "completed",
        output=_text(event["result"]),
        diff=patch if isinstance(patch, str) else None,
    )


def _text(holder: Json) -> str:
    content = holder.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in content if block["type"] == "text")


def _tally(usage: Json) -> Tally:
    return Tally(
        uncached=usage["input"],
        cache_read=usage["cacheRead"],
        cache_write=usage["cacheWrite"],
        output=usage["output"],
        reasoning=usage.get("reasoning", 0),
        cost=usage["cost"]["total"],
    )
