import pytest

from tests.editors.nvim.editor import Editor, Terminal
from tests.rig.sandbox import require


@pytest.fixture
def launch(sandbox, model):
    """Start a Neovim whose server runs these real agents against the scripted model."""
    require("nvim", "tmux")
    editors = []

    def start(*agents, kind=Editor, settings=None, **options):
        sandbox.save_settings(sandbox.settings(model, *agents) | (settings or {}))
        editors.append(kind(sandbox, **options))
        return editors[-1]

    yield start
    errors = [error for editor in editors if editor.is_running() for error in editor.errors()]
    for editor in editors:
        editor.close()
    assert not errors


@pytest.fixture
def terminal(launch):
    return lambda *agents, **options: launch(*agents, kind=Terminal, **options)
