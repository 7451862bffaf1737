"""Standard input and output on threads of their own, so that no editor can stall the loop."""

import asyncio
import contextvars
import os
import queue
import re
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import BinaryIO, ParamSpec

Args = ParamSpec("Args")
MAX_MESSAGE_BYTES = 64 << 20
_CONGESTED_BYTES = 4 << 20
_SKIP_BYTES = 1 << 20
_ID = re.compile(rb'"id"\s*:\s*(-?\d{1,18}|"[^"\\]{0,80}")')


def on_loop(callback: Callable[Args, object]) -> Callable[Args, None]:
    """A stand-in for other threads to call. anyio finds the loop by the context that it keeps."""
    loop, context = asyncio.get_running_loop(), contextvars.copy_context()

    def post(*args: Args.args, **kwargs: Args.kwargs) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(partial(callback, *args, **kwargs), context=context)

    return post


class Output:
    """Writing never blocks. Publishers look at `congested` and hold back while it is true."""

    def __init__(self, drained: Callable[[], None], broken: Callable[[], None]) -> None:
        # Anything that a library prints would corrupt the protocol, so it goes to stderr.
        self._file = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        self._drained = drained
        self._emptied, self._broken = on_loop(self._clear), on_loop(broken)
        self._queue: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._accepted = self._written = 0
        self._progress = threading.Condition()
        self.congested = False
        threading.Thread(target=self._pump, name="stdout", daemon=True).start()

    def write(self, data: bytes) -> None:
        self._accepted += len(data)
        if self._accepted - self._written > _CONGESTED_BYTES:
            self.congested = True
        self._queue.put(data)

    def close(self) -> None:
        self.wait_below(1, timeout=1)

    def wait_below(self, backlog: int, timeout: float | None = None) -> None:
        with self._progress:
            self._progress.wait_for(lambda: self._accepted - self._written < backlog, timeout)

    def _pump(self) -> None:
        try:
            while True:
                data = self._queue.get()
                self._file.write(data)
                if self._queue.empty():
                    self._file.flush()
                with self._progress:
                    self._written += len(data)
                    self._progress.notify_all()
                if self.congested and self._queue.empty():
                    self._emptied()
        except OSError:
            self._broken()

    def _clear(self) -> None:
        if self.congested and self._accepted - self._written <= _CONGESTED_BYTES:
            self.congested = False
            self._drained()


class Input:
    """What pygls reads messages from."""

    def __init__(self, output: Output) -> None:
        # Not sys.stdin itself: Python cannot exit while a thread is blocked on that.
        self._file: BinaryIO = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
        self._output = output

    def readline(self) -> bytes:
        # Replies cannot be held back, so a client that asks without reading has to wait.
        self._output.wait_below(MAX_MESSAGE_BYTES)
        return self._file.readline(_SKIP_BYTES)

    def read(self, n: int) -> bytes:
        if n <= MAX_MESSAGE_BYTES:
            # Neovim passes a buffer's bytes on as they are, whatever their encoding.
            return self._file.read(n).decode(errors="replace").encode()
        head = tail = self._file.read(_SKIP_BYTES)
        left = n - len(head)
        while left and (chunk := self._file.read(min(left, _SKIP_BYTES))):
            left, tail = left - len(chunk), tail[-200:] + chunk
        found = _ID.search(head[:200]) or _ID.search(tail[-200:])
        return b'{"id": %s, "oversized": true}' % (found[1] if found else b"null")
