"""The chats that this window has open."""

import logging
import time
import uuid
from collections.abc import Callable

from ullage.domain.chat import ChatState
from ullage.domain.errors import UllageError
from ullage.sessions.chat import Chat
from ullage.sessions.journal import Journal
from ullage.sessions.outlet import Outlet
from ullage.sessions.workspace import Workspace
from ullage.store.chat import Stored, StoredChat

_COMPANY_SECONDS = 5
_log = logging.getLogger(__name__)


class Chats:
    def __init__(self, workspace: Workspace, outlet_for: Callable[[str], Outlet]) -> None:
        self.workspace = workspace
        self._outlet_for = outlet_for
        self._open: dict[str, Chat] = {}
        self._behind = False
        self._company_until = 0.0

    @property
    def open(self) -> list[Chat]:
        return list(self._open.values())

    @property
    def has_company(self) -> bool:
        """Another window wrote a moment ago, so more is likely to follow."""
        return time.monotonic() < self._company_until

    def create(self, provider: str, model: str | None) -> Chat:
        self.workspace.provider(provider)
        stored = StoredChat(self.workspace.database, str(uuid.uuid4()))
        state = ChatState(provider, chosen={provider: {"model": model}} if model else {})
        chat = self._build(
            stored, Stored(self.workspace.folder, time.time(), 0, state, (), 0, False)
        )
        chat.journal.commit()
        stored.lock()
        self._open[chat.id] = chat
        self.workspace.spawn(chat.warm)
        return chat

    def get(self, chat_id: str) -> Chat:
        if chat := self._open.get(chat_id):
            return chat
        stored = StoredChat(self.workspace.database, chat_id)
        loaded = stored.load()
        chat = self._open[chat_id] = self._build(stored, loaded)
        chat.lease.mend_if_abandoned(loaded.damaged)
        return chat

    async def delete(self, chat_id: str) -> None:
        await self.get(chat_id).delete()
        self._forget(chat_id)

    def apply_settings(self) -> None:
        for chat in self.open:
            chat.gauge.apply_settings()
            chat.status.show()

    def watch(self) -> None:
        """Notice what other windows did, and try again what could not be saved."""
        try:
            self._behind |= bool(self._open) and self.workspace.database.changed_elsewhere()
        except UllageError as error:
            _log.debug("Could not look at the store: %s", error)
        behind, self._behind = self._behind, False
        if behind:
            self._company_until = time.monotonic() + _COMPANY_SECONDS
        for chat in self.open:
            try:
                if behind:
                    self._catch_up(chat)
                chat.lease.mend_if_abandoned()
            except UllageError as error:
                self._behind = True
                _log.debug("Could not look at a chat: %s", error)
            if chat.journal.failing:
                chat.journal.save()

    def close(self) -> None:
        for chat in self.open:
            chat.close()
        self.workspace.database.close()

    def _catch_up(self, chat: Chat) -> None:
        pulse = chat.journal.stored.pulse()
        if pulse is None:
            chat.close()
            self._forget(chat.id)
            return
        revision, plea = pulse
        if not chat.lease.held:
            if revision != chat.journal.revision:
                chat.lease.follow()
        elif plea:
            chat.journal.stored.plead(None)
            if plea == "stop":
                chat.stop()
            else:
                self.workspace.spawn(chat.release)

    def _build(self, stored: StoredChat, loaded: Stored) -> Chat:
        outlet = self._outlet_for(stored.id)
        return Chat(Journal(stored, loaded, outlet), outlet, self.workspace)

    def _forget(self, chat_id: str) -> None:
        if self._open.pop(chat_id, None):
            self._outlet_for(chat_id).deleted()
