"""The panel's account of cost, quota and counters."""

import time

from ullage.domain.events import QuotaWindow
from ullage.domain.ledger import Ledger, Spend
from ullage.present.meter import severity
from ullage.present.numbers import about, counted, dollars, fraction, percent
from ullage.present.rows import milliseconds, token_row
from ullage.present.text import line
from ullage.protocol.usage import Icon, Row, Section


def cost_text(spend: Spend) -> str | None:
    return None if spend.cost is None else about(spend.listed > 0) + dollars(spend.cost)


def cost_row(name: str, label: str, spend: Spend) -> Row | None:
    if spend.cost is None:
        return None
    if spend.listed > 0:
        note = "partly from list prices" if spend.reported else "from list prices"
    else:
        note = "reported by the agent"
    if spend.unpriced:
        note += f"; leaves out {counted(spend.unpriced, 'unpriced request')}"
    full = f"{about(spend.listed > 0)}${spend.cost:,.6f}"
    return Row(
        id=name, icon="credit-card", label=label, value=cost_text(spend), exact=full, note=note
    )


def quota_rows(ledger: Ledger) -> list[Row]:
    return [_quota_row(window) for window in (ledger.quota.windows if ledger.quota else ())]


def _quota_row(window: QuotaWindow) -> Row:
    over = window.resets_at is not None and window.resets_at <= time.time()
    used = None if over else window.percent
    return Row(
        id=f"quota.{window.label}",
        icon="pulse",
        label=line(window.label),
        value="unknown" if used is None else f"{percent(used, 100)} used",
        fraction=None if used is None else fraction(used, 100),
        severity=None if used is None else severity(used),
        note="was reset" if over else "resets" if window.resets_at else None,
        time=milliseconds(window.resets_at),
    )


def cost_section(ledger: Ledger) -> Section | None:
    chat = ledger.chat
    costs = (
        cost_row("cost.turn", "Latest turn", ledger.turn),
        cost_row("cost.chat", "This chat", chat),
    )
    rows = [*filter(None, costs), *quota_rows(ledger)]
    if chat.input and chat.cache_read:
        share, note = percent(chat.cache_read, chat.input), "of this chat's input"
        rows.append(
            Row(id="cache", icon="database", label="Read from cache", value=share, note=note)
        )
    return Section(id="cost", title="Cost and quota", rows=rows) if rows else None


def counters_section(ledger: Ledger) -> Section | None:
    rows = [
        _group(f"counters.{scope}", line(scope), counters.values)
        for scope, counters in ledger.counters.items()
    ]
    chat = ledger.chat
    if chat.requests:
        values = ("Input", chat.input), ("Output", chat.output)
        note = ("at least " if chat.runs else "") + counted(chat.requests, "request")
        rows.append(_group("total", "This chat", values, note))
    if chat.subagent_requests:
        note = f"{counted(chat.subagent_requests, 'request')}, outside this window"
        rows.append(token_row("subagents", "hubot", "Subagents", chat.subagent_tokens, note=note))
    note = "Billing counters. They overlap, and never move the meter."
    return Section(id="counters", title="Token log", note=note, rows=rows) if rows else None


def _group(
    name: str, label: str, values: tuple[tuple[str, int], ...], note: str | None = None
) -> Row:
    children = [
        token_row(f"{name}.{counter}", _icon(counter), line(counter), tokens)
        for counter, tokens in values
    ]
    return Row(id=name, icon="symbol-numeric", label=label, note=note, children=children)


def _icon(counter: str) -> Icon:
    icons: dict[str, Icon] = {
        "cache": "database",
        "reason": "lightbulb",
        "input": "arrow-up",
        "output": "arrow-down",
    }
    return next((icon for word, icon in icons.items() if word in counter.lower()), "symbol-numeric")
