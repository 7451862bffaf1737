"""Decides which step answers a request."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from ullage.scripted.request import Request
from ullage.scripted.steps import Failure, Reply, Step

DIGEST_MARK = "Digest of the work so far"
# Grok refuses a summary much shorter than this as degenerate.
_DIGEST = f"{DIGEST_MARK}.\n\n" + "\n".join(
    f"{n}. Step {n} of the task was discussed, carried out in the workspace and then checked."
    for n in range(1, 21)
)


@dataclass
class _Rule:
    phrase: str
    steps: Sequence[Step]
    repeat: bool


@dataclass
class Run:
    """A rule in progress, and how to recognise the request that continues it."""

    steps: deque[Step]
    call_ids: set[str] = field(default_factory=set)
    failed_on: str | None = None
    summarised: bool = False

    def is_continued_by(self, request: Request) -> bool:
        answered = any(part.call_id in self.call_ids for part in request.fresh)
        return answered or self.failed_on == _last_words(request)

    def advance(self, request: Request) -> Step:
        step = self.steps[0]
        failing = isinstance(step, Failure)
        if not failing or len(self.steps) > 1:
            self.steps.popleft()
        self.call_ids, self.summarised = set(), False
        self.failed_on = _last_words(request) if failing else None
        return step


def _last_words(request: Request) -> str:
    """What a retry has in common with its first try: Claude rewrites the rest after a 400."""
    said = [part.text.strip() for part in request.fresh if part.role in ("user", "tool")]
    return said[-1] if said else ""


class Script:
    def __init__(self) -> None:
        self.summary: Step = Reply([_DIGEST])
        self.default: Step | None = None
        self.queued: deque[Step] = deque()
        self._rules: list[_Rule] = []
        self._runs: list[Run] = []
        self._unscripted = 0

    def add_rule(self, phrase: str, steps: Sequence[Step], repeat: bool) -> None:
        if not phrase or not steps:
            raise ValueError("A rule needs a phrase and at least one step.")
        self._rules.append(_Rule(phrase, steps, repeat))

    def choose(self, request: Request) -> tuple[Step, Run | None]:
        if request.kind == "side":
            return Reply('{"title": "A chat"}'), None
        if request.kind == "summary":
            for each in self._runs:
                each.summarised = True
            return self.summary, None
        self._runs = [run for run in self._runs if run.steps]
        if run := self._start(request) or self._continue(request):
            return run.advance(request), run
        if self.queued:
            return self.queued.popleft(), None
        self._unscripted += 1
        return self.default or Reply(f"This is unscripted reply {self._unscripted}."), None

    def _start(self, request: Request) -> Run | None:
        # Replayed history comes before the prompt, so the phrase nearest the end is the one meant.
        rule = max(self._rules, key=lambda rule: request.prompt.rfind(rule.phrase), default=None)
        if rule is None or rule.phrase not in request.prompt:
            return None
        if not rule.repeat:
            self._rules.remove(rule)
        self._runs.append(Run(deque(rule.steps)))
        return self._runs[-1]

    def _continue(self, request: Request) -> Run | None:
        for run in reversed(self._runs):
            if run.is_continued_by(request):
                return run
        # A compaction in the middle of a run may have taken the tool's result with it.
        newest = self._runs[-1] if self._runs else None
        return newest if newest and newest.call_ids and newest.summarised else None
