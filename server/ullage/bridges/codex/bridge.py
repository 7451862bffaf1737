"""A Codex thread: the `app-server` process, its turns, and the lines injected into them."""

import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import anyio

from ullage import __version__
from ullage.bridges.codex import asks
from ullage.bridges.codex.catalog import read_sizes
from ullage.bridges.codex.courier import Courier
from ullage.bridges.codex.gauge import Gauge
from ullage.bridges.codex.limits import Limits, Size
from ullage.bridges.codex.options import Options, skill_commands
from ullage.bridges.codex.stream import Stream
from ullage.bridges.interface import Bridge, Capabilities, Host, Launch, Prompt
from ullage.bridges.process import run_child
from ullage.bridges.rpc import Json, Peer, RpcError, run_peer
from ullage.domain.errors import AgentError, ResumeError
from ullage.domain.events import Notice, Setting

_LOOKUP_SECONDS = 5
# `$name` loads a skill and a link with a scheme a plugin, from anywhere in a turn's input.
_MENTION = re.compile(r"\$[\w-]|\]\((skill|plugin|app|mcp)://")
_HELLO = {
    "clientInfo": {"name": "ullage", "title": "ullage", "version": __version__},
    "capabilities": {
        "experimentalApi": True,
        "optOutNotificationMethods": ["rawResponseItem/completed", "turn/diff/updated"],
    },
}


@asynccontextmanager
async def connect(launch: Launch, host: Host) -> AsyncIterator[Bridge]:
    codex = _Codex(launch, host)
    command = (*launch.command, "app-server")
    async with (
        run_child(launch.title, command, launch.env, launch.cwd) as child,
        run_peer(child, codex.notified, codex.asked) as peer,
    ):
        await codex.start(peer)
        yield codex


class _Codex:
    capabilities = Capabilities(asks_between_turns=True)
    _peer: Peer
    _gauge: Gauge
    _courier: Courier
    _options: Options
    _stream: Stream

    def __init__(self, launch: Launch, host: Host) -> None:
        self._launch = launch
        self._host = host
        self._listening = False
        self._stopping = False

    async def start(self, peer: Peer) -> None:
        self._peer, cwd = peer, self._launch.cwd
        sizes: dict[str, Size] = {}

        async def load_sizes() -> None:
            sizes.update(await read_sizes(self._launch))

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(load_sizes)
            await peer.request("initialize", _HELLO)
            await peer.notify("initialized", {})
            config = (await self._look_up("config/read", {"cwd": str(cwd)})).get("config") or {}
            models = (await self._look_up("model/list", {})).get("data") or []
        limits = Limits(sizes, config)
        self._options = Options(config, models, limits, self._launch.chosen)
        self._gauge = Gauge(limits)
        self._courier = Courier(self._host, self._gauge)
        self._stream = Stream(self._host.emit, self._gauge, cwd)
        self._listening = True
        opened = await self._open_thread()
        self._stream.thread = opened["thread"]["id"]
        self._use_model(opened["model"])
        self._host.emit(limits.policy())
        if not self._launch.disposable:
            await self._offer_skills()

    async def prompt(self, prompt: Prompt) -> None:
        disposable = self._launch.disposable
        # Codex has no slash commands but its skills, which it calls with a dollar sign.
        typed = [f"${prompt.text.lstrip()[1:]}" if prompt.is_command else prompt.text]
        quoted, typed = (
            ([*prompt.context, *typed], []) if disposable else ([*prompt.context], typed)
        )
        with self._starting_turn():
            if not prompt.is_command and (line := self._courier.line_for_prompt()):
                await self._inject("developer", line)
            if any(map(_MENTION.search, quoted)):
                await self._inject("user", *quoted)
                quoted = []
            texts = [{"type": "text", "text": text} for text in (*quoted, *typed) if text]
            settings = {} if disposable else self._options.turn_params(self._gauge.model)
            await self._call("turn/start", input=texts, **settings)

    async def compact(self, focus: str | None) -> None:
        with self._starting_turn():
            if focus:
                # The request takes no focus. This reaches the summariser, and goes with the rest.
                await self._inject("developer", f"When you next summarise, focus on: {focus}")
            await self._call("thread/compact/start")

    async def interrupt(self) -> None:
        self._stopping = self._stream.expects_turn or self._stream.turn is not None
        if turn := self._stream.turn:
            # Its own task, because the caller may stop waiting as soon as the turn has ended.
            self._peer.tasks.start_soon(self._stop_turn, turn, self._stream.commands)

    async def configure(self, setting: Setting, value: str) -> None:
        self._options.choose(setting, value)
        self._use_model(value if setting == "model" else self._gauge.model)

    def notified(self, method: str, params: Json) -> None:
        if method == "configWarning":
            self._warn(params)
        if not self._listening:
            return
        self._stream.take(method, params)
        if method == "item/agentMessage/delta":
            return
        if method == "serverRequest/resolved":
            self._peer.withdraw(params["requestId"])
        elif method == "skills/changed":
            self._peer.tasks.start_soon(self._offer_skills)
        elif params.get("threadId") == self._stream.thread:
            self._follow_turn(method, params)

    async def asked(self, method: str, params: Json) -> Json:
        permission = asks.permission(method, params, self._stream.edits, self._launch.cwd)
        if permission is None:
            return await asks.answer(self._host, method, params)
        decision = await self._host.permit(permission)
        own_turn = self._stream.turn and params.get("turnId") == self._stream.turn
        if decision.reason and not decision.allowed and own_turn:
            # A refusal cannot carry a reason. The request that reports it can.
            await self._offer("user", f"I denied that: {decision.reason}")
        return asks.verdict(method, params, decision.allowed)

    def _warn(self, warning: Json) -> None:
        """Once a chat. A missing bubblewrap is no fault, because Codex brings its own."""
        if self._launch.resume_id is None and "bundled bubblewrap" not in warning["summary"]:
            parts = (warning["summary"].strip(), warning.get("details"))
            self._host.emit(Notice("\n".join(filter(None, parts))))

    def _follow_turn(self, method: str, params: Json) -> None:
        if method == "turn/started" and self._stopping:
            self._peer.tasks.start_soon(self.interrupt)
        elif method == "turn/completed":
            self._stopping = False
        if self._courier.follow(method, params, self._stopping):
            self._peer.tasks.start_soon(self._deliver_line)

    async def _deliver_line(self) -> None:
        """Runs after the rest of the same read, which may show that the tool is already done."""
        if not self._stopping and (line := self._courier.line_for_run()):
            await self._offer("developer", line)

    async def _stop_turn(self, turn: str, commands: set[str]) -> None:
        with suppress(RpcError):  # it has just ended
            await self._call("turn/interrupt", turnId=turn)
            # An interrupt leaves the turn's commands running in the background.
            for terminal in (await self._call("thread/backgroundTerminals/list"))["data"]:
                if terminal["itemId"] in commands:
                    process = terminal["processId"]
                    await self._call("thread/backgroundTerminals/terminate", processId=process)

    @contextmanager
    def _starting_turn(self) -> Iterator[None]:
        self._stream.expects_turn, self._stopping = True, False
        try:
            yield
        except RpcError:
            self._stream.expects_turn = False
            raise

    def _use_model(self, model: str) -> None:
        self._stream.emit_all(self._gauge.use_model(model))
        self._stream.emit_all(self._options.offers(model))

    async def _open_thread(self) -> Json:
        launch = self._launch
        params: Json = {"cwd": str(launch.cwd), "model": launch.chosen.get("model")}
        if launch.disposable:
            params |= self._options.summariser_params()
        if launch.disposable or launch.resume_id is None:
            # Raw events tell a reply's size before its tools finish. A resume cannot ask for them.
            params["experimentalRawEvents"] = True
            return dict(await self._peer.request("thread/start", params))
        params |= {"threadId": launch.resume_id, "excludeTurns": True}
        try:
            return dict(await self._peer.request("thread/resume", params))
        except RpcError as error:
            if "active writer" in str(error):
                held = "Another Codex process has this chat's thread open. Close it, and try again."
                raise AgentError(held) from error
            # A missing or damaged record has many wordings. A dead process has no code.
            if error.rpc_code:
                raise ResumeError(str(error)) from error
            raise

    async def _offer_skills(self) -> None:
        listing = await self._look_up("skills/list", {"cwds": [str(self._launch.cwd)]})
        self._host.emit(skill_commands(listing))

    async def _look_up(self, method: str, params: Json) -> Json:
        """Empty when Codex cannot or does not answer: the chat works without it."""
        with anyio.move_on_after(_LOOKUP_SECONDS), suppress(RpcError):
            return dict(await self._peer.request(method, params))
        return {}

    async def _call(self, method: str, **params: object) -> Any:
        return await self._peer.request(method, {"threadId": self._stream.thread, **params})

    async def _inject(self, role: str, *texts: str) -> None:
        """A compaction drops a `developer` message, and keeps a `user` one."""
        content = [{"type": "input_text", "text": text} for text in texts]
        message = {"type": "message", "role": role, "content": content}
        await self._call("thread/inject_items", items=[message])

    async def _offer(self, role: str, text: str) -> None:
        """Inject into a running turn, which a refusal must not end."""
        with suppress(RpcError):
            await self._inject(role, text)
