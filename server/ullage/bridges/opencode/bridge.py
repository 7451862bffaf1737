"""One chat on the shared OpenCode server."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass, field

import anyio
from anyio import to_thread
from anyio.abc import TaskGroup

from ullage.bridges.interface import Bridge, Capabilities, Host, Launch, Prompt
from ullage.bridges.opencode.asking import Asking
from ullage.bridges.opencode.catalog import model_fields, model_name
from ullage.bridges.opencode.choices import Choices
from ullage.bridges.opencode.environment import SUMMARISER
from ullage.bridges.opencode.mentions import mentioned_parts
from ullage.bridges.opencode.server import RefusedError, Server, share_server
from ullage.bridges.opencode.session import (
    StoredSession,
    create_session,
    find_session,
    sentinel_part,
)
from ullage.bridges.opencode.translate import Translator, ending_of
from ullage.bridges.rpc import Json
from ullage.bridges.splices import Splices
from ullage.domain.errors import AgentError
from ullage.domain.events import (
    CommandsOffered,
    CompactionStarted,
    Event,
    ModelResolved,
    Notice,
    Offered,
    Setting,
    TurnEnded,
    TurnStarted,
    Waiting,
)

_SLOW_START_SECONDS = 4
_SLOW_START = "OpenCode is still starting. It installs plugins from npm and connects MCP servers."
_NO_PLUGIN = (
    "OpenCode is running without plugins. Sentinel lines wait for your next prompt, subagents are"
    " off in modes that ask, and commands can read the password of OpenCode's local server."
)
_CATCH_UP_SECONDS = 5
_TITLE_LENGTH = 60


@dataclass(slots=True)
class _Turn:
    focus: str | None = None
    is_stopping: bool = False
    ended: anyio.Event = field(default_factory=anyio.Event)


class _Chat:
    capabilities = Capabilities(signals_every_compaction=True)

    def __init__(self, launch: Launch, host: Host, server: Server, tasks: TaskGroup) -> None:
        self._launch = launch
        self._host = host
        self._server = server
        self._tasks = tasks
        self._choices = Choices(server.catalog)
        self._asking = Asking(server, host, tasks, launch.cwd)
        self._translator = Translator(launch.cwd)
        self._splices = Splices()
        self._session: StoredSession | None = None
        self._turn: _Turn | None = None
        self._aborting = anyio.Lock()
        self._heard = anyio.Event()
        self._can_splice = server.has_plugin
        self._has_spliced = False

    async def open(self) -> None:
        launch, catalog = self._launch, self._server.catalog
        if launch.resume_id:
            session, info = await find_session(self._server, launch.resume_id, launch.cwd)
            self._join(session)
            self._asking.recall(info)
            if info.get("model") and model_name(info["model"]) in catalog.models:
                self._choices.usual_model = model_name(info["model"])
        self._host.emit(Offered("model", catalog.model_choices()))  # in case the chosen one is gone
        self._choices.restore(launch.chosen)
        self._report(self._choices.model)
        self._host.emit(CommandsOffered(catalog.commands))
        if not self._server.has_plugin and not launch.disposable:
            self._host.emit(Notice(_NO_PLUGIN))

    def _join(self, session: StoredSession) -> StoredSession:
        self._session, self._translator.session = session, session.id
        self._server.members[session.id] = self
        return session

    async def close(self) -> None:
        self._server.dismiss(self)
        if self._session:
            await self._session.leave(delete=self._launch.disposable)

    async def prompt(self, prompt: Prompt) -> None:
        turn = self._turn = _Turn()
        body = self._choices.fields()
        # Made only now, so that a chat that is never used leaves nothing in OpenCode's list.
        title = prompt.text.strip().partition("\n")[0][:_TITLE_LENGTH] or "ullage"
        session = self._session or self._join(await create_session(self._server, title))
        if self._launch.disposable:
            body |= {"agent": SUMMARISER}
        else:
            await self._guard(session.id, body["agent"])
        if prompt.is_command:
            name, *arguments = prompt.text.strip().removeprefix("/").split(maxsplit=1)
            body |= {"command": name, "arguments": "".join(arguments)}
            if "model" in body:
                body["model"] = self._choices.model
        else:
            body["parts"] = await self._parts(prompt)
        await self._begin(turn, session, "command" if prompt.is_command else "message", body)

    async def _parts(self, prompt: Prompt) -> list[Json]:
        parts = [{"type": "text", "text": text} for text in (*prompt.context, prompt.text) if text]
        if self._launch.disposable:
            return parts
        if "@" in prompt.text:
            where = (self._launch.cwd, self._server.catalog)
            parts += await to_thread.run_sync(mentioned_parts, prompt.text, *where)
        if not self._can_splice and (line := self._host.take_sentinel()):
            parts.append(sentinel_part(line))
        return parts

    async def compact(self, focus: str | None) -> None:
        if self._session is None or self._choices.model is None:
            raise AgentError("There is nothing to compact yet.")
        turn = self._turn = _Turn(focus)
        await self._begin(turn, self._session, "summarize", model_fields(self._choices.model))

    async def _begin(self, turn: _Turn, session: StoredSession, route: str, body: Json) -> None:
        async with self._aborting:  # the last turn's abort must not hit this one
            await session.repair()
        if turn.is_stopping:
            self._publish([TurnEnded("cancelled")])
        else:
            self._tasks.start_soon(self._run, turn, f"{session.path}/{route}", body)

    async def _run(self, turn: _Turn, path: str, body: Json) -> None:
        """Events end the turn. The reply says nothing of success, but covers for their absence."""
        ending, patience = None, _CATCH_UP_SECONDS
        try:
            await self._server.call("POST", path, body)
        except RefusedError as refusal:
            ending, patience = TurnEnded("failed", str(refusal)), 1
        with anyio.move_on_after(patience):
            await turn.ended.wait()
        if self._turn is turn:
            self._publish(self._translator.finish(ending))

    async def interrupt(self) -> None:
        if self._turn:
            self._turn.is_stopping = True
            if self._translator.is_running:
                self._tasks.start_soon(self._abort, self._turn)

    async def _abort(self, turn: _Turn) -> None:
        async with self._aborting:
            if self._session and self._turn is turn:
                await self._session.abort()

    async def configure(self, setting: Setting, value: str) -> None:
        self._choices.choose(setting, value)
        self._report(None if self._turn else self._choices.model)

    def _report(self, answering: str | None) -> None:
        for event in self._choices.report(answering):
            self._host.emit(event)

    def on_event(self, kind: str, event: Json) -> None:
        if self._launch.disposable and self._turn is None:
            return
        if kind != "message.part.delta":
            self._asking.on_event(kind, event)
            if self._session and event["sessionID"] == self._session.id:
                self._session.watch(kind, event)
        self._publish(self._translator.translate(kind, event))
        if kind == "message.updated":
            self._heard.set()
            self._heard = anyio.Event()

    def _publish(self, events: Iterable[Event]) -> None:
        for event in events:
            match event:
                case TurnStarted() if self._turn:
                    if self._turn.is_stopping:  # an abort before this would have had no effect
                        self._tasks.start_soon(self._abort, self._turn)
                case TurnStarted():
                    self._turn = _Turn()
                    self._host.emit(event)
                case TurnEnded():
                    self._end(event)
                case CompactionStarted() if self._launch.disposable:
                    # Its one reply is whole, or was too large to ask for.
                    error = self._translator.error
                    self._end(ending_of(error) if error else TurnEnded("completed"))
                    return
                case ModelResolved():
                    self._report(event.model)
                case _:
                    self._host.emit(event)

    def _end(self, ending: TurnEnded) -> None:
        turn, self._turn = self._turn, None
        self._asking.withdraw_all()
        if self._translator.has_made_request:
            self._can_splice = self._has_spliced
        if turn:
            turn.ended.set()
            self._host.emit(TurnEnded("cancelled") if turn.is_stopping else ending)

    async def on_hook(self, question: Json) -> Json:
        session = question["sessionID"]
        match question["hook"]:
            case "compacting" if self._launch.disposable:
                raise AgentError("A summariser makes one request.")
            case _ if self._launch.disposable:
                pass
            case "message":
                await self._guard(session, question["agent"])
            case "command":
                command, folder = question["command"], question.get("workdir")
                self._asking.expect_command(session, question["callID"], command, folder)
            case "shell":
                return {"refusal": await self._asking.refusal(session, question["callID"])}
            case "compacting" if self._turn:
                return {"focus": self._turn.focus}
            case "request" if session == self._translator.session:
                return {"add": await self._lines_after(question["last"])}
        return {}

    async def _guard(self, session: str, agent: str) -> None:
        is_own = session == self._translator.session
        await self._asking.guard(session, agent, asking=self._choices.asking, is_own=is_own)

    async def _lines_after(self, last: str) -> list[Json]:
        self._has_spliced = True
        # The hook can overtake the events that hold the last reading, or a boundary.
        with anyio.move_on_after(_CATCH_UP_SECONDS):
            while last not in self._translator.follows:
                await self._heard.wait()
            if self._turn and self._turn.is_stopping:
                await self._turn.ended.wait()  # so that the abort wins, and no request is made
        line = self._host.take_sentinel() if self._turn else None
        return [asdict(each) for each in self._splices.for_request(self._host.cycle, last, line)]


@asynccontextmanager
async def connect(launch: Launch, host: Host) -> AsyncIterator[Bridge]:
    async with share_server(launch) as server, anyio.create_task_group() as tasks:
        with anyio.move_on_after(_SLOW_START_SECONDS):
            await server.ready.wait()
        if not server.ready.is_set():
            host.emit(Waiting(_SLOW_START))
            await server.ready.wait()
        chat = _Chat(launch, host, server, tasks)
        try:
            await chat.open()
            yield chat
        finally:
            tasks.cancel_scope.cancel()
            await chat.close()
