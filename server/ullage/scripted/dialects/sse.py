"""Server-sent events."""

import json

from ullage.scripted.request import Json


def data(payload: Json) -> str:
    return f"data: {json.dumps(payload)}\n\n"


def event(name: str, **fields: object) -> str:
    return f"event: {name}\n{data({'type': name, **fields})}"
