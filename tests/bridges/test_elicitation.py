"""MCP forms as questions."""

import pytest

from tests.bridges.recordings import RecordingHost
from ullage.bridges.elicitation import elicit


async def fill(field, *answers, required=True):
    host = RecordingHost(*answers)
    form = {"properties": {"x": field}, "required": ["x"] if required else []}
    return await elicit(host.ask, "desk", "Details?", form, None), host.questions


@pytest.mark.parametrize(
    ("field", "answers", "value"),
    [
        ({"type": "string"}, ["007"], "007"),
        ({"type": "integer"}, ["many", "2.5", "true", "0"], 0),
        ({"type": "number"}, ["NaN", "2.5"], 2.5),
        ({"type": "boolean"}, ["false"], False),
        ({"type": "string", "oneOf": [{"const": "w", "title": "Window"}]}, ["w"], "w"),
        ({"type": "array", "items": {"enum": ["tea", "cake"]}}, ["cake"], ["cake"]),
    ],
)
async def test_a_field_is_asked_for_until_the_answer_fits_its_type(field, answers, value):
    result, questions = await fill(field, *answers)
    assert result == {"action": "accept", "content": {"x": value}}
    assert len(questions) == len(answers)


async def test_only_an_optional_field_can_be_left_empty():
    _, (required,) = await fill({"type": "string"}, "text")
    _, (optional,) = await fill({"type": "string"}, "text", required=False)
    result, _ = await fill({"type": "string"}, optional.choices[0].id, required=False)
    assert not required.choices
    assert result == {"action": "accept", "content": {}}


async def test_a_dismissal_cancels_the_form():
    assert (await fill({"type": "string"}, None))[0] == {"action": "cancel"}


@pytest.mark.parametrize("answer", ["accept", "decline"])
async def test_a_link_is_shown_and_accepted_or_declined(answer):
    host = RecordingHost(answer)
    result = await elicit(host.ask, "desk", "Sign in.", None, "https://example.com/in")
    assert (result["action"], host.questions[0].detail) == (answer, "https://example.com/in")
