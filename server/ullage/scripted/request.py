"""One request, read the same way whichever API it came through: an entry of the model's log."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

Json = dict[str, Any]
Kind = Literal["turn", "summary", "side", "count"]

# The words with which ullage and each agent ask for a summary. Looser patterns would also match
# the reminders that agents attach to ordinary prompts.
_SUMMARY = re.compile(
    "Summarise the conversation above"
    "|You summarise coding conversations"
    "|Your task is to (create|produce) a [a-z, ]*summary"
    "|CONTEXT CHECKPOINT COMPACTION"
    "|summarization (assistant|agent)"
)
_TITLE = re.compile("naming a coding session|title generator|generating the session title")
_TEXT_KEYS = ("text", "content", "output")
_CALL_ID_KEYS = ("id", "call_id", "tool_use_id", "tool_call_id")


@dataclass(frozen=True)
class Part:
    """A message, or one block of it. A tool's result has the role `tool` in every API."""

    role: str
    text: str
    call_id: str | None = None


@dataclass(eq=False, repr=False)
class Request:
    path: str
    headers: dict[str, str]
    """With names in lower case."""
    body: Json
    at: float = field(default_factory=time.time)
    input_tokens: int = 0
    """The true size, cache included."""
    output_tokens: int = 0
    cached_tokens: int = 0
    cache_written_tokens: int = 0
    status: int = 200
    finished: bool = False
    """Whether the reply got as far as its usage."""
    signature: str | None = None
    """What the reply's thinking was signed with."""
    delta_times: list[float] = field(default_factory=list)
    """When each delta of a paced reply was sent."""

    def __repr__(self) -> str:
        size = f"{self.input_tokens}+{self.output_tokens}"
        return f"<{self.kind} {self.status} {size} {self.fresh_text[-70:]!r}>"

    @property
    def total(self) -> int:
        """The context's occupancy once the reply is in it."""
        return self.input_tokens + self.output_tokens

    @property
    def model(self) -> str:
        return str(self.body.get("model", ""))

    @cached_property
    def kind(self) -> Kind:
        """A step of a conversation, a summary, an agent's errand (a title, a probe) or a count."""
        if self.path.endswith("/count_tokens"):
            return "count"
        if self.body.get("max_tokens") == 1 or self.wants_title:
            return "side"
        asked = self.prompt if self.tools else self.prompt + self.system
        return "summary" if _SUMMARY.search(asked) else "turn"

    @property
    def wants_title(self) -> bool:
        return "'title'" in str(self.body.get("text")) or bool(_TITLE.search(self.system[:2000]))

    @cached_property
    def tools(self) -> dict[str, Json]:
        """Each offered tool's argument schema, by name."""
        tools = (tool.get("function", tool) for tool in self.body.get("tools") or ())
        return {
            tool.get("name") or tool["type"]: tool.get("input_schema") or tool.get("parameters", {})
            for tool in tools
        }

    @cached_property
    def parts(self) -> list[Part]:
        items = self.body.get("messages") or self.body.get("input") or []
        if isinstance(items, str):
            return [Part("user", items)]
        return [part for item in items for part in _parts(item)]

    @cached_property
    def fresh(self) -> list[Part]:
        """What has come since the model last spoke."""
        spoke = max(
            (n for n, part in enumerate(self.parts) if part.role == "assistant"), default=-1
        )
        return self.parts[spoke + 1 :]

    @cached_property
    def fresh_text(self) -> str:
        return "\n".join(part.text for part in self.fresh)

    @cached_property
    def prompt(self) -> str:
        """The user's side of the fresh parts."""
        return "\n".join(part.text for part in self.fresh if part.role == "user")

    @cached_property
    def system(self) -> str:
        opening = [part.text for part in self.parts[:1] if part.role in ("system", "developer")]
        return _text([self.body.get("system"), self.body.get("instructions"), opening])

    @cached_property
    def text(self) -> str:
        """All that the model reads, but for tool definitions and arguments."""
        instructions = [self.body.get("system"), self.body.get("instructions")]
        return _text([instructions, [part.text for part in self.parts]])


def _text(value: object) -> str:
    if isinstance(value, dict):
        value = [value.get(key) for key in _TEXT_KEYS]
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text, value)))
    return value if isinstance(value, str) else ""


def _call_id(item: Json) -> str | None:
    return next((item[key] for key in reversed(_CALL_ID_KEYS) if key in item), None)


def _parts(item: Json) -> Iterator[Part]:
    role, content = item.get("role"), item.get("content")
    if role is None:  # a Responses item that is not a message
        result = item.get("type", "").endswith("_output")
        yield Part("tool" if result else "assistant", _text(item.get("output")), _call_id(item))
        return
    for block in content if isinstance(content, list) else [{"text": content}]:
        if role == "tool":
            yield Part(role, _text(block), _call_id(item))
        else:
            result = block.get("type") == "tool_result"
            yield Part("tool" if result else role, _text(block), _call_id(block))
    for call in item.get("tool_calls") or ():
        yield Part(role, "", _call_id(call))
