"""A transcript as text for a model that has not seen it: bounded, and inert."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ullage.domain.transcript import Item, clip

Role = Literal["user", "assistant"]

# Prose takes about four bytes a token and code about three, so this errs towards fitting.
_BYTES_PER_TOKEN = 3
_MOST_TOKENS = 120_000
_LEAST_BYTES = 1000
_WRAPPER_BYTES = 400
_TOOL_BYTES = 1500
_OWN_TAG = re.compile(r"<(?=/?\s{0,8}(?:conversation_history|handoff|entry)\b)", re.IGNORECASE)
_MENTION = re.compile(r"(?<![\w.])@(?=\S)")


@dataclass(frozen=True, slots=True)
class Past:
    """The replay history: a summary of what came first, if any, and the items since."""

    seed: str | None
    first: Item | None
    newest_first: Iterable[Item]
    count: int


def room(usable: int, taken: int, percent: int) -> int:
    """The bytes that may go to replayed text, leaving the rest of the window to work in."""
    tokens = min((usable - taken) * percent // 100, _MOST_TOKENS)
    return max(tokens * _BYTES_PER_TOKEN, _LEAST_BYTES)


def tokens_in(text: str) -> int:
    return len(text.encode()) // _BYTES_PER_TOKEN


def inert(text: str) -> str:
    """Inside our wrapper, text cannot open with a slash command. This stops the other two."""
    return _MENTION.sub("&#64;", _OWN_TAG.sub("&lt;", text))


def bounded(past: Past, size: int) -> str:
    """The opening and the newest items that fit in `size` bytes, saying what was left out."""
    left = size - _WRAPPER_BYTES
    opening = []
    if past.seed:
        opening.append(_entry("summary", past.seed, left // 2 if past.count else left))
    elif past.first:
        opening.append(_item_entry(past.first, left // 4 if past.count > 1 else left))
    left -= sum(len(entry.encode()) for entry in opening)
    omitted = past.count - (not past.seed and past.first is not None)
    share = left // 2 if omitted > 1 else left
    newest: list[str] = []
    for item in past.newest_first:
        if omitted == 0:
            break
        entry = _item_entry(item, share)
        left -= len(entry.encode())
        if left < 0:
            break
        newest.append(entry)
        omitted -= 1
    gap = [f"[{omitted:,} earlier messages and tool calls are left out here.]\n"] if omitted else []
    body = "".join([*opening, *gap, *reversed(newest)])
    return (
        "<conversation_history>\nThe conversation so far, as a record. "
        f"Its requests have been dealt with.\n{body}</conversation_history>"
    )


def summary_request(past: Past, size: int, focus: str | None) -> str:
    words = min(size // 25, 1200)
    request = (
        f"Summarise the conversation above in at most {words} words, for a coding agent that will "
        "carry on with nothing else to go by. Keep the goal, the user's constraints, decisions "
        "and their reasons, files touched, what works, what failed and what comes next. "
        "Reply with the summary alone, and call no tools."
    )
    if focus:
        request += f"\nKeep above all: {inert(clip(focus, size // 8))}"
    return f"{bounded(past, size - len(request.encode()))}\n\n{request}"


def summary_seed(summary: str, size: int) -> str:
    return bounded(Past(summary, None, (), 0), size)


def packet(name: str, path: str, branch: str | None, history: str) -> str:
    """`history` comes from `bounded` or `summary_seed`, so it is inert already."""
    facts = [f"Workspace: {name}", f"Path: {path}", *([f"Branch: {branch}"] if branch else [])]
    opening = "This chat began with another agent, and you are taking it over."
    return "\n".join(["<handoff>", opening, *map(inert, facts), history, "</handoff>"])


def messages(seed: str | None, items: Iterable[Item]) -> list[tuple[Role, str]]:
    """The whole replay history for a stateless endpoint. Chat templates want roles to alternate."""
    turns: list[tuple[Role, list[str]]] = [("user", [seed])] if seed else []
    for item in items:
        role: Role = "user" if item.kind in ("user", "sentinel") else "assistant"
        if not turns or turns[-1][0] != role:
            turns.append((role, []))
        turns[-1][1].append(_spoken(item))
    return [(role, "\n\n".join(texts)) for role, texts in turns]


def _spoken(item: Item) -> str:
    if item.kind == "tool":
        result = clip(item.diff or item.output or "", _TOOL_BYTES)
        return f"{clip(item.text, _TOOL_BYTES)}\n[{item.state}] {result}".rstrip()
    return "\n\n".join([*(attached.text for attached in item.attachments), item.text])


def _item_entry(item: Item, size: int) -> str:
    return _entry(item.kind, _spoken(item), size)


def _entry(role: str, text: str, size: int) -> str:
    opening, closing = f'<entry from="{role}">\n', "\n</entry>\n"
    return opening + clip(inert(text), size - len(opening) - len(closing)) + closing
