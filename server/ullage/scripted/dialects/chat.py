"""OpenAI Chat Completions. Its input count includes the cache, and comes in a chunk of its own."""

from collections.abc import Iterator

from ullage.scripted.answer import Answer, arguments_text, new_id
from ullage.scripted.dialects.sse import data
from ullage.scripted.request import Json


def stream(answer: Answer) -> Iterator[str]:
    envelope = _envelope(answer, "chat.completion.chunk")

    def chunk(delta: Json, finish: str | None = None) -> str:
        return data(envelope | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    yield chunk({"role": "assistant"})
    for thought in answer.thoughts:
        yield chunk({"reasoning_content": thought})
    for text in answer.stream():
        yield chunk({"content": text})
    for call in _calls(answer):
        yield chunk({"tool_calls": [call]})
    yield chunk({}, _finish_reason(answer))
    if answer.reports_usage:
        yield data(envelope | {"choices": [], "usage": _usage(answer)})
    yield "data: [DONE]\n\n"


def whole(answer: Answer) -> Json:
    message: Json = {"role": "assistant", "content": "".join(answer.stream())}
    if answer.calls:
        message["tool_calls"] = _calls(answer)
    choice = {"index": 0, "message": message, "finish_reason": _finish_reason(answer)}
    usage = {"usage": _usage(answer)} if answer.reports_usage else {}
    return _envelope(answer, "chat.completion") | {"choices": [choice]} | usage


def _envelope(answer: Answer, kind: str) -> Json:
    request = answer.request
    return {
        "id": new_id("chat"),
        "object": kind,
        "created": int(request.at),
        "model": request.model,
    }


def _finish_reason(answer: Answer) -> str:
    return "tool_calls" if answer.calls else "stop"


def _calls(answer: Answer) -> list[Json]:
    return [
        {
            "index": index,
            "id": call_id,
            "type": "function",
            "function": {"name": call.name, "arguments": arguments_text(call)},
        }
        for index, (call_id, call) in enumerate(answer.calls.items())
    ]


def _usage(answer: Answer) -> Json:
    request = answer.request
    return {
        "prompt_tokens": request.input_tokens,
        "prompt_tokens_details": {"cached_tokens": request.cached_tokens},
        "completion_tokens": request.output_tokens,
        "completion_tokens_details": {"reasoning_tokens": answer.reasoning_tokens},
        "total_tokens": request.total,
    }
