"""The model APIs, each a way to put one answer on the wire."""

from collections.abc import Iterator
from typing import Protocol

from ullage.scripted.answer import Answer
from ullage.scripted.dialects import chat, messages, responses
from ullage.scripted.request import Json


class Dialect(Protocol):
    def stream(self, answer: Answer) -> Iterator[str]:
        """The reply as server-sent events."""

    def whole(self, answer: Answer) -> Json:
        """The reply to a request that did not ask for a stream."""


DIALECTS: dict[str, Dialect] = {
    "/messages": messages,
    "/responses": responses,
    "/chat/completions": chat,
}
"""By how the request's path ends."""
