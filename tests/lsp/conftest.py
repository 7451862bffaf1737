import sys
from pathlib import Path

import pytest

FAULTY = {
    "kind": "acp",
    "command": [sys.executable, str(Path(__file__).with_name("faulty_agent.py"))],
}


@pytest.fixture
def faulty(rig):
    """Starts a chat with the misbehaving agent. Keyword arguments are timeouts."""

    async def start(**timeouts):
        server = await rig.serve(settings={"providers": {"faulty": FAULTY}, "timeouts": timeouts})
        return await server.create("faulty")

    return start
