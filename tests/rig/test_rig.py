"""The rig's own guarantees, on which the safety and the honesty of the other tests rest."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.rig.sources import ROOT

PYTEST = (sys.executable, "-m", "pytest", "-p", "tests.conftest", "-c", "pyproject.toml")


def run_test(tmp_path, marker, env):
    path = tmp_path / "test_inner.py"
    path.write_text(f"import pytest\n\n@pytest.mark.{marker}\ndef test_inner(): ...\n")
    return subprocess.run([*PYTEST, path], cwd=ROOT, env=env, capture_output=True, text=True)


@pytest.mark.needs
def test_a_sealed_command_gets_no_key_and_a_home_that_is_thrown_away():
    printed = subprocess.check_output(
        [sys.executable, "-m", "tests.rig.seal", "env"],
        cwd=ROOT,
        env=os.environ | {"ANTHROPIC_API_KEY": "the-users-own"},
        text=True,
    )
    assert "the-users-own" not in printed
    home = dict(line.split("=", 1) for line in printed.splitlines())["HOME"]
    assert not Path(home).exists()


@pytest.mark.needs
def test_a_real_program_is_refused_unsealed(tmp_path, sandbox):
    done = run_test(tmp_path, "needs", sandbox.env)
    assert done.returncode == 1
    assert "run only sealed" in done.stdout


@pytest.mark.parametrize(("ci", "status"), [("", 0), ("true", 1)])
def test_a_skip_fails_only_in_ci(tmp_path, sandbox, ci, status):
    done = run_test(tmp_path, "skip(reason='no such thing')", sandbox.env | {"CI": ci})
    assert done.returncode == status
    assert "no such thing" in done.stdout
