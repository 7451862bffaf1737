"""The context panel, with what a user most needs at the top."""

from collections.abc import Sequence

from ullage.domain.usage import Usage
from ullage.present import billing, context, trend
from ullage.present.meter import meter_view, why_no_reading
from ullage.present.numbers import about, short
from ullage.present.text import line
from ullage.protocol.usage import Meter, Panel, Section


def usage_views(usage: Usage, tiers: Sequence[int]) -> tuple[Meter, Panel]:
    meter, ledger = usage.meter, usage.ledger
    gauge = meter_view(meter)
    levels = [*context.level_rows(meter), *trend.forecast_rows(usage)]
    cost = billing.cost_row("cost.chat", "Cost of this chat", ledger.chat)
    untouched = meter.reading is None and not (meter.cycle or ledger.counters)
    sections = [
        Section(id="context", title="Context", rows=levels),
        trend.growth_section(usage) if meter.reading else None,
        trend.history_section(usage, tiers),
        context.breakdown_section(meter)
        if meter.reading or meter.breakdown or not (untouched or meter.cycle)
        else None,
        billing.cost_section(ledger),
        context.policy_section(meter, usage.compaction),
        billing.counters_section(ledger),
        context.diagnostics_section(meter),
    ]
    panel = Panel(
        headline=gauge.text if meter.reading else "Cleared" if meter.cycle else "No reading yet",
        caption=_caption(usage),
        bar=context.bar(meter, tiers),
        summary=[*levels, *filter(None, [cost]), *billing.quota_rows(ledger)],
        sections=[] if untouched and meter.limits is None else list(filter(None, sections)),
    )
    return gauge, panel


def _caption(usage: Usage) -> str:
    meter = usage.meter
    if meter.reading is None:
        return why_no_reading(meter)
    facts = [line(meter.model)] if meter.model else []
    facts.append(meter.reading.basis)
    if meter.trigger:
        distance = short(max(meter.trigger - meter.reading.tokens, 0))
        facts.append(f"compacts in {about(meter.reading.basis == 'estimated')}{distance}")
    return " · ".join(facts)
