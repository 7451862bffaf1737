"""What the plugin adds to Neovim's start-up, and the longest that it holds the editor.

    python -m tests.rig.seal python -m tests.bench.editor_nvim

Neovim draws to a 160x50 terminal in tmux, with the real server and Claude on the scripted model.
A hold is the gap between two ticks of a 1 ms timer in the editor's loop, so it includes drawing.
Each is given on the clock, and in the editor's own CPU time, which other programs cannot inflate.
"""

import statistics
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.editors.nvim.editor import PLUGIN, Terminal
from tests.rig.sandbox import Sandbox, require
from tests.store.seeding import store_long_chat
from ullage.scripted import Reply, ScriptedModel

STARTS, DELTAS, ITEMS = 30, 20_000, 5_000

WATCH = """
_G.held = { clock = 0, cpu = 0 }
local clock, cpu = vim.uv.hrtime(), os.clock()
_G.ticker = vim.uv.new_timer()
ticker:start(1, 1, function()
  local now, used = vim.uv.hrtime(), os.clock()
  held.clock = math.max(held.clock, (now - clock) / 1e6)
  held.cpu = math.max(held.cpu, (used - cpu) * 1e3)
  clock, cpu = now, used
end)
"""
PASSAGE = (
    "## Part {0}\n\nThe **delay** in `retry.py:{0}` is too short, so every attempt lands inside "
    "the same rate-limit window and the upload gives up.\n\n- double it\n- add jitter\n\n"
    "```lua\nlocal delay = base * 2 ^ {0}\n```\n\n"
)


def start_up(sandbox, editor):
    """Neovim's own account of sourcing the plugin and a call of setup(), in milliseconds."""
    init = sandbox.write("init.lua", "require('ullage').setup({ provider = 'claude' })")
    costs = []
    for number in range(STARTS):
        log = sandbox.root / f"start{number}"
        path = f"set runtimepath^={PLUGIN}"
        options = ("--cmd", path, "-u", str(init), "--startuptime", str(log), "+quit")
        editor.run("nvim", "--clean", "--headless", *options)
        lines = log.read_text().splitlines()
        ours = [line for line in lines if line.endswith((str(init), "plugin/ullage.lua"))]
        assert len(ours) == 2, lines
        costs.append(sum(float(line.split()[1]) for line in ours))
    return statistics.median(costs)


@contextmanager
def watching(editor, name):
    editor.command("lua held = { clock = 0, cpu = 0 }")
    yield
    editor.until(lambda: editor.lua("require('ullage.chats').current.thread.stale") == 0)
    held = editor.lua("held")
    print(f"| {name} | {held['clock']:.0f} | {held['cpu']:.0f} |", flush=True)


def stream(editor, model, name, text):
    deltas = [word + " " for word in text.split(" ")[:DELTAS]]
    assert len(deltas) == DELTAS
    model.on(name, Reply([*deltas[:-1], "FINISHED"], pace=0.0002))
    with watching(editor, name):
        editor.send(name)
        editor.sees("FINISHED")


def main():
    require("nvim", "tmux")
    with tempfile.TemporaryDirectory() as root, ScriptedModel() as model:
        sandbox = Sandbox(Path(root))
        sandbox.save_settings(sandbox.settings(model, "claude"))
        store_long_chat(sandbox, ITEMS)
        editor = Terminal(sandbox, init=WATCH, size=(160, 50))
        try:
            print(f"Start-up: {start_up(sandbox, editor):.2f} ms (median of {STARTS})\n")
            print("| Longest hold, in ms | Clock | CPU |\n|---|---|---|")
            measure(editor, model)
        finally:
            editor.close()
            sandbox.close()


def measure(editor, model):
    markdown = "".join(PASSAGE.format(number) for number in range(DELTAS // 20))
    with watching(editor, f"First use: load the plugin and open a {ITEMS:,}-item chat"):
        editor.type(":Ullage\r")
        editor.sees(f"Reply {ITEMS} ")
    with watching(editor, "Load all of its history"):
        editor.lua("require('ullage.view.history').reveal(require('ullage.chats').current, '1')")
        editor.sees("Prompt 1.")
    with watching(editor, "Unfold everything"):
        editor.type("zR")
        editor.sees("It goes on.")
    with watching(editor, "Fold everything"):
        editor.type("zM")
        editor.until(lambda: "It goes on." not in editor.screen())
    stream(editor, model, f"A {DELTAS:,}-delta Markdown reply in that chat", markdown)
    editor.command("Ullage new claude")
    stream(editor, model, "The same in a new chat", markdown)
    stream(editor, model, f"A {DELTAS:,}-delta reply on one line", "word " * DELTAS)


if __name__ == "__main__":
    main()
