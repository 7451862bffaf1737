"""Getting the plugin going: the documented snippets, the help file, and what goes wrong."""

import re
import shutil

import pytest

from tests.editors.nvim.editor import PLUGIN, REPOSITORY

SNIPPETS = re.findall(r"```lua\n(.*?)```", (REPOSITORY / "docs/neovim.md").read_text(), re.S)
HELP = (PLUGIN / "doc/ullage.txt").read_text()
REPORT = """lua io.write(vim.fn.exists(':Ullage'), ' ', vim.fs.basename(vim.fn.bufname()), ' ',
    vim.inspect(require('ullage').statusline()))""".replace("\n", "")


def snippet(holding):
    (found,) = (text for text in SNIPPETS if holding in text)
    return found


@pytest.mark.parametrize(
    "init",
    [
        snippet("~/src/ullage"),
        "vim.fn.confirm = function() return 1 end\n" + snippet("vim.pack.add"),
        # lazy.nvim is in no registry that the tests can install from. This is the call it makes.
        f"({snippet('plugin.dir')}).config({{ dir = 'REPOSITORY' }})",
    ],
    ids=["runtimepath", "vim.pack", "lazy.nvim"],
)
def test_documented_install_gives_the_command_and_the_help(launch, sandbox, init):
    editor = launch()
    clone = sandbox.home / "src/ullage"
    shutil.copytree(PLUGIN, clone / "editors/nvim")
    git = ("git", "-C", str(clone), "-c", "user.name=t", "-c", "user.email=t@example.com")
    for step in (("init",), ("add", "."), ("commit", "-m", "Start")):
        editor.run(*git, *step)
    config = init.replace("REPOSITORY", str(clone)) + snippet("<leader>aa")
    sandbox.write(".config/nvim/init.lua", config)

    shown = editor.run("nvim", "--headless", "+help ullage-install", f"+{REPORT}", "+qall")

    assert shown == '2 ullage.txt ""'


def test_start_up_loads_only_the_options_and_maps_no_key(launch):
    editor = launch()
    assert editor.statusline() == ""
    modules = editor.lua("vim.tbl_keys(package.loaded)")
    assert {name for name in modules if name.startswith("ullage")} == {"ullage", "ullage.config"}
    mappings = editor.lua("vim.fn.execute('map')").splitlines()
    ours = [line.split()[1] for line in mappings if "Ullage" in line]
    assert ours
    assert all(key.startswith("<Plug>") and key in HELP for key in ours)


def test_help_covers_every_command_key_and_highlight(launch, sandbox):
    editor = launch()
    commands = editor.lua("vim.fn.getcompletion('Ullage ', 'cmdline')")
    assert set(commands) == set(re.findall(r"^:(?:\[range\])?Ullage(?:\[!\])? (\w+)", HELP, re.M))
    actions = editor.lua("vim.tbl_keys(require('ullage.config').options.keys)")
    assert [action for action in actions if f"`{action}`" not in HELP] == []
    groups = editor.lua("vim.fn.getcompletion('Ullage', 'highlight')")
    assert [group for group in groups if group.rstrip("2345678") not in HELP] == []

    copy = sandbox.write("doc/ullage.txt", HELP).parent
    editor.command(f"helptags {copy}")
    assert (copy / "tags").read_text() == (PLUGIN / "doc/tags").read_text()


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ("{ comand = {} }", "unknown option `comand`"),
        ("{ cmd = 'ullage serve' }", "cmd: expected table"),
        ("{ keys = { sned = 'x' } }", "unknown action `keys.sned`"),
        ("{ side = 'top' }", "`side` is left or right"),
    ],
)
def test_bad_options_are_named(launch, options, problem):
    assert problem in launch().lua(f"select(2, pcall(require('ullage').setup, {options}))")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("{ 'no-such-ullage' }", "cannot run `no-such-ullage`"),
        ("{ 'sh', '-c', 'exit 3' }", "the server stopped (exit code 3). Run :Ullage restart"),
    ],
)
def test_a_server_that_cannot_run_gives_one_message(launch, command, message):
    editor = launch(setup=f"{{ cmd = {command} }}")
    editor.command("Ullage new claude", "Ullage send Hello")
    editor.says(message)
    editor.until(lambda: editor.lua("#vim.lsp.get_clients({ _uninitialized = true })") == 0)
    assert len(editor.messages()) == 1

    editor.command("checkhealth ullage")
    assert "ERROR" in "\n".join(editor.lua("vim.fn.getline(1, '$')"))


def test_health_and_completion_list_the_providers(launch):
    editor = launch("claude")
    # Completion gives up on a server that is slow to start.
    editor.until(lambda: editor.lua("vim.fn.getcompletion('Ullage new cl', 'cmdline')"))
    assert editor.lua("vim.fn.getcompletion('Ullage new co', 'cmdline')") == ["codex"]
    editor.command("checkhealth ullage")
    report = "\n".join(editor.lua("vim.fn.getline(1, '$')"))
    assert "OK Claude" in report
    assert "ERROR" not in report
