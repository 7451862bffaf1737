"""Anthropic Messages. Its input count leaves the cache out."""

from collections.abc import Iterable, Iterator

from ullage.scripted.answer import Answer, arguments_text, new_id
from ullage.scripted.dialects.sse import event
from ullage.scripted.request import Json


def stream(answer: Answer) -> Iterator[str]:
    yield event("message_start", message=_message(answer, [], None, output_tokens=1))
    for index, (block, deltas) in enumerate(_blocks(answer)):
        yield event("content_block_start", index=index, content_block=block)
        for delta in deltas:
            yield event("content_block_delta", index=index, delta=delta)
        yield event("content_block_stop", index=index)
    ending = {"stop_reason": _stop_reason(answer), "stop_sequence": None}
    yield event("message_delta", delta=ending, usage=_usage(answer, answer.request.output_tokens))
    yield event("message_stop")


def whole(answer: Answer) -> Json:
    text = "".join(answer.stream())
    content: list[Json] = [{"type": "text", "text": text}] if text else []
    for call_id, call in answer.calls.items():
        content.append(
            {"type": "tool_use", "id": call_id, "name": call.name, "input": call.arguments}
        )
    return _message(answer, content, _stop_reason(answer), answer.request.output_tokens)


def _blocks(answer: Answer) -> Iterator[tuple[Json, Iterable[Json]]]:
    if answer.thoughts:
        thoughts = [{"type": "thinking_delta", "thinking": each} for each in answer.thoughts]
        signature = {"type": "signature_delta", "signature": answer.request.signature}
        yield {"type": "thinking", "thinking": "", "signature": ""}, [*thoughts, signature]
    texts = ({"type": "text_delta", "text": text} for text in answer.stream())
    if answer.deltas:
        yield {"type": "text", "text": ""}, texts
    else:
        list(texts)  # no block, but the script's pauses still apply
    for call_id, call in answer.calls.items():
        arguments = {"type": "input_json_delta", "partial_json": arguments_text(call)}
        yield {"type": "tool_use", "id": call_id, "name": call.name, "input": {}}, [arguments]


def _stop_reason(answer: Answer) -> str:
    return "tool_use" if answer.calls else "end_turn"


def _message(answer: Answer, content: list[Json], stop: str | None, output_tokens: int) -> Json:
    return {
        "id": new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": answer.request.model,
        "content": content,
        "stop_reason": stop,
        "usage": _usage(answer, output_tokens),
    }


def _usage(answer: Answer, output_tokens: int) -> Json:
    request = answer.request
    return {
        "input_tokens": request.input_tokens - request.cached_tokens - request.cache_written_tokens,
        "cache_read_input_tokens": request.cached_tokens,
        "cache_creation_input_tokens": request.cache_written_tokens,
        "output_tokens": output_tokens,
    }
