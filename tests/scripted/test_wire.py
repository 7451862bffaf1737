"""Each API's shape and counts, as an HTTP client sees them."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from ullage.scripted import Call, Failure, Hold, Reply, ScriptedModel

MESSAGES, RESPONSES, CHAT = "/v1/messages", "/v1/responses", "/v1/chat/completions"
each_api = pytest.mark.parametrize("path", [MESSAGES, RESPONSES, CHAT])


def body(path, **fields):
    messages = [{"role": "user", "content": "Hello there."}]
    return {"input" if path == RESPONSES else "messages": messages, "stream": True} | fields


def post(model, path, headers=None, **fields):
    return httpx.post(model.url + path, json=body(path, **fields), headers=headers, timeout=60)


def events(response):
    lines = [line for line in response.text.split("\n") if line.startswith("data: {")]
    return [json.loads(line.removeprefix("data: ")) for line in lines]


def text_deltas(path, response):
    read = {
        MESSAGES: lambda e: e.get("delta", {}).get("text"),
        RESPONSES: lambda e: e["type"] == "response.output_text.delta" and e["delta"],
        CHAT: lambda e: e["choices"] and e["choices"][0]["delta"].get("content"),
    }
    return list(filter(None, map(read[path], events(response))))


def test_anthropic_counts_the_cache_beside_the_input(model):
    model.queue(Reply("Four", input_tokens=1000, cached=0.7, cache_written=0.1, weight=9))
    assert events(post(model, MESSAGES))[-2]["usage"] == {
        "input_tokens": 200,
        "cache_read_input_tokens": 700,
        "cache_creation_input_tokens": 100,
        "output_tokens": 10,
    }
    assert model.turns[0].total == 1010


def test_openai_counts_the_cache_within_the_input(model):
    model.otherwise(Reply("Four", input_tokens=1000, cached=0.7))
    usage = events(post(model, RESPONSES))[-1]["response"]["usage"]
    assert (usage["input_tokens"], usage["total_tokens"]) == (1000, 1001)
    assert usage["input_tokens_details"] == {"cached_tokens": 700}
    usage = events(post(model, CHAT))[-1]["usage"]
    assert (usage["prompt_tokens"], usage["total_tokens"]) == (1000, 1001)
    assert usage["prompt_tokens_details"] == {"cached_tokens": 700}


@pytest.mark.parametrize(
    ("mode", "asked", "sent"),
    [
        ("always", False, True),
        ("on_request", False, False),
        ("on_request", True, True),
        ("never", True, False),
    ],
)
def test_usage_can_be_withheld(model, mode, asked, sent):
    model.usage = mode
    response = post(model, CHAT, stream_options={"include_usage": asked})
    assert any("usage" in event for event in events(response)) == sent


@each_api
def test_a_burst_arrives_delta_for_delta(model, path):
    deltas = [f"word{n} " for n in range(20_000)]
    model.queue(Reply(deltas))
    assert text_deltas(path, post(model, path)) == deltas


@each_api
def test_paced_deltas_are_timed(model, path):
    model.queue(Reply("one two three", pace=0.001))
    assert text_deltas(path, post(model, path)) == ["one ", "two ", "three"]
    assert len(model.turns[0].delta_times) == 3


@each_api
@pytest.mark.parametrize("stream", [True, False])
def test_text_and_calls_come_streamed_or_whole(model, path, stream):
    model.queue(Reply(["Looking."], calls=[Call("Read", {"path": "a.txt"})]))
    text = post(model, path, stream=stream).text
    assert all(word in text for word in ("Looking.", "Read", "a.txt"))


@pytest.mark.parametrize("path", [MESSAGES, RESPONSES])
def test_thinking_is_signed(model, path):
    model.queue(Reply("Yes.", thinking="Pondering"))
    text = post(model, path).text
    assert "Pondering" in text
    assert model.turns[0].signature in text


@each_api
def test_a_stalled_reply_has_sent_its_text_and_ends_when_released(model, path):
    model.queue(Reply(["So far"], stall=(stall := Hold())))
    with httpx.stream("POST", model.url + path, json=body(path), timeout=60) as response:
        lines = response.iter_lines()
        assert any("So far" in line for line in lines)
        assert not model.turns[0].finished
        stall.release()
        assert any("usage" in line for line in lines)
    assert model.turns[0].finished


def test_closing_the_model_releases_what_it_holds():
    with ThreadPoolExecutor() as pool:
        with ScriptedModel() as model:
            model.queue(Reply(["Late"], hold=(hold := Hold())))
            reply = pool.submit(post, model, CHAT)
            while not hold.reached and not reply.done():
                time.sleep(0.01)
            assert not reply.done()
        assert text_deltas(CHAT, reply.result()) == ["Late"]


@each_api
def test_a_cut_reply_has_text_and_no_ending(model, path):
    model.queue(Reply(["So far"], cut=True))
    response = post(model, path)
    assert text_deltas(path, response) == ["So far"]
    assert "So far" in json.dumps(events(response)[-1])


@each_api
def test_every_request_can_be_refused_with_headers(model, path):
    model.override = lambda request: Failure(429, "slow down", headers={"Retry-After": "7"})
    model.headers["x-quota"] = "93"
    response = post(model, path)
    assert response.json()["error"] == {"type": "rate_limit_error", "message": "slow down"}
    assert (response.headers["retry-after"], response.headers["x-quota"]) == ("7", "93")
    assert response.status_code == model.turns[0].status == 429


@each_api
def test_an_oversized_request_is_refused_as_its_api_does(model, path):
    model.limit = 5
    response = post(model, path)
    assert response.status_code == (200 if path == RESPONSES else 400)
    assert "context_length_exceeded" in response.text


def test_a_key_can_be_required(model):
    model.key = "secret"
    assert post(model, CHAT).status_code == 401
    assert post(model, CHAT, {"Authorization": "Bearer secret"}).status_code == 200
    assert post(model, MESSAGES, {"X-Api-Key": "secret"}).status_code == 200


def test_a_count_equals_the_request_and_spends_no_step(model):
    model.queue(Reply(["Mine"]))
    counted = post(model, f"{MESSAGES}/count_tokens").json()["input_tokens"]
    assert text_deltas(MESSAGES, post(model, MESSAGES)) == ["Mine"]
    assert [request.input_tokens for request in model.turns] == [counted]


def test_pages_and_bad_requests(model):
    assert httpx.get(f"{model.url}/v1/models").json()["data"][0]["context_length"] == 200_000
    assert httpx.get(f"{model.url}/elsewhere").status_code == 404
    assert httpx.post(model.url + CHAT, content="{").status_code == 400
    assert not model.requests
