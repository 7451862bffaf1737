import pytest

from tests.lsp.checks import refused
from ullage.domain.errors import UllageError
from ullage.scripted import Reply
from ullage.settings import load_settings

CLEAN = '[sentinel]\nthresholds = [70]\n\n[providers.codex]\nmodel = "a"\nenv = {A = "1"}\n'


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setattr("ullage.settings.config_file", lambda: tmp_path / "config.toml")
    return tmp_path / "config.toml"


@pytest.mark.parametrize("saved", [CLEAN, CLEAN.replace("\n", "\r\n"), "\ufeff" + CLEAN])
def test_the_client_overrides_the_file_key_by_key_however_it_was_saved(config, saved):
    config.write_bytes(saved.encode())
    settings = load_settings({"providers": {"codex": {"env": {"B": "2"}}}, "handoff": []})
    assert settings.sentinel.thresholds == [70]
    assert (settings.providers["codex"].model, settings.providers["codex"].env) == (
        "a",
        {"A": "1", "B": "2"},
    )
    assert load_settings({"sentinel": {"thresholds": []}}).sentinel.thresholds == []


@pytest.mark.parametrize(
    ("saved", "named"),
    [
        (b"[sentinel]\ntreshold = [1]", "`sentinel.treshold`: unknown key"),
        (b"[sentinel]\nthresholds = [0.8]", "`sentinel.thresholds.0`"),
        (b'[providers.x]\ncommand = "x --acp"', "`providers.x.command`"),
        (b'[providers.x]\napiKey = "hunter2"', "`providers.x.apiKey`: unknown key"),
        (b"[handoff]\nreview = yes", "line 2"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause_and_without_its_values(config, saved, named):
    config.write_bytes(saved)
    with pytest.raises(UllageError) as caught:
        load_settings({})
    assert named in str(caught.value)
    assert str(config) in str(caught.value)
    assert "hunter2" not in str(caught.value)


async def test_settings_apply_live_from_the_client_and_from_the_file(rig):
    chat = await rig.chat("openai")
    server = chat.server
    rig.model.queue(Reply("Done.", fill_to=6_000))
    await chat.send("Hello.")
    await chat.meter_shows(percent=3, windowSource="catalog")

    server.settings["providers"]["openai"]["windows"] = {"scripted": 10_000}
    server.notify("workspace/didChangeConfiguration", {"settings": {"ullage": server.settings}})
    await chat.meter_shows(percent=60, windowSource="setting")

    for foreign in ({}, None, {"python": {"analysis": {}}}):
        server.notify("workspace/didChangeConfiguration", {"settings": foreign})
    rig.sandbox.save_settings({"sentinel": {"thresholds": [50]}})
    await chat.shows("sentinel", "crossed 50%. Approximately 4k")


async def test_a_mistyped_setting_is_named_and_nothing_starts_until_it_is_mended(rig):
    chat = await rig.chat("openai")
    server = chat.server
    typo = server.settings | {"sentinal": {}}
    server.notify("workspace/didChangeConfiguration", {"settings": typo})

    await refused(chat.prompt("Hello."), "invalidSettings", "sentinal")
    assert "sentinal" in server.pushed("window/showMessage")[0]["message"]

    server.notify("workspace/didChangeConfiguration", {"settings": server.settings})
    await chat.send("Hello.")


async def test_no_agent_starts_in_a_folder_until_the_user_says_yes_once(rig):
    server = await rig.serve("codex", trusted=False)
    server.on_ask = lambda ask: ask.answer()
    chat = await server.create("codex")
    await refused(chat.prompt("Hello."), "untrusted", str(rig.workspace))
    assert {ask["kind"] for ask in server.asks} == {"trust"}
    assert not server.agents()
    assert not chat.items()

    server.on_ask = lambda ask: ask.answer("allowAlways")
    await chat.send("Hello.")
    chat = await rig.reopen(chat)
    await chat.send("Hello again.")
    assert not chat.server.asks
