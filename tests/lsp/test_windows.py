"""Two editor windows on one chat."""

from tests.contract.checks import answers
from tests.lsp.checks import refused
from tests.rig.waiting import until
from ullage.scripted import Hold, Reply


async def two_windows(rig, agent):
    first = await rig.chat(agent)
    for n in range(5):
        await first.send(f"Turn {n}.")
    return first, await (await rig.serve(agent)).open(first.id)


async def start_long_reply(rig, owner, follower):
    rig.model.on("Recite", Reply("So it begins", stall=Hold()))
    await owner.prompt("Recite.")
    await follower.shows("assistant", "So it begins")


async def test_the_second_window_follows_is_refused_while_busy_and_can_stop(rig):
    first, second = await two_windows(rig, "openai")
    await start_long_reply(rig, first, second)
    assert second.status["text"] == "Running in another window"
    await refused(second.prompt("Me too.", queue=True), "busy", "another window")

    await second.call("stop")
    await first.ended("cancelled")
    await second.reaches("idle")
    assert (second.items(), second.meter) == (first.items(), first.meter)


async def test_an_idle_owner_gives_up_the_chat_and_its_agent_and_no_turn_is_lost(rig):
    first, second = await two_windows(rig, "codex")
    assert "Turn 4." in (await answers(rig, second, "From the second.")).text
    assert not first.server.agents()
    assert "From the second." in (await answers(rig, first, "From the first.")).text

    await second.server.close()
    chat = await rig.reopen(first)
    assert chat.texts("user")[4:] == ["Turn 4.", "From the second.", "From the first."]
    assert not chat.items("notice", "error")


async def test_killing_the_owner_frees_the_chat_and_keeps_the_text_so_far(rig):
    first, second = await two_windows(rig, "openai")
    await start_long_reply(rig, first, second)
    await first.server.kill()

    await second.shows("notice", "Interrupted")
    await second.reaches("idle")
    reply = second.items("assistant")[-1]
    assert (reply["text"], reply["state"]) == ("So it begins", "interrupted")
    assert "So it begins" in (await answers(rig, second, "Go on.")).text


async def test_a_chat_deleted_in_one_window_goes_from_the_other(rig):
    first, second = await two_windows(rig, "openai")
    await second.call("delete")
    await until(lambda: first.server.pushed("ullage/deleted"))
    await refused(first.prompt("Hello?"), "unknownSession")
