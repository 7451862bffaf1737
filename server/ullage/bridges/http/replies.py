"""Pure translation: a prompt into messages, and an endpoint's documents into pieces of a reply."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from ullage.bridges.causes import cause_of
from ullage.bridges.interface import SUMMARISER_PROMPT, Prompt
from ullage.bridges.rpc import Json
from ullage.domain.errors import AgentError
from ullage.domain.events import Billed, Choice, Counters, Event, Occupancy

_PASSING = (408, 429, 502, 503)
_WINDOW_FIELDS = ("context_length", "context_window", "max_model_len", "max_context_length")
_MESSAGE_CHARACTERS = 1000


class EndpointError(AgentError):
    """The endpoint answered, and said no."""

    def __init__(self, status: int | None, error: Any, retry_after: float | None = None) -> None:
        fields = error if isinstance(error, dict) else {"message": error}
        if status is None and isinstance(fields.get("code"), int):
            status = fields["code"]
        self.status = status
        self.retry_after = retry_after
        self.said = str(fields.get("message") or fields.get("detail") or error or "").strip()
        # OpenRouter's own message is only "Provider returned error".
        if isinstance(metadata := fields.get("metadata"), dict) and metadata.get("raw"):
            self.said += f": {metadata['raw']}"
        self._labels = f"{fields.get('code')} {fields.get('type')}"
        super().__init__(self.said, cause_of(f"{self._labels} {self.said}", status))

    @property
    def may_pass(self) -> bool:
        if self.status == 402:
            return self.retry_after is not None
        return self.status in _PASSING and "insufficient_quota" not in self._labels

    @property
    def is_loading(self) -> bool:
        return self.status == 503 and "loading model" in self.said.lower()

    def describe(self, title: str, key: str | None) -> str:
        said = self.said.replace(key, "[key]") if key else self.said
        what = f"answered {self.status}" if self.status else "failed"
        return f"{title} {what}: {said[:_MESSAGE_CHARACTERS] or 'no reason given'}"


@dataclass(frozen=True, slots=True)
class Usage:
    input: int
    """Cached tokens included."""
    output: int
    cache_read: int | None = None
    cache_write: int | None = None
    reasoning: int | None = None
    cost: float | None = None

    def events(self, request: str) -> list[Event]:
        counts = {
            "Input": self.input,
            "Output": self.output,
            "Cached input": self.cache_read,
            "Cache write": self.cache_write,
            "Reasoning": self.reasoning,
        }
        cached = (self.cache_read or 0, self.cache_write or 0)
        return [
            Counters("Latest request", tuple((k, n) for k, n in counts.items() if n is not None)),
            Billed(request, self.input, self.output, *cached, self.cost),
            Occupancy(self.input + self.output, request=request),
        ]


@dataclass(frozen=True, slots=True)
class Piece:
    text: str = ""
    thought: str = ""
    finish: str | None = None
    usage: Usage | None = None


def messages(prompt: Prompt, sentinel: str | None, *, summarising: bool) -> list[Json]:
    """Neighbours of one role are joined, because many chat templates insist on taking turns."""
    said = [
        ("system", SUMMARISER_PROMPT if summarising else ""),
        *prompt.history,
        *(("user", text) for text in (*prompt.context, sentinel or "", prompt.text)),
    ]
    return [
        {"role": role, "content": "\n\n".join(text for _, text in run)}
        for role, run in groupby((each for each in said if each[1]), key=lambda each: each[0])
    ]


def completion_piece(document: Json) -> Piece:
    """A Chat Completions chunk, or the whole reply of a server that does not stream."""
    choice = (document.get("choices") or [{}])[0]
    if error := document.get("error") or choice.get("error"):
        raise EndpointError(None, error)
    if choice.get("finish_reason") == "error":
        raise EndpointError(None, "the reply ended in an error")
    delta = choice.get("delta") or choice.get("message") or {}
    return Piece(
        _text(delta.get("content")) or _text(delta.get("refusal")),
        _text(delta.get("reasoning")) or _text(delta.get("reasoning_content")),
        choice.get("finish_reason"),
        _completion_usage(document.get("usage") or {}),
    )


def ollama_piece(document: Json) -> Piece:
    if error := document.get("error"):
        raise EndpointError(None, error)
    message = document.get("message") or {}
    read = _count(document.get("prompt_eval_count"))
    return Piece(
        _text(message.get("content")),
        _text(message.get("thinking")),
        (document.get("done_reason") or "stop") if document.get("done") else None,
        Usage(read, _count(document.get("eval_count")) or 0) if read else None,
    )


def catalog_choice(entry: Json) -> Choice:
    """llama.cpp's `meta.n_ctx_train` is left alone: it is not the size that the server runs."""
    sizes = [entry.get(field) for field in _WINDOW_FIELDS]
    sizes.append((entry.get("top_provider") or {}).get("context_length"))
    window = min(filter(None, map(_count, sizes)), default=None)
    return Choice(str(entry["id"]), str(entry.get("name") or entry["id"]), window=window)


def _completion_usage(usage: Json) -> Usage | None:
    read = _count(usage.get("prompt_tokens"))
    if not read:
        return None
    cache = usage.get("prompt_tokens_details") or {}
    cost = usage.get("cost")
    return Usage(
        read,
        _count(usage.get("completion_tokens")) or 0,
        _count(cache.get("cached_tokens")),
        _count(cache.get("cache_write_tokens")),
        _count((usage.get("completion_tokens_details") or {}).get("reasoning_tokens")),
        float(cost) if isinstance(cost, int | float) else None,
    )


def _count(value: Any) -> int | None:
    return value if isinstance(value, int) and value >= 0 else None


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "".join(_text(part.get("text")) for part in value)
    return value if isinstance(value, str) else ""
