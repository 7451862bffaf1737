"""Install the components into .tools: `python -m tests.rig.install [NAME...]`.

A component that cannot be had is recorded with the reason, which its tests then give. That fails
this command only in CI.
"""

import hashlib
import json
import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from filelock import FileLock

from tests.rig.components import COMPONENTS
from tests.rig.sources import BIN, TOOLS, InstallError

RECORDS = TOOLS / "records"
IN_CI = os.environ.get("CI") == "true"


def problem(name):
    """Why this component cannot be used, or None when it is ready."""
    source, record = COMPONENTS[name], _record(name)
    if "problem" in record:
        return record["problem"]
    if not record or not source.intact(TOOLS / name):
        return "not installed: run `make tools`"
    return None


def program(name):
    """The absolute path of an installed component's program."""
    return str(BIN / name)


def _record(name):
    path = RECORDS / f"{name}.json"
    return json.loads(path.read_text()) if path.exists() else {}


def _refresh(name):
    source, folder = COMPONENTS[name], TOOLS / name
    for earlier in source.after:
        if reason := _ensure(earlier):
            raise InstallError(f"needs {earlier}: {reason}")
    record = {"stamp": hashlib.sha256(source.stamp().encode()).hexdigest()}
    if _record(name) == record and source.intact(folder):
        return record
    began = time.monotonic()
    (RECORDS / f"{name}.json").unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    source.install(folder)
    if not source.intact(folder):
        raise InstallError(f"{source.package} did not bring {', '.join(source.programs)}")
    for each in source.programs:
        (BIN / each).unlink(missing_ok=True)
        (BIN / each).symlink_to(source.locate(folder, each))
    print(f"installed {name} in {time.monotonic() - began:.0f} s\n", end="", flush=True)
    return record


def _ensure(name):
    with FileLock(RECORDS / f"{name}.lock"):
        try:
            record = _refresh(name)
        except InstallError as error:
            record = {"problem": str(error)}
        if record != _record(name):
            (RECORDS / f"{name}.json").write_text(json.dumps(record))
    return record.get("problem")


def main(names):
    if unknown := [name for name in names if name not in COMPONENTS]:
        sys.exit(f"Unknown component {unknown[0]}. There are: {', '.join(COMPONENTS)}")
    names = names or list(COMPONENTS)
    for folder in (BIN, RECORDS):
        folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(names)) as pool:
        problems = dict(zip(names, pool.map(_ensure, names), strict=True))
    for name, reason in problems.items():
        if reason:
            print(f"{name} is unavailable: {reason}", file=sys.stderr)
    return int(IN_CI and any(problems.values()))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
