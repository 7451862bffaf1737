"""Turns an agent's deltas and tool updates into items, saved and shown."""

import time
from dataclasses import dataclass, replace

from ullage.domain.events import TextDelta, ToolUpdate
from ullage.domain.transcript import Item, ItemState, clip
from ullage.sessions.journal import Journal
from ullage.sessions.outlet import Outlet
from ullage.sessions.timer import Timer

_MERGE_SECONDS = 0.016
_TOOL_MERGE_SECONDS = 0.1
_CHECKPOINT_SECONDS = 1.0
_MAX_OUTPUT_BYTES = 64 << 10
_REMEMBERED_CALLS = 256
_CALLS_KEPT_AFTER_TURN = 16


@dataclass(slots=True)
class _Stream:
    item: Item
    message: str
    parts: list[str]
    sent: int
    sent_at: float


class Thread:
    def __init__(self, journal: Journal, outlet: Outlet) -> None:
        self._journal = journal
        self._outlet = outlet
        self._stream: _Stream | None = None
        self._indent = ""
        """White space that came before any text, which alone is no reason for an item."""
        self._calls: dict[str, Item] = {}
        self._unsent_calls: set[str] = set()
        self._text_timer = Timer(self.send_text)
        self._tool_timer = Timer(self._send_tools)
        self._checkpoint_timer = Timer(self._checkpoint)

    def add(self, item: Item) -> Item:
        # A reading can cross a tier in the middle of a sentence, and must not cut it in two.
        if item.kind != "sentinel":
            self._end_stream("completed")
        return self.put(self._journal.number(item))

    def put(self, item: Item) -> Item:
        self.send_text()
        self._journal.write(item)
        self._journal.save()
        self._outlet.item(item)
        return item

    def stream(self, delta: TextDelta, speaker: str) -> None:
        stream = self._stream
        if stream and stream.message == delta.message and stream.item.kind == delta.kind:
            stream.parts.append(delta.text)
            if len(stream.parts) == stream.sent + 1:
                wait = stream.sent_at + _MERGE_SECONDS - time.monotonic()
                if wait > 0:
                    self._text_timer.start(wait)
                else:
                    self.send_text()
        elif not (text := self._indent + delta.text).strip():
            self._indent = text.rpartition("\n")[2]
        else:
            self._end_stream("completed")
            item = self._journal.number(Item(delta.kind, text, state="running", title=speaker))
            self._stream = _Stream(item, delta.message, [text], 1, time.monotonic())
            self._outlet.item(item)
            self._journal.write(item)
            self._checkpoint_timer.start(_CHECKPOINT_SECONDS)

    def tool(self, update: ToolUpdate) -> tuple[Item, bool]:
        """The call's item, and whether it is new."""
        known = self._calls.get(update.call)
        item = known or Item("tool", "Tool call", state="running", tool="other")
        item = replace(
            item,
            text=update.title or item.text,
            # A late progress report must not reopen a call that has ended.
            state=item.state if update.state in (None, "running") else update.state,
            tool=update.kind or item.tool,
            output=item.output if update.output is None else clip(update.output, _MAX_OUTPUT_BYTES),
            diff=update.diff or item.diff,
            paths=update.paths or item.paths,
        )
        if known is None:
            item = self.add(item)
        elif item.unfinished and replace(known, output=item.output) == item:
            self._unsent_calls.add(update.call)
            self._tool_timer.start(_TOOL_MERGE_SECONDS)
        elif item != known:
            self._unsent_calls.discard(update.call)
            self.put(item)
        self._calls[update.call] = item
        if known is None and len(self._calls) > _REMEMBERED_CALLS:
            ended = next((call for call, old in self._calls.items() if not old.unfinished), "")
            self._calls.pop(ended, None)
        return item, known is None

    def flush(self) -> None:
        """Bring the client and the journal up to date."""
        self.send_text()
        self._send_tools()
        if stream := self._stream:
            stream.parts, stream.sent = ["".join(stream.parts)], 1
            self._journal.write(replace(stream.item, text=stream.parts[0]))

    def end_turn(self, completed: bool) -> None:
        self._end_stream("completed" if completed else "interrupted")
        self._unsent_calls.clear()
        for call, item in self._calls.items():
            if item.unfinished:
                self._calls[call] = self.put(replace(item, state="interrupted"))
        # Agents send a call's last update just after the turn's end at times.
        self._calls = dict(list(self._calls.items())[-_CALLS_KEPT_AFTER_TURN:])

    def _end_stream(self, state: ItemState) -> None:
        self.send_text()
        self._checkpoint_timer.cancel()
        self._indent = ""
        if stream := self._stream:
            self._stream = None
            self.put(replace(stream.item, text="".join(stream.parts), state=state))

    def send_text(self) -> None:
        self._text_timer.cancel()
        stream = self._stream
        if stream and stream.sent < len(stream.parts):
            self._outlet.append(stream.item.seq, "".join(stream.parts[stream.sent :]))
            stream.sent, stream.sent_at = len(stream.parts), time.monotonic()
            self._checkpoint_timer.start(_CHECKPOINT_SECONDS)

    def _send_tools(self) -> None:
        while self._unsent_calls:
            self.put(self._calls[self._unsent_calls.pop()])

    def _checkpoint(self) -> None:
        self.flush()
        self._journal.save()
