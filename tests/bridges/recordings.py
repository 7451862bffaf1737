"""Recorded agent traffic, and a host that keeps what a bridge makes of it."""

import json
from pathlib import Path

from tests.rig.sources import ROOT
from ullage.domain.events import Boundary, ContextCleared

CWD = Path("/project")


def recording(name):
    lines = (ROOT / "fixtures" / f"{name}.jsonl").read_bytes().splitlines()
    return [json.loads(line) for line in lines]


class RecordingHost:
    def __init__(self, *answers):
        self.cycle = 0
        self.events, self.questions = [], []
        self.line = None
        self._answers = list(answers)

    def emit(self, event):
        self.events.append(event)
        self.cycle += isinstance(event, Boundary | ContextCleared)

    def only(self, *kinds):
        return [event for event in self.events if isinstance(event, kinds)]

    def take_sentinel(self):
        line, self.line = self.line, None
        return line

    async def ask(self, question):
        self.questions.append(question)
        return self._answers.pop(0)
