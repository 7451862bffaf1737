"""OpenAI Responses. Its input count includes the cache."""

from collections.abc import Iterable, Iterator

from ullage.scripted.answer import Answer, arguments_text, new_id
from ullage.scripted.dialects.sse import event
from ullage.scripted.request import Json
from ullage.scripted.steps import Call, Failure


def stream(answer: Answer) -> Iterator[str]:
    for n, (name, fields) in enumerate(_events(answer)):
        yield event(f"response.{name}", sequence_number=n, **fields)


def whole(answer: Answer) -> Json:
    *_, (_, completed) = _events(answer)
    return dict(completed["response"])


def refusal(failure: Failure) -> str:
    """This API refuses an oversized prompt inside a successful stream."""
    error = {"code": failure.code, "message": failure.message}
    return event("response.failed", response={"id": new_id("resp"), "error": error})


def _events(answer: Answer) -> Iterator[tuple[str, Json]]:
    response = {
        "id": new_id("resp"),
        "object": "response",
        "created_at": int(answer.request.at),
        "model": answer.request.model,
    }
    yield "created", {"response": response | {"status": "in_progress", "output": []}}
    output = []
    for index, (item, empty, deltas) in enumerate(_items(answer)):
        place = {"output_index": index, "item_id": item["id"]}
        yield "output_item.added", {"output_index": index, "item": item | empty}
        for name, fields in deltas:
            yield name, place | fields
        yield "output_item.done", {"output_index": index, "item": item}
        output.append(item)
    ending: Json = {"status": "completed", "output": output}
    if answer.reports_usage:
        ending["usage"] = _usage(answer)
    yield "completed", {"response": response | ending}


def _items(answer: Answer) -> Iterator[tuple[Json, Json, Iterable[tuple[str, Json]]]]:
    """Each finished item, what differs when it opens, and the events between."""
    if answer.thoughts:
        reasoning = {
            "type": "reasoning",
            "id": new_id("rs"),
            "summary": [{"type": "summary_text", "text": answer.reply.thinking}],
            "encrypted_content": answer.request.signature,
        }
        thoughts = [
            ("reasoning_summary_text.delta", {"summary_index": 0, "delta": each})
            for each in answer.thoughts
        ]
        yield reasoning, {"summary": []}, thoughts
    texts = (
        ("output_text.delta", {"content_index": 0, "delta": text, "logprobs": []})
        for text in answer.stream()
    )
    if answer.deltas:
        message = {
            "type": "message",
            "id": new_id("msg"),
            "role": "assistant",
            "status": "completed",
            "content": [{"type": "output_text", "text": answer.text, "annotations": []}],
        }
        yield message, {"status": "in_progress", "content": []}, texts
    else:
        list(texts)  # no item, but the script's pauses still apply
    for call_id, call in answer.calls.items():
        yield _call(call_id, call), {}, ()


def _call(call_id: str, call: Call) -> Json:
    free_form = isinstance(call.arguments, str)
    return {
        "type": "custom_tool_call" if free_form else "function_call",
        "id": new_id("ctc" if free_form else "fc"),
        "call_id": call_id,
        "name": call.name,
        "input" if free_form else "arguments": arguments_text(call),
        "status": "completed",
        **call.fields,
    }


def _usage(answer: Answer) -> Json:
    request = answer.request
    return {
        "input_tokens": request.input_tokens,
        "input_tokens_details": {"cached_tokens": request.cached_tokens},
        "output_tokens": request.output_tokens,
        "output_tokens_details": {"reasoning_tokens": answer.reasoning_tokens},
        "total_tokens": request.total,
    }
