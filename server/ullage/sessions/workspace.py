"""What all of one editor window's chats share."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVarTuple

from anyio.abc import TaskGroup

from ullage.bridges.registry import Provider, find_provider
from ullage.catalog import Catalog
from ullage.domain.asks import Answer, Ask, Trust
from ullage.domain.errors import UllageError
from ullage.settings import Settings, config_file, load_settings, state_folder
from ullage.store.database import Database

Args = TypeVarTuple("Args")
_log = logging.getLogger(__name__)


class Workspace:
    def __init__(self, folders: Sequence[Path], vouched: bool, tasks: TaskGroup) -> None:
        self.folder = folders[0] if folders else Path.cwd()
        self._tasks = tasks
        self.database = Database(state_folder())
        self.catalog = Catalog()
        self.unsaved: frozenset[Path] = frozenset()
        self.settings = Settings()
        self._trusted = set(folders) if vouched else set()
        self._trust_asks: dict[Path, asyncio.Future[Answer]] = {}
        self._overrides: Mapping[str, Any] = {}
        self._config_stamp: tuple[int, int] | None = None
        self._settings_error: UllageError | None = None

    def spawn(self, work: Callable[[*Args], Awaitable[object]], *args: *Args) -> None:
        """Run it in the background. A fault in one chat must not end the others."""

        async def contained() -> None:
            try:
                await work(*args)
            except Exception:
                _log.exception("Background work failed")

        self._tasks.start_soon(contained)

    def configure(self, overrides: Mapping[str, Any] | None = None) -> None:
        """Read the settings again. Bad ones raise, and leave the last good ones in force."""
        if overrides is not None:
            self._overrides = overrides
        self._config_stamp = _stamp(config_file())
        try:
            self.settings = load_settings(self._overrides)
        except UllageError as error:
            self._settings_error = error
            raise
        self._settings_error = None

    @property
    def config_changed(self) -> bool:
        return _stamp(config_file()) != self._config_stamp

    def require_settings(self) -> Settings:
        """Nothing new starts on bad settings: it might run the wrong command or endpoint."""
        if self._settings_error:
            raise UllageError("invalidSettings", str(self._settings_error))
        return self.settings

    def provider(self, name: str) -> Provider:
        """One that can start."""
        provider = find_provider(self.require_settings(), name)
        provider.require()
        return provider

    async def seek_trust(
        self, provider: Provider, folder: Path, ask: Callable[[Ask], Awaitable[Answer]]
    ) -> None:
        """Everyone who waits on the same folder shares one question."""
        if self._trusts(provider, folder):
            return
        asking = self._trust_asks.get(folder)
        if asking is None or asking.done():
            asking = self._trust_asks[folder] = asyncio.ensure_future(ask(Trust(str(folder))))
        if (await asyncio.shield(asking)).option == "trust":
            self.database.trust(folder)

    def require_trust(self, provider: Provider, folder: Path) -> None:
        if not self._trusts(provider, folder):
            raise UllageError(
                "untrusted",
                f"{provider.title} was not started, because {folder} is not trusted. "
                "Send the prompt again to be asked again.",
            )

    def _trusts(self, provider: Provider, folder: Path) -> bool:
        return not provider.runs_locally or folder in self._trusted or self.database.trusts(folder)


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
