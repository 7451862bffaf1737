"""A real Neovim with the plugin, driven through its socket: headless, or on a screen in tmux."""

import itertools
import json
import subprocess
import time
from pathlib import Path

from tests.rig.waiting import PATIENCE, source_of

REPOSITORY = Path(__file__).parents[3]
PLUGIN = REPOSITORY / "editors" / "nvim"
PROBE = Path(__file__).with_name("probe.lua")

_numbers = itertools.count()


class Editor:
    def __init__(self, sandbox, setup="{ trusted = true }", init=""):
        self.sandbox = sandbox
        self.socket = str(sandbox.root / f"nvim{next(_numbers)}")
        script = sandbox.write(
            f"{self.socket}.lua",
            f"vim.opt.runtimepath:prepend({json.dumps(str(PLUGIN))})\n"
            f"vim.o.swapfile = false\n"
            f"_G.probe = dofile({json.dumps(str(PROBE))})\n"
            + (f"require('ullage').setup({setup})\n" if setup else "")
            + init,
        )
        self.start(["nvim", "--clean", "-u", str(script), "--listen", self.socket])
        self.until(Path(f"{self.socket}.ready").exists)

    def start(self, command):
        self.process = subprocess.Popen(
            [*command, "--headless"],
            cwd=self.sandbox.workspace,
            env=self.sandbox.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def is_running(self):
        return Path(self.socket).exists()

    def run(self, *command):
        done = subprocess.run(
            command,
            cwd=self.sandbox.workspace,
            env=self.sandbox.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def remote(self, *arguments):
        return self.run("nvim", "--clean", "--headless", "--server", self.socket, *arguments)

    def lua(self, expression, *arguments):
        """The value of a Lua expression, in which `...` stands for the arguments."""
        call = json.dumps([expression, arguments]).replace("'", "''")
        return json.loads(self.remote("--remote-expr", f"v:lua.probe.evaluate('{call}')"))

    def command(self, *lines):
        self.lua("vim.cmd(...)", "\n".join(lines))

    def keys(self, keys):
        self.remote("--remote-send", keys)

    def lines(self, kind):
        """The lines of the chat, prompt, context or float buffer that is on show."""
        return self.lua("probe.lines(...)", f"ullage-{kind}")

    def text(self, kind="chat"):
        return "\n".join(self.lines(kind))

    def winbar(self, kind):
        return self.lua("vim.wo[probe.window(...)].winbar", f"ullage-{kind}")

    def statusline(self):
        return self.lua("require('ullage').statusline()")

    def messages(self):
        return self.lua("probe.messages")

    def events(self, name):
        return self.lua("probe.events[...] or {}", name)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert time.monotonic() < deadline, f"{source_of(condition)}\n{self.describe()}"
            time.sleep(0.03)
        return value

    def describe(self):
        return f"{self.text()}\n{self.statusline()}\n{self.messages()}"

    def shows(self, wanted, kind="chat"):
        self.until(lambda: wanted in self.text(kind))

    def reads(self, wanted):
        """Wait until the ask that holds this text can be allowed."""
        self.shows(wanted)
        self.until(lambda: self.lua("probe.ask_is_read()"))

    def says(self, wanted):
        self.until(lambda: any(wanted in message for message in self.messages()))

    def go_to(self, wanted, kind="chat"):
        """Put the cursor on this text, in that buffer's window."""
        self.shows(wanted, kind)
        self.lua("probe.go_to(...)", f"ullage-{kind}", wanted)

    def choose(self, *labels):
        """Have the next pickers choose the entries that hold these labels."""
        self.lua("probe.choose(...)", labels)

    def turns_end(self, count):
        return self.until(lambda: self.events("UllageTurnEnded")[count - 1 :])[0]["outcome"]

    def send(self, text):
        """Run a whole turn."""
        ended = len(self.events("UllageTurnEnded"))
        self.command(f"Ullage send {text}")
        assert self.turns_end(ended + 1) == "completed", self.describe()

    def errors(self):
        """Lua and Vim errors that the user would have seen."""
        return self.lua("probe.errors()")

    def quit(self):
        self.lua("vim.defer_fn(function() vim.cmd('qall!') end, 50) and true")
        self.until(lambda: not self.is_running())

    def close(self):
        self.process.kill()
        self.process.wait()


class Terminal(Editor):
    """Keys go in through the terminal, and what the user sees comes out."""

    def __init__(self, sandbox, *arguments, size=(140, 40), **options):
        self.size = size
        super().__init__(sandbox, *arguments, **options)

    def tmux(self, *arguments):
        return self.run("tmux", "-u", "-f", "/dev/null", "-S", f"{self.socket}.tmux", *arguments)

    def start(self, command):
        columns, rows = map(str, self.size)
        self.tmux("new-session", "-d", "-x", columns, "-y", rows, *command)

    def type(self, text):
        self.tmux("send-keys", "-l", text)

    def press(self, *keys):
        for key in keys:
            if key == "Escape":
                self.escape()
            else:
                self.tmux("send-keys", key)

    def escape(self):
        """Wait for it, and so for every earlier key. With another behind it, it would be Alt."""
        before = self.lua("probe.escapes")
        self.tmux("send-keys", "Escape")
        self.until(lambda: self.lua("probe.escapes") > before)

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def sees(self, wanted):
        self.until(lambda: wanted in self.screen())

    def describe(self):
        return self.screen()

    def close(self):
        subprocess.run(["tmux", "-S", f"{self.socket}.tmux", "kill-server"], capture_output=True)
