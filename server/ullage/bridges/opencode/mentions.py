"""`@file` and `@agent` in a prompt. OpenCode leaves it to its clients to look them up."""

import os
import re
from pathlib import Path

from ullage.bridges.calls import absolute_path
from ullage.bridges.opencode.catalog import Catalog
from ullage.bridges.rpc import Json

_MENTION = re.compile(r"(?<![\w`])@([^\s`,]+)")


def mentioned_parts(text: str, cwd: Path, catalog: Catalog) -> list[Json]:
    parts: list[Json] = []
    for name in dict.fromkeys(found.rstrip(".?!:;)") for found in _MENTION.findall(text)):
        path = absolute_path(name, cwd) if "\0" not in name else ""
        if os.path.isfile(path):  # noqa: PTH113 (Path raises on a name that is too long)
            url = Path(path).as_uri()
            parts.append({"type": "file", "url": url, "filename": name, "mime": "text/plain"})
        elif name in catalog.agents and catalog.agents[name].is_subagent:
            parts.append({"type": "agent", "name": name})
    return parts
