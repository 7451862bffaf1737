"""What the chat has consumed and cost. Nothing here is occupancy."""

from dataclasses import dataclass, field, fields, replace
from typing import TypeVar

from ullage.domain.events import Billed, CostTotal, Counters, Quota

_REMEMBERED = 8
Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class Spend:
    requests: int = 0
    input: int = 0
    output: int = 0
    cache_read: int = 0
    subagent_requests: int = 0
    subagent_tokens: int = 0
    reported: float = 0
    """US dollars, by the agent's own account."""
    listed: float = 0
    """US dollars, worked out from list prices."""
    unpriced: int = 0
    """Requests that neither figure covers."""
    runs: int = 0
    """How many of `requests` stand for an unknown number."""

    @property
    def cost(self) -> float | None:
        return self.reported + self.listed or None

    def plus(self, other: "Spend", times: int = 1) -> "Spend":
        names = (each.name for each in fields(self))
        return Spend(*(getattr(self, name) + times * getattr(other, name) for name in names))


@dataclass(frozen=True, slots=True)
class Ledger:
    chat: Spend = Spend()
    turn: Spend = Spend()
    bills: dict[str, Spend] = field(default_factory=dict)
    """The last few, so that a repeat replaces its first version."""
    totals: dict[str, float] = field(default_factory=dict)
    counters: dict[str, Counters] = field(default_factory=dict)
    quota: Quota | None = None


def note_bill(ledger: Ledger, bill: Billed, list_price: float | None, covered: bool) -> Ledger:
    """`covered` means that a running total will account for its cost."""
    if not (bill.input or bill.output or bill.cost):
        return ledger
    if bill.subagent:
        spend = Spend(subagent_requests=1, subagent_tokens=bill.input + bill.output)
    else:
        spend = Spend(1, bill.input, bill.output, bill.cache_read, runs=int(bill.run))
    if covered:
        pass
    elif bill.cost is not None:
        spend = replace(spend, reported=bill.cost)
    elif list_price is not None:
        spend = replace(spend, listed=list_price)
    else:
        spend = replace(spend, unpriced=1)
    change = spend.plus(ledger.bills.get(bill.request, Spend()), -1)
    return replace(_add(ledger, change), bills=_remember(ledger.bills, bill.request, spend))


def note_total(ledger: Ledger, total: CostTotal) -> Ledger:
    """A total that fell was restored from an older save: count on from there, refund nothing."""
    if total.cost <= 0:
        return ledger
    change = Spend(reported=max(total.cost - ledger.totals.get(total.account, 0), 0))
    return replace(_add(ledger, change), totals=_remember(ledger.totals, total.account, total.cost))


def _add(ledger: Ledger, change: Spend) -> Ledger:
    return replace(ledger, chat=ledger.chat.plus(change), turn=ledger.turn.plus(change))


def _remember(known: dict[str, Value], key: str, value: Value) -> dict[str, Value]:
    others = [pair for pair in known.items() if pair[0] != key]
    return dict([*others, (key, value)][-_REMEMBERED:])
