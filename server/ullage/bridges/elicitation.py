"""An MCP server's request for input, put to the user one field at a time."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from ullage.bridges.rpc import Json
from ullage.domain.asks import Question
from ullage.domain.events import Choice

Asker = Callable[[Question], Awaitable[str | None]]

_ACCEPT, _DECLINE = Choice("accept", "Accept"), Choice("decline", "Decline")
_SKIP = Choice("ullage/skip", "Leave empty")
_NUMBERS = {"integer": (int,), "number": (int, float)}


async def elicit(
    ask: Asker, server: str, message: str, schema: Json | None, url: str | None
) -> Json:
    """The MCP result: an `action`, and the form's `content` when it is accepted."""
    lead = f"{server} asks: {message}"
    fields: dict[str, Json] = (schema or {}).get("properties") or {}
    if not fields:
        answer = await ask(Question(lead, (_ACCEPT, _DECLINE), url, free_text=False))
        return {"action": "accept", "content": {}} if answer == _ACCEPT.id else _refusal(answer)
    content = {}
    for name, field in fields.items():
        question = _question(lead, name, field, name in ((schema or {}).get("required") or ()))
        while (answer := await ask(question)) != _SKIP.id:
            if answer is None:
                return _refusal(answer)
            if (value := _value(field, answer)) is not None:
                content[name] = value
                break
    return {"action": "accept", "content": content}


def _refusal(answer: str | None) -> Json:
    return {"action": "cancel" if answer is None else "decline"}


def _question(lead: str, name: str, field: Json, required: bool) -> Question:
    choices = _choices(field.get("items") or field)
    hint = {"integer": " (a whole number)", "number": " (a number)"}.get(field.get("type", ""), "")
    return Question(
        f"{lead} {field.get('title') or name}{hint}",
        choices if required else (*choices, _SKIP),
        field.get("description"),
        free_text=not choices,
    )


def _choices(field: Json) -> tuple[Choice, ...]:
    if field.get("type") == "boolean":
        return Choice("true", "Yes"), Choice("false", "No")
    if titled := field.get("oneOf") or field.get("anyOf"):
        return tuple(Choice(each["const"], each.get("title") or each["const"]) for each in titled)
    return tuple(Choice(str(value), str(value)) for value in field.get("enum") or ())


def _value(field: Json, answer: str) -> Any:
    """None when the answer does not fit the field's type, which is then asked for again."""
    kind = field.get("type", "string")
    if kind == "boolean":
        return answer == "true"
    if kind not in _NUMBERS:
        return [answer] if kind == "array" else answer
    try:
        number = json.loads(answer, parse_constant=lambda _: None)
    except ValueError:
        return None
    return number if type(number) in _NUMBERS[kind] else None
