"""Which step answers which request, and what a request weighs."""

import json

import httpx
import pytest

from ullage.scripted import DIGEST_MARK, Failure, Reply, Shell

BASH = {
    "name": "bash",
    "parameters": {"properties": {"command": {}}, "required": ["command", "why"]},
}


class Talk:
    """The least that an agent does: keep the history and send it."""

    def __init__(self, model):
        self.model, self.messages = model, []

    def say(self, text):
        return self._send({"role": "user", "content": text})

    def tool_result(self):
        call_id = self.messages[-1]["tool_calls"][0]["id"]
        return self._send({"role": "tool", "tool_call_id": call_id, "content": "ok"})

    def _send(self, message):
        self.messages.append(message)
        return self.retry()

    def retry(self):
        body = {"messages": self.messages, "tools": [{"type": "function", "function": BASH}]}
        response = httpx.post(f"{self.model.url}/v1/chat/completions", json=body, timeout=60)
        if response.is_error:
            return response.status_code
        self.messages.append(message := response.json()["choices"][0]["message"])
        calls = message.get("tool_calls")
        return json.loads(calls[0]["function"]["arguments"]) if calls else message["content"]


@pytest.fixture
def talk(model):
    return Talk(model)


def test_runs_of_two_chats_do_not_take_each_others_steps(model):
    model.on("red", Shell("echo red"), Reply("Red done."))
    model.on("blue", Shell("echo blue"), Reply("Blue done."))
    red, blue = Talk(model), Talk(model)
    assert red.say("Paint it red.") == {"command": "echo red", "why": "Run a command"}
    assert blue.say("Paint it blue.")["command"] == "echo blue"
    assert "unscripted" in Talk(model).say("Paint it green.")
    assert (red.tool_result(), blue.tool_result()) == ("Red done.", "Blue done.")


def test_a_replayed_prompt_sets_off_no_rule(model, talk):
    model.on("once", Reply("First."))
    model.on("always", Reply("Again."), repeat=True)
    model.on("newest", Reply("Newest."))
    assert (talk.say("once"), talk.say("always"), talk.say("always")) == (
        "First.",
        "Again.",
        "Again.",
    )
    assert "unscripted" in Talk(model).say("History: once. Now: hello")
    assert Talk(model).say("History: once, always. Now: newest") == "Newest."


def test_a_last_failure_answers_retries_but_not_the_next_prompt(model, talk):
    model.on("fail", Failure(500))
    assert (talk.say("fail"), talk.retry()) == (500, 500)
    assert "unscripted" in talk.say("something else")


def test_a_retry_gets_the_step_after_a_failure(model, talk):
    model.on("flaky", Failure(503), Reply("Recovered."))
    assert (talk.say("flaky"), talk.retry()) == (503, "Recovered.")


def test_a_run_goes_on_after_a_compaction_took_its_tool_result(model, talk):
    model.on("work", Shell("make"), Reply("Built."))
    talk.say("Get to work.")
    summary = Talk(model).say("Get to work. Summarise the conversation above.")
    assert DIGEST_MARK in summary
    assert Talk(model).say(summary) == "Built."
    assert [request.kind for request in model.requests] == ["turn", "summary", "turn"]


def test_summaries_can_fail_and_are_tagged_when_asked(model):
    asking = "Summarise the conversation above in <summary> tags."
    model.on_summary(Reply("Short."))
    assert Talk(model).say(asking) == "<summary>Short.</summary>"
    model.on_summary(Failure(400))
    assert Talk(model).say(asking) == 400


def test_a_result_weighs_from_the_next_request_and_a_reply_at_once(model, talk):
    model.on("read", Shell("cat big", weight=30_000), Reply("Read.", weight=5_000))
    talk.say("read")
    talk.tool_result()
    talk.say("more")
    sizes = [(r.input_tokens // 1000, r.output_tokens // 1000) for r in model.turns]
    assert sizes == [(0, 0), (30, 5), (35, 0)]


def test_weight_is_shed_with_its_reply_and_never_quoted(model, talk):
    model.queue(Reply("Same.", weight=10_000), Reply("Same.", weight=3_000))
    talk.say("one")
    talk.say("two")
    talk.say("three")
    del talk.messages[:2]
    talk.say("four")
    Talk(model).say("Same.")
    assert [request.input_tokens // 1000 for request in model.turns] == [0, 10, 13, 3, 0]


@pytest.mark.parametrize("as_text", [False, True])
def test_a_reply_can_fill_the_context_to_a_size(model, talk, as_text):
    model.queue(Reply("Full.", fill_to=50_000, weight_as_text=as_text), Reply(fill_to=1_000))
    assert (len(talk.say("fill")) > 190_000) == as_text
    assert talk.say("shrink") == 400
    assert model.turns[0].total == 50_000
    assert model.turns[1].input_tokens == pytest.approx(50_000, abs=50)
