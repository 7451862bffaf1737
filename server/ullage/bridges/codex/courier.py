"""Decides when a sentinel line is injected into a Codex thread.

During a turn, injected input forces one more request unless one is coming anyway. So it is safe
only while a tool that the latest reply called is still running.
"""

from ullage.bridges.codex.gauge import Gauge
from ullage.bridges.interface import Host
from ullage.bridges.rpc import Json

# Codex runs these itself and sends their results back. A web search runs inside the request.
_ANSWERED_BY_A_REQUEST = ("commandExecution", "fileChange", "mcpToolCall", "sleep")


class Courier:
    def __init__(self, host: Host, gauge: Gauge) -> None:
        self._host = host
        self._gauge = gauge
        self._running: set[str] = set()
        self._hears_replies_end = False
        self._reply_ended = False
        self._queued: tuple[int, str] | None = None
        """The cycle and text of a line that no request has taken yet. An interrupt discards it."""

    def line_for_prompt(self) -> str | None:
        lost, self._queued = self._queued, None
        if self._gauge.about_to_compact:
            return None
        still_true = lost[1] if lost and lost[0] == self._host.cycle else None
        return self._host.take_sentinel() or still_true

    def line_for_run(self) -> str | None:
        # Where Codex will say how large the reply was, wait: it may mean a compaction.
        if not self._running or (self._hears_replies_end and not self._reply_ended):
            return None
        # A line that is queued before an automatic compaction arrives after it, stale.
        if self._gauge.about_to_compact or not (line := self._host.take_sentinel()):
            return None
        self._queued = (self._host.cycle, line)
        return line

    def follow(self, method: str, params: Json, stopping: bool) -> bool:
        """Take a notification of the chat's own thread. True when `line_for_run` is worth a try."""
        if method == "thread/tokenUsage/updated" and not stopping:
            self._queued = None
        match method:
            case "item/started" if params["item"]["type"] in _ANSWERED_BY_A_REQUEST:
                self._running.add(params["item"]["id"])
                return True
            case "rawResponse/completed":
                self._hears_replies_end = self._reply_ended = True
                if usage := params.get("usage"):
                    self._gauge.foresee(usage["totalTokens"])
                return True
            case "item/completed":
                self._running.discard(params["item"]["id"])
            case "thread/tokenUsage/updated" | "turn/completed":
                self._running.clear()
                self._reply_ended = False
        return False
