import re

import pytest
from playwright.sync_api import expect

from ullage.scripted import Failure, Hold, Reply, Shell

pytestmark = pytest.mark.xdist_group("vscode")


def expect_meter(code, text, icon, severity=None):
    expect(code.meter).to_contain_text(text)
    expect(code.meter.locator(f".codicon-{icon}")).to_be_visible()
    kinds = re.findall(r"(warning|error)-kind", code.meter.get_attribute("class"))
    assert kinds == ([severity] if severity else [])


def test_the_meter_fills_through_both_tiers_and_clears_on_compaction(code, model):
    model.on("first look", Reply("Looked.", fill_to=100_000))
    model.on("read the logs", Shell("echo logs", weight=225_000), Reply("Read.", fill_to=328_000))
    model.on("one more", Reply("Full.", fill_to=364_000))
    code.new_chat()
    expect_meter(code, re.compile(r"~\d%"), "color-mode")
    code.converse("first look", "Looked.")
    expect_meter(code, "25% · 100k/400k", "pie-chart")

    code.converse("read the logs", "Read.")
    expect_meter(code, "82% · 328k/400k", "pie-chart", "warning")
    expect(code.items("sentinel", "crossed 80%")).to_contain_text(re.compile("delivered|waiting"))
    expect(code.items("user", "read the logs")).to_contain_text("+228k")
    code.converse("one more", "Full.")
    expect_meter(code, "91% · 364k/400k", "pie-chart", "error")
    expect(code.items("sentinel", "crossed 80%")).to_contain_text("delivered")
    expect(code.items("sentinel", "crossed 90%")).to_contain_text("36k tokens remain")

    code.meter.click()
    expect(code.picker).to_contain_text("364k")
    code.pick("Token logs")
    expect(code.panel.get_by_role("heading", level=1)).to_contain_text("91%")
    expect(code.panel.get_by_label(re.compile("^In context, 364,000"))).to_be_visible()
    expect(code.panel.locator(".bar .mark.trigger")).to_be_visible()
    assert code.panel.locator(".row:not(:has(.symbol .codicon))").count() == 0
    messages = code.panel.get_by_role("button", name=re.compile("^Messages"))
    messages.click()
    expect(code.panel.get_by_label(re.compile("^Your messages"))).to_be_visible()
    code.panel.locator("#growth").get_by_role("button").first.click()
    expect(code.items("tool", "echo logs")).to_be_focused()

    hold = Hold()
    model.on_summary(Reply("<summary>The logs were read.</summary>", hold=hold))
    code.send("/compact")
    expect_meter(code, "compacting", "sync", "error")
    expect(code.panel.get_by_role("status")).to_contain_text("compacting")
    expect(messages).to_have_attribute("aria-expanded", "true")
    hold.release()
    expect(code.panel.locator(".chart .event")).to_have_count(1)
    expect(code.panel.get_by_role("heading", level=1)).not_to_contain_text("91%")
    expect(code.meter).not_to_contain_text(re.compile("91%|compacting"))
    expect(code.meter).not_to_have_class(re.compile("-kind"))
    code.panel.get_by_role("button", name="Close").press("Escape")
    expect(code.panel_tab).to_have_count(0)


def test_unknown_and_cleared_look_different_and_the_panel_closes_with_its_chat(code, model):
    code.new_chat("openai")
    code.open_panel()
    expect(code.panel.locator(".caption")).to_contain_text("first request")
    expect_meter(code, re.compile(r"^[^%]+$"), "circle-large-outline")
    model.on("count this", Reply("Counted.", fill_to=50_000))
    code.converse("count this", "Counted.")
    expect(code.panel.get_by_role("heading", level=1)).to_contain_text("25%")

    model.on_summary(Reply("It was counted."))
    code.panel.get_by_role("button", name="Compact").click()
    expect(code.items("summary")).to_contain_text("It was counted.")
    expect_meter(code, re.compile(r"^[^%]+$"), "fold")
    expect(code.panel.locator(".segment")).to_have_count(0)
    code.new_chat("openai")
    expect(code.panel_tab).to_have_count(0)


def test_a_quota_error_leads_to_a_reviewed_handoff(code, model):
    code.set_settings({"ullage.handoff.review": True})
    model.on("plan the work", Reply("Planned.", fill_to=40_000))
    model.on("do the work", Failure(429, "You have hit your usage limit"))
    model.on_summary(Reply("A plan was made."))
    model.on("take over", Reply("Taken over.", fill_to=27_200))
    code.new_chat()
    code.converse("plan the work", "Planned.")
    code.send("do the work")
    code.items("error", "usage limit").get_by_role("button", name="Change Provider").click()
    code.pick("Codex")
    expect(code.chat.get_by_role("status")).to_contain_text("Codex")

    code.send("take over")
    summary = code.ask.get_by_role("textbox")
    expect(summary).to_have_value("A plan was made.")
    expect(code.items("notice", "Handoff")).to_have_attribute("data-state", "running")
    summary.fill("A better plan was made.")
    code.new_chat("openai")
    code.open_chat("plan the work")
    expect(summary).to_have_value("A better plan was made.")
    code.ask.locator(".primary").click()
    code.finishes("Taken over.")
    assert "A better plan was made." in model.turns[-1].text
    expect(code.items("summary")).to_contain_text("A better plan was made.")
    expect_meter(code, "10% · 27k/272k", "pie-chart")
    code.open_panel()
    expect(code.panel.locator(".bar .mark.budget")).to_be_visible()
    expect(code.panel.locator(".chart .event .codicon-arrow-swap")).to_be_visible()
    code.panel.get_by_role("button", name="Close").click()
    expect(code.panel_tab).to_have_count(0)
