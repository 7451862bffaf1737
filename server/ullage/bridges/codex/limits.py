"""Codex's window, prompt budget and compaction policy, from its catalog and configuration."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

from ullage.bridges.rpc import Json
from ullage.domain.events import BudgetReported, Event, Policy, WindowReported

_BUDGET_PERCENT = 95
_COMPACTS_AT_PERCENT = 90
_LIMIT = "model_auto_compact_token_limit"


@dataclass(frozen=True, slots=True)
class Size:
    window: int
    maximum: int
    budget_percent: int = _BUDGET_PERCENT

    @classmethod
    def of(cls, row: Json) -> Self:
        window = row["context_window"]
        percent = row.get("effective_context_window_percent") or _BUDGET_PERCENT
        return cls(window, row.get("max_context_window") or window, percent)


class Limits:
    def __init__(self, sizes: Mapping[str, Size], config: Json) -> None:
        self._sizes = sizes
        self._configured: int | None = config.get("model_context_window")
        limit = config.get(_LIMIT)
        self._limit: int | None = limit if limit and limit > 0 else None
        self._counts_added = config.get(f"{_LIMIT}_scope") == "body_after_prefix"

    def policy(self) -> Policy:
        """The trigger that Codex works out for itself is reported nowhere, so it stays unknown."""
        if self._limit is None:
            return Policy()
        return Policy(
            trigger=self._limit,
            trigger_source=f"{_LIMIT} in Codex's configuration",
            counts="added" if self._counts_added else "everything",
        )

    def budget(self, model: str) -> int | None:
        window = self._window(model)
        return window * self._sizes[model].budget_percent // 100 if window else None

    def expected(self, model: str) -> Iterator[Event]:
        """What holds for a model until Codex reports a request to it."""
        if (window := self._window(model)) and (budget := self.budget(model)):
            yield WindowReported(window, "catalog")
            yield BudgetReported(budget)

    def reported(self, model: str, budget: int) -> Iterator[Event]:
        configured = self._configured
        # An unlisted model has no known maximum, so the budget shows whether the setting held.
        if (
            model not in self._sizes
            and configured
            and configured * _BUDGET_PERCENT // 100 == budget
        ):
            yield WindowReported(configured, "catalog")
        yield BudgetReported(budget)

    def compacts_at(self, model: str, budget: int, cycle_began_at: int) -> int:
        """As observed in 0.177. Good enough to hold back a sentinel line, and never shown."""
        percent = size.budget_percent if (size := self._sizes.get(model)) else _BUDGET_PERCENT
        own = budget * _COMPACTS_AT_PERCENT // percent
        if self._limit is None:
            return own
        return min(own, self._limit + (cycle_began_at if self._counts_added else 0))

    def _window(self, model: str) -> int | None:
        size = self._sizes.get(model)
        return min(self._configured or size.window, size.maximum) if size else None
