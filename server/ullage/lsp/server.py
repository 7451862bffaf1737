"""The server's life: the LSP handshake, settings, and a clean end however that comes."""

import signal
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import anyio
import psutil
from anyio.abc import TaskGroup
from lsprotocol import types
from pygls.uris import to_fs_path

from ullage import __version__
from ullage.bridges.reaper import is_alive
from ullage.domain.errors import UllageError
from ullage.lsp.connection import Connection, Json
from ullage.lsp.handlers import Handlers
from ullage.lsp.publisher import Publisher
from ullage.lsp.stdio import on_loop
from ullage.protocol.base import PROTOCOL_VERSION
from ullage.sessions.chats import Chats
from ullage.sessions.workspace import Workspace
from ullage.settings import Settings

_WATCH_SECONDS = 1.0
_FOLLOW_SECONDS = 0.2


class Server:
    def __init__(self, tasks: TaskGroup) -> None:
        self._tasks = tasks
        self._ending = anyio.Event()
        self._shut_down = False
        self._progress = False
        self._editor: psutil.Process | None = None
        self._chats: Chats | None = None
        self._publishers: dict[str, Publisher] = {}
        self.connection = connection = Connection(self._catch_up, self._ending.set)
        connection.on(types.INITIALIZE, self._initialize)
        connection.on(types.WORKSPACE_DID_CHANGE_CONFIGURATION, self._did_change_configuration)
        connection.on(types.SHUTDOWN, self._shutdown)
        connection.on(types.EXIT, lambda _: self._ending.set())

    async def run(self) -> int:
        end = on_loop(self._ending.set)
        for name in ("SIGTERM", "SIGINT", "SIGHUP"):
            if number := getattr(signal, name, None):
                signal.signal(number, lambda *_: end())
        self.connection.listen()
        while not self._ending.is_set():
            following = self._chats is not None and self._chats.has_company
            with anyio.move_on_after(_FOLLOW_SECONDS if following else _WATCH_SECONDS):
                await self._ending.wait()
            self._watch()
        if self._chats:
            self._chats.close()
        return 0 if self._shut_down else 1

    def _initialize(self, params: Json) -> Json:
        if self._chats:
            raise UllageError("invalidParams", "The server is initialised already.")
        options = _table(params.get("initializationOptions"))
        uris = [folder["uri"] for folder in params.get("workspaceFolders") or ()]
        paths = [to_fs_path(uri) for uri in uris or filter(None, [params.get("rootUri")])]
        folders = [Path(path) for path in paths or [params.get("rootPath")] if path]
        window = _table(_table(params.get("capabilities")).get("window"))
        self._progress = window.get("workDoneProgress") is True
        # In a container the editor's process id means nothing, and stdin alone tells of its end.
        if isinstance(pid := params.get("processId"), int) and pid > 0 and psutil.pid_exists(pid):
            self._editor = psutil.Process(pid)
        workspace = Workspace(folders, options.get("trusted") is True, self._tasks)
        self._chats = Chats(workspace, self._publisher)
        Handlers(self._chats).register(self.connection)
        self._configure(_table(options.get("settings")))
        return {
            "capabilities": {"experimental": {"ullage": {"version": PROTOCOL_VERSION}}},
            "serverInfo": {"name": "ullage", "version": __version__},
        }

    def _did_change_configuration(self, params: Json) -> None:
        # Generic clients send this empty, or with other servers' settings, which changes nothing.
        settings = _table(_table(params).get("settings"))
        if "ullage" in settings:
            self._configure(_table(settings["ullage"]))
        elif settings.keys() & Settings.model_fields.keys():
            self._configure(settings)

    def _shutdown(self, _: object) -> None:
        self._shut_down = True
        if self._chats:
            self._chats.close()

    def _configure(self, overrides: Mapping[str, Any] | None) -> None:
        if self._chats is None:
            return
        try:
            self._chats.workspace.configure(overrides)
        except UllageError as error:
            message = {"type": types.MessageType.Error.value, "message": f"ullage: {error}"}
            self.connection.notify(types.WINDOW_SHOW_MESSAGE, message)
        else:
            self._chats.apply_settings()

    def _watch(self) -> None:
        if self._editor and not is_alive(self._editor):
            self._ending.set()
        if self._chats and not self._shut_down:
            if self._chats.workspace.config_changed:
                self._configure(None)
            self._chats.watch()

    def _publisher(self, session_id: str) -> Publisher:
        if session_id not in self._publishers:
            self._publishers[session_id] = Publisher(self.connection, session_id, self._progress)
        return self._publishers[session_id]

    def _catch_up(self) -> None:
        for chat in self._chats.open if self._chats else ():
            chat.thread.flush()
            self._publishers[chat.id].catch_up(chat.journal.items_from)


def _table(value: object) -> Json:
    """Lua sends an empty table as a list."""
    return value if isinstance(value, dict) else {}


async def serve() -> int:
    async with anyio.create_task_group() as tasks:
        server = Server(tasks)
        code = await server.run()
        tasks.cancel_scope.cancel()
    server.connection.output.close()
    return code
