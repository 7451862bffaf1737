"""What is particular to Pi, on the real binary and through LSP."""

import json

import pytest

from tests.bridges.panel import picker
from tests.contract.checks import REPLAY, SENTINEL, answers, growth_is_explained
from tests.rig.agents.pi import FOLDER
from tests.rig.server import RequestError
from ullage.scripted import Call, Hold, Reply, Shell

pytestmark = pytest.mark.needs("pi")


def extension(rig, body):
    """One of the user's own."""
    rig.sandbox.write(f"{FOLDER}/extensions/own.js", f"export default function (pi) {{ {body} }}")


async def two_long_turns(rig, chat, occupancy):
    rig.model.on("part one", Reply(fill_to=occupancy - 25_000, weight_as_text=True))
    rig.model.on("part two", Reply(fill_to=occupancy, weight_as_text=True))
    await chat.send("Write part one.")
    await chat.send("Write part two.")


async def test_growth_is_set_beside_the_calls_that_caused_it(rig):
    await growth_is_explained(rig, await rig.chat("pi"))


async def test_edits_ask_with_their_diff_and_modes_ask_less(rig):
    (notes := rig.workspace / "notes.txt").write_text("keep\nold\n")
    edit = Call("edit", {"path": "notes.txt", "edits": [{"oldText": "old", "newText": "new"}]})
    hook = Call("write", {"path": ".git/hooks/pre-commit", "content": "echo"})
    rig.model.on("first try", Call("read", {"path": "notes.txt"}), edit, Reply("Left."))
    outside = rig.sandbox.write("outside.txt", "mine\n")
    unused = [{"oldText": "mine", "newText": "not what is written"}]
    by_url = Call("write", {"path": outside.as_uri(), "content": "theirs\n", "edits": unused})
    rig.model.on("second try", edit, hook, by_url, Reply("Changed."))
    rig.model.on("third try", Shell("rm notes.txt"), Reply("Removed."))
    chat = await rig.chat("pi")
    chat.server.on_ask = lambda ask: ask.answer("deny", text="Not on Fridays.")

    await chat.send("Make a first try.")
    (ask,) = chat.server.asks
    assert " keep\n-old\n+new" in ask["detail"]
    assert "Not on Fridays." in rig.model.turns[-1].fresh_text
    assert notes.read_text() == "keep\nold\n"

    await chat.call("configure", mode="edit")
    await chat.send("Make a second try.")
    assert notes.read_text() == "keep\nnew\n"
    _, hidden, elsewhere = chat.server.asks
    assert (hidden["title"], elsewhere["title"]) == (
        "Write .git/hooks/pre-commit",
        f"Write {outside}",
    )
    assert elsewhere["detail"].endswith("\n-mine\n+theirs")

    await chat.call("configure", mode="auto")
    await chat.send("Make a third try.")
    assert not notes.exists()
    assert len(chat.server.asks) == 3


async def test_a_model_and_an_effort_change_without_touching_the_users_settings(rig):
    chat = await rig.chat("pi")
    settings = (rig.sandbox.home / FOLDER / "settings.json").read_text()
    await answers(rig, chat, "Hello.")

    await chat.call("configure", effort="high")
    assert (await answers(rig, chat, "Think hard.")).body["reasoning_effort"] == "high"
    with pytest.raises(RequestError, match="lab/typo"):
        await chat.call("switch", model="lab/typo")
    await chat.call("switch", model="messages/large")
    await chat.meter_shows(window=400_000, windowSource="catalog")
    rig.model.on("cached", Reply("Yes.", input_tokens=180_000, cached=17 / 18))
    await chat.send("Is this cached?")

    await chat.meter_shows(used=180_001)
    assert rig.model.turns[-1].path.endswith("/messages")
    assert picker(chat, "model")["current"] == "messages/large"
    assert (rig.sandbox.home / FOLDER / "settings.json").read_text() == settings


async def test_commands_and_questions_of_the_users_own_set_up_work(rig):
    rig.sandbox.write(rig.workspace / ".pi/prompts/review.md", "Review $1 with care.")
    extension(
        rig,
        """pi.registerCommand("pick", { handler: async (_, ctx) =>
             ctx.ui.notify(`You chose ${await ctx.ui.select("Which?", ["red", "blue"])}`) });""",
    )
    chat = await rig.chat("pi")
    await chat.server.until(lambda: "pick" in [each["name"] for each in chat.controls["commands"]])

    await chat.prompt("/pick")
    (await chat.server.asked()).answer("blue")
    await chat.ended()
    await chat.shows("notice", "You chose blue")
    await chat.prompt("/pick")
    await chat.server.asked()
    await chat.stop()
    assert not rig.model.requests

    await chat.send("/review app.py")
    assert "Review app.py with care." in rig.model.turns[-1].prompt
    attachment = {"kind": "selection", "path": "a.txt", "text": "/review secret"}
    await chat.send("Explain it.", attachments=[attachment])
    assert "/review secret" in rig.model.turns[-1].prompt


async def test_a_compaction_after_the_last_reply_drops_the_waiting_line(rig):
    rig.model.on_summary(Reply("In short.", hold=(summarising := Hold())))
    chat = await rig.chat("pi", settings={"providers": {"pi": {"model": "lab/small"}}})
    rig.model.on("part one", Reply(fill_to=60_000, weight_as_text=True))
    rig.model.on("part two", Reply(fill_to=92_000, weight_as_text=True))
    await chat.send("Write part one.")

    await chat.prompt("Write part two.")
    await chat.reaches("compacting")
    await chat.meter_shows(used=92_000, window=100_000)
    summarising.release()
    await chat.ended()

    await chat.meter_shows(state="cleared", used=None)
    assert chat.compactions == [("started", "automatic"), ("completed", "automatic")]
    assert [item["state"] for item in chat.items("sentinel")] == ["dropped"]
    await answers(rig, chat, "Is there room?")
    assert not any(SENTINEL in request.text for request in rig.model.requests)


@pytest.mark.parametrize("tidy", ["/tidy", "Write now.", "Write later."])
async def test_prompts_sent_during_a_compaction_arrive_in_order_once_pi_settles(rig, tidy):
    # It compacts, and then keeps Pi busy, silently, until a file appears.
    extension(
        rig,
        """const tidy = async (_, ctx) => ctx.compact({ onComplete: () =>
             pi.sendMessage({ customType: "own", content: "Tidied." }, { triggerTurn: true }) });
           let latest;
           pi.registerCommand("tidy", { handler: tidy });
           pi.on("agent_settled", (_, ctx) => {
             if (latest === "Write now.") tidy(_, ctx);
             if (latest === "Write later.") setTimeout(tidy, 100, _, ctx);
           });
           pi.on("before_agent_start", async ({ prompt }) => {
             latest = prompt;
             const { existsSync } = await import("node:fs");
             while (!prompt?.includes("Write") && !existsSync("go"))
               await new Promise((resolve) => setTimeout(resolve, 20));
           });""",
    )
    rig.model.on_summary(Reply("In short.", hold=(summarising := Hold())))
    chat = await rig.chat("pi")
    await two_long_turns(rig, chat, 70_000)
    await chat.prompt(tidy)
    await chat.reaches("compacting")
    before = len(rig.model.turns)

    for text in ("Prompt A.", "Prompt B."):
        await chat.prompt(text, queue=True)
    assert [each["text"] for each in chat.controls["queue"]] == ["Prompt A.", "Prompt B."]
    summarising.release()
    await chat.server.until(lambda: "earlier work" in chat.status["text"])
    (rig.workspace / "go").touch()
    for _ in range(3):
        await chat.ended()

    assert [request.prompt.split("\n")[-1] for request in rig.model.turns[before:]] == [
        "Tidied.",
        "Prompt A.",
        "Prompt B.",
    ]
    assert chat.texts("user")[-2:] == ["Prompt A.", "Prompt B."]
    assert chat.compactions == [("started", "automatic"), ("completed", "automatic")]
    assert not chat.items("error")
    await chat.meter_shows(used=rig.model.turns[-1].total)


async def test_a_users_own_sentinel_does_not_double_a_line(rig):
    line = f"{SENTINEL} Context window usage crossed 80%."
    note = json.dumps({"customType": "context-sentinel", "content": line, "display": True})
    extension(
        rig,
        f"""let said = false;
            pi.on("turn_end", (_, ctx) => {{
              if (!said && (said = ctx.getContextUsage().percent >= 80)) pi.sendMessage({note});
            }});""",
    )
    crossing = Reply(calls=[Shell("echo one")], fill_to=162_000)
    rig.model.on("long job", crossing, Shell("echo two"), Reply("Finished."))
    chat = await rig.chat("pi")

    await chat.send("Do the long job.")

    assert [request.text.count(line) for request in rig.model.turns] == [0, 1, 1]
    assert [item["kind"] for item in chat.items() if line in item["text"]] == ["sentinel"]


@pytest.mark.parametrize("damage", ["cut short", "from another folder"])
async def test_a_session_that_pi_would_open_wrongly_is_replayed(rig, damage):
    chat = await rig.chat("pi")
    await answers(rig, chat, "Remember swordfish.")
    await chat.server.close()
    (file,) = (rig.sandbox.home / FOLDER).glob("sessions/*/*.jsonl")
    saved = file.read_text()
    moved = saved.replace(str(rig.workspace), str(rig.sandbox.home))
    file.write_text(saved.split("\n")[0] + "\n" if damage == "cut short" else moved)

    request = await answers(rig, await rig.reopen(chat), "What was it?")

    assert request.text.count(REPLAY) == request.text.count("Remember swordfish.") == 1
