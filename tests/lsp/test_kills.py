"""`kill -9` at random moments. `ULLAGE_KILLS=200` runs the long version."""

import asyncio
import os
import random

import pytest

from tests.lsp.checks import whole_thread
from tests.rig.waiting import until
from ullage.scripted import Reply, Shell

AGENTS = ("claude", "codex", "openai")
KILLS_PER_CHAT = 5
CHATS = int(os.environ.get("ULLAGE_KILLS", "10")) // KILLS_PER_CHAT


async def begin_something(rig, chat, dice, name):
    """Returns the prompts that were accepted."""
    action = dice.choice(["turn", "turn", "compact", "handoff"])
    if action == "compact":
        await chat.call("compact")
        return []
    if action == "handoff":
        await chat.call("switch", provider=dice.choice(AGENTS))
    tools = [Shell("echo hi")] * (chat.controls["provider"] != "openai")
    rig.model.on(name, *tools, Reply("word " * 30, pace=0.004, weight=dice.randrange(9_000)))
    await chat.prompt(name)
    await chat.prompt(f"Queued after {name.lower()}", queue=True)
    return [name, f"Queued after {name.lower()}"]


@pytest.mark.parametrize("seed", range(CHATS))
async def test_a_kill_loses_nothing_accepted_or_finished_and_revives_no_reading(rig, seed):
    dice = random.Random(seed)
    chat = await rig.chat(*dice.sample(AGENTS, 3))
    accepted, finished = [], {}
    for round_ in range(KILLS_PER_CHAT):
        await chat.send(warm_up := f"Warm-up {round_}.")
        seen, meters = len(chat.server.notifications), len(chat.meters)
        accepted += [warm_up, *await begin_something(rig, chat, dice, f"Task {round_}.")]
        # Counted in notifications, so that the moments spread evenly on any machine.
        moment = seen + dice.randrange(30)
        await until(lambda: len(chat.server.notifications) >= moment or not chat.status["busy"])  # noqa: B023
        await asyncio.sleep(dice.random() / 100)
        await chat.server.kill()
        await until(lambda: not rig.sandbox.processes())

        finished |= {i["id"]: i for i in chat.items() if i.get("state") == "completed"}
        cleared = [n for n, m in enumerate(chat.meters) if n >= meters and m["state"] == "cleared"]
        stale = {m.get("used") for m in chat.meters[: cleared[-1]]} - {None} if cleared else set()
        stale -= {m.get("used") for m in chat.meters[cleared[-1] :]} if cleared else set()
        chat = await rig.reopen(chat)

        items = await whole_thread(chat)
        prompts = [item["text"] for item in items if item["kind"] == "user"]
        prompts += [entry["text"] for entry in chat.controls["queue"]]
        assert sorted(prompts) == sorted(accepted)
        assert [item for item in finished.values() if item not in items] == []
        assert "running" not in [item.get("state") for item in items]
        assert chat.meter.get("used") not in stale
        assert chat.status["state"] == "idle"
