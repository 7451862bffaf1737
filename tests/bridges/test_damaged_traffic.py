"""Recorded traffic with values swapped at random, through the translators into a real chat."""

import json
import random
from contextlib import suppress
from unittest.mock import Mock

import anyio
import pytest

from tests.bridges.recordings import CWD, recording
from tests.rig.sources import ROOT
from ullage.bridges.acp.translate.crewcoder import CrewCoderTranslator
from ullage.bridges.claude import gauge as claude_gauge
from ullage.bridges.claude import stream as claude_stream
from ullage.bridges.codex import gauge as codex_gauge
from ullage.bridges.codex import stream as codex_stream
from ullage.bridges.codex.limits import Limits
from ullage.bridges.interface import Launch
from ullage.bridges.opencode import translate as opencode
from ullage.bridges.pi import translate as pi
from ullage.bridges.pi.wire import PiEnvelope
from ullage.bridges.rpc import MALFORMED
from ullage.domain.prices import Listing
from ullage.present.chat import controls_view, item_view, status_view
from ullage.present.panel import usage_views
from ullage.sessions.chats import Chats
from ullage.sessions.link import Link
from ullage.sessions.workspace import Workspace

ODD_VALUES = [
    None,
    True,
    -7,
    1.5,
    1e300,
    float("inf"),
    10**30,
    "",
    "12",
    "text",
    [],
    [3],
    {},
    {"a": 1},
]


def claude(link, frames):
    return claude_stream.Stream(link, claude_gauge.Gauge(link), CWD, lambda: None).take


def codex(link, frames):
    stream = codex_stream.Stream(link.emit, codex_gauge.Gauge(Limits({}, {})), CWD)
    stream.thread = frames[0]["params"]["threadId"]
    return lambda frame: stream.take(frame["method"], frame["params"])


def open_code(link, frames):
    translator = opencode.Translator(CWD)
    translator.session = frames[0]["properties"]["sessionID"]
    return lambda frame: [*map(link.emit, translator.translate(frame["type"], frame["properties"]))]


def pi_agent(link, frames):
    translator, envelope = pi.Translator(CWD, "run"), PiEnvelope()

    def take(frame):
        call = envelope.unwrap(frame)
        return [*map(link.emit, translator.translate(call["method"], call["params"]))]

    return take


def crewcoder(link, frames):
    translator = CrewCoderTranslator("CrewCoder", CWD)

    def take(frame):
        message = frame["msg"]
        if message.get("method") == "session/prompt":
            translator.session_id = message["params"]["sessionId"]
            translator.begin("prompt")
        elif "method" in message:
            [*map(link.emit, translator.notification(message["method"], message["params"]))]
        elif translator.turn:
            [*map(link.emit, translator.end({**message["result"]}))]

    return take


READERS = {
    "claude": claude,
    "codex": codex,
    "opencode": open_code,
    "pi": pi_agent,
    "crewcoder": crewcoder,
}


def damaged(value, dice):
    if dice.random() < 0.03:
        return dice.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: damaged(each, dice) for key, each in value.items()}
    return [damaged(each, dice) for each in value] if isinstance(value, list) else value


def draw(chat):
    """Everything that an editor would be sent for it."""
    chat.thread.flush()
    items = chat.journal.items_from(1, chat.journal.last_seq)
    views = [*map(item_view, items), *usage_views(chat.gauge.usage, [80])]
    views += [status_view(chat.status.activity()), controls_view(chat.agents.setup())]
    json.dumps([view.to_wire() for view in views], allow_nan=False)
    return items


@pytest.mark.parametrize("agent", READERS)
async def test_damaged_traffic_never_spoils_what_is_drawn_or_stored(agent, tmp_path, monkeypatch):
    monkeypatch.setenv("ULLAGE_STATE_DIR", str(tmp_path))
    monkeypatch.setattr("ullage.catalog.Catalog.known", lambda *_: Listing())
    monkeypatch.setattr("ullage.sessions.workspace.Workspace.spawn", lambda *_: None)
    dice, shown = random.Random(agent), 0
    names = sorted(path.stem for path in (ROOT / "fixtures" / agent).glob("*.jsonl"))
    async with anyio.create_task_group() as tasks:
        chats = Chats(workspace := Workspace([tmp_path], True, tasks), lambda _: Mock())
        provider = workspace.provider("ollama")
        launch = Launch("ollama", "Agent", provider.settings, (), {}, CWD, {})
        for name in names * 12:
            chat = chats.create("ollama", None)
            (link := Link(provider, launch, chat.agents.listener)).adopt()
            frames = recording(f"{agent}/{name}")
            take = READERS[agent](link, frames)
            for frame in frames:
                with suppress(*MALFORMED):
                    take(damaged(frame, dice))
            items = draw(chat)
            chat.journal.commit()

            assert not chat.journal.stored.load().damaged, name
            assert list(chat.journal.stored.items_from(1)) == items, name
            shown += len(items)
        chats.close()
    assert shown > len(names) * 6
