"""The `rig` fixture: a scripted model, a sandbox, and the servers started in it."""

import copy

from tests.rig.agents import PROFILES
from tests.rig.server import Server


class Rig:
    def __init__(self, model, sandbox):
        self.model, self.sandbox = model, sandbox
        self.workspace = sandbox.workspace
        self.servers = []

    async def serve(self, *agents, settings=None, **options):
        """Start a server with these agents set up. `settings` are laid over theirs, key by key.

        Servers of one test share a store, as two editor windows do. For `options` see Server.
        """
        merged = _overlay(self.sandbox.settings(self.model, *agents), settings or {})
        return await self._start(Server(self.sandbox, merged, **options))

    async def chat(self, agent, *others, **options):
        """A new chat with `agent`, on a new server that can also run the `others`."""
        server = await self.serve(agent, *others, **options)
        return await server.create(PROFILES[agent].provider)

    async def reopen(self, chat):
        """The same chat on a new server. The old one is shut down, unless it was killed."""
        await chat.server.close()
        server = await self._start(chat.server.twin())
        return await server.open(chat.id)

    async def _start(self, server):
        self.servers.append(server)
        return await server.start()

    async def close(self):
        for server in self.servers:
            await server.discard()
        self.sandbox.close()
        for server in self.servers:
            await server.stop()

    def report(self):
        """What happened, for a failed test."""
        lines = [f"model {request}" for request in self.model.requests if request.kind != "count"]
        for n, server in enumerate(self.servers):
            for method, params in server.notifications[-120:]:
                brief = {k: v for k, v in params.items() if k not in ("sessionId", "panel")}
                lines.append(f"server {n} {method} {brief}"[:260])
        return "\n".join(lines)


def _overlay(base, over):
    merged = copy.deepcopy(base)
    for key, value in over.items():
        both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _overlay(merged[key], value) if both_tables else value
    return merged
