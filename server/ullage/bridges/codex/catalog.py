"""Reads the model sizes that a Codex binary ships with. Its server does not report them."""

from contextlib import suppress

import anyio

from ullage.bridges.codex.limits import Size
from ullage.bridges.interface import Launch
from ullage.bridges.process import run_child
from ullage.bridges.rpc import decode
from ullage.domain.errors import AgentError

_SECONDS = 10


async def read_sizes(launch: Launch) -> dict[str, Size]:
    """By model. Empty when the binary will not say, which leaves its reported budget."""
    command = (*launch.command, "debug", "models", "--bundled")
    with anyio.move_on_after(_SECONDS), suppress(AgentError, LookupError, TypeError):
        async with run_child(launch.title, command, launch.env, launch.cwd) as child:
            async for lines in child.batches():
                for catalog in filter(None, map(decode, lines)):
                    return {
                        row["slug"]: Size.of(row)
                        for row in catalog["models"]
                        if row.get("context_window")
                    }
    return {}
