"""A working day, headless: the queue, questions, attachments, history and several chats."""

from tests.store.seeding import store_long_chat
from ullage.scripted import Call, Failure, Hold, Reply, Shell


def test_stop_withdraws_the_question_and_pauses_the_queue(launch, model, sandbox):
    editor = launch("claude")
    model.on("Begin", Shell("touch made"))
    editor.command("Ullage new claude", "Ullage send Begin")
    editor.shows("Allow once")
    editor.command("Ullage send Unwanted", "Ullage send Wanted")
    editor.go_to("Queued: Unwanted")
    editor.keys("dd")
    editor.until(lambda: "Unwanted" not in editor.text())
    assert editor.lua("vim.fn.getreg('\"')") == "Unwanted"

    editor.command("Ullage stop")
    assert editor.turns_end(1) == "cancelled"
    editor.until(lambda: "Allow once" not in editor.text())
    editor.go_to("Resume the paused queue")
    editor.keys("<CR>")
    assert editor.turns_end(2) == "completed"
    assert "Wanted" in model.turns[-1].prompt
    assert "Unwanted" not in model.turns[-1].text
    assert not (sandbox.workspace / "made").exists()


def test_questions_take_a_choice_or_words(launch, model):
    editor = launch("claude")

    def question(text):
        options = [{"label": label, "description": "A store"} for label in ("SQLite", "Postgres")]
        asked = {"question": text, "header": "Store", "multiSelect": False, "options": options}
        return Call("AskUserQuestion", {"questions": [asked]})

    model.on("Plan", question("For tests?"), question("For production?"), Reply("Noted."))
    editor.command("Ullage new claude", "Ullage send Plan it")
    editor.reads("g2  Postgres")
    editor.keys("<Esc>g2")
    editor.shows("? For production?")
    assert "Postgres" in str(model.turns[-1].body["messages"][-1])
    editor.keys("gRPlain files<CR>")
    assert editor.turns_end(1) == "completed"
    assert "Plain files" in model.turns[-1].text


def test_a_file_that_a_command_creates_fills_its_empty_buffer(launch, model):
    editor = launch("claude")
    model.on("Create", Shell("echo made > new.txt"), Reply("Created."))
    editor.command("set noautoread", "edit new.txt", "Ullage new claude", "Ullage send Create it")
    editor.reads("Allow once")
    editor.command("Ullage allow")
    editor.until(lambda: editor.lua("vim.fn.getbufline('new.txt', 1, '$')") == ["made"])
    assert not editor.lua("vim.go.autoread")


def test_attachments_reach_the_model_once(launch, model, sandbox):
    sandbox.write(sandbox.workspace / "a.txt", "first\nchosen line\nunchosen words\n")
    sandbox.write(sandbox.workspace / "my notes.md", "noted words\n")
    sandbox.write(sandbox.workspace / "b.txt", "removed words\n")
    sandbox.write(".config/ullage/skills/review.md", "skilled words\n")
    editor = launch("claude", setup="{ trusted = true, provider = 'claude' }")
    editor.command("edit a.txt", "2Ullage attach")
    editor.shows("Attached: a.txt:2-2")
    finding = "{ { lnum = 0, col = 0, message = 'odd first line', severity = 2 } }"
    editor.lua(f"vim.diagnostic.set(vim.api.nvim_create_namespace('t'), 1, {finding})")
    editor.choose("review")
    editor.command("Ullage attach diagnostics", "Ullage attach skill", "Ullage attach b.txt")
    editor.shows("(skill)")
    editor.go_to("Attached: b.txt")
    editor.keys("dd")
    editor.until(lambda: "b.txt" not in editor.text())

    editor.send('Read @"my notes.md", and write to me@example.com or @nobody')

    sent = model.turns[-1].text
    for words in ("chosen line", "odd first line", "skilled words", "noted words"):
        assert sent.count(words) == 1
    assert "unchosen words" not in sent
    assert "removed words" not in sent
    assert "me@example.com or @nobody" in sent
    assert "Attached:" not in editor.text()


def test_a_refused_prompt_keeps_its_draft_and_attachments(launch, model, sandbox):
    sandbox.write(sandbox.workspace / "a.txt", "words\n")
    editor = launch("claude", setup="{}")
    editor.command("Ullage new claude", "Ullage attach a.txt")
    editor.shows("Do you trust this folder?")
    editor.keys("<Esc>iMy draft<C-s><Esc>")
    editor.until(lambda: "Attached:" not in editor.text())
    # If the first refusal overtakes the prompt, the server asks again.
    editor.until(lambda: editor.keys("gd") or "trust" in str(editor.messages()))
    editor.shows("Attached: a.txt")
    assert editor.lines("prompt") == ["My draft"]
    assert model.requests == []

    editor.command("%bwipeout!", "Ullage")
    editor.shows("Attached: a.txt")
    assert editor.lines("prompt") == ["My draft"]

    editor.quit()
    again = launch("claude")
    again.command("Ullage new claude")
    again.until(lambda: again.lines("prompt") == ["My draft"])


def test_a_quota_error_leads_to_a_handoff_whose_summary_can_be_edited(launch, model):
    editor = launch("claude", "codex", settings={"handoff": {"review": True}})
    editor.command("Ullage new claude")
    editor.send("Start")
    model.on("Too much", Failure(429, "You have hit your usage limit"))
    editor.command("Ullage send Too much")
    assert editor.turns_end(2) == "failed"
    editor.choose("Codex")
    editor.go_to("Hand off to another provider")
    editor.keys("<CR>")
    editor.shows("hands this chat")

    model.on_summary(Reply("The digest."))
    editor.command("Ullage send Carry on")
    editor.shows("Edit it first")
    editor.keys("GgROMind the tests.<Esc>q")
    editor.reads("  Mind the tests.")
    editor.keys("Gga")
    assert editor.turns_end(3) == "completed"
    assert "Mind the tests.\nThe digest." in model.turns[-1].text


def test_older_history_comes_on_demand_and_folds_open(launch, model, sandbox):
    store_long_chat(sandbox, 160)
    editor = launch("claude")
    editor.command("Ullage")
    editor.shows("Reply 160 ")
    assert "Prompt 1." not in editor.text()
    for oldest in ("Prompt 41.", "Prompt 1."):
        editor.go_to("Load older messages")
        editor.keys("<CR>")
        editor.shows(oldest)
    prompts = [line for line in editor.lines("chat") if line.startswith("Prompt")]
    assert prompts == [f"Prompt {number}." for number in range(1, 160, 4)]
    assert "Load older" not in editor.text()

    folded = editor.lines("chat")
    editor.go_to("$ make 3")
    editor.keys("za")
    editor.until(lambda: editor.lines("chat").count("  ok") == 20)
    editor.keys("zR")
    editor.until(lambda: editor.lines("chat").count("  ok") == 20 * 40)
    editor.keys("zM")
    editor.until(lambda: editor.lines("chat") == folded)

    editor.keys("gg2]]j")
    editor.until(lambda: editor.lua("vim.fn.getline('.')") == "Prompt 5.")
    editor.keys("iDraft<Esc><C-p><C-p>")
    editor.until(lambda: editor.lines("prompt") == ["Prompt 153."])
    editor.keys("<C-n><C-n>")
    editor.until(lambda: editor.lines("prompt") == ["Draft"])
    editor.keys("<C-p><CR>")
    assert editor.turns_end(1) == "completed"
    assert "Prompt 157." in model.turns[-1].prompt
    assert editor.lines("prompt") == ["Draft"]


def test_typing_starts_the_agent_of_a_stored_chat(launch, model, sandbox):
    store_long_chat(sandbox, 4)
    editor = launch("claude")
    editor.command("Ullage")
    editor.shows("Reply 4 ")
    assert editor.statusline() == "no reading"
    editor.keys("iH")
    # Only a running agent knows its window.
    editor.until(lambda: "/400k" in editor.statusline())
    assert model.turns == []


def test_going_to_an_old_item_loads_the_pages_before_it(launch, sandbox):
    store_long_chat(sandbox, 300)
    editor = launch("claude")
    editor.command("Ullage")
    editor.shows("Reply 300 ")
    editor.lua("require('ullage.view.history').reveal(require('ullage.chats').current, '103')")
    editor.until(lambda: editor.lua("vim.fn.getline('.')").endswith("$ make 103"))
    assert "Load older messages" in editor.text()


def test_chats_of_two_folders_run_side_by_side_each_with_its_draft(launch, model, sandbox):
    editor = launch("claude")
    model.on("Slow", Reply(calls=[Shell("touch made")], hold=(slow := Hold())), Reply("Made."))
    editor.command("Ullage new claude", "Ullage send Slow work")
    editor.shows("Slow work")
    editor.keys("<Esc>iFirst draft<Esc>")
    editor.shows("First draft", "prompt")

    editor.command(f"cd {sandbox.home}", "Ullage new claude")
    editor.send("Quick work")
    assert editor.lines("prompt") == [""]
    slow.release()
    editor.says("“Slow work” is waiting for you")
    assert editor.statusline().endswith("another chat waits")

    editor.choose("waiting for you", "Delete")
    editor.go_to("Another chat is waiting")
    editor.keys("<CR>")
    editor.reads("Allow once")
    assert "another chat" not in editor.statusline()
    assert editor.lines("prompt") == ["First draft"]
    editor.command("Ullage allow")
    assert editor.turns_end(2) == "completed"
    assert (sandbox.workspace / "made").exists()

    editor.command("Ullage delete")
    editor.until(lambda: editor.statusline() == "")
    editor.command("Ullage")
    editor.shows("Quick work")
