"""Prompts into messages, and documents into pieces."""

import pytest

from ullage.bridges.http.replies import (
    EndpointError,
    Usage,
    catalog_choice,
    completion_piece,
    messages,
    ollama_piece,
)
from ullage.bridges.interface import SUMMARISER_PROMPT, Prompt


def test_roles_take_turns_and_context_comes_before_the_prompt():
    history = (("user", "one"), ("assistant", "two"), ("user", "never answered"), ("assistant", ""))
    prompt = Prompt("now", context=("<file>",), history=history)

    assert messages(prompt, "[line]", summarising=False) == [
        {"role": "user", "content": "one"},
        {"role": "assistant", "content": "two"},
        {"role": "user", "content": "never answered\n\n<file>\n\n[line]\n\nnow"},
    ]


def test_only_a_summariser_gets_a_system_prompt():
    first, _ = messages(Prompt("transcript"), None, summarising=True)
    assert first == {"role": "system", "content": SUMMARISER_PROMPT}


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_thinking_is_read_under_either_name(field):
    piece = completion_piece({"choices": [{"delta": {field: "hm", "content": None}}]})
    assert (piece.thought, piece.text) == ("hm", "")


def test_usage_comes_in_a_chunk_without_choices():
    usage = {
        "prompt_tokens": 900,
        "completion_tokens": 50,
        "prompt_tokens_details": {"cached_tokens": 800, "cache_write_tokens": 60},
        "completion_tokens_details": {"reasoning_tokens": 20},
        "cost": 0.25,
    }
    piece = completion_piece({"choices": [], "usage": usage})
    assert piece.usage == Usage(900, 50, 800, 60, 20, 0.25)


@pytest.mark.parametrize(
    "usage", [None, {}, {"prompt_tokens": 0, "completion_tokens": 0}, {"prompt_tokens": "many"}]
)
def test_a_placeholder_is_no_usage(usage):
    assert completion_piece({"choices": [{"delta": {}}], "usage": usage}).usage is None


def test_ollama_finishes_and_counts_on_its_last_line():
    assert ollama_piece({"message": {"thinking": "hm"}, "done": False}).finish is None
    last = ollama_piece({"done": True, "prompt_eval_count": 44, "eval_count": 2})
    assert (last.finish, last.usage) == ("stop", Usage(44, 2))


@pytest.mark.parametrize(
    ("entry", "window"),
    [
        ({"context_length": 200_000, "top_provider": {"context_length": 131_072}}, 131_072),
        ({"context_length": 200_000, "top_provider": {"context_length": None}}, 200_000),
        ({"max_model_len": 32_768}, 32_768),
        ({"context_window": 8_192}, 8_192),
        ({"meta": {"n_ctx_train": 131_072}}, None),
    ],
)
def test_a_catalog_gives_the_window_that_is_served(entry, window):
    assert catalog_choice({"id": "m", **entry}).window == window


@pytest.mark.parametrize(
    ("status", "error", "cause", "may_pass"),
    [
        (400, {"code": "context_length_exceeded", "message": "no"}, "overflow", False),
        (400, {"message": "This endpoint's maximum context length is 8192"}, "overflow", False),
        (400, {"type": "exceed_context_size_error", "message": "no"}, "overflow", False),
        (400, {"message": "bad temperature"}, None, False),
        (401, {"message": "no"}, "login", False),
        (402, {"message": "no credits"}, "quota", False),
        (429, {"message": "slow down"}, "quota", True),
        (429, {"code": "insufficient_quota", "message": "pay"}, "quota", False),
        (None, {"code": 502, "message": "upstream"}, None, True),
        (None, "runner crashed", None, False),
    ],
)
def test_an_error_has_a_cause_and_is_retried_only_if_it_may_pass(status, error, cause, may_pass):
    refusal = EndpointError(status, error)
    assert (refusal.cause, refusal.may_pass) == (cause, may_pass)
