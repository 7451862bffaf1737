import pytest

from ullage.scripted import Reply

# US dollars a million tokens, from the makers' price lists: input, cache read, output.
PRICES = {"claude-haiku-4-5": (1, 0.1, 5), "gpt-5.5": (5, 0.5, 30)}


def row(chat, name):
    rows = (row for section in chat.panel["sections"] for row in section["rows"])
    return next((each for each in rows if each["id"] == name), None)


def dollars(chat, name):
    return float(row(chat, name)["exact"].lstrip("~$"))


def worked_out(requests):
    total = 0
    for request in requests:
        fresh, cached, output = PRICES[request.model]
        total += (request.input_tokens - request.cached_tokens) * fresh
        total += request.cached_tokens * cached + request.output_tokens * output
    return total / 1e6


async def test_a_cached_resumed_compacted_and_handed_off_chat_costs_what_its_requests_did(rig):
    haiku = {"providers": {"claude": {"model": "claude-haiku-4-5"}}}
    chat = await rig.chat("claude", "codex", settings=haiku)
    rig.model.otherwise(Reply("Done.", weight=4_000, cached=0.75))
    for provider in ("claude", "codex", "claude"):
        await chat.call("switch", provider=provider)
        await chat.send("One.")
        await chat.send("Two.")
        await chat.compact()
        chat = await rig.reopen(chat)
        await chat.send("Three.")
        assert dollars(chat, "cost.turn") == pytest.approx(
            worked_out(rig.model.turns[-1:]), abs=1e-6
        )

    paid = rig.model.turns + rig.model.summaries
    assert dollars(chat, "cost.chat") == pytest.approx(worked_out(paid), abs=1e-6)
    assert row(chat, "cost.chat")["value"].startswith("~$")
    assert row(chat, "cost.chat")["note"] == "partly from list prices"


async def test_an_unpriced_model_shows_no_cost_but_its_share_of_cache(rig):
    chat = await rig.chat("codex", settings={"providers": {"codex": {"model": "home-made"}}})
    rig.model.queue(Reply("Done.", cached=0.75))
    await chat.send("Hello.")
    assert (row(chat, "cost.chat"), row(chat, "cost.turn")) == (None, None)
    assert row(chat, "cache")["value"] == "75%"
    assert "$" not in str([chat.panel, chat.items()])


async def test_each_turn_says_what_it_added_and_three_turns_give_a_forecast(rig):
    chat = await rig.chat("openai")
    for size in (20_000, 30_000, 60_000):
        assert row(chat, "forecast") is None
        rig.model.queue(Reply("Done.", fill_to=size))
        await chat.send("Go on.")
    notes = [item["note"] for item in chat.items("user")]
    assert notes == ["20k in context", "+10k tokens", "+30k tokens"]
    assert row(chat, "forecast")["value"] == "~7"
    growth = [(each["tokens"], each.get("itemId")) for each in chat.section("growth")["rows"]]
    assert growth == [(30_000, "5"), (10_000, "3"), (20_000, None)]
