"""A subagent's work. It is billed apart, and shows only inside the call that started it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ullage.bridges.claude.billing import bill
from ullage.bridges.claude.tools import describe_use
from ullage.bridges.rpc import Json
from ullage.domain.events import Billed, Event, ToolState, ToolUpdate

_STEPS_SHOWN = 20


@dataclass
class _Run:
    call: ToolUpdate
    """Sent whole each time: a background run can outlast the chat's memory of its call."""
    steps: deque[str] = field(default_factory=lambda: deque(maxlen=_STEPS_SHOWN))
    latest: Billed | None = None


class Subagents:
    def __init__(self, cwd: Path) -> None:
        self._cwd = cwd
        self._runs: dict[str, _Run] = {}

    def follow(self, update: ToolUpdate) -> None:
        """Take note of one of the parent's own tool calls, or of its result."""
        if update.kind == "agent":
            self._runs[update.call] = _Run(update)
        elif run := self._runs.get(update.call):
            run.call = replace(run.call, state=update.state)

    def spoke(self, call: str, message: Json) -> Iterator[Event]:
        """`call` is unknown when it was itself made by a subagent."""
        run = self._runs.get(call)
        billed = bill(message["id"], message.get("usage") or {}, message["model"])
        if billed.input:
            yield billed
        if run is None:
            return
        run.latest = billed
        for block in message["content"]:
            if block["type"] == "tool_use":
                step = describe_use(block["id"], block["name"], block["input"], self._cwd)
                run.steps.append(step.title or "")
                yield replace(run.call, output="\n".join(run.steps))

    def progressed(self, task: Json) -> Iterator[Event]:
        call = task.get("tool_use_id", "")
        if (run := self._runs.get(call)) is None:
            return
        # A subagent's messages carry a placeholder for output. This total has the real count.
        total = (task.get("usage") or {}).get("total_tokens", 0)
        if run.latest and run.latest.input and total > run.latest.input + run.latest.output:
            run.latest = replace(run.latest, output=total - run.latest.input)
            yield run.latest
        if task["subtype"] == "task_notification":
            del self._runs[call]
            state: ToolState = "completed" if task.get("status") == "completed" else "failed"
            yield replace(run.call, state=state, output=task.get("summary"))
