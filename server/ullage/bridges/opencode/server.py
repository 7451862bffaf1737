"""One `opencode serve`, shared by the chats of a workspace because it takes over 500 MB."""

import asyncio
import re
import secrets
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager, suppress
from typing import Any, Protocol

import anyio
import httpx
from anyio.abc import TaskStatus
from httpx_sse import aconnect_sse

from ullage.bridges.interface import Launch
from ullage.bridges.opencode.catalog import Catalog
from ullage.bridges.opencode.environment import USER, server_environment
from ullage.bridges.opencode.relay import run_relay
from ullage.bridges.process import Child, run_child
from ullage.bridges.rpc import Json, SkipMalformed, decode, encode
from ullage.domain.errors import AgentError, first_cause

_ARGUMENTS = ("serve", "--hostname", "127.0.0.1", "--port", "0")
_LISTENING = re.compile(rb"listening on (http://127\.0\.0\.1:\d+)")
_running: dict[Hashable, "Server"] = {}


class RefusedError(AgentError):
    """The server is alive, and answered with an error."""

    def __init__(self, response: httpx.Response) -> None:
        body = decode(response.content) or {}
        data = body.get("data") or body
        # A configuration error goes on to quote the file, keys and all.
        said = str(data.get("message") or "").strip().partition("\n")[0]
        if str(body.get("name")).startswith("Config"):
            said = f"Fix {data.get('path', 'its configuration')}, which it cannot read."
        super().__init__(f"OpenCode answered {response.status_code}. {said}".strip())
        self.status = response.status_code


class Member(Protocol):
    """A chat on the server. It hears about its own session and those of its subagents."""

    def on_event(self, kind: str, event: Json) -> None: ...

    async def on_hook(self, question: Json) -> Json: ...


class Server:
    catalog: Catalog
    _child: Child

    def __init__(self, key: Hashable, launch: Launch) -> None:
        self.members: dict[str, Member] = {}
        """By session."""
        self.has_plugin = False
        self.ready = anyio.Event()
        self.users = 0
        self._key = key
        self._is_retired = False
        self._password = secrets.token_urlsafe(32)
        self._failure = "OpenCode was stopped because it no longer answered."
        self._ended = anyio.Event()
        self._scope = anyio.CancelScope()
        self._http = httpx.AsyncClient(
            auth=(USER, self._password),
            timeout=None,
            trust_env=False,
            verify=False,  # there is no TLS, so no certificates need loading
            # A kept connection can be closed by the server just as a prompt is sent on it.
            limits=httpx.Limits(max_keepalive_connections=0),
        )
        # It outlives the chat that starts it, so it belongs to no chat's task group.
        self._task = asyncio.create_task(self._run(launch))

    async def call(self, method: str, path: str, body: Json | None = None) -> Any:
        if self._is_retired:
            await self.watch()
        content = None if body is None else encode(body)
        headers = {"Content-Type": "application/json"} if content else {}
        try:
            response = await self._http.request(method, path, content=content, headers=headers)
        except httpx.TransportError:
            raise await self._child.death() from None
        if response.is_error:
            raise RefusedError(response)
        return response.json() if response.content else None

    def dismiss(self, member: Member) -> None:
        self.members = {name: each for name, each in self.members.items() if each is not member}

    async def stop(self) -> None:
        self._retire()
        self._scope.cancel()
        await self._ended.wait()

    async def watch(self) -> None:
        await self._ended.wait()
        raise AgentError(self._failure)

    def _retire(self) -> None:
        self._is_retired = True
        if _running.get(self._key) is self:
            del _running[self._key]

    async def _run(self, launch: Launch) -> None:
        try:
            with self._scope:
                await self._serve(launch)
        except Exception as error:
            cause = first_cause(error)
            is_ours = isinstance(cause, AgentError)
            self._failure = str(cause) if is_ours else f"OpenCode failed: {cause!r}"
        finally:
            self._retire()
            self._ended.set()

    async def _serve(self, launch: Launch) -> None:
        secret = secrets.token_urlsafe(32)
        async with self._http, run_relay(secret, self._on_hook) as port:
            env = server_environment(launch.env, self._password, port, secret)
            command = (*launch.command, *_ARGUMENTS)
            async with (
                # Closing its input does not stop it, so there is nothing to wait for.
                run_child(launch.title, command, env, launch.cwd, exit_seconds=0) as self._child,
                anyio.create_task_group() as tasks,
            ):
                try:
                    self._http.base_url = await tasks.start(self._read_output)
                    config = await self.call("GET", "/config")
                    await tasks.start(self._read_events)
                    lists = ("/config/providers", "/agent", "/command")
                    offered = [await self.call("GET", path) for path in lists]
                    self.catalog = Catalog.read(config, *offered)
                    self.ready.set()
                    await anyio.sleep_forever()
                finally:
                    self._retire()  # ending the process takes a moment, and nobody may join then

    async def _read_output(self, task_status: TaskStatus[str]) -> None:
        is_listening = False
        async for lines in self._child.batches():
            if not is_listening and (found := _LISTENING.search(b"\n".join(lines))):
                is_listening = True
                task_status.started(found[1].decode())

    async def _read_events(self, task_status: TaskStatus[None]) -> None:
        # Events cannot be asked for again, so losing the stream ends the server: chats resume.
        with suppress(httpx.TransportError):
            async with aconnect_sse(self._http, "GET", "/event") as source:
                async for frame in source.aiter_sse():
                    event = decode(frame.data) or {}
                    if event.get("type") == "server.connected":
                        task_status.started()
                    else:
                        self._route(event)
        raise await self._child.death()

    def _route(self, event: Json) -> None:
        with SkipMalformed(event.get("type")):
            kind, about = event["type"], event["properties"]
            if kind == "session.created":
                self._adopt(about["info"])
            elif member := self.members.get(about.get("sessionID")):
                member.on_event(kind, about)

    def _adopt(self, session: Json) -> None:
        if member := self.members.get(session.get("parentID", "")):
            self.members[session["id"]] = member

    async def _on_hook(self, question: Json) -> Json:
        self.has_plugin = True
        session = question.get("sessionID", "")
        if question["hook"] == "message" and session not in self.members:
            # A subagent that is taken up again, or whose creation is still on its way to us.
            self._adopt(await self.call("GET", f"/session/{session}"))
        member = self.members.get(session)
        return await member.on_hook(question) if member else {}


@asynccontextmanager
async def share_server(launch: Launch) -> AsyncIterator[Server]:
    """The workspace's server, perhaps still starting. The last chat to leave ends it."""
    key = (launch.command, launch.cwd, frozenset(launch.env.items()))
    if (server := _running.get(key)) is None:
        server = _running[key] = Server(key, launch)
    server.users += 1
    try:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(server.watch)
            yield server
            tasks.cancel_scope.cancel()
    except ExceptionGroup as group:
        raise first_cause(group) from None
    finally:
        server.users -= 1
        if not server.users:
            with anyio.CancelScope(shield=True):
                await server.stop()
