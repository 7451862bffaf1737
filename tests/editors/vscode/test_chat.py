import re

import pytest
from playwright.sync_api import expect

from tests.editors.vscode.workbench import wait_for
from tests.store.seeding import store_long_chat
from ullage.scripted import Call, Hold, Reply, Shell

pytestmark = pytest.mark.xdist_group("vscode")

CLICK_THE_NEXT_ASK_AT_ONCE = """() => new MutationObserver((_, observer) => {
    const allow = document.querySelector(".ask .primary");
    allow?.click();
    if (allow) observer.disconnect();
}).observe(document.body, { childList: true, subtree: true })"""


def test_permissions_and_questions_are_answered_in_the_chat(code, model):
    workspace = code.sandbox.workspace
    options = [{"label": label, "description": f"Round {label}"} for label in ("up", "down")]
    question = {"question": "Which way?", "header": "Way", "options": options, "multiSelect": False}
    model.on(
        "tidy up",
        Reply(thinking="Start small.", calls=[Shell("touch allowed && echo made-it")]),
        Shell("touch denied"),
        Call("AskUserQuestion", {"questions": [question]}),
        Shell("touch withdrawn"),
    )
    code.new_chat()
    code.send("tidy up")
    expect(code.ask).to_contain_text("touch allowed && echo made-it")
    expect(code.meter.locator(".codicon-bell-dot")).to_be_visible()
    expect(code.prompt).to_be_focused()
    code.button("Allow once").click()

    expect(code.ask).to_contain_text("touch denied")
    code.ask.get_by_role("textbox").fill("leave that alone")
    code.ask.get_by_role("textbox").press("Enter")
    expect(code.ask).to_contain_text("Which way?")
    assert "leave that alone" in model.turns[-1].text
    code.ask.get_by_role("textbox").fill("to even")
    code.ask.get_by_role("button", name="Answer").click()

    expect(code.ask).to_contain_text("touch withdrawn")
    assert "to even" in model.turns[-1].text
    code.button("Stop").click()
    expect(code.ask).to_have_count(0)
    made = [name for name in ("allowed", "denied", "withdrawn") if (workspace / name).exists()]
    assert made == ["allowed"]

    expect(code.items("thought")).not_to_contain_text("Start small.")
    code.items("thought").locator("summary").click()
    expect(code.items("thought")).to_contain_text("Start small.")
    code.items("tool", "touch allowed").locator("summary").press("Enter")
    expect(code.items("tool", "touch allowed").locator("pre").last).to_have_text("made-it")


def test_no_stray_click_or_key_allows_a_command_or_sends_the_draft(code, model):
    model.on("go on", Shell("touch shown" + "\n" * 80 + "touch far-below"), Reply("Not run."))
    code.new_chat()
    code.frame().evaluate(CLICK_THE_NEXT_ASK_AT_ONCE)
    code.send("go on")
    expect(code.ask).to_contain_text("Only part is in view")
    expect(code.button("Allow once")).to_be_enabled()
    code.prompt.fill("half a thought")
    code.button("Deny").focus()
    code.page.keyboard.down("Enter")
    code.finishes("Not run.")
    expect(code.prompt).to_be_focused()
    code.page.keyboard.down("Enter")
    code.page.keyboard.up("Enter")
    assert not (code.sandbox.workspace / "shown").exists()

    model.on("made whole", Reply("Heard."))
    code.page.keyboard.type(", made whole")
    code.button("Send").dblclick()
    code.finishes("Heard.")
    expect(code.items("user").locator(".bubble")).to_have_text(
        ["go on", "half a thought, made whole"]
    )


def test_attachments_carry_unsaved_text_and_an_edit_warns_of_it(code, model):
    path = str(code.sandbox.workspace / "src/cart.py")
    edit = {"file_path": path, "old_string": "- discount", "new_string": "* discount"}
    model.on("mend", Call("Read", {"file_path": path}), Call("Edit", edit), Reply("Left it."))
    code.new_chat()
    code.open_file("broken.json")
    expect(code.page.locator(".squiggly-error")).to_be_visible()
    code.run("ullage: Add Problems to Chat")
    expect(code.chat.locator(".composer .chip")).to_have_text(["broken.json (1)"])
    expect(code.prompt).to_be_focused()
    code.open_file("cart.py")
    code.page.locator(".view-line", has_text="return").click()
    code.page.keyboard.type("  # unsaved")
    code.page.keyboard.press("Shift+Home")
    code.page.keyboard.press("Control+Alt+u")
    expect(code.prompt).to_be_focused()
    for typed, offered in (("mend @crt", "cart.py"), ("@revi", "review")):
        code.prompt.press_sequentially(typed)
        code.offers(offered)
        code.prompt.press("Enter")
    expect(code.prompt).to_have_value("mend src/cart.py ")
    code.prompt.press("Enter")

    expect(code.ask.locator(".added")).to_have_text("+    return subtotal * discount")
    expect(code.ask.locator(".warning")).to_contain_text("unsaved changes")
    sent = model.turns[-1].text
    assert sent.count("# unsaved") == 2
    assert 'lines="3"' in sent
    assert "broken.json:1: error: Value expected" in sent
    assert "Look for rounding faults." in sent
    expect(code.chat.locator(".composer .chip")).to_have_count(0)
    expect(code.items("user").locator(".chip")).to_have_count(4)
    code.button("Dismiss").click()
    code.finishes("Left it.")
    code.run("View: Revert and Close Editor")


def test_the_queue_waits_after_stop_and_the_pickers_reach_the_agent(code, model):
    model.on("slow one", Reply("Starting.", stall=Hold()))
    model.on("kept one", Reply("Got to it."))
    code.new_chat()
    code.button(re.compile("^Effort")).click()
    code.pick("Low")
    expect(code.button("Effort: Low")).to_be_visible()
    code.send("slow one")
    expect(code.items("assistant", "Starting.")).to_be_visible()
    assert model.turns[-1].body["output_config"]["effort"] == "low"
    code.send("dropped one")
    code.send("kept one")
    queued = code.chat.locator(".queue li")
    expect(queued).to_have_text(["dropped one", "kept one"])
    queued.first.get_by_role("button").click()
    expect(queued).to_have_text(["kept one"])
    code.prompt.press("Escape")
    code.button("Resume").click()
    code.finishes("Got to it.")
    assert "dropped one" not in model.turns[-1].text

    code.prompt.press_sequentially("/comp")
    code.prompt.press("Tab")
    expect(code.prompt).to_have_value("/compact ")


def test_a_hidden_chat_says_when_it_needs_the_user(code, model):
    hold = Hold()
    model.on("meanwhile", Reply(calls=[Shell("touch later")], hold=hold), Reply("Touched."))
    code.new_chat()
    code.send("[meanwhile](command:ullage.newChat)")
    code.new_chat("openai")
    hold.release()
    toast = code.toasts.locator(".notification-toast", has_text="is waiting for you")
    expect(toast).to_contain_text("meanwhile")
    expect(toast.locator(".notification-list-item-message a")).to_have_count(0)
    expect(code.ask).to_have_count(0)
    toast.get_by_role("button", name="Show Chat").click()
    code.button("Allow once").click()
    code.finishes("Touched.")


def test_a_chat_can_be_renamed_exported_and_deleted(code, model):
    model.on("keep this", Reply("Kept."))
    code.new_chat("openai")
    code.converse("keep this", "Kept.")
    code.run("ullage: Rename Chat...")
    expect(code.picker_input).to_have_value("keep this")
    code.picker_input.fill("Receipts")
    code.picker_input.press("Enter")
    expect(code.chat.get_by_role("heading", name="Receipts")).to_be_visible()

    code.run("ullage: Export Chat...")
    code.pick("Markdown")
    expect(code.picker_input).to_have_value(re.compile(r"[Rr]eceipts.*\.md$"))
    code.picker.get_by_role("button", name="OK").click()
    expect(code.page.locator(".view-line", has_text="Kept.")).to_be_visible()

    code.run("ullage: Delete Chat...")
    code.page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(code.chat.get_by_role("heading", name="Start a chat")).to_be_visible()
    expect(code.meter).to_be_hidden()
    expect(code.button("Receipts")).to_have_count(0)


def test_older_history_loads_on_scroll_and_holds_the_text_still(code):
    store_long_chat(code.sandbox, 400)
    code.open_chat("A long chat")
    expect(code.items("assistant", "Reply 400 ")).to_be_in_viewport()
    scroller = code.chat.locator(".scroller")
    # The drift of an item in sight, while earlier ones are drawn above it.
    assert scroller.evaluate("""async (scroller) => {
        const filled = async () => {
            while (scroller.scrollTop < 600) await new Promise(requestAnimationFrame);
        };
        await filled();
        await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
        const item = scroller.querySelector(".item");
        scroller.scrollTop = 0;
        const top = item.getBoundingClientRect().top;
        await filled();
        return Math.abs(item.getBoundingClientRect().top - top);
    }""") == pytest.approx(0, abs=2)

    first = code.items("user", "Prompt 1.")
    wait_for(lambda: scroller.evaluate("scroller => scroller.scrollTop = 0") or first.count())
    shown = code.chat.locator(".item").evaluate_all("items => items.map((item) => item.id)")
    assert shown == [f"item-{number}" for number in range(1, len(shown) + 1)]
    assert len(shown) < 200
    code.button("Go to the end").click()
    expect(code.items("assistant", "Reply 400 ")).to_be_in_viewport()


def test_the_list_reaches_chats_beyond_its_first_page(code, model):
    model.on("long ago", Reply("Back then."))
    code.new_chat("openai")
    code.converse("long ago", "Back then.")
    code.new_chat("openai")
    for _ in range(60):
        store_long_chat(code.sandbox, 1)
    code.open_chat("long ago")
    expect(code.items("assistant")).to_have_text("Back then.")
