"""Agents that misbehave, and servers that end badly."""

import asyncio
import signal
import subprocess
import sys

import pytest

from tests.lsp.checks import cap_memory, refused, whole_thread
from tests.lsp.conftest import FAULTY
from tests.rig.waiting import until


@pytest.mark.parametrize("ending", ["SIGKILL", "SIGTERM", "SIGINT", "closed stdin", "dead editor"])
async def test_nothing_outlives_the_server(rig, monkeypatch, ending):
    bystander = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    editor = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with monkeypatch.context() as patch:
        patch.setattr("os.getpid", lambda: editor.pid)
        server = await rig.serve(settings={"providers": {"faulty": FAULTY}})
    chat = await server.create("faulty")
    await chat.prompt("stubborn")
    await chat.shows("tool", "sleep 600")
    assert len(rig.sandbox.processes()) >= 4

    if ending == "closed stdin":
        server._server.stdin.close()
    elif ending == "dead editor":
        editor.kill()
    else:
        server.process.send_signal(getattr(signal, ending))
    await until(lambda: not rig.sandbox.processes(), lambda: f"{rig.sandbox.processes()} to end")

    assert bystander.poll() is None
    for process in (bystander, editor):
        process.communicate(b"\n")
    chat = await rig.reopen(chat)
    assert [item["state"] for item in chat.items("user", "tool")] == ["interrupted"] * 2
    assert not server.stderr


@pytest.mark.parametrize("fault", ["garbage", "flood"])
async def test_debris_from_an_agent_does_not_cost_the_turn(faulty, fault):
    chat = await faulty()
    await chat.send(fault)
    assert chat.texts("assistant")[-1].endswith(f"heard {fault}")
    assert chat.meter["state"] == "unknown"


@pytest.mark.parametrize(
    ("fault", "cause"), [("crash", "the last words"), ("endless line", "64 MB")]
)
async def test_a_fatal_fault_fails_the_turn_with_its_cause_and_the_chat_lives(faulty, fault, cause):
    chat = await faulty()
    cap_memory(chat.server)
    assert cause in (await chat.send(fault, "failed"))["error"]
    await chat.send("hello")
    assert chat.texts("assistant") == ["heard hello"]
    assert len(chat.endings) == 2


async def test_an_agent_that_never_starts_is_given_up_on(rig):
    mute = {"providers": {"mute": {"kind": "acp", "command": ["sh", "-c", "sleep 600"]}}}
    server = await rig.serve(settings=mute | {"timeouts": {"start": 1}})
    chat = await server.create("mute")
    assert "did not start within 1 s" in (await chat.send("hello", "failed"))["error"]
    assert not server.agents()


async def test_an_editor_that_stops_reading_blocks_nothing_and_misses_nothing(rig, faulty):
    chat = await faulty()
    await chat.send("hello")
    pipe = chat.server._server._transport.get_pipe_transport(1)
    follower = await (await rig.serve()).open(chat.id)
    before = chat.server.process.memory_info().rss

    await chat.prompt("torrent")
    pipe.pause_reading()
    await follower.shows("assistant", "heard torrent")
    await follower.reaches("idle")
    assert len(chat.items("tool")) < 600
    grown = chat.server.process.memory_info().rss - before
    pipe.resume_reading()
    await chat.ended()

    assert grown < 30 * 2**20, "36 MB of output went by"
    assert chat.items() == await whole_thread(follower)
    assert chat.status["state"] == "idle"


async def test_a_change_of_mode_that_a_stuck_agent_never_answers_ends_with_the_agent(faulty):
    chat = await faulty(stop=0.5)
    await chat.prompt("stubborn")
    await chat.shows("tool", "sleep 600")
    await asyncio.gather(refused(chat.call("configure", mode="plan"), "agentFailed"), chat.stop())
    await chat.send("hello")
