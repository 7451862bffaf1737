"""ullage's own methods."""

from pathlib import Path

from ullage.bridges.registry import providers
from ullage.domain.errors import UllageError
from ullage.domain.transcript import Item
from ullage.lsp.connection import Connection
from ullage.present.chat import UNTITLED, controls_view, item_view, status_view
from ullage.present.export import export_view
from ullage.present.panel import usage_views
from ullage.present.text import line
from ullage.protocol import methods, requests
from ullage.protocol.base import Empty
from ullage.protocol.chat import Snapshot
from ullage.sessions.chat import Chat
from ullage.sessions.chats import Chats
from ullage.settings import skills_folder


class Handlers:
    def __init__(self, chats: Chats) -> None:
        self._chats = chats
        self._workspace = chats.workspace

    def register(self, connection: Connection) -> None:
        connection.serve(methods.PROVIDERS, self._providers)
        connection.serve(methods.SESSIONS, self._sessions)
        connection.serve(methods.CREATE, self._create)
        connection.serve(methods.OPEN, self._open)
        connection.serve(methods.HISTORY, self._history)
        connection.serve(methods.PROMPT, self._prompt)
        connection.serve(methods.COMPACT, self._compact)
        connection.serve(methods.SWITCH, self._switch)
        connection.serve(methods.CONFIGURE, self._configure)
        connection.serve(methods.STOP, self._stop)
        connection.serve(methods.DEQUEUE, self._dequeue)
        connection.serve(methods.RESUME_QUEUE, self._resume_queue)
        connection.serve(methods.RENAME, self._rename)
        connection.serve(methods.DELETE, self._delete)
        connection.serve(methods.EXPORT, self._export)
        connection.serve(methods.SKILLS, self._skills)
        connection.serve(methods.WARM, self._warm)
        connection.serve(methods.UNSAVED, self._unsaved)

    def _providers(self, _: Empty) -> requests.ProvidersResult:
        entries = []
        for provider in providers(self._workspace.require_settings()):
            problem = provider.problem()
            entries.append(
                requests.ProviderEntry(
                    id=provider.id,
                    title=provider.title,
                    available=problem is None,
                    problem=problem,
                    note=provider.note,
                )
            )
        return requests.ProvidersResult(providers=entries)

    def _sessions(self, params: requests.SessionsParams) -> requests.SessionsResult:
        chats, has_older = self._workspace.database.chats(self._workspace.folder, params.before)
        entries = [
            {
                "sessionId": chat.id,
                "title": line(chat.title or UNTITLED),
                "provider": chat.provider,
                "updated": int(chat.updated * 1000),
            }
            for chat in chats
        ]
        return requests.SessionsResult.model_validate({"sessions": entries, "hasOlder": has_older})

    def _create(self, params: requests.CreateParams) -> Snapshot:
        return self._snapshot(self._chats.create(params.provider, params.model))

    def _open(self, params: requests.SessionParams) -> Snapshot:
        return self._snapshot(self._chats.get(params.session_id))

    def _history(self, params: requests.HistoryParams) -> requests.HistoryResult:
        chat = self._chats.get(params.session_id)
        before = params.before
        if not (before.isdecimal() and len(before) < 18 and int(before) <= chat.journal.last_seq):
            raise UllageError("invalidParams", "`before` is not the id of an item in this chat.")
        items = chat.journal.page_before(int(before))
        return requests.HistoryResult(
            items=list(map(item_view, items)), has_older=_has_older(items)
        )

    async def _prompt(self, params: requests.PromptParams) -> requests.PromptResult:
        chat = self._chats.get(params.session_id)
        queued = await chat.prompt(params.text, params.attachments or (), bool(params.queue))
        return requests.PromptResult(queued=queued)

    async def _compact(self, params: requests.CompactParams) -> Empty:
        await self._chats.get(params.session_id).compact(params.focus, bool(params.queue))
        return Empty()

    async def _switch(self, params: requests.SwitchParams) -> requests.SwitchResult:
        chat = self._chats.get(params.session_id)
        return requests.SwitchResult(switched=await chat.switch(params.provider, params.model))

    async def _configure(self, params: requests.ConfigureParams) -> Empty:
        chat = self._chats.get(params.session_id)
        if params.mode is not None:
            await chat.configure("mode", params.mode)
        if params.effort is not None:
            await chat.configure("effort", params.effort)
        return Empty()

    async def _stop(self, params: requests.SessionParams) -> Empty:
        """A coroutine like `_prompt`, so that it takes effect after a prompt sent before it."""
        self._chats.get(params.session_id).stop()
        return Empty()

    async def _dequeue(self, params: requests.DequeueParams) -> Empty:
        await self._chats.get(params.session_id).dequeue(params.id)
        return Empty()

    async def _resume_queue(self, params: requests.SessionParams) -> Empty:
        await self._chats.get(params.session_id).resume_queue()
        return Empty()

    async def _rename(self, params: requests.RenameParams) -> Empty:
        await self._chats.get(params.session_id).rename(params.title)
        return Empty()

    async def _delete(self, params: requests.SessionParams) -> Empty:
        await self._chats.delete(params.session_id)
        return Empty()

    def _export(self, params: requests.ExportParams) -> requests.ExportResult:
        chat = self._chats.get(params.session_id)
        chat.thread.flush()
        journal = chat.journal
        items = journal.items_from(1, journal.last_seq)
        return export_view(params.format, journal.state, items, journal.stored.token_log())

    def _skills(self, _: Empty) -> requests.SkillsResult:
        folder = skills_folder()
        named = [(path.stem, path) for path in folder.glob("*.md")]
        named += [(path.parent.name, path) for path in folder.glob("*/SKILL.md")]
        skills = [requests.Skill(name=line(name), path=str(path)) for name, path in sorted(named)]
        return requests.SkillsResult(skills=skills, folder=str(folder))

    def _warm(self, params: requests.SessionParams) -> None:
        self._workspace.spawn(self._chats.get(params.session_id).expect_prompt)

    def _unsaved(self, params: requests.UnsavedParams) -> None:
        self._workspace.unsaved = frozenset(Path(path).resolve() for path in params.paths)

    def _snapshot(self, chat: Chat) -> Snapshot:
        chat.thread.flush()
        items = chat.journal.page_before(chat.journal.last_seq + 1)
        meter, panel = usage_views(chat.gauge.current, self._workspace.settings.sentinel.thresholds)
        return Snapshot(
            session_id=chat.id,
            provider=chat.journal.state.provider,
            meter=meter,
            panel=panel,
            status=status_view(chat.status.activity()),
            controls=controls_view(chat.agents.setup()),
            items=list(map(item_view, items)),
            has_older=_has_older(items),
        )


def _has_older(page: list[Item]) -> bool:
    return bool(page) and page[0].seq > 1
