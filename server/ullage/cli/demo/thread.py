"""The chat's items in the terminal. The server has already taken control characters out."""

from collections.abc import Iterable

from rich.console import Group, RenderableType
from rich.markdown import Markdown
from rich.table import Table
from rich.text import Text

from ullage.protocol.chat import Item

MARGIN = 8
_TOOL_MARKS = {"running": "○", "completed": "✓"}


def thread(items: Iterable[Item], agent: str) -> Table:
    table = margined()
    introduced = False
    for item in items:
        speaker = Text()
        if item.kind == "user":
            speaker = Text("You", "bold cyan")
        elif item.kind == "sentinel":
            speaker = Text("▲", "bold yellow")
        elif item.kind == "assistant" and not introduced:
            speaker, introduced = Text(agent, "bold magenta"), True
        table.add_row(speaker, _body(item))
    return table


def margined() -> Table:
    """Two columns: a short label, and the rest of the line."""
    table = Table.grid(expand=True)
    table.add_column(width=MARGIN, no_wrap=True)
    table.add_column(ratio=1)
    return table


def _body(item: Item) -> RenderableType:
    note = (f"  {item.note}" if item.note else "", "dim")
    match item.kind:
        case "user":
            return Text.assemble((item.text, "bold"), note)
        case "assistant":
            return Markdown(item.text, hyperlinks=False)
        case "tool":
            mark = _TOOL_MARKS.get(item.state or "", "✗")
            return Text.assemble((f"{mark} ", "green"), (item.text, "dim"), note)
        case "sentinel":
            return Text.assemble((item.text, "yellow"), note)
        case "summary":
            summary = Markdown(item.text, style="italic", hyperlinks=False)
            return Group(Text(item.title or "Summary", "bold blue"), summary)
        case _:
            return Text.assemble((item.text, "red" if item.kind == "error" else "dim"), note)
