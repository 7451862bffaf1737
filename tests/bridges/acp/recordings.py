"""Recorded traffic, the means to write more in its form, and chats that play it."""

import json
import sys
from pathlib import Path

from tests.bridges.recordings import recording


def recorded(name):
    return recording(f"crewcoder/{name}")


def without(entries, *request_ids):
    """Leave out these requests of the client, and their replies."""

    def is_theirs(entry):
        is_request = "method" in entry["msg"]
        ours = is_request == (entry["dir"] == "to-agent")
        return ours and entry["msg"].get("id") in request_ids

    return [entry for entry in entries if not is_theirs(entry)]


def hears(**message):
    return {"dir": "to-agent", "msg": message}


def says(**message):
    return {"dir": "from-agent", "msg": {"jsonrpc": "2.0", **message}}


def update(kind, session="s", **fields):
    params = {"sessionId": session, "update": {"sessionUpdate": kind, **fields}}
    return says(method="session/update", params=params)


def text(words, session="s"):
    return update("agent_message_chunk", session, content={"type": "text", "text": words})


def exchange(method, *between, **reply):
    return [hears(id=method, method=method), *between, says(id=method, **reply)]


def turn(*between, **result):
    return exchange("session/prompt", *between, result={"stopReason": "end_turn", **result})


def hello(**result):
    usual = {"protocolVersion": 1, "agentCapabilities": {"loadSession": True}}
    return exchange("initialize", result=usual | result)


def opening(*between, **result):
    return [*hello(), *exchange("session/new", *between, result={"sessionId": "s", **result})]


class Player:
    """An agent that plays one script each time that it is started."""

    def __init__(self, rig, *scripts):
        self._rig = rig
        self._folder = rig.sandbox.root / "player"
        for n, script in enumerate(scripts):
            lines = "".join(json.dumps(entry) + "\n" for entry in script)
            rig.sandbox.write(self._folder / f"{n}.jsonl", lines)

    async def chat(self, provider="played", settings=None):
        command = [sys.executable, "-P", str(Path(__file__).with_name("player.py"))]
        table = {"command": [*command, str(self._folder)]}
        if provider == "played":
            table["kind"] = "acp"
        server = await self._rig.serve(settings={"providers": {provider: table}} | (settings or {}))
        return await server.create(provider)

    def heard(self, method):
        lines = (self._folder / "heard.jsonl").read_text().splitlines()
        return [each["params"] for each in map(json.loads, lines) if each.get("method") == method]

    def prompts(self):
        return ["".join(b["text"] for b in each["prompt"]) for each in self.heard("session/prompt")]
