"""The events of one session and its subagents, as ours.

Each model request is an assistant message of its own, called a step here. After an error or an
abort OpenCode goes idle twice, first with the step still open, so only the second one counts.
"""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from ullage.bridges.causes import CUT_SHORT, cause_of, failed_turn
from ullage.bridges.opencode.catalog import model_name
from ullage.bridges.opencode.tools import tool_update
from ullage.bridges.rpc import Json
from ullage.bridges.tally import Tally
from ullage.domain.events import (
    Boundary,
    CompactionFailed,
    CompactionStarted,
    Event,
    ModelResolved,
    Notice,
    Occupancy,
    Resumable,
    TextDelta,
    ToolUpdate,
    TurnEnded,
    TurnStarted,
    Waiting,
)

_PROGRESS_LINES = 20


class Translator:
    """Yields `TurnStarted` and `TurnEnded` for each of OpenCode's runs, whoever began it."""

    def __init__(self, cwd: Path) -> None:
        self.session = ""
        self.is_running = False
        self.is_compacting = False
        self.error: Json | None = None
        self.follows: tuple[str, ...] = ()
        """The messages that the newest step's request may end with."""
        self.has_made_request = False
        self._cwd = cwd
        self._is_announced = False
        self._step: Json = {}
        self._speakers: dict[str, Literal["assistant", "thought"]] = {}
        self._diffs: dict[str, str] = {}
        self._summary: dict[str, str] = {}
        self._subagent_models: dict[str, str] = {}
        self._subagent_progress: dict[str, tuple[str, deque[str]]] = {}

    def translate(self, kind: str, event: Json) -> Iterator[Event]:
        if event["sessionID"] != self.session:
            yield from self._subagent(kind, event)
            return
        match kind:
            case "message.part.delta" if event["partID"] in self._speakers:
                yield TextDelta(event["delta"], self._speakers[event["partID"]], event["partID"])
            case "permission.asked" if event.get("tool") and "diff" in event["metadata"]:
                self._diffs[event["tool"]["callID"]] = event["metadata"]["diff"]
            case "message.part.updated":
                yield from self._part(event["part"])
            case "message.updated":
                yield from self._message(event["info"])
            case "session.status":
                yield from self._status(event["status"])
            case "session.error":
                self.error = event.get("error")
            case "session.compacted":
                self.is_compacting = False
                yield Boundary("\n\n".join(self._summary.values()).strip() or None)

    def finish(self, ending: TurnEnded | None = None) -> Iterator[Event]:
        """End the run. What OpenCode reported about it wins over `ending`."""
        ending = ending_of(self.error) if self.error else ending or TurnEnded("completed")
        if self.is_compacting:
            yield CompactionFailed(ending.error or "It was interrupted.")
        self.is_running = self.is_compacting = False
        self.error = None
        for table in (self._diffs, self._speakers, self._subagent_models, self._subagent_progress):
            table.clear()
        yield ending

    def _status(self, status: Json) -> Iterator[Event]:
        is_step_open = bool(self._step) and not self._step["time"].get("completed")
        if status["type"] == "idle":
            if self.is_running and not is_step_open:
                yield from self.finish()
            return
        if not self.is_running:
            self.is_running = True
            self._step = {}
            yield TurnStarted()
        if status["type"] == "retry":
            yield Waiting(
                f"OpenCode is retrying (attempt {status['attempt']}): {status['message']}"
            )

    def _message(self, message: Json) -> Iterator[Event]:
        if message["role"] == "user":
            if not self._is_announced:
                self._is_announced = True
                yield Resumable(self.session)
            return
        if message["id"] != self._step.get("id"):
            if message["time"].get("completed"):
                return
            self.follows = (self._step.get("id", ""), message["parentID"])
            self.error = None  # OpenCode has recovered, as it does from an overflow by compacting
        self._step = message
        self.error = message.get("error") or self.error

    def _part(self, part: Json) -> Iterator[Event]:
        if part["type"] == "compaction" and not self.is_compacting:
            self.is_compacting, self._summary = True, {}
            yield CompactionStarted()
        if part["messageID"] != self._step.get("id"):
            return
        is_summary = self._step.get("summary")
        match part["type"]:
            case "text" if is_summary:
                self._summary[part["id"]] = part["text"]
            case "step-finish" if is_summary and (tally := _tally(part)).input:
                yield tally.billed(part["messageID"], model_name(self._step))
            case _ if is_summary:
                pass
            case "text" | "reasoning":
                self._speakers[part["id"]] = "assistant" if part["type"] == "text" else "thought"
            case "tool" if not part["state"].get("time", {}).get("compacted"):
                yield self._tool(part)
            case "step-start":
                self.has_made_request = True
                yield ModelResolved(model_name(self._step))
            case "step-finish":
                yield from self._step_finished(part)

    def _tool(self, part: Json) -> Event:
        if part["state"]["status"] == "pending":
            return Waiting("OpenCode is writing a tool call")
        call = tool_update(part, self._cwd, self._diffs.get(part["callID"]))
        if call.kind == "agent" and (child := part["state"].get("metadata", {}).get("sessionId")):
            if call.state == "running":
                self._subagent_progress.setdefault(
                    child, (call.call, deque(maxlen=_PROGRESS_LINES))
                )
            else:
                self._subagent_progress.pop(child, None)
        return call

    def _step_finished(self, part: Json) -> Iterator[Event]:
        if (tally := _tally(part)).input:
            yield tally.billed(part["messageID"])
            yield tally.counters()
            yield Occupancy(tally.total, request=part["messageID"], after_tools=True)
        if part["reason"] == "length":
            yield Notice(CUT_SHORT)

    def _subagent(self, kind: str, event: Json) -> Iterator[Event]:
        """A subagent is billed, and its calls are listed under the one that started it."""
        session = event["sessionID"]
        if kind == "message.updated" and event["info"]["role"] == "assistant":
            self._subagent_models[session] = model_name(event["info"])
        if kind != "message.part.updated":
            return
        part = event["part"]
        if part["type"] == "step-finish" and (tally := _tally(part)).input:
            model = self._subagent_models.get(session)
            yield tally.billed(part["messageID"], model, subagent=True)
        elif part["type"] == "tool" and session in self._subagent_progress:
            call, lines = self._subagent_progress[session]
            title = tool_update(part, self._cwd).title or ""
            if part["state"]["status"] == "running" and title not in lines:
                lines.append(title)
                yield ToolUpdate(call, output="\n".join(lines))


def broken_compaction(messages: list[Json]) -> list[str]:
    """What a failed compaction left behind. OpenCode would retry it in place of the next prompt."""
    summaries = [each["info"] for each in messages if each["info"].get("summary") is True]
    done = {each["parentID"] for each in summaries if each.get("finish") and not each.get("error")}
    requests = [
        each["info"]["id"]
        for each in messages
        if each["info"]["id"] not in done
        and any(part["type"] == "compaction" for part in each["parts"])
    ]
    return [each["id"] for each in summaries if each["parentID"] in requests] + requests


def ending_of(error: Json) -> TurnEnded:
    name, data = error["name"], error.get("data") or {}
    if name == "MessageAbortedError":
        return TurnEnded("cancelled")
    message = str(data.get("message") or name).partition("\n    at ")[0]
    if name == "ContextOverflowError":
        return TurnEnded("failed", message, "overflow")
    cause = "login" if name == "ProviderAuthError" else cause_of(message, data.get("statusCode"))
    return failed_turn(message, cause, "Run `opencode auth login` in a terminal.")


def _tally(part: Json) -> Tally:
    tokens = part["tokens"]
    return Tally(
        uncached=tokens["input"],
        cache_read=tokens["cache"]["read"],
        cache_write=tokens["cache"]["write"],
        output=tokens["output"] + tokens["reasoning"],
        reasoning=tokens["reasoning"],
        cost=part["cost"],
    )
