"""The chat as a user meets it: keys typed into a terminal, and what the screen then shows."""

import itertools
import os
import re

import psutil

from tests.editors.nvim.editor import REPOSITORY
from tests.editors.nvim.picture import save_picture
from tests.store.seeding import store_long_chat
from ullage.scripted import Call, Hold, Reply, Shell

STATUSLINE = """
vim.o.laststatus = 3
vim.o.statusline = " %f %m%= %{v:lua.require'ullage'.statusline()} "
"""
ESCAPED = """
vim.o.laststatus = 3
vim.o.statusline = "<%{%v:lua.require'ullage'.statusline({'escape': v:true})%}>"
"""
SOURCE = '''\
"""Retry a call that may fail for a while."""

import time


def retry(call, attempts=5, delay=0.5):
    for attempt in range(attempts):
        try:
            return call()
        except ConnectionError:
            if attempt == attempts - 1:
                raise
            time.sleep(delay)
'''


def edit(path, old, new):
    return Call("Edit", {"file_path": str(path), "old_string": old, "new_string": new})


def test_a_first_task_from_an_empty_configuration(terminal, model, sandbox):
    sandbox.workspace = sandbox.home / "uploader"
    source = sandbox.write(sandbox.workspace / "retry.py", SOURCE)
    sandbox.write(sandbox.workspace / "upload.log", "ConnectionError: 429 Too Many Requests\n")
    screen = terminal(
        "claude", setup=None, init=STATUSLINE + "vim.o.termguicolors = true", size=(170, 44)
    )
    model.on(
        "Why do uploads",
        Shell("cat upload.log", weight=92_000),
        Reply(calls=[Call("Read", {"file_path": str(source)}, weight=14_000)], cached=0.9),
        Reply(
            "The server is **rate limiting** us, and `retry.py:13` waits the same half second"
            " each time:\n\n- five attempts fit in two seconds\n- the limit resets after ten",
            thinking="The log shows 429s in bursts, so look at the delay.",
            cached=0.9,
        ),
    )
    model.on(
        "Back off",
        Shell("grep -r retry .", weight=41_000),
        edit(source, "time.sleep(delay)", "time.sleep(delay * 2**attempt)"),
        Reply("The delay now doubles."),
    )

    screen.type(":edit retry.py\r:Ullage\r")
    screen.sees("Provider:")
    screen.type(re.search(r"(\d+): Claude", screen.screen())[1] + "\r")
    screen.reads("Do you trust")
    screen.press("Escape")
    screen.type("gA")
    screen.type("iWhy do uploads give up? See @ret")
    screen.until(lambda: screen.lua("vim.fn.pumvisible()"))
    screen.press("C-n", "C-s")
    assert screen.turns_end(1) == "completed"
    assert "except ConnectionError" in model.turns[0].prompt
    screen.sees("The server is rate limiting us")
    assert screen.lines("prompt") == [""]

    screen.type("Back off exponentially")
    screen.press("C-s", "Escape")
    screen.sees("+            time.sleep(delay * 2**attempt)")
    screen.reads("Allow once")
    assert source.read_text() == SOURCE
    screen.type("gl")
    screen.shows("cat upload.log", "context")
    if os.environ.get("UPDATE_SCREENSHOTS"):
        screen.command("echo ''", "redraw")
        save_picture(screen.screen("-e", "-N"), REPOSITORY / "docs/images/neovim.png")
    screen.type("q:Ullage\rga")
    assert screen.turns_end(2) == "completed"
    screen.until(lambda: "2**attempt" in screen.lua("vim.fn.getbufline('retry.py', 13)[1]"))

    screen.go_to("retry.py:13")
    screen.type("gf")
    screen.until(lambda: screen.lua("{ vim.fn.bufname(), vim.fn.line('.') }") == ["retry.py", 13])


def test_unsaved_work_is_named_in_the_permission_and_kept(terminal, model, sandbox):
    source = sandbox.write(sandbox.workspace / "retry.py", SOURCE)
    screen = terminal("claude")
    model.on(
        "Change",
        Call("Read", {"file_path": str(source)}),
        edit(source, "attempts=5", "attempts=9"),
        edit(source, "attempts=5", "attempts=7"),
        Reply("Changed."),
    )
    screen.type(":edit retry.py\rO# my unsaved line")
    screen.press("Escape")
    screen.command("Ullage new claude", "Ullage attach retry.py", "Ullage send Change it")
    screen.sees("unsaved changes")
    assert "# my unsaved line" in model.turns[0].prompt

    screen.press("Escape")
    screen.type("gRNine is too many\r")
    screen.reads("+def retry(call, attempts=7")
    assert "Nine is too many" in model.turns[-1].text
    screen.type("ga")
    assert screen.turns_end(1) == "completed"

    assert "attempts=7" in source.read_text()
    kept = screen.lua("vim.fn.getbufline('retry.py', 1, '$')")
    assert kept == ["# my unsaved line", *SOURCE.splitlines()]


def test_the_view_stays_while_the_user_reads_and_nothing_is_allowed_unseen(
    terminal, model, sandbox
):
    screen = terminal("claude")
    paragraphs = "\n\n".join(f"Paragraph {number}." for number in range(80))
    model.on(
        "Explain",
        Reply(paragraphs, calls=[Shell("pwd")]),
        Reply("More text.\n" * 60, calls=[Shell("touch made")], hold=(reading := Hold())),
        Reply("Made."),
    )
    screen.command("Ullage new claude", "Ullage send Explain")
    screen.sees("Paragraph 79.")
    screen.until(lambda: reading.reached)
    screen.go_to("Paragraph 20.")
    screen.sees("Paragraph 20.")
    view = screen.lua("vim.fn.winsaveview()")

    reading.release()
    screen.shows("$ touch made")
    screen.shows("Allow once")
    assert screen.lua("vim.fn.winsaveview()") == view

    screen.type("ga")
    screen.reads("Allow once")
    assert not (sandbox.workspace / "made").exists()
    screen.type("ga")
    screen.sees("Made.")
    assert (sandbox.workspace / "made").exists()


def test_a_long_command_is_shown_from_its_start_and_a_double_press_allows_nothing(
    terminal, model, sandbox
):
    screen = terminal("claude")
    model.on("Run", Shell("touch made\n" + "echo filler\n" * 60), Reply("Made."))
    screen.command("Ullage new claude", "Ullage send Run it")
    screen.sees("Allow once")
    screen.keys("<Esc>gaga")
    screen.sees("? Run a command")
    screen.sees("  $ touch made")
    screen.reads("Allow once")
    assert not (sandbox.workspace / "made").exists()
    screen.type("ga")
    screen.sees("Made.")
    assert (sandbox.workspace / "made").exists()


def test_the_draft_outlives_its_windows_and_the_terminal(terminal, sandbox):
    store_long_chat(sandbox, 4)
    sandbox.write(sandbox.workspace / "a.txt", "words\n")
    screen = terminal("claude")
    screen.command("Ullage")
    screen.sees("Reply 4 ")
    screen.type("iMy draft")
    screen.press("Escape")
    for command, layout in (
        ("only", ["chat", "prompt"]),
        ("edit a.txt", ["a.txt", "chat", "prompt"]),
        ("Ullage", ["a.txt", "chat", "prompt"]),
        ("edit", ["a.txt"]),
        ("Ullage", ["a.txt", "chat", "prompt"]),
        ("bdelete", ["a.txt"]),
        ("Ullage", ["a.txt", "chat", "prompt"]),
    ):
        screen.command(command)
        screen.until(lambda layout=layout: screen.lua("probe.layout()") == layout)
    screen.type("A, and more")
    screen.press("Escape")
    assert screen.errors() == []

    screen.close()
    screen.until(lambda: not sandbox.processes())
    again = terminal("claude")
    again.command("Ullage")
    again.sees("My draft, and more")


def test_a_streamed_reply_is_drawn_as_the_stored_one_is(terminal, model):
    screen = terminal("claude", init="vim.o.termguicolors = true", size=(140, 50))
    code = "```lua\nlocal a = 'b'\n\nreturn a\n```"
    reply = f"\n# Plan\r\n\r\nIt is **bold** and `naïve`.\n\n\n{code}\n- one\n\n````\n```\nunclosed"
    model.on("First", Reply(re.findall(r"(?s).{1,3}", reply), pace=0.03))
    model.on("Second", Reply("Still **prose**."))
    screen.command("Ullage new claude", "highlight UllageCode guibg=#010203")
    screen.send("First")
    screen.send("Second")
    screen.sees("It is bold and naïve.")
    screen.sees("Still prose.")
    screen.press("Escape")
    marks = itertools.count()

    def reply_rows():
        screen.until(lambda: screen.lua("require('ullage.chats').current.thread.stale") == 0)
        # The terminal has caught up once it shows a message that came after the reply.
        mark = f"mark{next(marks)}"
        screen.command("redraw", f"echo '{mark}'", "redraw")
        screen.sees(mark)
        rows = screen.screen("-e").splitlines()
        first, last = (next(n for n, row in enumerate(rows) if w in row) for w in ("Plan", "uncl"))
        return rows[first : last + 1]

    streamed = reply_rows()
    assert len(streamed) == 15
    assert any("48;2;1;2;3" in row and "```lua" in row for row in streamed)
    screen.lua("require('ullage.chats').current:reconnect(function() vim.g.loaded = 1 end)")
    screen.until(lambda: screen.lua("vim.g.loaded"))
    assert reply_rows() == streamed


def test_a_small_terminal(terminal, model):
    screen = terminal("claude", init="vim.o.number = true", size=(80, 24))
    model.on("Ramble", Reply("This paragraph is taller than the window. " * 60 + "THE END"))
    screen.command("Ullage new claude")
    screen.send("Ramble")
    screen.sees("THE END")

    screen.type("/compx")
    screen.press("BSpace")
    screen.sees("/compact")
    screen.press("C-n", "Escape")
    assert screen.lines("prompt") == ["/compact"]

    screen.type("gl")
    screen.sees("In context")
    screen.type("q")
    screen.sees("THE END")
    screen.until(lambda: screen.lua("vim.bo.filetype") == "ullage-prompt")

    screen.type(":1quit\r:quit\r")
    screen.until(lambda: not screen.is_running())
    screen.until(lambda: not screen.sandbox.processes())


def test_text_from_a_model_stays_text(terminal, model, sandbox):
    screen = terminal("claude", setup="{ trusted = true, width = 90 }", init=ESCAPED)
    expression = "%{writefile([],'ran')}"
    hostile = f"{expression} \x1b]2;retitled\x07\x1b[2J\x00 `touch ran`\nvim: set shiftwidth=13 :"
    model.on("Quote", Reply(hostile, thinking=hostile))
    screen.command("Ullage new claude", f"Ullage rename {expression}")
    screen.send("Quote it")
    screen.sees("]2;retitled")
    screen.until(lambda: expression in screen.screen().splitlines()[0])
    screen.until(lambda: f"<{screen.statusline()}>" in screen.screen())
    assert "%" in screen.statusline()

    screen.go_to("`touch ran`")
    screen.type("gf")
    screen.says("no file under the cursor")
    screen.command("doautocmd BufRead")
    assert screen.lua("vim.bo.shiftwidth") != 13
    screen.command("Ullage export")
    screen.until(lambda: screen.lua("vim.bo.filetype") == "markdown")
    assert not screen.lua("vim.bo.modeline")
    assert not (sandbox.workspace / "ran").exists()
    assert "retitled" not in screen.tmux("display-message", "-p", "#{pane_title}")


def test_a_crashed_server_keeps_the_draft_and_withdraws_its_question(terminal, model):
    screen = terminal("claude")
    model.on("Begin", Shell("touch made"))
    model.on("my draft", Reply("Back again."))
    screen.command("Ullage new claude", "Ullage send Begin")
    screen.sees("Allow once")
    screen.type("my draft")
    screen.press("Escape")

    (server,) = psutil.Process(screen.lua("vim.fn.getpid()")).children()
    server.kill()
    screen.sees("Your draft is kept")
    screen.until(lambda: "Allow once" not in screen.screen())
    assert screen.statusline().endswith("server stopped")
    assert screen.lines("prompt") == ["my draft"]

    screen.press("Enter")
    screen.sees("Back again.")
    screen.until(lambda: screen.lines("prompt") == [""])
    assert screen.messages() == ["ullage: the server stopped (signal 9). Run :Ullage restart"]
