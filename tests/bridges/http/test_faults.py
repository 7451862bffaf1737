"""What a server can do that the scripted model cannot, played to the bridge byte for byte."""

import asyncio
import json
import logging
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from tests.bridges.recordings import RecordingHost
from ullage.bridges import lines
from ullage.bridges.http import openai
from ullage.bridges.interface import Launch, Prompt
from ullage.domain.errors import AgentError
from ullage.domain.events import Notice, Occupancy, TextDelta, TurnEnded, Waiting
from ullage.settings import ProviderSettings

KEY = "sk-very-secret"


def response(status, body, kind="application/json", **headers):
    head = [f"HTTP/1.1 {status} Status", f"Content-Type: {kind}", "Connection: close"]
    head += [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    text = body if isinstance(body, str) else json.dumps(body)
    return "\r\n".join([*head, "", text]).encode()


def stream(*documents):
    events = (f"data: {json.dumps(each, ensure_ascii=False)}\r\n\r\n" for each in documents)
    return response(200, ": keep-alive\n\n" + "".join(events), "text/event-stream")


def says(text, finish=None):
    return {"choices": [{"delta": {"content": text}, "finish_reason": finish}]}


def refuses(status, message="no", **headers):
    return response(status, {"error": {"message": message}}, **headers)


FINE = stream(says("Fine.", "stop"))


class Chat(RecordingHost):
    """The bridge's host, and the server that it talks to. The server has no catalog."""

    def __init__(self, replies):
        super().__init__()
        self.replies, self.requests = list(replies), []

    async def send(self):
        await self.bridge.prompt(Prompt("Hello."))
        assert isinstance(self.events[-1], TurnEnded)
        return self.events[-1]

    async def serve(self, reader, writer):
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        if head.startswith("POST"):
            size = int(head.lower().split("content-length: ")[1].split()[0])
            self.requests.append(head + (await reader.readexactly(size)).decode())
        writer.write(self.replies.pop(0) if head.startswith("POST") else refuses(404))
        await writer.drain()
        writer.close()


@asynccontextmanager
async def chatting(*replies, url="http://127.0.0.1:{port}/v1", key=KEY):
    chat = Chat(replies)
    async with await asyncio.start_server(chat.serve, "127.0.0.1", 0) as server:
        address = url.format(port=server.sockets[0].getsockname()[1])
        settings = ProviderSettings(baseUrl=address, model="m", apiKeyEnv="KEY")
        launch = Launch("lab", "Lab", settings, (), {"KEY": key}, Path(), {})
        async with openai.connect(launch, chat) as chat.bridge:
            yield chat


async def test_a_passing_refusal_is_retried_and_explained():
    in_stream = stream({"error": {"code": 502, "message": "upstream"}})
    async with chatting(in_stream, refuses(429, Retry_After=0), FINE) as chat:
        assert await chat.send() == TurnEnded("completed")
    assert [each.text for each in chat.only(Waiting)] == [
        "Lab answered 502; retrying in 0.5 s",
        "Lab answered 429; retrying in 0 s",
    ]


@pytest.mark.parametrize(
    "replies",
    [[refuses(429, Retry_After=0)] * 3, [refuses(429, Retry_After=3600)], [refuses(402)]],
    ids=["again and again", "for an hour", "out of credit"],
)
async def test_a_lasting_refusal_fails_on_quota(replies):
    async with chatting(*replies) as chat:
        ending = await chat.send()
    assert (ending.outcome, ending.cause, chat.replies) == ("failed", "quota", [])


async def test_an_error_after_the_first_word_is_never_retried():
    error = {"code": 502, "message": "Provider returned error", "metadata": {"raw": "it melted"}}
    async with chatting(stream(says("Half"), {"error": error}), FINE) as chat:
        ending = await chat.send()
    assert ending.error == "Lab answered 502: Provider returned error: it melted"
    assert (chat.only(TextDelta), len(chat.requests)) == ([TextDelta("Half")], 1)


@pytest.mark.parametrize(
    "reply",
    [
        stream(says("Half")),
        stream(says("Half", "error")),
        stream({"choices": ["nonsense"]}),
        response(200, "<html>Sign in</html>", "text/html"),
        response(200, {"error": "a refusal under 200"}),
        response(307, "", Location="/elsewhere"),
        b"not HTTP",
    ],
)
async def test_an_unfinished_reply_fails_and_the_chat_goes_on(reply):
    async with chatting(reply, FINE) as chat:
        assert (await chat.send()).error.startswith(("Lab", "Cannot reach Lab"))
        assert await chat.send() == TurnEnded("completed")
    assert not chat.only(Occupancy)


async def test_a_server_that_does_not_stream_is_understood():
    choice = {"message": {"content": "All\u2028at\x85once."}, "finish_reason": "length"}
    whole = {"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 3}}
    async with chatting(response(200, whole), stream(whole)) as chat:
        await chat.send()
        await chat.send()
    assert chat.only(TextDelta) == [TextDelta("All\u2028at\x85once.")] * 2
    assert [reading.tokens for reading in chat.only(Occupancy)] == [10, 10]
    assert "length limit" in chat.only(Notice)[0].text


async def test_an_endless_line_is_refused(monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 1000)
    async with chatting(response(200, "data: " + "x" * 2000, "text/event-stream")) as chat:
        assert "sent a line over" in (await chat.send()).error


async def test_secrets_reach_the_server_and_nothing_else(caplog):
    caplog.set_level(logging.DEBUG)
    async with chatting(refuses(401, f"{KEY} is not a key")) as chat:
        ending = await chat.send()
    async with chatting(refuses(400), url="http://me:hunter2@127.0.0.1:{port}/v1") as other:
        await other.send()

    assert f"Bearer {KEY}" in chat.requests[0]
    assert "Authorization: Basic" in other.requests[0]
    assert ending.error == "Lab answered 401: [key] is not a key\nCheck the key in KEY."
    assert not [secret for secret in (KEY, "hunter2") if secret in f"{caplog.text}{other.events}"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"key": "sk-two\nlines"}, "^KEY holds characters that no key can have.$"),
        ({"url": "127.0.0.1:{port}"}, "`providers.lab.baseUrl` must be an address"),
        ({"url": "http://127.0.0.1:port"}, "`providers.lab.baseUrl` must be an address"),
    ],
)
async def test_a_bad_setting_is_named(options, message):
    with pytest.raises(AgentError, match=message):
        async with chatting(**options):
            pass


async def test_loopback_is_never_sent_to_a_proxy(monkeypatch):
    proxy = Chat([refuses(403)])
    async with await asyncio.start_server(proxy.serve, "127.0.0.1", 0) as server:
        monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}")
        async with chatting(FINE) as chat:
            assert await chat.send() == TurnEnded("completed")
    assert not proxy.requests
