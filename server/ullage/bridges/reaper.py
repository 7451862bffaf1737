"""Ends agents and all that they started, even after the server itself was killed.

Agents put their tools in new process groups, and a tool can outlive its parent, so neither groups
nor parentage find everything. Each agent therefore carries a mark in its environment, which its
descendants inherit and no other process has. Run as a script, this file waits for its input to
close, as it does however the server ends, and then ends every process with the server's mark.
It imports nothing of ullage, so that it starts quickly.
"""

import sys
import time
from contextlib import suppress

import psutil

_PATIENCE_SECONDS = 1.0
_POLL_SECONDS = 0.02


def end_marked(mark: str, value: str | None = None) -> None:
    """End the processes whose variable `mark` has this value, or any, and their descendants."""
    doomed = _marked(mark, value)
    for process in doomed:
        with suppress(psutil.Error):
            process.terminate()
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while any(map(is_alive, doomed)) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    # A process may have forked while it was being asked to end.
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while doomed := set(filter(is_alive, doomed | _marked(mark, value))):
        for process in doomed:
            with suppress(psutil.Error):
                process.kill()
        if time.monotonic() > deadline:
            return
        time.sleep(_POLL_SECONDS)


def _marked(mark: str, value: str | None) -> set[psutil.Process]:
    found: set[psutil.Process] = set()
    for process in map(_lookup, psutil.pids()):
        if process is None or process in found:
            continue
        with suppress(psutil.Error, OSError):
            carried = process.environ().get(mark)
            if carried is not None and value in (None, carried):
                found |= {process, *process.children(recursive=True)}
    return found


def _lookup(pid: int) -> psutil.Process | None:
    try:
        return psutil.Process(pid)
    except psutil.Error:
        return None


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


if __name__ == "__main__":
    sys.stdin.buffer.read()
    end_marked(sys.argv[1])
