"""Sentinel lines that are put into each request as it is made, and never into the agent's history.

A line keeps its place in every later request, so the provider's prompt cache holds. Because the
agent never stores it, it cannot reach a summary or outlive a compaction.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Splice:
    after: str
    """Names the message that the line follows."""
    text: str


class Splices:
    def __init__(self) -> None:
        self._cycle: int | None = None
        self._lines: list[Splice] = []

    def for_request(self, cycle: int, last: str, line: str | None) -> list[Splice]:
        """This cycle's lines, with any new one after the request's `last` message."""
        if cycle != self._cycle:
            self._cycle, self._lines = cycle, []
        if line:
            self._lines.append(Splice(last, line))
        return list(self._lines)
