"""A subagent's work. It is billed apart, and shows only inside the call that started it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ullage.bridges.claude.billing import bill
from ullage.bridges.claude.tools import describe_use
from ullage.bridges.rpc import Json
from ullage.domain.events import Billed, Event, ToolUpdate

_STEPS_SHOWN = 20


@dataclass
class _Run:
    steps: deque[str] = field(default_factory=lambda: deque(maxlen=_STEPS_SHOWN))
    latest: Billed | None = None


class Subagents:
    def __init__(self, cwd: Path) -> None:
        self._cwd = cwd
        self._runs: dict[str, _Run] = {}

    def started(self, call: str) -> None:
        self._runs[call] = _Run()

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
                yield ToolUpdate(call, output="\n".join(run.steps))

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
            failed = task.get("status") != "completed"
            yield ToolUpdate(call, "failed" if failed else None, output=task.get("summary"))
