from contextlib import suppress

import psutil
import pytest
from playwright.sync_api import expect

from tests.editors.vscode.workbench import wait_for
from ullage.scripted import Reply, Shell

pytestmark = pytest.mark.xdist_group("vscode")


def runs_claude(server):
    with suppress(psutil.NoSuchProcess):
        return any("claude" in child.name() for child in server.children())


def test_a_reload_shows_the_stored_meter_and_draft_and_only_typing_starts_the_agent(code, model):
    model.on("remember this", Reply("Remembered.", fill_to=124_000))
    code.new_chat()
    code.converse("remember this", "Remembered.")
    code.open_panel()
    code.prompt.press_sequentially("half a thought on @cart")
    code.offers("cart.py").click()
    expect(code.chat.locator(".composer .chip")).to_be_visible()
    old = code.server()

    code.reload()
    expect(code.meter).to_contain_text("31% · 124k/400k")
    expect(code.items("assistant")).to_have_text("Remembered.")
    expect(code.prompt).to_have_value("half a thought on src/cart.py ")
    expect(code.chat.locator(".composer .chip")).to_have_text("cart.py")
    expect(code.panel.get_by_role("heading", level=1)).to_contain_text("31%")
    wait_for(lambda: old not in code.servers())
    new = code.server()
    assert not runs_claude(new)
    code.prompt.press("x")
    wait_for(lambda: runs_claude(new))


def test_a_crashed_server_is_restarted_and_the_chat_goes_on(code, model):
    model.on("before the crash", Shell("touch never"))
    model.on("after the crash", Reply("Back again."))
    code.new_chat()
    code.send("before the crash")
    expect(code.ask).to_be_visible()
    code.prompt.fill("after the crash")
    code.server().kill()
    expect(code.items("user")).to_contain_text("interrupted")
    expect(code.ask).to_have_count(0)
    code.prompt.press("Enter")
    code.finishes("Back again.")


def test_a_refused_prompt_stays_in_the_box(code):
    gone = code.sandbox.write(code.sandbox.workspace / "fleeting.txt", "soon gone")
    code.new_chat("openai")
    code.open_file("fleeting.txt")
    code.run("ullage: Add File to Chat")
    expect(code.chat.locator(".composer .chip")).to_be_visible()
    gone.unlink()
    code.prompt.fill("read it")
    code.prompt.press("Enter")
    expect(code.chat.get_by_role("alert")).to_contain_text("no such file")
    expect(code.prompt).to_have_value("read it")


def test_a_missing_server_is_explained_until_the_setting_is_mended(code):
    code.new_chat("openai")
    code.set_settings({"ullage.serverPath": "ullage-misspelt"})
    expect(code.chat.get_by_role("main")).to_contain_text('"ullage-misspelt" was not found')
    expect(code.meter.locator(".codicon-warning")).to_be_visible()
    code.set_settings({"ullage.serverPath": "false"})
    expect(code.chat.get_by_role("main")).to_contain_text("did not start")
    code.set_settings({})
    expect(code.chat.get_by_role("heading", name="Ask openai")).to_be_visible()


def test_the_providers_come_back_when_a_bad_setting_is_mended(code):
    code.new_chat("openai")
    code.set_settings({"ullage.providers": {"openai": {"modle": "any"}}})
    code.run("ullage: Delete Chat...")
    code.page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(code.chat.get_by_role("main")).to_contain_text("modle")
    code.set_settings({})
    expect(code.chat.get_by_role("heading", name="Start a chat")).to_be_visible()


def test_settings_apply_live_and_a_workspace_cannot_name_commands(code, model):
    model.on("a tenth", Reply("Noted.", fill_to=24_000))
    planted = {
        "ullage.serverPath": "planted",
        "ullage.providers": {"planted": {"kind": "acp", "command": ["true"]}},
        "ullage.sentinel.thresholds": [10],
    }
    code.new_chat("openai")
    server = code.server()
    code.set_settings({"ullage.providers": {"openai": {"title": "Local"}}})
    expect(code.button("Provider: Local")).to_be_visible()
    code.set_settings({"ullage.providers": {"openai": {"titel": "Local"}}})
    expect(code.toasts).to_contain_text("titel")
    code.set_settings({})
    expect(code.button("Provider: openai")).to_be_visible()
    assert code.server() == server

    settings = code.sandbox.write(code.sandbox.workspace / ".vscode/settings.json", planted)
    try:
        code.reload()
        code.new_chat("openai")
        code.converse("a tenth", "Noted.")
        expect(code.items("sentinel")).to_contain_text("crossed 10%")
        code.button("Provider:").click()
        expect(code.picker).to_contain_text("Claude")
        expect(code.picker).not_to_contain_text("planted")
    finally:
        settings.write_text("{}")
