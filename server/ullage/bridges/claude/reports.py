"""Asks Claude for its context report: off the reading loop, and one at a time."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import anyio
from anyio.abc import TaskGroup

from ullage.bridges.claude.gauge import Gauge

_log = logging.getLogger(__name__)


class Reports:
    def __init__(
        self, fetch: Callable[[], Awaitable[Mapping[str, Any]]], gauge: Gauge, tasks: TaskGroup
    ) -> None:
        self.arrived = False
        """Whether the report that was last wanted has come."""
        self._fetch = fetch
        self._gauge = gauge
        self._tasks = tasks
        self._wanted = False
        self._finished: anyio.Event | None = None

    @property
    def asking(self) -> bool:
        return self._finished is not None

    def want(self) -> None:
        self._wanted, self.arrived = True, False
        if self._finished is None:
            self._finished = anyio.Event()
            self._tasks.start_soon(self._ask, self._finished)

    async def settle(self, seconds: float) -> None:
        if self._finished is not None:
            with anyio.move_on_after(seconds):
                await self._finished.wait()

    async def _ask(self, finished: anyio.Event) -> None:
        while self._wanted:
            self._wanted, asked = False, self._gauge.now()
            try:
                self._gauge.take_report(dict(await self._fetch()), asked)
                self.arrived = not self._wanted
            except Exception as error:  # the SDK raises nothing narrower
                _log.warning("Claude gave no context report: %s", type(error).__name__)
                self._gauge.do_without_report()
        self._finished = None
        finished.set()
