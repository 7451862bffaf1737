"""HTTP endpoints from the editor's side: catalogs, the meter, and prices."""

import json

from tests.bridges.panel import picker
from ullage.scripted import Reply


def offer(rig, **windows):
    entries = [{"id": name, "context_length": size} for name, size in windows.items()]
    rig.model.pages["/v1/models"] = {"data": entries}


def choosing(model, **more):
    return {"providers": {"openai": {"model": model, **more}}}


async def test_cached_tokens_fill_the_window_once(rig):
    offer(rig, roomy=400_000)
    rig.model.queue(Reply("Yes.", input_tokens=179_999, cached=17 / 18))
    chat = await rig.chat("openai")

    await chat.send("Is it cached?")

    await chat.meter_shows(used=180_000, window=400_000, percent=45, windowSource="catalog")


async def test_usage_is_asked_for(rig):
    offer(rig, small=32_000)
    rig.model.usage = "on_request"
    rig.model.queue(Reply("Yes.", input_tokens=7_999))
    chat = await rig.chat("openai")

    await chat.send("Do you count?")

    await chat.meter_shows(used=8_000, percent=25)


async def test_missing_usage_is_unknown_and_never_zero(rig):
    rig.model.usage = "never"
    chat = await rig.chat("openai")

    await chat.send("Do you count?")

    assert {meter["state"] for meter in chat.meters} == {"unknown"}
    assert "%" not in chat.meter["text"]
    assert "$" not in json.dumps(chat.panel)


async def test_a_window_belongs_to_its_model(rig):
    offer(rig, huge=None, tiny=8_000, unlisted=None)
    rig.model.otherwise(Reply("Yes.", input_tokens=5_999))
    chat = await rig.chat("openai", settings=choosing("huge", windows={"huge": 1_000_000}))
    await chat.send("First.")
    await chat.meter_shows(window=1_000_000, windowSource="setting")

    await chat.call("switch", model="tiny")
    await chat.send("Second.")
    await chat.meter_shows(used=6_000, window=8_000, percent=75)

    await chat.call("switch", model="unlisted")
    await chat.send("Third.")
    await chat.meter_shows(used=6_000, window=None, percent=None)
    assert [request.model for request in rig.model.turns] == ["huge", "tiny", "unlisted"]
    assert "First." in rig.model.turns[-1].text


async def test_among_several_models_the_user_chooses(rig):
    offer(rig, one=8_000, two=16_000)
    chat = await rig.chat("openai")

    ending = await chat.send("Anybody?", outcome="failed")

    assert "offers 2 models (one, two)" in ending["error"]
    assert [choice["id"] for choice in picker(chat, "model")["choices"]] == ["one", "two"]
    await chat.call("switch", model="two")
    await chat.send("You, then.")
    assert [request.model for request in rig.model.turns] == ["two"]


async def test_an_overflow_offers_a_compaction(rig):
    rig.model.limit = 10
    chat = await rig.chat("openai")

    await chat.send("Far too many words for so small a model. " * 3, outcome="failed")

    assert chat.items("error")[0]["action"] == "compact"


async def test_a_local_model_is_not_priced_by_its_name(rig):
    offer(rig, **{"gpt-4o": 128_000})
    rig.model.otherwise(Reply("Yes.", input_tokens=100_000))
    chat = await rig.chat("openai")

    await chat.send("Are you free?")

    await chat.meter_shows(used=100_001)
    assert "$" not in json.dumps(chat.panel)


async def test_openrouter_gets_its_key_and_may_not_compress(rig):
    rig.model.key = "dummy"
    table = {"baseUrl": f"{rig.model.url}/v1", "env": {"OPENROUTER_API_KEY": "dummy"}}
    server = await rig.serve(settings={"providers": {"openrouter": table}})
    chat = await server.create("openrouter")

    await chat.send("Hello.")

    (request,) = rig.model.turns
    assert request.body["plugins"] == [{"id": "context-compression", "enabled": False}]
    await chat.meter_shows(used=request.total, window=200_000)
    assert "dummy" not in json.dumps(server.notifications) + server.stderr
