"""One test's own home, workspace and store, and the processes that live in them."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.rig import install, seal
from tests.rig.agents import PROFILES

SERVE = (sys.executable, "-m", "ullage", "serve")


def require(*components):
    """Go on only sealed and with these installed. In CI the skips below count as failures."""
    if not seal.is_sealed():
        if reason := seal.obstacle():
            pytest.skip(reason)
        pytest.fail("Real programs run only sealed: use `make quick ARGS=...`.", pytrace=False)
    for name in components:
        if reason := install.problem(name):
            pytest.skip(f"{name} is unavailable: {reason}")


class Sandbox:
    def __init__(self, root):
        self.root = root
        self.home, self.workspace, self.state = root / "home", root / "work", root / "state"
        for folder in (self.home, self.workspace, root / "tmp"):
            folder.mkdir(parents=True, exist_ok=True)
        self.env = seal.environment(self.home) | {
            "ULLAGE_STATE_DIR": str(self.state),
            "TMPDIR": str(root / "tmp"),
        }

    def write(self, path, content):
        """Write text, or else JSON, to a path that is absolute or under the home folder."""
        path = self.home / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def settings(self, model, *agents):
        """Set these agents up against the model, and return the ullage settings that run them."""
        providers = {}
        for profile in (PROFILES[name] for name in agents):
            require(*profile.needs)
            providers[profile.provider] = profile.configure(self, model)
        return {"providers": providers}

    def save_settings(self, settings):
        """Put settings in the user's config.toml, where a server that an editor starts looks."""
        lines = (f"{key} = {_toml(value)}\n" for key, value in settings.items())
        return self.write(".config/ullage/config.toml", "".join(lines))

    def processes(self):
        """Every live process whose home is in this sandbox, orphans too."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                home = Path(process.environ().get("HOME", "/"))
                if process.pid != os.getpid() and home.is_relative_to(self.root):
                    found.append(process)
        return found

    def close(self):
        kill(self.processes())


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)} = {_toml(v)}" for k, v in value.items()) + "}"
    return json.dumps(value)
