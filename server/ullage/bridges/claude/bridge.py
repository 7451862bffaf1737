"""A Claude Code session: the process, its turns, its hooks and its settings."""

import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import Any, cast
from uuid import uuid4

import anyio
from anyio.abc import TaskGroup
from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, HookMatcher, PermissionMode

from ullage.bridges.claude import asks, endings, offers
from ullage.bridges.claude.gauge import Gauge
from ullage.bridges.claude.launch import command_line, environment
from ullage.bridges.claude.reports import Reports
from ullage.bridges.claude.stream import Stream
from ullage.bridges.claude.transport import ChildTransport
from ullage.bridges.claude.turns import Turn
from ullage.bridges.interface import Bridge, Capabilities, Host, Launch, Prompt
from ullage.bridges.process import run_child
from ullage.bridges.rpc import Json
from ullage.bridges.summaries import bare_summary
from ullage.domain.errors import AgentError, ResumeError
from ullage.domain.events import Setting, TurnEnded, TurnStarted

# How long a turn's end waits for the report on its last reply. The next prompt then has Claude
# to itself. The first report of a process counts every tool, and takes longer.
_REPORT_SECONDS = 0.2
_FIRST_REPORT_SECONDS = 3.0
_EFFORT = re.compile(r"/effort\s+(\w+)")


@asynccontextmanager
async def connect(launch: Launch, host: Host) -> AsyncIterator[Bridge]:
    async with (
        run_child(launch.title, command_line(launch), environment(launch), launch.cwd) as child,
        anyio.create_task_group() as tasks,
    ):
        transport = ChildTransport(child, tasks, partial(asks.fill_form, host))
        claude = _Claude(launch, host, transport, tasks)
        tasks.start_soon(transport.read, claude.take)
        try:
            await claude.start()
            yield claude
        finally:
            tasks.cancel_scope.cancel()
            await claude.client.disconnect()


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the SDK raises nothing narrower
        raise AgentError(str(error)) from error


class _Claude:
    capabilities = Capabilities(
        signals_every_compaction=True, asks_between_turns=True, pricing="running_total"
    )

    def __init__(
        self, launch: Launch, host: Host, transport: ChildTransport, tasks: TaskGroup
    ) -> None:
        self._launch = launch
        self._host = host
        self._tasks = tasks
        self.client = ClaudeSDKClient(self._options(), transport)
        self._gauge = Gauge(host)
        self._reports = Reports(self.client.get_context_usage, self._gauge, tasks)
        self._stream = Stream(host, self._gauge, launch.cwd, self._want_report)
        self._chosen = dict(launch.chosen)
        self._catalog: list[Json] | None = None
        self._unsent_effort: str | None = None
        self._turn: Turn | None = None
        self._ending: TurnEnded | None = None

    async def start(self) -> None:
        with _refusals():
            await self.client.connect()
            info = await self.client.get_server_info() or {}
        self._catalog = info.get("models") or []
        self._offer_models()
        self._host.emit(offers.modes(info.get("current_permission_mode")))
        self._host.emit(offers.commands(info.get("commands") or ()))
        self._want_report()

    async def prompt(self, prompt: Prompt) -> None:
        # Claude looks for commands and `@file` mentions in a message's last block alone.
        texts = [text for text in (*prompt.context, prompt.text) if text.strip()]
        if prompt.is_command and (typed := _EFFORT.fullmatch(prompt.text.strip())):
            self._chosen["effort"] = typed[1]
        verbatim = self._launch.disposable or not prompt.text.strip()
        await self._begin(Turn("prompt", str(uuid4())), texts, verbatim)

    async def compact(self, focus: str | None) -> None:
        command = f"/compact {focus}" if focus else "/compact"
        await self._begin(Turn("compaction", str(uuid4())), [command], verbatim=False)

    async def interrupt(self) -> None:
        if self._turn is not None:
            self._turn.stopping = True
            with suppress(AgentError), _refusals():
                await self.client.interrupt()

    async def configure(self, setting: Setting, value: str) -> None:
        with _refusals():
            if setting == "mode":
                await self.client.set_permission_mode(cast(PermissionMode, value))
                self._host.emit(offers.modes(value))
            elif setting == "model":
                await self.client.set_model(value)
                self._gauge.use_model(offers.resolve_model(self._catalog or [], value))
                self._want_report()
            else:
                self._unsent_effort = value
        self._chosen[setting] = value
        self._offer_models()

    def take(self, frame: Json) -> None:
        kind = frame["type"]
        if kind == "system":
            self._follow(frame)
        self._stream.take(frame)
        if kind == "result":
            self._finish(frame)

    async def _begin(self, turn: Turn, texts: list[str], verbatim: bool) -> None:
        self._turn, self._stream.error_kind = turn, None
        self._gauge.note_prompt()
        # The SDK has no call for effort, so it goes as the command that a person would type.
        effort, self._unsent_effort = self._unsent_effort, None

        async def messages() -> AsyncIterator[Json]:
            if effort:
                yield _user_message(str(uuid4()), [f"/effort {effort}"], verbatim=False)
            yield _user_message(turn.uuid, texts, verbatim)

        await self.client.query(messages())

    def _follow(self, frame: Json) -> None:
        subtype = frame["subtype"]
        if subtype == "init" and self._turn is None:
            self._flush_ending()
            self._turn, self._stream.error_kind = Turn("unprompted"), None
            self._host.emit(TurnStarted())
        if (turn := self._turn) is None:
            return
        if turn.stopping and (subtype == "init" or frame.get("status") == "compacting"):
            # An interrupt does nothing to a prompt that Claude has queued but not yet begun.
            self._tasks.start_soon(self.interrupt)
        turn.compacted |= subtype == "compact_boundary"
        turn.settled |= "compact_result" in frame

    def _finish(self, result: Json) -> None:
        if self._catalog is None:
            # A result before any prompt says why Claude cannot start.
            problem = endings.failure_text(result)
            raise ResumeError(problem) if self._launch.resume_id else AgentError(problem)
        if self._turn is None or not self._turn.is_ended_by(result):
            return
        turn, self._turn = self._turn, None
        events, self._ending = turn.close(result, self._stream.error_kind)
        for event in events:
            self._host.emit(event)
        if turn.used_model(result) and self._ending.outcome != "completed":
            # The prompt stays in the context, and no counts include it.
            self._gauge.expect_estimate()
            self._want_report()
        elif not self._reports.asking and not (self._reports.arrived and turn.used_model(result)):
            self._want_report()
        self._tasks.start_soon(self._end_after_report, self._ending)

    async def _end_after_report(self, ending: TurnEnded) -> None:
        first = ending.outcome == "completed" and not self._gauge.knows_window
        await self._reports.settle(_FIRST_REPORT_SECONDS if first else _REPORT_SECONDS)
        if self._ending is ending:
            self._offer_models()
            self._flush_ending()

    def _flush_ending(self) -> None:
        if ending := self._ending:
            self._ending = None
            self._host.emit(ending)

    def _want_report(self) -> None:
        if not self._launch.disposable:
            self._reports.want()

    def _offer_models(self) -> None:
        catalog, running = self._catalog or [], self._gauge.model
        model = offers.models(catalog, self._chosen.get("model"), running)
        running = running or offers.resolve_model(catalog, model.current or "default")
        self._host.emit(model)
        self._host.emit(offers.efforts(catalog, running, self._chosen.get("effort")))

    def _options(self) -> ClaudeAgentOptions:
        hooks = {
            "UserPromptSubmit": self._before_prompt,
            "PostToolBatch": self._after_tools,
            "PostCompact": self._keep_summary,
        }
        matchers: Any = {event: [_matcher(event, hook)] for event, hook in hooks.items()}
        return ClaudeAgentOptions(
            can_use_tool=partial(asks.decide, self._host, self._launch.cwd),
            hooks=None if self._launch.disposable else matchers,
        )

    async def _before_prompt(self, call: Json) -> Json:
        return self._sentinel(call, len(call.get("prompt") or ""))

    async def _after_tools(self, call: Json) -> Json:
        if not self._gauge.knows_window:
            await self._reports.settle(_FIRST_REPORT_SECONDS)
        results = [tool.get("tool_response") for tool in call.get("tool_calls") or ()]
        return self._sentinel(call, len(json.dumps(results, ensure_ascii=False)))

    def _sentinel(self, call: Json, added_characters: int) -> Json:
        stopping = self._turn is not None and self._turn.stopping
        # A line that is sent just before an automatic compaction survives it, stale.
        if call.get("agent_id") or stopping or self._gauge.compacts_after(added_characters):
            return {}
        line = self._host.take_sentinel()
        return {"additionalContext": line} if line else {}

    async def _keep_summary(self, call: Json) -> Json:
        if not call.get("agent_id") and (said := call.get("compact_summary")):
            self._stream.summary = bare_summary(said)
        return {}


def _matcher(event: str, hook: Callable[[Json], Awaitable[Json]]) -> HookMatcher:
    async def run(call: Any, *_: object) -> Any:
        output = await hook(call)
        return {"hookSpecificOutput": {"hookEventName": event, **output}} if output else {}

    return HookMatcher(hooks=[run])


def _user_message(uuid: str | None, texts: list[str], verbatim: bool) -> Json:
    content = [{"type": "text", "text": text} for text in texts]
    message = {"type": "user", "uuid": uuid, "message": {"role": "user", "content": content}}
    return {**message, "client_composed": True} if verbatim else message
