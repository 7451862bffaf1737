import re
import subprocess
import sys

import pytest

from tests.store.seeding import seed_chat

AGENTS = ("codex", "opencode", "pi", "grok", "hermes")


def doctor(sandbox):
    command = [sys.executable, "-m", "ullage", "doctor"]
    env = sandbox.env | {"COLUMNS": "300"}
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)


@pytest.mark.needs(*AGENTS)
def test_it_names_each_providers_version_or_problem_and_the_paths(sandbox):
    seed_chat(sandbox, "claude", 1)
    config = sandbox.save_settings({"providers": {"crewcoder": {"command": ["false"]}, "mine": {}}})

    done = doctor(sandbox)

    assert done.returncode == 0, done.stderr
    for agent in ("claude", *AGENTS):
        assert re.search(rf"^{agent} +ready +\d+\.\d+\.\d+ +/", done.stdout, re.MULTILINE), agent
    assert re.search(r"crewcoder +broken .*exited with code 1", done.stdout)
    assert re.search(r"openrouter +missing +Set OPENROUTER_API_KEY", done.stdout)
    assert re.search(r"mine +missing .*providers\.mine\.kind", done.stdout)
    assert f"{config} (found)" in done.stdout
    assert f"{sandbox.state / 'chats.sqlite3'} (1 stored)" in done.stdout


@pytest.mark.needs
def test_it_fails_on_a_mistyped_setting(sandbox):
    sandbox.env["PATH"] = ""
    sandbox.save_settings({"sentinel": {"treshold": [50]}})
    done = doctor(sandbox)
    assert done.returncode == 1
    assert "`sentinel.treshold`: unknown key" in done.stdout
