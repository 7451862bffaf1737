"""Claude's conversation frames as events, in wire order and without I/O."""

from collections.abc import Callable, Iterable
from pathlib import Path

from ullage.bridges.claude import billing, endings, offers, tools
from ullage.bridges.claude.gauge import Gauge
from ullage.bridges.claude.subagents import Subagents
from ullage.bridges.interface import Host
from ullage.bridges.rpc import Json
from ullage.domain.events import (
    Boundary,
    CompactionFailed,
    CompactionStarted,
    ContextCleared,
    Event,
    Notice,
    Resumable,
    TextDelta,
    ToolUpdate,
)

_SYNTHETIC = "<synthetic>"


class Stream:
    def __init__(
        self, host: Host, gauge: Gauge, cwd: Path, context_changed: Callable[[], None]
    ) -> None:
        self.error_kind: str | None = None
        """What Claude called the running turn's API error."""
        self.summary: str | None = None
        """Of the compaction under way. A hook gives it before the boundary."""
        self._emit = host.emit
        self._gauge = gauge
        self._context_changed = context_changed
        self._cwd = cwd
        self._subagents = Subagents(cwd)
        self._message = ""
        self._usage: Json = {}
        self._streamed = False
        self._compacting = False
        self._session: str | None = None

    def take(self, frame: Json) -> None:
        kind, parent = frame["type"], frame.get("parent_tool_use_id")
        if parent:
            if kind == "assistant":
                self._emit_all(self._subagents.spoke(parent, frame["message"]))
        elif kind == "stream_event":
            self._stream_event(frame["event"])
        elif kind == "assistant":
            self._assistant(frame)
        elif kind == "user":
            self._user(frame)
        elif kind == "system":
            self._system(frame)
        elif kind == "result":
            self._compacting = False
            self._gauge.note_capacity(frame)
            self._emit_all(billing.turn_totals(frame))
        elif kind == "rate_limit_event":
            if (quota := billing.quota(frame["rate_limit_info"])).windows:
                self._emit(quota)
        elif kind == "conversation_reset":
            self._restart(ContextCleared())

    def _emit_all(self, events: Iterable[Event]) -> None:
        for event in events:
            self._emit(event)

    def _stream_event(self, event: Json) -> None:
        kind = event["type"]
        if kind == "content_block_delta":
            delta = event["delta"]
            if text := delta.get("text"):
                self._emit(TextDelta(text, "assistant", self._message))
            elif thought := delta.get("thinking"):
                self._emit(TextDelta(thought, "thought", self._message))
        elif kind == "message_start":
            self._message, self._usage, self._streamed = event["message"]["id"], {}, True
            # Its output count is a placeholder until the reply ends.
            self._count({**(event["message"].get("usage") or {}), "output_tokens": 0})
        elif kind == "message_delta":
            self._count(event.get("usage") or {})
            self._context_changed()

    def _count(self, usage: Json) -> None:
        self._usage |= {key: count for key, count in usage.items() if count}
        billed = billing.bill(self._message, self._usage)
        if billed.input:
            self._gauge.count(billed)
            self._emit(billed)

    def _assistant(self, frame: Json) -> None:
        message = frame["message"]
        if message["model"] == _SYNTHETIC:
            # The result repeats its text, and a compaction may send it again.
            self.error_kind = frame.get("error")
            return
        if message["id"] != self._message:
            # When streaming fails, Claude asks again for the reply in one piece.
            self._message, self._usage, self._streamed = message["id"], {}, False
            self._count(message.get("usage") or {})
            self._context_changed()
        for block in message["content"]:
            if block["type"] == "tool_use":
                self._tool(
                    tools.describe_use(block["id"], block["name"], block["input"], self._cwd)
                )
            elif not self._streamed and block["type"] == "text":
                self._emit(TextDelta(block["text"], "assistant", self._message))
            elif not self._streamed and block["type"] == "thinking":
                self._emit(TextDelta(block["thinking"], "thought", self._message))

    def _user(self, frame: Json) -> None:
        content = frame["message"]["content"]
        if isinstance(content, list) and not frame.get("isReplay"):
            for block in content:
                if block["type"] == "tool_result":
                    outcome = frame.get("tool_use_result")
                    self._tool(tools.describe_result(block, outcome, self._cwd))

    def _tool(self, update: ToolUpdate) -> None:
        self._subagents.follow(update)
        self._emit(update)

    def _system(self, frame: Json) -> None:
        match frame["subtype"]:
            case "init":
                if frame["session_id"] != self._session:
                    self._session = frame["session_id"]
                    self._emit(Resumable(frame["session_id"]))
                self._gauge.use_model(frame["model"])
            case "status":
                self._status(frame)
            case "compact_boundary":
                summary, self.summary, self._compacting = self.summary, None, False
                self._restart(Boundary(summary))
            case "api_retry":
                self._emit(endings.retrying(frame))
            case "task_progress" | "task_notification":
                self._emit_all(self._subagents.progressed(frame))
            case "commands_changed":
                self._emit(offers.commands(frame["commands"]))
            case "informational" if frame.get("level") != "info":
                self._emit(Notice(frame["content"]))

    def _status(self, frame: Json) -> None:
        if frame.get("status") == "compacting" and not self._compacting:
            self._compacting = True
            self._emit(CompactionStarted())
        elif frame.get("compact_result") == "failed":
            self._compacting = False
            self._emit(CompactionFailed(frame.get("compact_error") or "Claude gave no reason."))
        if mode := frame.get("permissionMode"):
            self._emit(offers.modes(mode))

    def _restart(self, event: Boundary | ContextCleared) -> None:
        self._gauge.forget()
        self._emit(event)
        self._context_changed()
