"""Run a command sealed: `python -m tests.rig.seal COMMAND...`.

Agents phone home and pick up whatever keys they find. A sealed command has loopback as its only
network, an environment made from scratch and a throwaway home.
"""

import fcntl
import os
import signal
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from tests.rig.sources import BIN

_PASSED_ON = ("CI", "TERM", "COLUMNS", "NO_COLOR", "FORCE_COLOR", "UPDATE_SCREENSHOTS")
_OFFLINE = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "GROK_TITLE_REFRESH": "0",
    "GROK_TURN_SUMMARY": "0",
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "PI_OFFLINE": "1",
    "npm_config_offline": "true",
}
_MARK = "ULLAGE_SEALED"
_INSIDE = "--inside"
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 0x1


def environment(home):
    """All that a sealed program inherits."""
    path = [BIN, Path(sys.executable).parent, "/usr/bin", "/bin"]
    return {
        "HOME": str(home),
        "PATH": os.pathsep.join(map(str, path)),
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        **_OFFLINE,
    }


def is_sealed():
    networks = [name for name, state in psutil.net_if_stats().items() if state.isup]
    return _MARK in os.environ and networks == ["lo"]


def _unshare():
    as_user = () if os.geteuid() == 0 else ("--map-current-user", "--keep-caps")
    return ["unshare", "--net", *as_user]


def obstacle():
    """Why this machine cannot seal, or None when it can."""
    try:
        tried = subprocess.run([*_unshare(), "true"], capture_output=True, text=True)
    except FileNotFoundError:
        return "sealing needs Linux and its `unshare`"
    return f"sealing is not allowed here: {tried.stderr.strip()}" if tried.returncode else None


def _enter(command):
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    if os.geteuid() != 0:  # Codex's own sandbox refuses a user who holds capabilities
        command = ["setpriv", "--inh-caps=-all", "--ambient-caps=-all", *command]
    os.execvpe(command[0], command, os.environ | {_MARK: "1"})


def main(command):
    if not command:
        sys.exit(__doc__)
    if command[0] == _INSIDE:
        _enter(command[1:])
    if reason := obstacle():
        sys.exit(f"Cannot run {command[0]}: {reason}")
    signal.signal(signal.SIGINT, lambda *_: None)  # the command gets Ctrl-C too, and decides
    with tempfile.TemporaryDirectory(prefix="sealed-", ignore_cleanup_errors=True) as home:
        passed = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        inside = [sys.executable, "-m", __spec__.name, _INSIDE]
        return subprocess.call([*_unshare(), *inside, *command], env=environment(home) | passed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
