"""A chat's session as OpenCode stores it: made, found again, tidied and left."""

from contextlib import suppress
from pathlib import Path

import anyio

from ullage.bridges.opencode.server import RefusedError, Server
from ullage.bridges.opencode.translate import broken_compaction
from ullage.bridges.rpc import Json
from ullage.domain.errors import AgentError, ResumeError

_SENTINEL_MARK = {"ullage": "sentinel"}
_RECENT_MESSAGES = 6
_LEAVE_SECONDS = 2
# Giving up ends the server, and with it the turns of every other chat on it.
_SHARED_LEAVE_SECONDS = 15


class StoredSession:
    def __init__(self, server: Server, session_id: str) -> None:
        self.id = session_id
        self.path = f"/session/{session_id}"
        self.may_be_broken = False
        self._server = server
        self._lines: set[str] = set()
        self._stale_lines: set[str] = set()

    def watch(self, kind: str, event: Json) -> None:
        """Notes what `repair` will have to take out."""
        part = event["part"] if kind == "message.part.updated" else {}
        if part.get("type") == "compaction":
            self.may_be_broken = True
        elif part.get("metadata") == _SENTINEL_MARK:
            self._lines.add(f"{self.path}/message/{part['messageID']}/part/{part['id']}")
        elif kind == "session.compacted":
            self._stale_lines |= self._lines
            self._lines = set()

    async def recent_messages(self) -> list[Json]:
        return list(await self._server.call("GET", f"{self.path}/message?limit={_RECENT_MESSAGES}"))

    async def repair(self) -> None:
        """Take out a failed compaction, and sentinel lines that outlived a successful one."""
        while self._stale_lines:
            with suppress(RefusedError):
                await self._server.call("DELETE", self._stale_lines.pop())
        if self.may_be_broken:
            for message in broken_compaction(await self.recent_messages()):
                await self._server.call("DELETE", f"{self.path}/message/{message}")
            self.may_be_broken = False

    async def abort(self) -> None:
        await self._server.call("POST", f"{self.path}/abort")

    async def leave(self, *, delete: bool) -> None:
        """The server may live on for other chats, and nothing of this one may run there."""
        seconds = _SHARED_LEAVE_SECONDS if self._server.users > 1 else _LEAVE_SECONDS
        with anyio.move_on_after(seconds, shield=True) as patience, suppress(AgentError):
            await self.abort()
            if delete:
                await self._server.call("DELETE", self.path)
        if patience.cancelled_caught:
            with anyio.CancelScope(shield=True):
                await self._server.stop()


def sentinel_part(line: str) -> Json:
    return {"type": "text", "text": line, "synthetic": True, "metadata": _SENTINEL_MARK}


async def create_session(server: Server, title: str) -> StoredSession:
    # Without a title OpenCode spends a model request on inventing one.
    return StoredSession(server, (await server.call("POST", "/session", {"title": title}))["id"])


async def find_session(server: Server, session_id: str, cwd: Path) -> tuple[StoredSession, Json]:
    session = StoredSession(server, session_id)
    try:
        info = await server.call("GET", session.path)
    except RefusedError as refusal:
        # A malformed id gets a 500, which for a well-formed one is a fault of the server's.
        if refusal.status != 404 and session_id.startswith("ses"):
            raise
        raise ResumeError("OpenCode no longer has this session.") from None
    # It would run in that other folder, and report nothing here.
    if await anyio.Path(info["directory"]).resolve() != await anyio.Path(cwd).resolve():
        raise ResumeError("OpenCode's session belongs to another folder.")
    if not await session.recent_messages():
        raise ResumeError("OpenCode's session is empty.")
    session.may_be_broken = True  # the server may have died in a compaction
    return session, info
