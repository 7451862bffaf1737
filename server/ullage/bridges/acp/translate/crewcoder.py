"""CrewCoder (0.6.1) reports once a turn, in totals that run on across restarts."""

import secrets
from typing import NamedTuple

from ullage.bridges.acp.translate.standard import Translator, Turn, counters
from ullage.bridges.rpc import Json
from ullage.domain.errors import AgentError
from ullage.domain.events import (
    Billed,
    CompactionStarted,
    Event,
    ModelResolved,
    Occupancy,
    WindowReported,
)

_SESSION_COUNTS = {
    "inputTokens": "Input",
    "outputTokens": "Output",
    "totalTokens": "Total",
    "cachedInputTokens": "Cached input",
    "cacheWriteTokens": "Cache write",
    "reasoningTokens": "Reasoning",
}
_TOTALS = ("inputTokens", "outputTokens", "cachedInputTokens", "cacheWriteTokens", "turns")


class _Growth(NamedTuple):
    input: int
    output: int
    cache_read: int
    cache_write: int
    calls: int


class CrewCoderTranslator(Translator):
    def opened(self, result: Json) -> list[Event]:
        self.options.read(result)
        # `currentModelId` names the first entry for any model outside the list.
        self.options.choose("model", None)
        return self.settings()

    def update(self, update: Json) -> list[Event]:
        if update["sessionUpdate"] != "_crewcoder/compaction_update":
            return super().update(update)
        status, name = update.get("status"), update.get("compactionId")
        if status == "started":
            return [CompactionStarted()] if update.get("phase", "requested") == "requested" else []
        if status != "completed" or update.get("phase") == "skipped":
            return self._compaction_failed(update.get("message") or "Nothing was compacted.")
        if name and name in self._compactions:
            return []
        self._compactions[name or ""] = status
        return self._boundary(update.get("summary"))

    def end(self, result: Json | AgentError) -> list[Event]:
        """The result of `session/compact` is as good a signal as the update that it repeats."""
        is_unseen = self.turn and self.turn.kind == "compaction" and not self.turn.compacted
        if is_unseen and isinstance(result, dict) and result.get("compacted"):
            return [*self._boundary(result.get("summary")), *super().end(result)]
        return super().end(result)

    def _on_model(self, model: str) -> list[Event]:
        return [ModelResolved(_name(model) or model)]

    def _on_result(self, turn: Turn, result: Json) -> list[Event]:
        usage = (result.get("_meta") or {}).get("crewcoder/usage") or result.get("usage")
        if not usage:
            return []
        grown = self._growth(usage.get("byModel") or {"": usage})
        if len(grown) == 1 and "" not in grown:
            self.options.choose("model", next(iter(grown)))
        events = [*self.settings(), *self._window(usage.get("contextWindow"))]
        events += counters("Latest context", usage, {"lastInputTokens": "Input"})
        events += counters("Session", usage, _SESSION_COUNTS)
        request = secrets.token_hex(8)
        hidden = calls = output = 0
        for model, growth in grown.items():
            # On its Anthropic backend no input figure includes the cache.
            is_net = (usage.get("byModel") or {}).get(model, {}).get("providerId") == "anthropic"
            cache = growth.cache_read + growth.cache_write if is_net else 0
            counts = (growth.input + cache, growth.output, growth.cache_read, growth.cache_write)
            events.append(
                Billed(f"{request} {model}", *counts, model=_name(model), run=growth.calls != 1)
            )
            hidden, calls, output = hidden + cache, calls + growth.calls, output + growth.output
        last = usage.get("lastInputTokens")
        if last and grown and hidden and calls != 1:
            events.append(Occupancy(last, "estimated", request, new_output=output))
        elif last and grown:
            events.append(Occupancy(last + hidden, request=request))
        return events

    def _growth(self, by_model: Json) -> dict[str, _Growth]:
        known = self.memo.setdefault("totals", {})
        grown = {}
        for model, usage in by_model.items():
            now = [usage.get(name) or 0 for name in _TOTALS]
            before = known.get(model, [0] * len(_TOTALS))
            known[model] = now
            if now != before:
                grown[model] = _Growth(*(max(a - b, 0) for a, b in zip(now, before, strict=True)))
        return grown

    def _window(self, size: int | None) -> list[Event]:
        """After a switch to a model that it does not know, it repeats the old model's window."""
        model = self.options.current("model")
        owner, known = self.memo.get("window", (model, None))
        if not size or (size == known and owner != model):
            return []
        self.memo["window"] = (model, size)
        return [WindowReported(size)]

    def _doubt_compaction(self, turn: Turn, result: Json) -> str | None:
        return "Nothing was compacted: the conversation is still small."


def _name(model: str) -> str | None:
    return model.partition(":")[2] or None
