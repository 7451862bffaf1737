"""Runs one Pi process for a chat, and decides where its turns begin and end."""

import re
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import anyio
from anyio import to_thread

from ullage.bridges.interface import SUMMARISER_PROMPT, Bridge, Capabilities, Host, Launch, Prompt
from ullage.bridges.pi.dialogs import Dialogs
from ullage.bridges.pi.tools import MODES
from ullage.bridges.pi.translate import Translator, failure, model_id
from ullage.bridges.pi.wire import PiEnvelope
from ullage.bridges.process import run_child
from ullage.bridges.rpc import MALFORMED, Json, Peer, RpcError, decode, run_peer
from ullage.domain.errors import AgentError, ResumeError
from ullage.domain.events import (
    Choice,
    Command,
    CommandsOffered,
    Offered,
    Setting,
    TurnEnded,
    TurnStarted,
    Waiting,
)

EXTENSION = Path(__file__).with_name("ullage.js")

# The user's extensions stay, because one of them may provide the model.
_SUMMARISER = (
    *("--no-session", "--no-tools", "--no-mcp", "--no-skills", "--no-prompt-templates"),
    *("--no-context-files", "--system-prompt", SUMMARISER_PROMPT),
)
_STILL_BUSY = re.compile("already processing|compaction is in progress")
_RETRY_SECONDS = 0.1
_HEADER_BYTES = 1 << 16


@dataclass(slots=True)
class _Turn:
    is_running: bool = False
    """Pi's present run is this turn's, so `agent_settled` ends it."""
    is_stopping: bool = False
    ending: TurnEnded | None = None
    """Held back while a compaction runs that an extension began in the turn's last moments."""


class _Pi:
    capabilities = Capabilities(signals_every_compaction=True)
    peer: Peer

    def __init__(self, launch: Launch, host: Host) -> None:
        self._launch = launch
        self._host = host
        self._translator = Translator(launch.cwd, secrets.token_hex(6))
        self.dialogs = Dialogs(host, launch.cwd, self._translator.call_name)
        self._turn: _Turn | None = None
        self._is_in_run = False
        self._is_compacting = False
        self._models: dict[str, Json] = {}
        self._efforts: list[str] = []

    async def open(self) -> None:
        state = await self.peer.request("get_state", {})
        if self._launch.resume_id and not state["messageCount"]:
            raise ResumeError("Pi's saved session is empty.")
        models = (await self.peer.request("get_available_models", {}))["models"]
        self._models = {model_id(model): model for model in models}
        await self._offer()
        chosen = self._launch.chosen
        for setting in ("model", "mode", "effort"):
            # An effort that was chosen for another model is no reason not to start.
            if (value := chosen.get(setting)) and (setting != "effort" or value in self._efforts):
                await self.configure(setting, value)

    async def prompt(self, prompt: Prompt) -> None:
        turn = self._turn = _Turn()
        try:
            disposition = await self._dispatch(turn, "\n\n".join((*prompt.context, prompt.text)))
        except RpcError as refusal:
            self._end(failure(str(refusal)))
            return
        if disposition == "handled":
            # An extension's command: it may have changed anything, or begun a run or a compaction.
            await self._offer()
        turn.is_running = disposition == "started" or self._is_in_run
        if not turn.is_running:
            self._end(TurnEnded("cancelled" if turn.is_stopping else "completed"))

    async def _dispatch(self, turn: _Turn, message: str) -> str | None:
        """Pi refuses a prompt while work that an extension began is still settling."""
        while not turn.is_stopping:
            try:
                return str((await self.peer.request("prompt", {"message": message}))["disposition"])
            except RpcError as refusal:
                if not _STILL_BUSY.search(str(refusal)):
                    raise
            self._host.emit(Waiting("Waiting for Pi to finish its earlier work"))
            while not turn.is_stopping:
                await anyio.sleep(_RETRY_SECONDS)
                state = await self.peer.request("get_state", {})
                if not state["isStreaming"] and not state["isCompacting"]:
                    break
        return None

    async def compact(self, focus: str | None) -> None:
        turn = self._turn = _Turn()
        try:
            await self.peer.request("compact", {"customInstructions": focus} if focus else {})
        except RpcError as refusal:
            self._end(TurnEnded("cancelled") if turn.is_stopping else failure(str(refusal)))
        else:
            self._end(TurnEnded("completed"))

    async def interrupt(self) -> None:
        if self._turn:
            self._turn.is_stopping = True
        self.peer.tasks.start_soon(self._abort)

    async def _abort(self) -> None:
        # Pi would go on to messages that an extension has queued. Its reply to `abort` waits for
        # the run's end, and neither reply is awaited before both are sent.
        async with anyio.create_task_group() as commands:
            commands.start_soon(self.peer.request, "clear_queue", {})
            commands.start_soon(self.peer.request, "abort", {})

    async def configure(self, setting: Setting, value: str) -> None:
        match setting:
            case "model":
                model = self._find_model(value)
                # Unlike `--model`, this refuses a typo, and it leaves the user's default alone.
                named = {"provider": model["provider"], "modelId": model["id"]}
                await self.peer.request("set_model", named)
            case "effort" if value in self._efforts:
                await self.peer.request("set_thinking_level", {"level": value})
            case "mode" if value in {mode.id for mode in MODES}:
                self.dialogs.mode = value
            case _:
                raise AgentError(f"Pi has no {setting} `{value}`. Choose another.")
        await self._offer()

    def _find_model(self, name: str) -> Json:
        alike = (model for model in self._models.values() if model["id"] == name)
        if model := self._models.get(name) or next(alike, None):
            return model
        raise AgentError(f"Pi has no model `{name}`. Choose one that `pi --list-models` shows.")

    async def _offer(self) -> None:
        state = await self.peer.request("get_state", {})
        self._efforts = (await self.peer.request("get_available_thinking_levels", {}))["levels"]
        commands = (await self.peer.request("get_commands", {}))["commands"]
        models = tuple(
            Choice(
                name, model.get("name") or model["id"], model["provider"], model["contextWindow"]
            )
            for name, model in self._models.items()
        )
        efforts = tuple(Choice(level, level.capitalize()) for level in self._efforts)
        named = tuple(Command(command["name"], command.get("description")) for command in commands)
        emit = self._host.emit
        emit(Offered("model", models, self._translator.model))
        emit(Offered("mode", MODES, self.dialogs.mode))
        emit(Offered("effort", efforts if len(efforts) > 1 else (), state["thinkingLevel"]))
        emit(CommandsOffered(named))

    def on_event(self, kind: str, event: Json) -> None:
        if kind == "agent_start":
            self._is_in_run = True
            if self._turn is None:
                self._turn = _Turn(is_running=True)
                self._host.emit(TurnStarted())
        elif kind in ("compaction_start", "compaction_end"):
            self._is_compacting = kind == "compaction_start"
        for translated in self._translator.translate(kind, event):
            self._host.emit(translated)
        turn = self._turn
        if kind in ("agent_start", "compaction_start") and turn and turn.is_stopping:
            self.peer.tasks.start_soon(self._abort)  # an abort that came before this had no effect
        elif kind == "compaction_end" and turn and turn.ending:
            self._end(turn.ending)
        elif kind == "agent_settled":
            # `agent_end` is not the end: retries and a compaction may follow it.
            self._is_in_run = False
            error, self._translator.error = self._translator.error, None
            if turn and turn.is_running and event.get("aborted"):
                self._end(TurnEnded("cancelled"))
            elif turn and turn.is_running:
                self._end(failure(error) if error else TurnEnded("completed"))

    def _end(self, ending: TurnEnded) -> None:
        if self._turn and self._is_compacting:
            self._turn.ending = ending
        else:
            self._turn = None
            self._host.emit(ending)


def _is_session_of(file: str, cwd: Path) -> bool:
    """Given a missing file, Pi starts afresh in silence. Given another folder's, it works there."""
    try:
        with Path(file).open("rb") as lines:
            header = decode(lines.readline(_HEADER_BYTES)) or {}
        return header["type"] == "session" and cwd.samefile(header["cwd"])
    except (OSError, *MALFORMED):
        return False


@asynccontextmanager
async def connect(launch: Launch, host: Host) -> AsyncIterator[Bridge]:
    # The user has trusted the folder, or no agent would start in it.
    command = [*launch.command, "--mode", "rpc", "--approve", "--extension", str(EXTENSION)]
    if launch.disposable:
        command += _SUMMARISER
    elif launch.resume_id:
        if not await to_thread.run_sync(_is_session_of, launch.resume_id, launch.cwd):
            raise ResumeError("Pi no longer has this session.")
        command += ["--session", launch.resume_id]
    pi = _Pi(launch, host)
    async with (
        run_child(launch.title, command, launch.env, launch.cwd) as child,
        run_peer(child, pi.on_event, pi.dialogs.answer, PiEnvelope()) as pi.peer,
    ):
        await pi.open()
        yield pi
