"""The ways in which a component can be installed: one small class for each registry."""

import os
import shutil
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / ".tools"
BIN = TOOLS / "bin"

# Both keep one cache for the whole machine and refuse a second writer.
_conda_cache = threading.Lock()
_apt_database = threading.Lock()


class InstallError(Exception):
    """Why a component cannot be had."""


def run(*command, cwd=ROOT, **environment):
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    if not shutil.which(command[0], path=path):
        raise InstallError(f"{command[0]} is not on PATH")
    done = subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | {"PATH": path} | environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode:
        raise InstallError(f"{Path(command[0]).name} failed: {done.stdout.strip()[-600:]}")


@dataclass(frozen=True)
class Source:
    package: str
    programs: tuple[str, ...] = ()

    after = ()  # components that must be installed first

    def install(self, folder):
        """Fill the component's folder, which does not exist yet, or raise InstallError."""
        raise NotImplementedError

    def locate(self, folder, program):
        return folder / "bin" / program

    def stamp(self):
        """Changes whenever the component must be installed again."""
        return repr(self)

    def intact(self, folder):
        return all(self.locate(folder, program).exists() for program in self.programs)


class Conda(Source):
    def install(self, folder):
        channel = ("--override-channels", "--channel", "conda-forge")
        with _conda_cache:
            run("micromamba", "create", "--quiet", "--yes", "-p", folder, *channel, self.package)


class Npm(Source):
    after = ("node",)

    def install(self, folder):
        folder.mkdir()
        # Some packages' install scripts write to the home folder, which is not theirs to touch.
        home = {"GROK_HOME": str(folder / "home")}
        run("npm", "install", "--prefix", folder, "--no-fund", "--no-audit", self.package, **home)

    def locate(self, folder, program):
        return folder / "node_modules" / ".bin" / program


class NpmProject(Source):
    """The locked dependencies of a package in this repository."""

    after = ("node",)

    def install(self, folder):
        run("npm", "ci", "--no-fund", "--no-audit", cwd=ROOT / self.package)

    def stamp(self):
        lock = ROOT / self.package / "package-lock.json"
        if not lock.exists():
            raise InstallError(f"{self.package} has no package-lock.json")
        return lock.read_text()

    def intact(self, folder):
        return (ROOT / self.package / "node_modules").is_dir()


class Pip(Source):
    """A Python program in an environment of its own, so that its pins never meet ours."""

    def install(self, folder):
        run(sys.executable, "-m", "venv", folder)
        run(folder / "bin" / "pip", "install", "--quiet", self.package)


class Debian(Source):
    """Whatever the machine already has, else Debian's package."""

    def install(self, folder):
        if self.intact(folder):
            return
        if os.geteuid() != 0:
            raise InstallError(f"{self.package} is not on PATH: install it from your system")
        with _apt_database:
            run("apt-get", "update", "-qq")
            options = ("-qq", "--yes", "--no-install-recommends")
            run("apt-get", "install", *options, self.package, DEBIAN_FRONTEND="noninteractive")

    def locate(self, folder, program):
        elsewhere = os.pathsep.join(p for p in os.get_exec_path() if Path(p) != BIN)
        return Path(shutil.which(program, path=elsewhere) or folder / program)
