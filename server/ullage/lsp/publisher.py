"""One chat's notifications."""

import uuid
from collections.abc import Callable, Sequence

from lsprotocol import types

from ullage.domain.asks import Answer, Ask
from ullage.domain.chat import Activity, Setup
from ullage.domain.events import TurnEnded
from ullage.domain.transcript import Item
from ullage.domain.usage import Compaction, Usage
from ullage.lsp.connection import Connection
from ullage.present.asks import ask_view
from ullage.present.chat import controls_view, item_view, status_view
from ullage.present.panel import usage_views
from ullage.present.text import plain, uncoloured
from ullage.protocol import methods, pushes
from ullage.protocol.chat import Status
from ullage.protocol.methods import Notification, Params
from ullage.protocol.requests import SessionParams

_CATCH_UP_ITEMS = 20
_PROGRESS_STATES = ("starting", "resuming", "replaying", "summarizing", "compacting")


class Publisher:
    """While the editor is not reading, it remembers only where the editor fell behind."""

    def __init__(self, connection: Connection, session_id: str, progress: bool) -> None:
        self._connection = connection
        self._id = session_id
        self._progress = progress
        self._token: str | None = None
        self._behind_from: int | None = None
        self._held: dict[object, Callable[[], None]] = {}

    def item(self, item: Item) -> None:
        if self._keeps_up(item.seq):
            self._send_item(item)

    def append(self, seq: int, text: str) -> None:
        if self._keeps_up(seq):
            append = {"id": str(seq), "text": plain(text)}
            self._connection.notify(methods.CHAT.name, {"sessionId": self._id, "append": append})

    def usage(self, usage: Usage, tiers: Sequence[int]) -> None:
        def send() -> None:
            meter, panel = usage_views(usage, tiers)
            self._send(
                methods.USAGE, pushes.UsageParams(session_id=self._id, meter=meter, panel=panel)
            )

        self._when_read(send, methods.USAGE)

    def compaction(self, compaction: Compaction) -> None:
        params = pushes.CompactionParams(
            session_id=self._id, status=compaction.status, trigger=compaction.trigger
        )
        self._when_read(lambda: self._send(methods.COMPACTION, params))

    def activity(self, activity: Activity) -> None:
        def send() -> None:
            status = status_view(activity)
            self._send(methods.STATUS, pushes.StatusParams(session_id=self._id, **dict(status)))
            self._report_progress(status)

        self._when_read(send, methods.STATUS)

    def setup(self, setup: Setup) -> None:
        params = pushes.ControlsParams(session_id=self._id, **dict(controls_view(setup)))
        self._when_read(lambda: self._send(methods.CONTROLS, params), methods.CONTROLS)

    def turn_ended(self, ending: TurnEnded) -> None:
        error = uncoloured(ending.error) if ending.error else None
        params = pushes.TurnEndedParams(session_id=self._id, outcome=ending.outcome, error=error)
        self._when_read(lambda: self._send(methods.TURN_ENDED, params))

    def deleted(self) -> None:
        self._behind_from = None
        self._held.clear()
        self._end_progress()
        self._send(methods.DELETED, SessionParams(session_id=self._id))

    async def ask(self, ask: Ask) -> Answer:
        answer = await self._connection.ask(methods.ASK, lambda name: ask_view(self._id, name, ask))
        return Answer(answer.option_id, answer.text)

    def catch_up(self, items_from: Callable[[int, int], list[Item]]) -> None:
        """Send again what the editor missed, for as long as it keeps reading."""
        while self._behind_from is not None and not self._connection.output.congested:
            items = items_from(self._behind_from, _CATCH_UP_ITEMS)
            self._behind_from = items[-1].seq + 1 if items else None
            for item in items:
                self._send_item(item)
        while self._held and not self._lagging:
            self._held.pop(next(iter(self._held)))()

    @property
    def _lagging(self) -> bool:
        return self._connection.output.congested or self._behind_from is not None

    def _keeps_up(self, seq: int) -> bool:
        if self._lagging:
            self._behind_from = min(seq, self._behind_from or seq)
        return self._behind_from is None

    def _when_read(self, send: Callable[[], None], replaces: object = None) -> None:
        if self._lagging or self._held:
            self._held.pop(replaces, None)
            self._held[replaces or send] = send
        else:
            send()

    def _send_item(self, item: Item) -> None:
        self._send(methods.CHAT, pushes.ChatParams(session_id=self._id, item=item_view(item)))

    def _send(self, method: Notification[Params], params: Params) -> None:
        self._connection.notify(method.name, params.to_wire())

    def _report_progress(self, status: Status) -> None:
        if not self._progress or status.state not in _PROGRESS_STATES:
            self._end_progress()
            return
        value = {"kind": "report", "message": status.text}
        if self._token is None:
            self._token = str(uuid.uuid4())
            self._connection.post(types.WINDOW_WORK_DONE_PROGRESS_CREATE, {"token": self._token})
            value |= {"kind": "begin", "title": "ullage"}
        self._connection.notify(types.PROGRESS, {"token": self._token, "value": value})

    def _end_progress(self) -> None:
        token, self._token = self._token, None
        if token:
            self._connection.notify(types.PROGRESS, {"token": token, "value": {"kind": "end"}})
