"""The meter and the panel's sections in the terminal. Every figure comes ready from the server."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from ullage.protocol.usage import Bar, Chart, Meter, Row, Section, Severity

_COLOURS: dict[Severity, str] = {"normal": "green", "warning": "yellow", "critical": "red"}
_METER_TEXT_WIDTH = 20
_ROW_BAR_WIDTH = 16
_CHART_HEIGHT = 4
_EIGHTHS = " ▁▂▃▄▅▆▇█"


def gauge(meter: Meter, bar: Bar | None, width: int) -> Text:
    """The bar with the sentinel's tiers marked on its empty part, then the meter's own words."""
    cells, colour = max(width - _METER_TEXT_WIDTH, 10), _COLOURS[meter.severity]
    filled = round(bar.fraction * cells) if bar else 0
    tiers = {
        int(mark.fraction * cells) for mark in (bar.marks if bar else ()) if mark.kind == "tier"
    }
    rest = "".join("│" if cell in tiers else "░" for cell in range(filled, cells))
    return Text.assemble(
        ("█" * filled, colour), (rest, "dim"), (f"  {meter.text}", f"bold {colour}")
    )


def section(shown: Section, aside: str | None, width: int) -> Group:
    aside = aside or shown.note
    title = Text.assemble((shown.title, "bold"), (f"  {aside}" if aside else "", "dim"))
    body = _chart(shown.chart, width) if shown.chart else _rows(shown.rows)
    return Group(title, body)


def in_a_line(rows: Sequence[Row]) -> Text:
    pairs = (Text.assemble((f"{row.label} ", "dim"), row.value or "") for row in rows)
    return Text(" · ").join(pairs)


def _rows(rows: Sequence[Row]) -> Table:
    table = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
    table.add_column(no_wrap=True)
    table.add_column(justify="right", no_wrap=True)
    table.add_column()
    for row in rows:
        table.add_row(Text(row.label), Text(row.value or "", "bold"), _beside(row))
    return table


def _beside(row: Row) -> Text:
    if row.value is None and row.children:
        return in_a_line(row.children)
    bar = "" if row.fraction is None else "━" * max(round(row.fraction * _ROW_BAR_WIDTH), 1) + " "
    return Text.assemble((bar, "blue"), (row.note or "", "dim"))


def _chart(chart: Chart, width: int) -> RenderableType:
    column = max(min((width - 16) // len(chart.points), 4), 1)
    tiers = [mark.fraction for mark in chart.marks if mark.kind == "tier"]
    lines = [Text("  ") for _ in range(_CHART_HEIGHT)]
    for point in chart.points:
        height = point.fraction or 0
        colour = list(_COLOURS.values())[min(sum(height >= tier for tier in tiers), 2)]
        eighths = max(round(height * _CHART_HEIGHT * 8), 1) if point.fraction else 0
        for level, line in enumerate(reversed(lines)):
            if point.event:
                line.append("┊ ", "blue")
            cell = _EIGHTHS[min(max(eighths - level * 8, 0), 8)]
            if point.event and line is lines[0]:
                line.append(point.event, "blue")
            line.append((cell * max(column - 1, 1)).ljust(column), colour)
    return Text("\n", no_wrap=True, overflow="crop").join(lines)
