"""Samples in, a table of medians out."""

import statistics
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.rig.sandbox import Sandbox


@dataclass(frozen=True)
class Figure:
    label: str
    target: float | None = None
    """The most that the ratio, or else the figure itself, should be."""


class Samples:
    """The same figures for two subjects, such as ullage and a peer."""

    def __init__(self, *subjects):
        self._subjects = subjects
        self._values = defaultdict(lambda: defaultdict(list))

    def add(self, subject, measurements):
        for figure, value in measurements:
            self._values[figure][subject].append(value)

    def table(self, title):
        compared = len(self._subjects) == 2
        heading = [title, *self._subjects, *(["Ratio"] if compared else []), "Target"]
        rows = [heading, ["---", *["---:"] * (len(heading) - 2), "---"]]
        for figure, values in self._values.items():
            numbers = [statistics.median(values[subject]) for subject in self._subjects]
            if compared:
                numbers.append(numbers[0] / numbers[1])
            rows.append([figure.label, *map(_number, numbers), _verdict(figure, numbers[-1])])
        return "\n".join(f"| {' | '.join(row)} |" for row in rows) + "\n"


def _number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.{3 if value >= 1 else 2}g}"


def _verdict(figure, value):
    if figure.target is None:
        return ""
    return f"{figure.target:g}: {'met' if value <= figure.target else 'MISSED'}"


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        sandbox = Sandbox(Path(root))
        try:
            yield sandbox
        finally:
            sandbox.close()
