"""A whole chat as a document, with its token log."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from ullage.domain.chat import ChatState
from ullage.domain.transcript import Item
from ullage.domain.usage import LogEntry
from ullage.present.billing import cost_row
from ullage.present.chat import UNTITLED, item_view
from ullage.present.numbers import about
from ullage.present.text import line, plain
from ullage.protocol.requests import ExportResult


def export_view(
    shape: str, state: ChatState, items: Sequence[Item], log: Sequence[LogEntry]
) -> ExportResult:
    title = line(state.title or UNTITLED)
    name = re.sub(r"\W+", "-", title.lower()).strip("-")[:60] or "chat"
    if shape == "json":
        return ExportResult(text=_json(title, state, items, log), file_name=f"{name}.json")
    blocks = [f"# {title}", *map(_markdown, items), *_log_table(state, log)]
    return ExportResult(text="\n\n".join(blocks) + "\n", file_name=f"{name}.md")


def _json(title: str, state: ChatState, items: Sequence[Item], log: Sequence[LogEntry]) -> str:
    spend = state.usage.ledger.chat
    cost = {
        "usd": spend.cost,
        "fromListPrices": spend.listed > 0,
        "unpricedRequests": spend.unpriced,
    }
    document = {
        "title": title,
        "provider": state.provider,
        "cost": cost if spend.cost else None,
        "items": [
            item_view(item).to_wire()
            | _present(
                {
                    "time": _when(item.at),
                    "attached": [each.text for each in item.attachments] or None,
                }
            )
            for item in items
        ],
        "tokenLog": [
            _present(
                {
                    "request": entry.number,
                    "time": _when(entry.at),
                    "provider": entry.provider,
                    "model": entry.model,
                    "cycle": entry.cycle,
                    "occupancy": entry.occupancy,
                    "basis": entry.basis,
                    "window": entry.window,
                    "added": entry.added,
                    "itemIds": list(map(str, entry.items)),
                }
            )
            for entry in log
        ],
    }
    return json.dumps(_present(document), indent=2, ensure_ascii=False) + "\n"


def _present(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _when(at: float) -> str | None:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds") if at else None


def _markdown(item: Item) -> str:
    shown = item_view(item)
    note = f" ({shown.note})" if shown.note else ""
    match item.kind:
        case "user":
            attached = (_fenced(plain(each.text)) for each in item.attachments)
            return "\n\n".join([f"## You{note}", shown.text, *attached])
        case "assistant" | "summary":
            return f"## {shown.title or item.kind.capitalize()}{note}\n\n{shown.text}"
        case "tool":
            parts = (_fenced(text) for text in (shown.text, shown.diff, shown.output) if text)
            return "\n\n".join([f"**Tool**{note}", *parts])
        case _:
            text = f"**{item.kind.capitalize()}**{note}: {shown.text}"
            return "\n".join(f"> {each}" for each in text.split("\n"))


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", text))])
    return f"{fence}\n{text.rstrip()}\n{fence}"


def _log_table(state: ChatState, log: Sequence[LogEntry]) -> list[str]:
    if not log:
        return []
    rows = ["| Request | Time | Provider | Model | Occupancy | Added | Window |", "|---" * 7 + "|"]
    for entry in log:
        cells = (
            entry.number,
            _when(entry.at),
            entry.provider,
            entry.model or "unknown",
            f"{about(entry.basis == 'estimated')}{entry.occupancy:,}",
            "" if entry.added is None else f"{entry.added:+,}",
            f"{entry.window:,}" if entry.window else "unknown",
        )
        rows.append("| " + " | ".join(line(str(cell)).replace("|", "\\|") for cell in cells) + " |")
    cost = cost_row("cost", "Cost", state.usage.ledger.chat)
    return [
        "## Token log",
        "\n".join(rows),
        *([f"Cost: {cost.value}, {cost.note}."] if cost else []),
    ]
