"""The models, efforts, modes and slash commands that Claude offers."""

from collections.abc import Iterable, Iterator

from ullage.bridges.rpc import Json
from ullage.domain.events import Choice, Command, CommandsOffered, Offered

_MODES = (
    Choice("default", "Ask", "Asks before edits, and before commands that change anything"),
    Choice("acceptEdits", "Accept edits", "Edits files without asking"),
    Choice("plan", "Plan", "Explores and proposes a plan, changing nothing"),
    Choice("auto", "Auto", "Claude's classifier decides what needs your permission"),
    Choice("dontAsk", "Don't ask", "Denies whatever your settings do not already allow"),
)
# Only a process that was started in this mode can enter it.
_BYPASS = Choice("bypassPermissions", "Bypass permissions", "Runs everything without asking")
_TERMINAL_ONLY = ("color", "focus", "heapdump")


def modes(current: str | None) -> Offered:
    return Offered("mode", (*_MODES, _BYPASS) if current == _BYPASS.id else _MODES, current)


def resolve_model(catalog: list[Json], name: str) -> str:
    return next((row.get("resolvedModel", name) for row in catalog if row["value"] == name), name)


def models(catalog: list[Json], chosen: str | None, running: str | None) -> Offered:
    """`chosen` may be an alias. It gives way when the user's settings or `/model` say otherwise."""
    choices = [
        Choice(
            row["value"],
            row["displayName"],
            row.get("description"),
            resolved=row.get("resolvedModel"),
        )
        for row in catalog
    ]
    names = (name for name in (chosen, *(choice.id for choice in choices)) if name)
    current = next((name for name in names if resolve_model(catalog, name) == running), running)
    current = current or chosen
    if current and all(choice.id != current for choice in choices):
        choices.append(Choice(current, current))
    return Offered("model", tuple(choices), current)


def efforts(catalog: list[Json], model: str | None, current: str | None) -> Offered:
    row = next((row for row in catalog if row.get("resolvedModel") == model), {})
    levels = row.get("supportedEffortLevels") or ()
    choices = tuple(Choice(level, level.capitalize()) for level in levels)
    return Offered("effort", choices, current if current in levels else None)


def commands(listed: Iterable[Json]) -> CommandsOffered:
    return CommandsOffered(tuple(_commands(listed)))


def _commands(listed: Iterable[Json]) -> Iterator[Command]:
    for row in listed:
        if not row["name"].startswith("_") and row["name"] not in _TERMINAL_ONLY:
            for name in (row["name"], *(row.get("aliases") or ())):
                yield Command(name, row.get("description"))
