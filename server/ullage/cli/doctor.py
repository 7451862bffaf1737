"""`ullage doctor`: what can run, and where things are kept."""

import platform
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ullage import __version__
from ullage.bridges.registry import Provider, providers
from ullage.domain.errors import UllageError
from ullage.settings import Settings, config_file, load_settings, skills_folder, state_folder
from ullage.store.database import Database

_VERSION = re.compile(r"\d+\.\d+(?:\.\d+)?")
_VERSION_SECONDS = 20


def run() -> int:
    """Fails when ullage's own settings or store are unusable, not when an agent is absent."""
    console = Console(markup=False, highlight=False, emoji=False)
    problems = []
    try:
        settings = load_settings({})
    except UllageError as error:
        settings = Settings()
        problems.append(error)
    database = Database(state_folder())
    try:
        chats = database.row("SELECT count(*) FROM chats")[0] if database.path.exists() else 0
        stored = f"{chats:,} stored"
    except UllageError as error:
        stored = "unreadable"
        problems.append(error)

    console.print(f"ullage {__version__} on Python {platform.python_version()}\n", style="bold")
    with ThreadPoolExecutor() as pool:
        console.print(_table(list(pool.map(_examine, providers(settings)))))
    console.print()
    for label, path, note in (
        ("Settings", config_file(), "found" if config_file().exists() else "not created"),
        ("Skills", skills_folder(), "found" if skills_folder().exists() else "not created"),
        ("Chats", database.path, stored),
    ):
        console.print(f"{label:<9} {path} ({note})", soft_wrap=True)
    for problem in problems:
        console.print(f"\n{problem}", style="red", soft_wrap=True)
    return 1 if problems else 0


def _table(rows: list[tuple[Text, ...]]) -> Table:
    table = Table(box=None, pad_edge=False)
    for heading in ("Provider", "State", "Version"):
        table.add_column(heading, no_wrap=True)
    table.add_column("Binary, endpoint or problem", overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def _examine(provider: Provider) -> tuple[Text, ...]:
    def row(state: str, style: str, version: str, detail: str) -> tuple[Text, ...]:
        return Text(provider.id), Text(state, style), Text(version), Text(detail)

    if problem := provider.problem():
        return row("missing", "yellow", "", problem)
    if not provider.runs_locally:
        return row("set", "green", "", f"{provider.settings.base_url} (not contacted)")
    command = provider.command()
    # An ACP agent's arguments start its server, so they are left off.
    asked = command[:1] if provider.settings.kind == "acp" else command
    try:
        done = subprocess.run(
            [*asked, "--version"],
            env=provider.environment(),
            cwd=Path.home(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_VERSION_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return row("broken", "red", "", f"{command[0]}: {error}")
    found = _VERSION.search(done.stdout)
    if done.returncode and provider.settings.kind != "acp":
        last = done.stderr.strip().rpartition("\n")[2]
        return row("broken", "red", "", f"{command[0]} exited with code {done.returncode}. {last}")
    return row("ready", "green", found[0] if found else "unknown", command[0])
