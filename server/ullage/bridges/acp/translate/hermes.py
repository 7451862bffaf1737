"""Hermes (0.19.0) estimates its reading from characters, and says much else only in prose."""

import re
import secrets

from ullage.bridges.acp.translate.failures import refusal
from ullage.bridges.acp.translate.standard import Translator, Turn
from ullage.bridges.acp.translate.tools import block_text
from ullage.bridges.causes import cause_of
from ullage.bridges.rpc import Json
from ullage.domain.errors import AgentError
from ullage.domain.events import (
    Billed,
    Command,
    ContextCleared,
    Event,
    ModelResolved,
    Occupancy,
    Policy,
    TextDelta,
    WindowReported,
)

_COMPRESSED = re.compile(r"Context compressed: (\d+) -> (\d+) messages(?:\s+~(\S+) -> ~(\S+))?")
_REAL_SAVING = 0.9
_MODEL = re.compile(r"^Model: (.+)\nProvider: (.+)$", re.MULTILINE)
_THRESHOLD = re.compile(r"threshold\W+~([\d,]*\d)")
_SHELL_RESULT = re.compile(r"terminal result\n- \*\*output:\*\* (.*)\n- \*\*exit_code:", re.DOTALL)
_TOTALS = ("inputTokens", "outputTokens", "cachedReadTokens")
_GUESSED_WINDOW = 256_000
"""What it reports for a model that it knows nothing about."""


class HermesTranslator(Translator):
    compact_commands = ("compact", "compress")
    result_scope = "Since the agent started"

    is_unsaved = False
    """The history was rewritten, and loading this session's id would bring back the old one."""
    _probe: list[str] | None = None
    _window = 0
    _trusts_window = False
    _has_system_prompt = False
    _totals = (0, 0, 0)

    @property
    def model(self) -> str:
        return (self.options.current("model") or "").partition(":")[2]

    def restarted(self) -> None:
        """A new process, or a new model, counts from zero and has yet to build a system prompt."""
        self._totals, self._has_system_prompt = (0, 0, 0), False

    def begin_probe(self) -> None:
        """The next reply is that of our own `/context`."""
        self._probe, self._trusts_window = [], False

    def end_probe(self) -> list[Event]:
        report, self._probe = "".join(self._probe or ()), None
        # It may have picked another provider than the one that it was given.
        if named := _MODEL.search(report):
            self.options.choose("model", f"{named[2]}:{named[1]}")
        events = self.settings()
        if threshold := _THRESHOLD.search(report):
            enabled = "Compression is disabled" not in report
            source = f"{self.title}, which does not say when it compacts"
            trigger = int(threshold[1].replace(",", ""))
            events.append(Policy(enabled, self.title, trigger, source, True, "everything"))
        return events

    def window(self, configured: Json) -> list[Event]:
        """`configured` is the `model` table of its settings, whose size outlives its model."""
        is_override = str(configured.get("context_length")) == str(self._window)
        self._trusts_window = not is_override or configured.get("default") == self.model
        return self._window_events()

    def update(self, update: Json) -> list[Event]:
        origin = ((update.get("_meta") or {}).get("hermes") or {}).get("sessionProvenance") or {}
        if origin.get("reason") != "compression":
            return super().update(update)
        # The only sign of an automatic compaction, and only with `compression.in_place` off.
        self.is_unsaved = True
        return self._boundary()

    def answered(self, call: Json, allowed: bool) -> list[Event]:
        """An edit's diff is only in its permission request, which has an id of its own."""
        events = super().answered(call, allowed)
        edits = [name for name, each in self.tools.open.items() if each.get("kind") == "edit"]
        if call.get("kind") == "edit" and edits:
            update = {"toolCallId": edits[-1], "content": call.get("content")}
            events += filter(None, [self.tools.update(update | {"approved": allowed})])
        return events

    def end(self, result: Json | AgentError) -> list[Event]:
        turn = self.turn
        assert turn is not None
        answered = isinstance(result, dict) and result.get("stopReason") == "end_turn"
        finished = self._finish_tools() if answered else []
        # A failed model call ends as a success. Only the missing counts tell them apart.
        is_counted = isinstance(result, dict) and result.get("usage")
        if answered and turn.kind == "prompt" and not is_counted:
            said = turn.withheld_text or f"{self.title} got no whole answer from the model."
            result = refusal(said, cause_of(said), self.title)
        return [*finished, *super().end(result)]

    def _on_model(self, model: str) -> list[Event]:
        self.restarted()
        self._trusts_window = False
        return [ModelResolved(self.model or model)]

    def _on_text(self, delta: TextDelta) -> list[Event]:
        if self._probe is not None:
            self._probe.append(delta.text)
            return []
        events = self._finish_tools()
        if self.turn and self.turn.kind != "prompt":
            if _has_shrunk(delta.text):
                self.is_unsaved = self._has_system_prompt = True
                return self._boundary()
            if delta.text.startswith("Conversation history cleared"):
                self.restarted()
                self.is_unsaved = True
                events.append(ContextCleared())
        return [*events, *super()._on_text(delta)]

    def _on_tool(self, update: Json) -> list[Event]:
        if update.get("kind") == "execute":
            text = block_text(update.get("content"))
            if update["sessionUpdate"] == "tool_call" and text.startswith("$ "):
                update = update | {"rawInput": {"command": text[2:]}}
            elif result := _SHELL_RESULT.match(text):
                update = update | {"content": None, "rawOutput": result[1]}
        return super()._on_tool(update)

    def _finish_tools(self) -> list[Event]:
        """It never reports the end of a read or an edit. They are over once the model goes on."""
        endings = [
            {"toolCallId": name, "status": "completed" if call.get("approved", True) else "failed"}
            for name, call in self.tools.open.items()
        ]
        return [*filter(None, map(self.tools.update, endings))]

    def _on_usage(self, update: Json) -> list[Event]:
        self._window = int(update["size"])
        events = self._window_events()
        if (turn := self.turn) and turn.sent:
            self._has_system_prompt |= turn.kind == "prompt"
            if self._has_system_prompt:
                request = secrets.token_hex(8) if turn.kind == "prompt" else None
                events.append(Occupancy(int(update["used"]), "estimated", request))
        return events

    def _window_events(self) -> list[Event]:
        if not self._trusts_window:
            return []
        is_guess = self._window == _GUESSED_WINDOW
        return [WindowReported(self._window, "static" if is_guess else "session")]

    def _is_offered(self, command: Command) -> bool:
        # The chat has its own queue, and these two would start turns that it cannot see.
        return command.name not in ("steer", "queue") and super()._is_offered(command)

    def _on_result(self, turn: Turn, result: Json) -> list[Event]:
        events = super()._on_result(turn, result)
        if usage := result.get("usage"):
            read, written, cached = totals = tuple(usage.get(name) or 0 for name in _TOTALS)
            before = self._totals if totals >= self._totals else (0, 0, 0)
            self._totals = (read, written, cached)
            grown = (read - before[0], written - before[1], cached - before[2])
            events.append(Billed(secrets.token_hex(8), *grown, run=True))
        return events

    def _doubt_compaction(self, turn: Turn, result: Json) -> str | None:
        said = turn.withheld_text
        return said if said and not _COMPRESSED.match(said) else f"{self.title} removed nothing."


def _has_shrunk(report: str) -> bool:
    """A summary that replaces a single message leaves the count as it was, so size counts too."""
    figures = _COMPRESSED.match(report)
    if figures is None:
        return False
    messages, kept, size, left = (int(n.replace(",", "")) for n in figures.groups("0"))
    return kept < messages or left < size * _REAL_SAVING
