"""How much a request weighs: its characters, plus the weight that earlier replies were given.

Weight lets a script fill a window with a few lines of natural text. It clings to a reply or a tool
result for as long as the agent keeps sending that as such, so a compaction sheds it and a quoted
transcript never has it.
"""

import json
from collections import Counter, defaultdict

from ullage.scripted.request import Request

CHARACTERS_PER_TOKEN = 4
_COUNTED = ("system", "instructions", "tools", "messages", "input")


def tokens(text: str) -> int:
    return -(-len(text) // CHARACTERS_PER_TOKEN)


class Scales:
    def __init__(self) -> None:
        self._by_call: dict[tuple[str, str | None], int] = {}
        self._by_text: defaultdict[str, list[int]] = defaultdict(list)

    def add_call(self, call_id: str, *, reply: int, result: int) -> None:
        self._by_call["assistant", call_id] = reply
        self._by_call["tool", call_id] = result

    def add_text(self, text: str, weight: int) -> None:
        if weight or text.strip() in self._by_text:
            self._by_text[text.strip()].append(weight)

    def weigh(self, request: Request) -> int:
        counted = [request.body[key] for key in _COUNTED if key in request.body]
        size = tokens(json.dumps(counted, ensure_ascii=False, separators=(",", ":")))
        calls = {(part.role, part.call_id) for part in request.parts}
        size += sum(self._by_call.get(call, 0) for call in calls)
        said = Counter(part.text.strip() for part in request.parts if part.role == "assistant")
        # Agents drop their oldest messages first, so n copies of a text are its last n sayings.
        return size + sum(sum(self._by_text.get(text, ())[-n:]) for text, n in said.items())
