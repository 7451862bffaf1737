"""Waiting for a condition instead of for a time."""

import asyncio
import inspect
import time

PATIENCE = 60


async def until(condition, describe=None):
    """Return the first true value of `condition()`. `describe()` explains a timeout."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            wanted = describe() if describe else source_of(condition)
            raise AssertionError(f"Still waiting after {PATIENCE} s: {wanted}")
        await asyncio.sleep(0.01)
    return value


def source_of(condition):
    return inspect.getsource(condition).strip()
