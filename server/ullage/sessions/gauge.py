"""Feeds the pure usage rules, and saves and shows what they conclude."""

import time
from collections.abc import Iterable
from dataclasses import replace

from ullage.bridges.interface import Capabilities
from ullage.domain import growth, ledger, meter, sentinel, usage
from ullage.domain.events import (
    Billed,
    BillingEvent,
    Choice,
    ContextEvent,
    CostTotal,
    Counters,
    Event,
    ModelResolved,
    Quota,
)
from ullage.domain.history import Landmark
from ullage.domain.meter import Meter
from ullage.domain.transcript import Item, ItemState, Tally, headline
from ullage.domain.usage import Compaction, CompactionStatus, Trigger, Usage
from ullage.sessions.journal import Journal
from ullage.sessions.outlet import Outlet
from ullage.sessions.thread import Thread
from ullage.sessions.timer import Timer
from ullage.sessions.workspace import Workspace

_MERGE_SECONDS = 0.05
_LABEL_LENGTH = 80


class Gauge:
    def __init__(
        self, journal: Journal, thread: Thread, outlet: Outlet, workspace: Workspace
    ) -> None:
        self.line: Item | None = None
        """The item of the sentinel line that is waiting."""
        self._journal = journal
        self._thread = thread
        self._outlet = outlet
        self._workspace = workspace
        self._shown: Usage | None = None
        self._timer = Timer(self.flush)

    @property
    def usage(self) -> Usage:
        return self._journal.state.usage

    @property
    def current(self) -> Usage:
        """With today's settings applied, which a chat that we only read cannot store."""
        return replace(self.usage, meter=self._with_setting(self.usage.meter, self._holder))

    def context(self, event: ContextEvent, capabilities: Capabilities) -> None:
        may_infer = not (capabilities.signals_every_compaction or capabilities.stateless)
        moved, effect = usage.step(self.usage, event, time.time(), may_infer)
        if effect and (entry := usage.log_entry(moved, self._holder)):
            self._journal.log(entry)
        if effect == "inferred":
            moved = replace(moved, compaction=Compaction("inferred", "automatic", time.time()))
        self._set(moved, at_once=effect is not None)
        if effect == "inferred" and moved.compaction:
            self._outlet.compaction(moved.compaction)
            self._thread.add(Item("notice", "The context shrank: a compaction is inferred."))
        if effect and moved.meter.model and not moved.meter.windows:
            self._workspace.spawn(self.consult_catalog, capabilities)

    def billing(self, event: BillingEvent, capabilities: Capabilities, model: str | None) -> None:
        book = self.usage.ledger
        match event:
            case Counters():
                book = replace(book, counters={**book.counters, event.scope: event})
            case Quota():
                book = replace(book, quota=event)
            case CostTotal():
                book = ledger.note_total(book, event)
            case Billed():
                price, model = None, event.model or model
                if capabilities.pricing == "per_request" and event.cost is None and model:
                    if (listing := self._workspace.catalog.known(model)) is None:
                        self._workspace.spawn(self._bill_later, event, capabilities, model)
                        return
                    price = listing.price(event)
                book = ledger.note_bill(book, event, price, capabilities.pricing == "running_total")
        self._set(replace(self.usage, ledger=book))

    def cause(self, item: Item, new: bool = True) -> None:
        """A prompt or a tool call, which the next request will carry."""
        cause = growth.Cause(item.seq, item.tool or "prompt", headline(item.text, _LABEL_LENGTH))
        note = growth.note_cause if new else growth.rename_cause
        self._store(replace(self.usage, growth=note(self.usage.growth, cause)))

    def begin_turn(self) -> None:
        self._store(replace(self.usage, ledger=replace(self.usage.ledger, turn=ledger.Spend())))

    def end_turn(self, requests_before: int) -> Tally:
        now = self.usage
        reading = now.meter.reading if now.history.requests > requests_before else None
        if reading:
            self._set(replace(now, growth=growth.note_turn_end(now.growth, reading)))
        if reading and (step := now.growth.latest) and step.request == reading.request:
            reading = replace(reading, tokens=step.tokens, basis="measured")
        return Tally(now.growth.turn_added if reading else None, reading, now.ledger.turn)

    def compaction(
        self, status: CompactionStatus, trigger: Trigger, reason: str | None = None
    ) -> None:
        compaction = Compaction(status, trigger, time.time(), reason)
        moved = replace(self.usage, compaction=compaction)
        if status in ("completed", "inferred"):
            moved = usage.cross_boundary(moved, "compaction")
        self._set(moved, at_once=True)
        self._outlet.compaction(compaction)

    def fresh_session(self, landmark: Landmark | None, new_agent: bool = False) -> None:
        moved = usage.cross_boundary(self.usage, landmark)
        self._set(usage.change_provider(moved) if new_agent else moved, at_once=True)

    def reset(self) -> None:
        """For a chat that changes provider before any agent has heard of it."""
        self._set(Usage(ledger=ledger.Ledger(chat=self.usage.ledger.chat)), at_once=True)

    def expect_model(self, choice: Choice) -> None:
        """With no agent running to report the new model's limits, drop the old one's."""
        expected, _ = meter.step(
            self.usage.meter, ModelResolved(choice.resolved or choice.id), 0, False
        )
        if choice.window and not expected.windows:
            expected = meter.with_window(expected, "catalog", choice.window)
        self._set(replace(self.usage, meter=expected), at_once=True)

    def take_sentinel(self) -> str | None:
        if self.usage.compacting:
            return None
        told, text = sentinel.take(self.usage.sentinel, self.usage.meter)
        if text:
            self._store(replace(self.usage, sentinel=told))
            self._end_line("delivered")
        return text

    def apply_settings(self) -> None:
        self._set(self.usage)
        self.show()

    async def consult_catalog(self, capabilities: Capabilities) -> None:
        """Have the model's static data at hand, if its window or its prices are wanted."""
        known = self.usage.meter
        if known.model and (capabilities.pricing == "per_request" or not known.windows):
            window = (await self._workspace.catalog.listing(known.model)).window
            now = self.usage.meter
            if window and now.model == known.model and "static" not in now.windows:
                self._set(replace(self.usage, meter=meter.with_window(now, "static", window)))

    async def preview(self, provider: str, events: Iterable[Event]) -> Meter:
        """The meter of a session that is not the chat's own yet."""
        seen = Meter()
        for event in events:
            if isinstance(event, ContextEvent):
                seen, _ = meter.step(seen, event, time.time(), may_infer=False)
        seen = self._with_setting(seen, provider)
        if seen.model and not seen.windows:
            window = (await self._workspace.catalog.listing(seen.model)).window
            seen = meter.with_window(seen, "static", window)
        return seen

    async def usable_on(self, choice: Choice) -> int | None:
        """What another model of the same provider would hold."""
        model = choice.resolved or choice.id
        return (
            self._configured_window(self._holder, model, choice.id)
            or choice.window
            or (await self._workspace.catalog.listing(model)).window
        )

    def flush(self) -> None:
        self._timer.cancel()
        self._journal.save()
        if self.usage != self._shown:
            self.show()

    def show(self) -> None:
        self._shown = self.usage
        self._outlet.usage(self.current, self._workspace.settings.sentinel.thresholds)

    @property
    def _holder(self) -> str:
        state = self._journal.state
        return state.continuity.holder or state.provider

    async def _bill_later(self, bill: Billed, capabilities: Capabilities, model: str) -> None:
        await self._workspace.catalog.listing(model)
        self.billing(bill, capabilities, model)

    def _with_setting(self, current: Meter, provider: str) -> Meter:
        chosen = self._journal.state.chosen.get(provider, {}).get("model")
        window = self._configured_window(provider, current.model or chosen, chosen)
        return meter.with_window(current, "setting", window)

    def _configured_window(self, provider: str, model: str | None, alias: str | None) -> int | None:
        """Agents put a vendor before the model's name, and resolve the alias that was chosen."""
        settings = self._workspace.settings.providers.get(provider)
        if settings is None or not (model := model or settings.model):
            return None
        names = [model, model.partition("/")[2], model.partition(":")[2]]
        names += [name for name in (alias or settings.model,) if name and f"-{name}-" in model]
        return next((settings.windows[name] for name in names if name in settings.windows), None)

    def _end_line(self, state: ItemState) -> None:
        line, self.line = self.line, None
        if line:
            self._thread.put(replace(line, state=state))

    def _store(self, moved: Usage) -> None:
        self._journal.state = replace(self._journal.state, usage=moved)

    def _set(self, moved: Usage, at_once: bool = False) -> None:
        # Only the chat's writer moves it. A lookup can finish after the lock was given up.
        if not self._journal.stored.locked:
            return
        level = self._with_setting(moved.meter, self._holder)
        watch = sentinel.step(moved.sentinel, level, self._workspace.settings.sentinel.thresholds)
        self._store(replace(moved, meter=level, sentinel=watch))
        if watch.waiting != moved.sentinel.waiting:
            self._end_line("dropped")
            if watch.waiting:
                self.line = self._thread.add(Item("sentinel", watch.waiting.text, state="waiting"))
        if at_once:
            self.flush()
        else:
            self._timer.start(_MERGE_SECONDS)
