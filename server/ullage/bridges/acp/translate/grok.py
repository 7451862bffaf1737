"""Grok (1.0.41) sends no `usage_update`: readings and compactions are in its own notifications."""

import secrets

from ullage.bridges.acp.translate.standard import Translator, Turn, counters
from ullage.bridges.rpc import Json
from ullage.bridges.tally import Tally
from ullage.domain.events import (
    Choice,
    Command,
    CompactionStarted,
    Event,
    Occupancy,
    Offered,
    Policy,
    TurnStarted,
    Waiting,
    WindowReported,
)

_CALL_COUNTS = {
    "input_tokens": "Input",
    "output_tokens": "Output",
    "cache_read_input_tokens": "Cache read",
    "reasoning_tokens": "Reasoning",
}
_TURN_COUNTS = {"inputTokens": "Input", "outputTokens": "Output"}
# It takes `session/set_mode`, but lists no modes.
_MODES = (
    Choice("default", "Default", "Asks before edits and risky commands"),
    Choice("plan", "Plan", "Explores and writes a plan before changing anything"),
)


class GrokTranslator(Translator):
    _own_turn: Turn | None = None
    _finished_prompt: str | None = None

    def opened(self, result: Json) -> list[Event]:
        self.options.offers["mode"] = Offered("mode", _MODES, "default")
        return super().opened(result)

    def limits(self, info: Json) -> list[Event]:
        """From `_x.ai/session/info`. Its `used` is at times an estimate, so it is left alone."""
        context = info["result"]["context"]
        window, percent = int(context["total"]), context.get("autoCompactThresholdPercent")
        if not percent:
            return [WindowReported(window)]
        source = f"{self.title}, at {percent}% of the window"
        policy = Policy(True, self.title, int(window * percent // 100), source, True, "everything")
        return [WindowReported(window), policy]

    def notification(self, method: str, params: Json) -> list[Event]:
        if (params.get("_meta") or {}).get("isReplay"):
            return []
        is_ours = params.get("sessionId") == self.session_id
        if method == "_x.ai/session_notification":
            update = params["update"]
            if update["sessionUpdate"] == "response_completed":
                return self._on_call(update.get("usage") or {}, is_ours)
            return self._on_vendor_update(update) if is_ours else []
        if method == "_x.ai/queue/changed" and is_ours:
            # A finished background command wakes Grok, which then runs a turn unasked.
            running = params.get("runningPromptId")
            if running not in (None, self._finished_prompt) and self.turn is None:
                self._own_turn = self.begin("prompt")
                self._own_turn.sent = True
                return [TurnStarted()]
        elif not is_ours and "toolCallId" in (params.get("update") or {}):
            self.tools.update(params["update"])  # a subagent's permission request refers to it
        return super().notification(method, params)

    def _on_call(self, usage: Json, is_ours: bool) -> list[Event]:
        names = ("input", "cache_read_input", "cache_creation_input", "output", "reasoning")
        fresh, read, written, output, reasoning = (usage.get(f"{n}_tokens") or 0 for n in names)
        tally = Tally(fresh, read, written, output, reasoning, cost=0)
        request = secrets.token_hex(8)
        if not tally.input:
            return []
        if not is_ours:
            return [tally.billed(request, subagent=True)]
        latest = counters("Latest call", usage, _CALL_COUNTS)
        return [*latest, tally.billed(request), Occupancy(tally.total, request=request)]

    def _on_vendor_update(self, update: Json) -> list[Event]:
        match update["sessionUpdate"]:
            case "auto_compact_started":
                return [CompactionStarted()]
            case "auto_compact_completed":
                return self._boundary()
            case "auto_compact_failed" | "auto_compact_cancelled":
                return self._compaction_failed(update.get("error") or "The compaction was stopped.")
            case "retry_state" if update.get("type") == "retrying":
                return [Waiting(f"Retry {update['attempt']} after: {update['reason']}")]
            case "turn_completed" if self.turn and self.turn is self._own_turn:
                return self.end({"stopReason": update.get("stop_reason"), "_meta": update})
        return []

    def _on_result(self, turn: Turn, result: Json) -> list[Event]:
        details = result.get("_meta") or {}
        self._finished_prompt = details.get("promptId")
        # A compaction's result repeats the previous turn's figures.
        usage = details.get("usage") or {}
        return counters("Turn", usage, _TURN_COUNTS) if turn.kind != "compaction" else []

    def _is_offered(self, command: Command) -> bool:
        # Only its own terminal shows what `/context` finds.
        return command.name != "context" and super()._is_offered(command)

    def _doubt_compaction(self, turn: Turn, result: Json) -> str | None:
        return turn.withheld_text or f"{self.title} did not compact the conversation."
