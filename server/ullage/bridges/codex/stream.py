"""Codex's notifications as events, in wire order and without I/O.

Subagents share the connection. Of their threads only the bills and the proposed edits are kept.
"""

from collections.abc import Callable, Iterable
from pathlib import Path

from ullage.bridges.codex import endings, items
from ullage.bridges.codex.gauge import Gauge
from ullage.bridges.rpc import Json
from ullage.domain.events import (
    CompactionFailed,
    CompactionStarted,
    Event,
    Notice,
    Quota,
    QuotaWindow,
    Resumable,
    TextDelta,
    ToolUpdate,
    TurnStarted,
    Waiting,
)

_LIVE_OUTPUT_CHARACTERS = 8_000


class Stream:
    def __init__(self, emit: Callable[[Event], None], gauge: Gauge, cwd: Path) -> None:
        self.thread: str | None = None
        self.turn: str | None = None
        self.expects_turn = False
        """We have asked for a turn that has not begun."""
        self.edits: dict[str, ToolUpdate] = {}
        """Patches under way. A request to approve one does not carry its diff."""
        self.commands: set[str] = set()
        """The shell calls of the latest turn."""
        self._emit = emit
        self._gauge = gauge
        self._cwd = cwd
        self._compacting = False
        self._resumable = False
        self._streamed: str | None = None
        self._outputs: dict[str, str] = {}
        self._subagent_models: dict[str, str | None] = {}
        self._quotas: dict[str | None, tuple[QuotaWindow, ...]] = {}

    def take(self, method: str, params: Json) -> None:
        thread = params.get("threadId")
        if thread is None:
            self._general(method, params)
        elif thread != self.thread and self.thread is not None:
            self._subagent(thread, method, params)
        elif method in ("item/agentMessage/delta", "item/plan/delta"):
            self._streamed = params["itemId"]
            self._emit(TextDelta(params["delta"], "assistant", params["itemId"]))
        else:
            self._own(thread, method, params)

    def emit_all(self, events: Iterable[Event]) -> None:
        for event in events:
            self._emit(event)

    def _own(self, thread: str, method: str, params: Json) -> None:
        match method:
            case "item/reasoning/summaryTextDelta" | "item/reasoning/textDelta":
                self._emit(TextDelta(params["delta"], "thought", params["itemId"]))
            case "item/reasoning/summaryPartAdded" if params["summaryIndex"]:
                self._emit(TextDelta("\n\n", "thought", params["itemId"]))
            case "item/commandExecution/outputDelta" if params["itemId"] in self._outputs:
                call = params["itemId"]
                output = (self._outputs[call] + params["delta"])[-_LIVE_OUTPUT_CHARACTERS:]
                self._outputs[call] = output
                self._emit(ToolUpdate(call, output=output))
            case "item/started" | "item/completed":
                self._item(params["item"], finished=method == "item/completed")
            case "thread/tokenUsage/updated":
                self.emit_all(self._usage(thread, params["turnId"], params["tokenUsage"]))
            case "turn/started":
                self._begin(thread, params["turn"]["id"])
            case "turn/completed":
                self._end(params["turn"])
            case "turn/plan/updated":
                self._emit(items.describe_plan(params))
            case "error" if params.get("willRetry"):
                self._emit(Waiting(endings.error_text(params["error"])))
            case "model/rerouted":
                self._emit(Notice(f"Codex sent this request to {params['toModel']}."))
            case _:
                self._general(method, params)

    def _general(self, method: str, params: Json) -> None:
        match method:
            case "account/rateLimits/updated":
                limits = params["rateLimits"]
                if windows := endings.quota_windows(limits):
                    self._quotas[limits.get("limitId")] = windows
                    self._emit(Quota(sum(self._quotas.values(), ())))
            case "warning" | "guardianWarning":
                self._emit(Notice(params["message"]))
            case "mcpServer/startupStatus/updated" if params.get("error"):
                self._emit(Notice(params["error"]))

    def _subagent(self, thread: str, method: str, params: Json) -> None:
        if method == "thread/tokenUsage/updated":
            model = self._subagent_models.get(thread)
            self.emit_all(self._gauge.subagent(thread, params["tokenUsage"], model))
        elif method in ("item/started", "item/completed"):
            self._track(params["item"], finished=method == "item/completed")

    def _usage(self, thread: str, turn: str, usage: Json) -> Iterable[Event]:
        if turn != self.turn:
            return self._gauge.restored(thread, usage)
        if self._compacting:
            return self._gauge.during_compaction(thread, usage)
        return self._gauge.request(thread, usage)

    def _item(self, item: Json, finished: bool) -> None:
        kind = item["type"]
        if kind == "contextCompaction":
            self._compacting = not finished
            self.emit_all(self._gauge.compacted() if finished else [CompactionStarted()])
        elif kind in ("agentMessage", "plan"):
            if finished and item["id"] != self._streamed and item["text"]:
                self._emit(TextDelta(item["text"], "assistant", item["id"]))
        elif update := self._track(item, finished):
            if finished:
                self._outputs.pop(update.call, None)
            elif update.kind == "shell":
                self._outputs[update.call] = ""
                self.commands.add(update.call)
            self._emit(update)

    def _track(self, item: Json, finished: bool) -> ToolUpdate | None:
        for thread in item.get("receiverThreadIds") or (item.get("agentThreadId"),):
            if thread and item.get("model"):
                self._subagent_models[thread] = item["model"]
        update = items.describe_item(item, finished, self._cwd)
        if finished:
            self.edits.pop(item["id"], None)
        elif update and update.kind == "edit":
            self.edits[update.call] = update
        return update

    def _begin(self, thread: str, turn: str) -> None:
        if not self.expects_turn and self.turn is None:
            self._emit(TurnStarted())
        self.turn, self.expects_turn, self.commands = turn, False, set()
        if not self._resumable:
            # A thread that never had a turn cannot be resumed.
            self._resumable = True
            self._emit(Resumable(thread))

    def _end(self, turn: Json) -> None:
        if self.turn is None and not self.expects_turn:
            return
        # A prompt that crossed with a turn of Codex's own has joined it.
        ending, self.turn, self.expects_turn = endings.ending(turn), None, False
        # A compaction that fails or is stopped leaves its item open.
        if self._compacting and ending.error:
            self._emit(CompactionFailed(ending.error))
        self._compacting = False
        self._emit(ending)
