"""When a sentinel line can be injected into a running turn.

Injected input forces one more request unless one is coming anyway, so it is safe only while a
tool that the latest reply called is still running.
"""

from ullage.bridges.rpc import Json

# Codex runs these itself and sends their results back. A web search runs inside the request.
_ANSWERED_BY_A_REQUEST = ("commandExecution", "fileChange", "mcpToolCall", "sleep")


class Cue:
    def __init__(self) -> None:
        self._running: set[str] = set()
        self._hears_replies_end = False
        self._reply_ended = False

    def is_given_by(self, method: str, params: Json) -> bool:
        """Follow a notification of the chat's own thread."""
        match method:
            case "item/started" if params["item"]["type"] in _ANSWERED_BY_A_REQUEST:
                self._running.add(params["item"]["id"])
                # Where Codex will say how large the reply was, wait: it may mean a compaction.
                return self._reply_ended or not self._hears_replies_end
            case "rawResponse/completed":
                self._hears_replies_end = self._reply_ended = True
                return bool(self._running)
            case "item/completed":
                self._running.discard(params["item"]["id"])
            case "thread/tokenUsage/updated" | "turn/completed":
                self._running.clear()
                self._reply_ended = False
        return False
