"""One session of an ACP agent: opening it, its turns, and its settings."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

import anyio
from anyio import to_thread
from anyio.abc import TaskStatus

from ullage import __version__
from ullage.bridges.acp.files import disarm_mentions
from ullage.bridges.acp.requests import Requests
from ullage.bridges.acp.translate.failures import RefusalError, explain
from ullage.bridges.acp.translate.standard import Translator, Turn, TurnKind
from ullage.bridges.interface import SUMMARISER_PROMPT, Capabilities, Host, Launch, Prompt
from ullage.bridges.process import run_child
from ullage.bridges.rpc import MALFORMED, Json, Peer, RpcError, run_peer
from ullage.domain.errors import AgentError, ResumeError
from ullage.domain.events import Event, Resumable, Setting, ToolUpdate, TurnEnded

_HELLO = {
    "protocolVersion": 1,
    # With no `fs` or `terminal`, agents run their tools themselves.
    "clientCapabilities": {"session": {"compaction": {}}, "elicitation": {"form": {}}},
    "clientInfo": {"name": "ullage", "version": __version__},
}
_STATE_UPDATES = ("available_commands_update", "config_option_update", "current_mode_update")
_COMMANDS_SECONDS = 1.0
_CANCEL_AGAIN_SECONDS = 1.0
_DELETE_SECONDS = 2.0
_DEATH_SECONDS = 10.0
_T = TypeVar("_T", bound=Translator)


class Session(Generic[_T]):
    """Dialects override the attributes, and the methods in the last part of the class."""

    translator_kind: type[_T]
    requests_kind = Requests
    arguments: tuple[str, ...] = ()
    expands_mentions = True
    lists_commands = True
    can_resume = True
    """Whether `session/resume` may be used where it is advertised."""

    def __init__(self, launch: Launch, host: Host, cwd: Path) -> None:
        self._launch = launch
        self._host = host
        self._cwd = cwd
        self._translator = self.translator_kind(launch.title, cwd, launch.resume_id)
        self._requests = self.requests_kind(host, self._translator, disposable=launch.disposable)
        self._chosen = dict(launch.chosen)
        if launch.settings.model:
            self._chosen.setdefault("model", launch.settings.model)
        self._peer: Peer
        self._hello: Json = {}
        self._early: dict[str, Json] | None = None
        self._ready, self._spent, self._listed = anyio.Event(), anyio.Event(), anyio.Event()
        self._cancels = 0

    async def run(self, *, task_status: TaskStatus[None]) -> None:
        """Keep the agent running until cancelled, and start it again after `_restart`."""
        launch, is_first = self._launch, True
        while True:
            async with (
                run_child(launch.title, self._command(), launch.env, launch.cwd) as child,
                run_peer(child, self._on_notification, self._requests.answer) as self._peer,
            ):
                try:
                    await self._open()
                except MALFORMED as error:
                    raise AgentError(f"{launch.title} does not speak ACP as expected.") from error
                self._ready.set()
                if is_first:
                    task_status.started()
                is_first = False
                await self._spent.wait()
                self._spent = anyio.Event()

    async def prompt(self, prompt: Prompt) -> None:
        translator = self._translator
        is_command = prompt.is_command or (
            not prompt.context and translator.is_command(prompt.text)
        )
        turn = translator.begin("command" if is_command else "prompt")
        disposable = self._launch.disposable
        literal = [*prompt.context, *[prompt.text] * disposable]
        if literal and self.expands_mentions:
            literal = await to_thread.run_sync(
                lambda: [disarm_mentions(text, self._cwd) for text in literal]
            )
        await self._ready.wait()
        sentinel = None if is_command or turn.stopped else self._host.take_sentinel()
        # Claude's adapter expands mentions in the last block only, so a transcript is never last.
        last = SUMMARISER_PROMPT if disposable else prompt.text
        texts = [*(f"{text}\n\n" for text in (*literal, sentinel) if text), last]
        await self._run_turn(turn, *self._prompt_request(texts, is_literal=bool(literal)))

    async def compact(self, focus: str | None) -> None:
        turn = self._translator.begin("compaction")
        await self._ready.wait()
        await self._run_turn(turn, *self._compact_request(focus))

    async def interrupt(self) -> None:
        self._stop()

    async def configure(self, setting: Setting, value: str) -> None:
        await self._ready.wait()
        await self._set(setting, value)
        self._chosen[setting] = value
        if setting == "model":
            await self._learn_limits()

    async def _open(self) -> None:
        translator = self._translator
        self._hello = await self._request("initialize", _HELLO)
        if (version := self._hello.get("protocolVersion")) != 1:
            raise AgentError(f"{translator.title} speaks ACP version {version}, and ullage only 1.")
        resuming = bool(translator.session_id)
        params = {"cwd": str(self._cwd), "mcpServers": [], **self._session_extras()}
        self._early = {}
        result = await (self._resume(params) if resuming else self._request("session/new", params))
        if not resuming:
            translator.session_id = result["sessionId"]
        early, self._early = self._early, None
        self._emit(translator.opened(result))
        for notification in early.values():
            self._on_notification("session/update", notification)
        await self._apply_choices()
        await self._learn_limits()
        if resuming and self.lists_commands:
            # The first thing asked may be a compaction, and the list says whether there is one.
            with anyio.move_on_after(_COMMANDS_SECONDS):
                await self._listed.wait()

    async def _resume(self, params: Json) -> Json:
        title, method = self._launch.title, self._resume_method()
        if method is None:
            raise ResumeError(f"{title} cannot resume a session.")
        try:
            return await self._call(method, params)
        except RefusalError as error:
            if error.cause:
                raise  # a login or a quota, and no fault of the id
            raise ResumeError(f"{title} no longer has the session: {error}") from error

    def _resume_method(self) -> str | None:
        if self.can_resume and self._advertises("resume"):
            return "session/resume"
        can_load = (self._hello.get("agentCapabilities") or {}).get("loadSession")
        return "session/load" if can_load else None

    def _advertises(self, capability: str) -> bool:
        offered = (self._hello.get("agentCapabilities") or {}).get("sessionCapabilities") or {}
        return offered.get(capability) is not None

    async def _apply_choices(self) -> None:
        options = self._translator.options
        if (model := self._chosen.get("model")) and model != options.current("model"):
            await self._set("model", model)
        # These may have been chosen for another model, or another version of the agent.
        for setting in ("mode", "effort"):
            value = self._chosen.get(setting)
            if not (value and options.has(setting, value)):
                value = options.asking_mode() if setting == "mode" else None
            if value and value != options.current(setting):
                await self._set(setting, value)

    async def _set(self, setting: Setting, value: str) -> None:
        title = self._launch.title
        request = self._translator.options.request(setting, value)
        if request is None:
            raise AgentError(f"{title} has no {setting} to choose.")
        try:
            result = await self._call(*request)
        except AgentError as error:
            raise AgentError(f"{title} refused the {setting} `{value}`: {error}") from error
        self._emit(self._translator.configured(setting, value, result))

    async def _run_turn(self, turn: Turn, method: str, params: Json) -> None:
        result: Json | AgentError = {"stopReason": "cancelled"}
        if not turn.stopped:
            self._offer_resume()
            turn.sent, self._cancels = True, 0
            try:
                result = await self._call(method, params)
            except RefusalError as error:
                result = error
            except AgentError:
                # Its death ends the connection, and so the turn. Ending the turn first would
                # let the next prompt be sent to a dead process.
                await anyio.sleep(_DEATH_SECONDS)
                raise
        self._requests.withdraw_all()
        try:
            *events, ending = self._translator.end(result)
        except MALFORMED as error:
            self._translator.turn = None
            raise AgentError(f"{self._launch.title} ended the turn in an unknown form.") from error
        self._emit(events)
        if turn.sent:
            await self._after_turn(turn.kind, result)
        if self._translator.memo:
            self._offer_resume()
        if self._launch.disposable:
            if turn.stopped:
                ending = TurnEnded("failed", "The model reached for a tool instead of summarising.")
            with anyio.move_on_after(_DELETE_SECONDS):
                await self._delete()
        self._host.emit(ending)

    def _offer_resume(self) -> None:
        """Not before the first prompt: most agents cannot resume a session that never had one."""
        if self._resume_method() and not self._launch.disposable:
            self._host.emit(Resumable(self._translator.resume_id))

    def _stop(self) -> None:
        turn = self._translator.turn
        if turn and not turn.stopped:
            turn.stopped = True
            if turn.sent:
                self._peer.tasks.start_soon(self._cancel, turn)

    async def _cancel(self, turn: Turn) -> None:
        """Agents miss a cancel that comes before the prompt is under way, so it is repeated."""
        while self._translator.turn is turn:
            self._cancels += 1
            await self._peer.notify("session/cancel", {"sessionId": self._translator.session_id})
            self._requests.withdraw_all()
            await anyio.sleep(_CANCEL_AGAIN_SECONDS)

    def _restart(self) -> None:
        self._ready = anyio.Event()
        self._spent.set()

    def _on_notification(self, method: str, params: Json) -> None:
        if method == "$/cancel_request":
            self._peer.withdraw(params["requestId"])
        elif self._early is not None:
            # Before a session is open, all else is the replay of its history.
            if (kind := (params.get("update") or {}).get("sessionUpdate")) in _STATE_UPDATES:
                self._early[kind] = params
        else:
            self._emit(self._translator.notification(method, params))
            if self._translator.commands is not None:
                self._listed.set()

    def _emit(self, events: Iterable[Event]) -> None:
        for event in events:
            if self._launch.disposable and isinstance(event, ToolUpdate):
                self._stop()
            self._host.emit(event)

    async def _request(self, method: str, params: Json) -> Json:
        try:
            result: Any = await self._peer.request(method, params)
        except RpcError as error:
            raise explain(error, self._launch.title) from error
        return result if isinstance(result, dict) else {}

    async def _call(self, method: str, params: Json) -> Json:
        return await self._request(method, {"sessionId": self._translator.session_id, **params})

    @property
    def capabilities(self) -> Capabilities:
        return Capabilities(self._translator.compact_command is not None, pricing="running_total")

    def _command(self) -> tuple[str, ...]:
        return (*self._launch.command, *self.arguments)

    def _session_extras(self) -> Json:
        # A convention of Claude's adapter. Other agents ignore it.
        toolless = {"systemPrompt": SUMMARISER_PROMPT, "disableBuiltInTools": True}
        return {"_meta": toolless} if self._launch.disposable else {}

    def _prompt_request(self, texts: list[str], *, is_literal: bool = False) -> tuple[str, Json]:
        return "session/prompt", {"prompt": [{"type": "text", "text": text} for text in texts]}

    def _compact_request(self, focus: str | None) -> tuple[str, Json]:
        command = self._translator.compact_command or "compact"
        return self._prompt_request([f"/{command} {focus or ''}".strip()])

    async def _learn_limits(self) -> None:
        """Called once the session is open, and after a change of model."""

    async def _after_turn(self, kind: TurnKind, result: Json | AgentError) -> None:
        """Called before the turn's end is reported."""

    async def _delete(self) -> None:
        if self._advertises("delete"):
            with suppress(AgentError):
                await self._call("session/delete", {})
