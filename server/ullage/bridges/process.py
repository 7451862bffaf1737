"""A child process that speaks in lines, and that never outlives the server."""

import itertools
import secrets
import subprocess
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from functools import cache
from pathlib import Path

import anyio
from anyio import to_thread
from anyio.abc import Process

from ullage.bridges import reaper
from ullage.bridges.lines import LineBuffer
from ullage.domain.errors import AgentError, first_cause

_STDERR_BYTES = 4096
_STDERR_LINES = 8
_EXIT_SECONDS = 1.0
_READ_BYTES = 1 << 18
_BURST_PAUSE_SECONDS = 0.002
_BURST_LINES = 4
_MARK = f"ULLAGE_AGENT_{secrets.token_hex(8).upper()}"
_serials = itertools.count()


@cache
def _guard() -> subprocess.Popen[bytes]:
    """Start the reaper, once. We hold the other end of its input until we die."""
    command = [sys.executable, "-P", reaper.__file__, _MARK]
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, creationflags=flags
        )
    # A shell does the waiting in a tenth of Python's memory.
    return subprocess.Popen(
        ["/bin/sh", "-c", 'read _; exec "$@"', "ullage-reaper", *command],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


class Child:
    def __init__(self, title: str, process: Process) -> None:
        self._title = title
        self._process = process
        self._stderr = b""
        self._stderr_closed = anyio.Event()
        self._writing = anyio.Lock(fast_acquire=True)

    async def write(self, data: bytes) -> None:
        assert self._process.stdin is not None
        try:
            async with self._writing:
                await self._process.stdin.send(data)
        except (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError):
            raise await self.death() from None

    async def batches(self) -> AsyncIterator[list[bytes]]:
        """The lines of each read, split on LF alone. The end of output raises `death()`."""
        assert self._process.stdout is not None
        buffer = LineBuffer(self._title)
        while True:
            try:
                chunk = await self._process.stdout.receive(_READ_BYTES)
            except (anyio.EndOfStream, anyio.ClosedResourceError):
                raise await self.death() from None
            if lines := buffer.feed(chunk):
                yield lines
            if len(lines) >= _BURST_LINES:
                # In a burst, one large read costs far less than many small ones.
                await anyio.sleep(_BURST_PAUSE_SECONDS)

    async def death(self) -> AgentError:
        """The error to report once the process has gone, with its last words."""
        with anyio.move_on_after(_EXIT_SECONDS):
            await self._process.wait()
            await self._stderr_closed.wait()
        code = self._process.returncode
        if code is None:
            how = "closed its output"
        else:
            how = f"was ended by signal {-code}" if code < 0 else f"exited with code {code}"
        text = self._stderr.decode(errors="replace").strip()
        return AgentError("\n".join([f"{self._title} {how}.", *text.splitlines()[-_STDERR_LINES:]]))

    async def _drain_stderr(self) -> None:
        assert self._process.stderr is not None
        async for chunk in self._process.stderr:
            self._stderr = (self._stderr + chunk)[-_STDERR_BYTES:]
        self._stderr_closed.set()

    async def _watch(self, serial: str) -> None:
        """A descendant that inherited its output would hide the agent's death, so end those."""
        while self._process.returncode is None:  # noqa: ASYNC110 (`wait` also waits for the pipes)
            await anyio.sleep(_EXIT_SECONDS)
        await to_thread.run_sync(reaper.end_marked, _MARK, serial)

    async def _end(self, serial: str, exit_seconds: float) -> None:
        assert self._process.stdin is not None
        # Most agents save their session and leave when their input closes.
        with anyio.move_on_after(exit_seconds), suppress(OSError, anyio.BrokenResourceError):
            await self._process.stdin.aclose()
            await self._process.wait()
        await to_thread.run_sync(reaper.end_marked, _MARK, serial)
        with anyio.move_on_after(_EXIT_SECONDS):
            await self._process.aclose()


@asynccontextmanager
async def run_child(
    title: str,
    command: Sequence[str],
    env: Mapping[str, str],
    cwd: Path,
    exit_seconds: float = _EXIT_SECONDS,
) -> AsyncIterator[Child]:
    """Leaving gives the process `exit_seconds` to go by itself, then ends its whole tree.

    A failure inside leaves as itself, not wrapped in an exception group.
    """
    _guard()
    serial = str(next(_serials))
    try:
        with anyio.CancelScope(shield=True):
            process = await anyio.open_process(
                command, env={**env, _MARK: serial}, cwd=cwd, start_new_session=True
            )
    except (OSError, ValueError) as error:
        raise AgentError(f"{title} could not be started: {error}") from error
    child = Child(title, process)
    try:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(child._drain_stderr)
            tasks.start_soon(child._watch, serial)
            yield child
            tasks.cancel_scope.cancel()
    except ExceptionGroup as group:
        raise first_cause(group) from None
    finally:
        with anyio.CancelScope(shield=True):
            await child._end(serial, exit_seconds)
