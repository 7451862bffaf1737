"""One editor window serves all of these tests, because it takes ten seconds to open."""

import pytest

from tests.editors.vscode.workbench import open_workbench
from tests.rig.sandbox import Sandbox
from ullage.scripted import ScriptedModel

CART = "def total(items, discount):\n    subtotal = sum(items)\n    return subtotal - discount\n"


@pytest.fixture(scope="package")
def model():
    with ScriptedModel() as running:
        yield running


@pytest.fixture(scope="package")
def window(model, tmp_path_factory):
    sandbox = Sandbox(tmp_path_factory.mktemp("box"))
    sandbox.save_settings(sandbox.settings(model, "claude", "codex", "openai"))
    sandbox.write(sandbox.workspace / "src/cart.py", CART)
    sandbox.write(sandbox.workspace / "broken.json", '{"a": }')
    sandbox.write(".config/ullage/skills/review.md", "Look for rounding faults.")
    try:
        with open_workbench(sandbox) as workbench:
            yield workbench
    finally:
        sandbox.close()


@pytest.fixture
def code(window):
    yield window
    window.page.keyboard.press("Escape")
    window.set_settings({})
