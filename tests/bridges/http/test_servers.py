"""Real llama.cpp and Ollama servers, running a tiny model that spends one token on each byte."""

import socket
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest

from tests.rig.sandbox import require
from tests.rig.sources import TOOLS
from tests.rig.waiting import until


@pytest.fixture
def parrot(sandbox):
    require("gguf")
    path = sandbox.root / "parrot.gguf"
    writer = Path(__file__).with_name("parrot.py")
    subprocess.run([TOOLS / "gguf/bin/python", "-P", writer, path], check=True)
    return path


@pytest.fixture
def port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


@pytest.fixture
def start(sandbox, port):
    sandbox.env["OLLAMA_HOST"] = f"127.0.0.1:{port}"
    url = f"http://127.0.0.1:{port}"

    def is_listening():
        with suppress(httpx.TransportError):
            return httpx.get(url)

    with ExitStack() as cleanup:

        async def run(*command):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = subprocess.Popen(command, env=sandbox.env, **quiet)
            cleanup.enter_context(process)
            cleanup.callback(process.kill)
            await until(is_listening)
            return url

        yield run


async def chat_with(rig, **table):
    server = await rig.serve(settings={"providers": {"local": table}})
    return await server.create("local")


async def counts_everything_and_refuses_an_overflow(chat, window):
    await chat.send("a" * 100)
    first = (await chat.meter_shows(state="known", window=window, windowSource="session"))["used"]
    await chat.send("a" * 100)
    second = chat.meter["used"]
    await chat.send("a" * 350)

    assert chat.texts("assistant") == ["Hello"] * 3
    # The second and third requests find their beginning in the server's cache.
    assert first > 100
    assert chat.meter["used"] - second == second - first + 250

    # This prompt would fit alone, if the server were allowed to drop the history.
    await chat.send("a" * (window - 300), outcome="failed")
    assert chat.items("error")[0]["action"] == "compact"


@pytest.mark.needs("llama.cpp")
async def test_llama_cpp_is_metered_against_the_size_that_it_runs(rig, parrot, start, port):
    url = await start("llama-server", "-m", parrot, "-c", "2048", "--port", str(port))
    chat = await chat_with(rig, kind="openai", baseUrl=f"{url}/v1")

    await counts_everything_and_refuses_an_overflow(chat, 2048)


@pytest.mark.needs("ollama")
async def test_ollama_is_metered_against_its_loaded_size_and_drops_nothing(rig, parrot, start):
    url = await start("ollama", "serve")
    recipe = rig.sandbox.write("Modelfile", f"FROM {parrot}\nPARAMETER num_ctx 2048\n")
    create = ["ollama", "create", "parrot", "-f", recipe]
    subprocess.run(create, env=rig.sandbox.env, check=True, capture_output=True)

    chat = await chat_with(rig, kind="ollama", baseUrl=url)
    await counts_everything_and_refuses_an_overflow(chat, 2048)

    chat = await chat_with(rig, kind="ollama", baseUrl=url, windows={"parrot:latest": 50_000})
    await chat.send("a" * 3000)
    await chat.meter_shows(window=50_000, budget=8192)

    chat = await chat_with(rig, kind="ollama", baseUrl=url, model="absent")
    assert "`ollama pull absent`" in (await chat.send("Hello?", outcome="failed"))["error"]


async def test_a_server_that_is_not_running_is_named(rig, port):
    chat = await chat_with(rig, kind="ollama", baseUrl=f"http://127.0.0.1:{port}")

    ending = await chat.send("Hello?", outcome="failed")

    assert f"Cannot reach local at 127.0.0.1:{port}" in ending["error"]
