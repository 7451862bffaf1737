"""Sorts Codex's usage events into readings, estimates, bills and repeats."""

from collections.abc import Iterator

from ullage.bridges.codex.limits import Limits
from ullage.bridges.rpc import Json
from ullage.domain.events import Billed, Boundary, Counters, Event, ModelResolved, Occupancy

_COUNTERS = {
    "inputTokens": "Input",
    "outputTokens": "Output",
    "cachedInputTokens": "Cached input",
    "reasoningOutputTokens": "Reasoning",
}


class Gauge:
    def __init__(self, limits: Limits) -> None:
        self.model = ""
        self._limits = limits
        self._totals: dict[str, int] = {}
        self._budget: int | None = None
        self._tokens = 0
        self._cycle_began_at = 0
        self._estimate = 0

    def use_model(self, model: str) -> Iterator[Event]:
        if model != self.model:
            self.model, self._budget = model, self._limits.budget(model)
            yield ModelResolved(model)
            yield from self._limits.expected(model)

    def request(self, thread: str, usage: Json) -> Iterator[Event]:
        """Usage from a running turn of the chat's own thread."""
        if billed := self._bill(thread, usage):
            last = usage["last"]
            yield from self._follow_budget(usage)
            self._tokens = last["totalTokens"]
            self._cycle_began_at = self._cycle_began_at or billed.input
            yield Occupancy(self._tokens, request=billed.request, after_tools=True)
            yield billed
            counts = ((label, last[key]) for key, label in _COUNTERS.items() if key in last)
            yield Counters("Latest request", tuple(counts))

    def restored(self, thread: str, usage: Json) -> Iterator[Event]:
        """The last usage again, as a resume replays it. It was billed when it was new."""
        self._totals[thread] = usage["total"]["totalTokens"]
        if self._budget is None:  # otherwise it may be that of an earlier model or setting
            yield from self._follow_budget(usage)
        if not _marks_overflow(usage):
            self._tokens = usage["last"]["totalTokens"]
            yield Occupancy(
                self._tokens, "measured" if usage["last"]["inputTokens"] else "estimated"
            )

    def subagent(self, thread: str, usage: Json, model: str | None) -> Iterator[Event]:
        if billed := self._bill(thread, usage, subagent=True, model=model):
            yield billed

    def during_compaction(self, thread: str, usage: Json) -> Iterator[Event]:
        """The summary's own request is only billed. The estimate comes before the boundary."""
        last = usage["last"]
        self._estimate = 0 if last["inputTokens"] or _marks_overflow(usage) else last["totalTokens"]
        if billed := self._bill(thread, usage):
            yield billed

    def compacted(self) -> Iterator[Event]:
        self._tokens, self._estimate, self._cycle_began_at = self._estimate, 0, 0
        yield Boundary()
        if self._tokens:
            yield Occupancy(self._tokens, "estimated")

    def foresee(self, tokens: int) -> None:
        """A request's size, known before Codex reports it as usage."""
        self._tokens = tokens

    @property
    def about_to_compact(self) -> bool:
        if self._budget is None:
            return False
        return self._tokens >= self._limits.compacts_at(
            self.model, self._budget, self._cycle_began_at
        )

    def _follow_budget(self, usage: Json) -> Iterator[Event]:
        if (budget := usage.get("modelContextWindow")) and budget != self._budget:
            self._budget = budget
            yield from self._limits.reported(self.model, budget)

    def _bill(
        self, thread: str, usage: Json, subagent: bool = False, model: str | None = None
    ) -> Billed | None:
        """None unless this is a new request: a repeat leaves the running total where it was."""
        last, total = usage["last"], usage["total"]["totalTokens"]
        repeated, self._totals[thread] = self._totals.get(thread) == total, total
        if repeated or not last["inputTokens"]:
            return None
        counts = (last["inputTokens"], last["outputTokens"], last.get("cachedInputTokens") or 0)
        written = last.get("cacheWriteInputTokens") or 0
        return Billed(f"{thread}:{total}", *counts, written, subagent=subagent, model=model)


def _marks_overflow(usage: Json) -> bool:
    """When the API refuses a prompt as too long, Codex overwrites its total with the budget."""
    total = usage["total"]
    return not total["inputTokens"] and total["totalTokens"] == usage.get("modelContextWindow")
