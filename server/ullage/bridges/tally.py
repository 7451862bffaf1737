"""One request's counts, from agents whose input figure leaves out the cache."""

from dataclasses import dataclass

from ullage.domain.events import Billed, Counters


@dataclass(frozen=True, slots=True)
class Tally:
    uncached: int
    cache_read: int
    cache_write: int
    output: int
    """Reasoning included."""
    reasoning: int
    cost: float
    """Zero stands for a model that has no prices."""

    @property
    def input(self) -> int:
        """Zero for a placeholder, a failed request, or an endpoint that reports no usage."""
        return self.uncached + self.cache_read + self.cache_write

    @property
    def total(self) -> int:
        return self.input + self.output

    def billed(self, request: str, model: str | None = None, *, subagent: bool = False) -> Billed:
        counts = (self.input, self.output, self.cache_read, self.cache_write)
        return Billed(request, *counts, self.cost or None, subagent, model)

    def counters(self) -> Counters:
        values = (
            ("Input", self.uncached),
            ("Output", self.output),
            ("Reasoning", self.reasoning),
            ("Cache read", self.cache_read),
            ("Cache write", self.cache_write),
        )
        return Counters("Latest message", values)
