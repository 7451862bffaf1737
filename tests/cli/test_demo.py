"""`ullage demo`, run as a newcomer runs it."""

import re
import subprocess
import sys

import pytest
from rich.console import Console

from tests.rig.waiting import until
from ullage.cli.demo.thread import thread
from ullage.protocol.chat import Item

DEMO = (sys.executable, "-m", "ullage", "demo")


def leftovers(sandbox):
    return [path for path in sandbox.root.rglob("*") if path.parent != sandbox.root]


@pytest.mark.needs
def test_it_tells_the_whole_story_and_touches_nothing_of_the_users(sandbox, model):
    users = {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "the-users-own"}
    broken = sandbox.write(".config/ullage/config.toml", "not TOML, and never read")
    before = leftovers(sandbox)

    done = subprocess.run(
        DEMO,
        env=sandbox.env | users | {"XDG_CONFIG_HOME": str(broken.parents[1])},
        cwd=sandbox.workspace,
        capture_output=True,
        text=True,
    )

    assert (done.returncode, done.stderr) == (0, "")
    story = (
        r"scripted model .* crossed 80%.* delivered .* ✓ python3 -m unittest .* crossed 90%.* "
        r"delivered .* /compact .* Token log .* This chat \$\d.* History .* 1 compaction .* "
        r"What filled it .* cat nightly\.log \+118k"
    )
    words = " ".join(done.stdout.split())
    assert re.search(story, words), done.stdout
    assert re.search(r"In context: ([\d,]+) tokens, measured. The model itself counted \1\.", words)
    assert "\x1b" not in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert not model.requests
    assert leftovers(sandbox) == before
    assert not sandbox.state.exists()
    assert not sandbox.processes()


@pytest.mark.needs
def test_it_runs_where_the_output_cannot_hold_its_symbols(sandbox):
    output = subprocess.check_output(DEMO, env=sandbox.env | {"PYTHONIOENCODING": "ascii"})
    assert b"The model itself counted" in output


@pytest.mark.needs("tmux")
async def test_ctrl_c_in_a_terminal_leaves_nothing_behind(sandbox):
    def tmux(*arguments):
        command = ["tmux", "-u", "-S", sandbox.root / "tmux", *arguments]
        return subprocess.check_output(command, env=sandbox.env, text=True)

    def screen_with(text):
        screen = tmux("capture-pane", "-p")
        return text in screen and screen

    shell = 'trap : INT; "$@"; echo "status $?"; read _'
    tmux("new-session", "-d", "-x", "80", "-y", "24", "sh", "-c", shell, "sh", *DEMO)
    await until(lambda: screen_with("Claude is working"))
    await until(lambda: screen_with("cat nightly.log"))

    tmux("send-keys", "C-c")

    screen = await until(lambda: screen_with("status"))
    assert "status 130" in screen
    assert "Traceback" not in screen
    assert tmux("display", "-p", "#{cursor_flag}").strip() == "1"
    await until(lambda: len(sandbox.processes()) == 2)  # tmux and its shell
    assert not leftovers(sandbox)


@pytest.mark.parametrize("kind", ["user", "assistant", "tool", "sentinel", "summary", "error"])
def test_an_items_text_is_never_markup(kind):
    text = "[red]alert[/red] [/oops] :smile:"
    console = Console(width=200)
    with console.capture() as capture:
        console.print(thread([Item(id="1", kind=kind, text=text)], "Claude"))
    assert text in capture.get()
