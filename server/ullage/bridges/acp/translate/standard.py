"""The standard protocol. A dialect overrides the parts in which its agent differs."""

import json
import re
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ullage.bridges.acp.translate.options import Options
from ullage.bridges.acp.translate.tools import ToolCalls, block_text
from ullage.bridges.causes import CUT_SHORT
from ullage.bridges.rpc import Json
from ullage.domain.errors import AgentError
from ullage.domain.events import (
    Boundary,
    Command,
    CommandsOffered,
    CompactionFailed,
    CompactionStarted,
    CostTotal,
    Counters,
    Event,
    ModelResolved,
    Notice,
    Occupancy,
    Offered,
    Setting,
    TextDelta,
    TurnEnded,
    WindowReported,
)

TurnKind = Literal["prompt", "command", "compaction"]

# Agents send a model's error as one chunk of reply, just before they fail the prompt.
_ERROR_CHUNK = re.compile(
    r"(API Error|HTTP \d{3}|API call failed|Error|Context length exceeded|\S+ request failed)"
    r"[^:\n]*: \S+ "
)
_LIMITS = {
    "max_tokens": CUT_SHORT,
    "max_turn_requests": "The agent stopped at its limit of model requests for one turn.",
}
_RESULT_COUNTS = {
    "inputTokens": "Input",
    "outputTokens": "Output",
    "thoughtTokens": "Reasoning",
    "cachedReadTokens": "Cache read",
    "cachedWriteTokens": "Cache write",
}


@dataclass
class Turn:
    kind: TurnKind
    sent: bool = False
    stopped: bool = False
    denied: bool = False
    compacted: bool = False
    compaction_failure: str | None = None
    withheld: list[TextDelta] = field(default_factory=list)
    """A compaction's chatter, or a chunk that may turn out to be an error."""

    @property
    def withheld_text(self) -> str:
        return "".join(delta.text for delta in self.withheld).strip()


def counters(scope: str, usage: Json, labels: dict[str, str]) -> list[Event]:
    values = tuple((label, usage[k]) for k, label in labels.items() if type(usage.get(k)) is int)
    return [Counters(scope, values)] if any(count for _, count in values) else []


class Translator:
    compact_commands: tuple[str, ...] = ("compact",)
    result_scope = "Latest prompt result"

    def __init__(self, title: str, cwd: Path, resume_id: str | None = None) -> None:
        self.title = title
        self.session_id = ""
        self.memo: Json = {}
        """What a dialect must still know after a resume. It travels inside the resume id."""
        if resume_id:
            has_memo = resume_id.startswith('["')
            self.session_id, self.memo = json.loads(resume_id) if has_memo else (resume_id, {})
        self.options = Options()
        self.tools = ToolCalls(cwd)
        self.commands: tuple[Command, ...] | None = None
        self.turn: Turn | None = None
        self._model: str | None = None
        self._offered: dict[Setting, Offered] = {}
        self._compactions: dict[str, str] = {}
        self._summaries: dict[str, str] = {}
        self._request: str | None = None
        self._new_request = False
        self._measures = True
        self._used: int | None = None

    @property
    def resume_id(self) -> str:
        return json.dumps([self.session_id, self.memo]) if self.memo else self.session_id

    @property
    def compact_command(self) -> str | None:
        names = (command.name for command in self.commands or ())
        return next((name for name in names if name in self.compact_commands), None)

    def is_command(self, text: str) -> bool:
        word = text.split(maxsplit=1)[:1]
        return any(word == [f"/{command.name}"] for command in self.commands or ())

    def opened(self, result: Json) -> list[Event]:
        self.options.read(result)
        return self.settings()

    def configured(self, setting: Setting, value: str, result: Json) -> list[Event]:
        self.options.choose(setting, value)
        self.options.read(result)
        return self.settings()

    def settings(self) -> list[Event]:
        """Whatever has changed in the settings since they were last reported."""
        events: list[Event] = []
        if (model := self.options.current("model")) and model != self._model:
            self._model = model
            events += self._on_model(model)
        offers = self.options.offers
        events += (offer for name, offer in offers.items() if offer != self._offered.get(name))
        self._offered = dict(offers)
        return events

    def notification(self, method: str, params: Json) -> list[Event]:
        if method != "session/update" or params.get("sessionId") != self.session_id:
            return []
        return self.update(params["update"])

    def update(self, update: Json) -> list[Event]:
        match update["sessionUpdate"]:
            case "agent_message_chunk":
                text = block_text(update["content"])
                return self._on_text(TextDelta(text, "assistant", update.get("messageId") or ""))
            case "agent_thought_chunk":
                text = block_text(update["content"])
                return self._on_text(TextDelta(text, "thought", update.get("messageId") or ""))
            case "tool_call" | "tool_call_update":
                return self._on_tool(update)
            case "usage_update":
                return self._on_usage(update)
            case "compaction_update":
                return self._on_compaction(update)
            case "compaction_summary_chunk":
                earlier = self._summaries.get(update["compactionId"], "")
                self._summaries[update["compactionId"]] = earlier + block_text(update["content"])
            case "available_commands_update":
                return self._on_commands(update["availableCommands"])
            case "config_option_update":
                self.options.read(update)
                return self.settings()
            case "current_mode_update":
                self.options.choose("mode", update["currentModeId"])
                return self.settings()
            case "notice":
                parts = (update.get(key) for key in ("title", "description"))
                return [Notice(text)] if (text := ": ".join(filter(None, parts))) else []
        return []

    def answered(self, call: Json, allowed: bool) -> list[Event]:
        """The user has decided on a permission request."""
        if self.turn and not allowed:
            self.turn.denied = True
        return []

    def begin(self, kind: TurnKind) -> Turn:
        self.turn = Turn(kind)
        self._new_request, self._measures = True, kind != "compaction"
        return self.turn

    def end(self, result: Json | AgentError) -> list[Event]:
        turn = self.turn
        assert turn is not None
        events = [] if isinstance(result, AgentError) else self._on_result(turn, result)
        if turn.kind == "compaction":
            events += self._end_compaction(turn, result)
        else:
            events += self._end_prompt(turn, result)
        self.turn, self._new_request = None, False
        self.tools.open.clear()
        return events

    def _on_model(self, model: str) -> list[Event]:
        return [ModelResolved(model)]

    def _on_text(self, delta: TextDelta) -> list[Event]:
        turn = self.turn
        if not delta.text:
            return []
        if turn and turn.kind == "compaction":
            turn.withheld.append(delta)
            return []
        events = self._on_output()
        if turn and delta.kind == "assistant" and _ERROR_CHUNK.match(f"{delta.text[:200]} "):
            turn.withheld.append(delta)
            return events
        return [*events, delta]

    def _on_tool(self, update: Json) -> list[Event]:
        events = self._on_output() if update["sessionUpdate"] == "tool_call" else []
        if shown := self.tools.update(update):
            self._new_request |= shown.state != "running"
            events.append(shown)
        return events

    def _on_output(self) -> list[Event]:
        """The model is speaking, so a withheld chunk was no error, and readings are real again."""
        if self.turn is None or self.turn.kind == "compaction":
            return []
        released: list[Event] = [*self.turn.withheld]
        self.turn.withheld, self._measures = [], True
        return released

    def _on_usage(self, update: Json) -> list[Event]:
        events: list[Event] = [WindowReported(int(update.get("size") or 0))]
        cost = update.get("cost") or {}
        if cost.get("currency") == "USD":
            events.append(CostTotal(self.session_id, float(cost["amount"])))
        used = int(update.get("used") or 0)
        # Between a compaction and the next model call, agents report the summary request's size,
        # or a figure without the system prompt and tools.
        if self._measures and used and used != self._used:
            if self._new_request:
                self._request, self._new_request = secrets.token_hex(8), False
            self._used = used
            basis: Literal["measured", "estimated"] = "measured" if self._request else "estimated"
            events.append(Occupancy(used, basis, self._request))
        return events

    def _on_compaction(self, update: Json) -> list[Event]:
        name, status = update["compactionId"], update.get("status")
        if status is None or self._compactions.get(name) in (status, "completed"):
            return []
        self._compactions[name] = status
        if status == "in_progress":
            self._measures = False
            return [CompactionStarted()]
        if status == "completed":
            streamed = self._summaries.pop(name, None)
            return self._boundary(block_text(update.get("summary")) or streamed)
        if status in ("failed", "cancelled"):
            return self._compaction_failed(update.get("error") or f"The compaction was {status}.")
        return []

    def _boundary(self, summary: str | None = None, *, inferred: bool = False) -> list[Event]:
        if self.turn:
            self.turn.compacted = True
        self._measures, self._new_request, self._used = False, True, None
        return [Boundary(summary, inferred)]

    def _compaction_failed(self, reason: str) -> list[Event]:
        if self.turn and self.turn.kind == "compaction":
            self.turn.compaction_failure = reason  # the turn's end reports it
            return []
        return [CompactionFailed(reason)]

    def _on_commands(self, listed: list[Json]) -> list[Event]:
        commands = tuple(
            Command(each["name"].removeprefix("/"), each.get("description")) for each in listed
        )
        if commands == self.commands:
            return []
        self.commands = commands
        return [CommandsOffered(tuple(filter(self._is_offered, commands)))]

    def _is_offered(self, command: Command) -> bool:
        return command.name not in self.compact_commands

    def _on_result(self, turn: Turn, result: Json) -> list[Event]:
        """Agents disagree on what these counts cover, so they are only shown."""
        return counters(self.result_scope, result.get("usage") or {}, _RESULT_COUNTS)

    def _end_prompt(self, turn: Turn, result: Json | AgentError) -> list[Event]:
        if isinstance(result, AgentError):
            failed = TurnEnded("failed", str(result), result.cause)
            return [TurnEnded("cancelled") if turn.stopped else failed]
        reason = result.get("stopReason")
        if reason == "cancelled" or (reason == "refusal" and turn.denied):
            ending = TurnEnded("cancelled")
        elif reason == "refusal":
            ending = TurnEnded("failed", f"{self.title} refused to go on with this prompt.")
        else:
            ending = TurnEnded("cancelled" if turn.stopped else "completed")
        return [*turn.withheld, *([Notice(_LIMITS[reason])] if reason in _LIMITS else []), ending]

    def _end_compaction(self, turn: Turn, result: Json | AgentError) -> list[Event]:
        if turn.compacted:
            return [TurnEnded("completed")]
        if turn.stopped:
            return [TurnEnded("cancelled")]
        if isinstance(result, AgentError):
            return [TurnEnded("failed", str(result), result.cause)]
        if reason := turn.compaction_failure or self._doubt_compaction(turn, result):
            return [TurnEnded("failed", reason)]
        return [*self._boundary(inferred=True), TurnEnded("completed")]

    def _doubt_compaction(self, turn: Turn, result: Json) -> str | None:
        """Why a compaction that signalled nothing cannot be assumed to have happened."""
        said = turn.withheld_text
        signals = self._compactions or re.match(r"(?i)error|failed|nothing|not enough", said)
        if signals or result.get("stopReason") != "end_turn" or _ERROR_CHUNK.match(said):
            return said or f"{self.title} did not compact the conversation."
        return None
