"""Reconciles Claude's two accounts of its context: each request's counts, and its report.

The counts come free with the stream and are exact. The report has to be asked for, so it may
describe a model, a request or a cycle that has since been replaced.
"""

from dataclasses import dataclass

from ullage.bridges.claude import context
from ullage.bridges.interface import Host
from ullage.bridges.rpc import Json
from ullage.domain.events import Billed, ModelResolved, Occupancy, WindowReported

# Fewer than most text has, so that a doubtful line waits rather than arrives stale.
_CHARACTERS_PER_TOKEN = 3


@dataclass(frozen=True, slots=True)
class Moment:
    """When a report was asked for."""

    cycle: int
    model: str | None
    step: int


class Gauge:
    def __init__(self, host: Host) -> None:
        self.model: str | None = None
        self.knows_window = False
        self._host = host
        self._step = 0
        self._open_step: int | None = 0
        """The step whose occupancy a report may still refine."""
        self._counted: Occupancy | None = None
        self._capacity: int | None = None
        self._trigger: int | None = None
        self._latest: tuple[Json, int] | None = None
        """This model's latest report, and its cycle."""

    def now(self) -> Moment:
        return Moment(self._host.cycle, self.model, self._step)

    def use_model(self, model: str) -> None:
        if model != self.model:
            self.model, self.knows_window = model, False
            self._capacity = self._trigger = self._latest = None
            self._host.emit(ModelResolved(model))

    def count(self, billed: Billed) -> None:
        if billed.input:
            self.expect_estimate()
            self._counted = Occupancy(billed.input + billed.output, request=billed.request)
            self._host.emit(self._counted)

    def note_prompt(self) -> None:
        self._step += 1

    def expect_estimate(self) -> None:
        self._open_step = self._step = self._step + 1

    def forget(self) -> None:
        """The conversation was compacted or cleared."""
        self.expect_estimate()
        self._counted = self._latest = None

    def note_capacity(self, result: Json) -> None:
        models = result.get("modelUsage") or {}
        capacity = models.get(self.model, {}).get("contextWindow")
        if capacity and capacity != self._capacity:
            self._capacity = capacity
            self._show_breakdown()  # the turn's last report may have come before its result

    def take_report(self, report: Json, asked: Moment) -> None:
        model = report.get("model")
        if asked.model != self.model and model != self.model:
            return
        if model:
            self.use_model(model)
        if window := context.window(report):
            self.knows_window = True
            self._host.emit(window)
        policy = context.policy(report)
        self._trigger = policy.trigger
        self._host.emit(policy)
        if asked.step == self._step == self._open_step:
            self._open_step = None
            if self._step == 0:
                self._counted = context.restored_counts(report)
            self._host.emit(context.occupancy(report, self._counted, asked.cycle))
        self._latest = report, asked.cycle
        self._show_breakdown()

    def _show_breakdown(self) -> None:
        if self._latest:
            report, cycle = self._latest
            self._host.emit(context.breakdown(report, self._capacity, cycle))

    def do_without_report(self) -> None:
        if not self.knows_window and self._capacity:
            self._host.emit(WindowReported(self._capacity, "catalog"))

    def compacts_after(self, characters: int) -> bool:
        """Whether Claude will compact once this much more text has joined the context."""
        if self._counted is None or self._trigger is None:
            return False
        return self._counted.tokens + characters // _CHARACTERS_PER_TOKEN >= self._trigger
