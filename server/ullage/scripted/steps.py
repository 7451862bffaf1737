"""What a script is made of. Each step answers one request."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


class Hold:
    """Keeps a reply waiting until it is released, or the model is closed."""

    def __init__(self) -> None:
        self.reached = False
        self._released = threading.Event()

    def release(self) -> None:
        self._released.set()

    def wait(self) -> None:
        self.reached = True
        self._released.wait()


@dataclass(frozen=True)
class Call:
    """A call of a named tool. Text in place of arguments calls a free-form Responses tool."""

    name: str
    arguments: Mapping[str, Any] | str
    weight: int = 0
    """Tokens that the result adds to later requests, beyond its text."""
    fields: Mapping[str, Any] = field(default_factory=dict)
    """More fields for the call's Responses item, such as `namespace`."""


@dataclass(frozen=True)
class Shell:
    """A call of the agent's shell tool, whatever that is named."""

    command: str
    weight: int = 0
    """Tokens that the result adds to later requests, beyond its text."""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    """More arguments for the tool."""


@dataclass(frozen=True)
class Reply:
    text: str | Sequence[str] = ""
    """A string streams word by word; a sequence gives the exact deltas."""
    calls: Sequence[Call | Shell] = ()
    thinking: str = ""
    weight: int = 0
    """Output tokens beyond the text. They stay in later requests for as long as the reply does."""
    fill_to: int | None = None
    """Sets the weight so that this request's input and output add up to this."""
    pad: int = 0
    """Tokens of real text to append, for agents that size their history by its characters."""
    weight_as_text: bool = False
    """Turns the weight into such text too."""
    input_tokens: int | None = None
    """Declares this one request's size, instead of weighing it."""
    cached: float = 0
    """The share of the input, from 0 to 1, that is reported as read from cache."""
    cache_written: float = 0
    pace: float = 0
    """Seconds before each delta."""
    hold: Hold | None = None
    """Wait here before the first byte."""
    stall: Hold | None = None
    """Wait here after the text, before the reply ends."""
    cut: bool = False
    """Drop the connection after the text."""
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Failure:
    """An HTTP error. As a script's last step it also answers the agent's retries."""

    status: int = 400
    message: str = "scripted failure"
    code: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)


Step = Reply | Failure | Call | Shell
"""A bare call stands for a reply that holds only that call."""
