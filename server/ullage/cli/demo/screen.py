"""What the demo shows: the running turn above a live meter, finished turns, then the panel."""

from typing import Self

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.segment import SegmentLines
from rich.text import Text

from ullage.cli.demo import gauges
from ullage.cli.demo.thread import MARGIN, margined, thread
from ullage.protocol.base import Message
from ullage.protocol.chat import Item, Snapshot
from ullage.protocol.pushes import (
    AskParams,
    ChatParams,
    CompactionParams,
    StatusParams,
    TurnEndedParams,
    UsageParams,
)
from ullage.protocol.usage import Panel, Section

_INTRODUCTION = (
    "The real server and a real Claude agent, talking to a scripted model in a scratch folder: "
    "no key, login or network. The script makes tool results heavy, so that the window fills fast."
)

_ASKED = "  asked for permission, and the demo allowed it"


class Screen:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._live = Live(console=console, auto_refresh=False, transient=True)
        self._agent = self._status = ""
        self._turn: dict[str, Item] = {}
        self._printed: set[str] = set()
        self._usage: UsageParams | None = None
        self._before_compaction: UsageParams | None = None

    def __enter__(self) -> Self:
        self._console.print(Text("ullage demo", "bold"), Text(_INTRODUCTION, "dim"), "", sep="\n")
        self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def open(self, chat: Snapshot) -> None:
        self._agent, self._status = chat.controls.provider_title, chat.status.text
        self.show(UsageParams(session_id=chat.session_id, meter=chat.meter, panel=chat.panel))

    def show(self, push: Message) -> None:
        match push:
            case UsageParams():
                self._usage = push
            case StatusParams():
                self._status = push.text
            case ChatParams(item=item) if item and item.id not in self._printed:
                self._turn[item.id] = item
            case ChatParams(append=more) if more and (item := self._turn.get(more.id)):
                self._turn[item.id] = item.model_copy(update={"text": item.text + more.text})
            case AskParams():
                self._turn[push.id] = Item(id=push.id, kind="notice", text=_ASKED)
            case CompactionParams(status="started"):
                self._before_compaction = self._usage
                if push.trigger == "manual":
                    self._turn["compact"] = Item(id="compact", kind="user", text="/compact")
            case TurnEndedParams():
                finished = Group(thread(self._turn.values(), self._agent), self._meter(), "")
                self._printed.update(self._turn)
                self._turn = {}
                self._live.update("", refresh=True)
                self._console.print(finished)
        if self._console.is_terminal:
            self._live.update(self._running_turn(), refresh=True)

    def sum_up(self, true_size: int) -> None:
        """The panel, and the meter beside the size that the model itself measured."""
        assert self._usage
        now, fullest = self._usage, self._before_compaction or self._usage
        # What matters most comes last, so that a short terminal still shows it.
        closing = [(now, "counters", None), (now, "cost", None), (now, "history", None)]
        when = f"before the compaction, at {fullest.meter.text}"
        for usage, name, aside in (*closing, (fullest, "growth", when)):
            if shown := _section(usage.panel, name):
                self._console.print(gauges.section(shown, aside, self._console.width), "")
        reading = now.meter.tooltip.partition("\n")[0]
        self._console.print(f"{reading}. The model itself counted {true_size:,}.")

    def _meter(self, *under: Text) -> RenderableType:
        assert self._usage
        width = min(self._console.width, 100) - MARGIN
        gauge = gauges.gauge(self._usage.meter, self._usage.panel.bar, width)
        table = margined()
        table.add_row(Text("Context", "dim"), Group(gauge, *under))
        return table

    def _running_turn(self) -> SegmentLines:
        assert self._usage
        log = _section(self._usage.panel, "counters")
        counters = Text()
        for scope in log.rows[:1] if log else ():
            counters = Text.assemble(
                (f"{scope.label}: ", "dim"), gauges.in_a_line(scope.children or ())
            )
        footer = self._meter(counters, Text(self._status, "italic dim"))
        lines = self._console.render_lines(Group(thread(self._turn.values(), self._agent), footer))
        # A live area that is taller than the terminal cannot be redrawn.
        return SegmentLines(lines[1 - self._console.height :], new_lines=True)


def _section(panel: Panel, name: str) -> Section | None:
    return next((section for section in panel.sections if section.id == name), None)
