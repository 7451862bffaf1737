"""One editor window serves all of these tests, because it takes ten seconds to open."""

import pytest

from tests.editors.vscode.workbench import scratch_workbench

CART = "def total(items, discount):\n    subtotal = sum(items)\n    return subtotal - discount\n"


@pytest.fixture(scope="package")
def window():
    with scratch_workbench("claude", "codex", "openai") as (code, model):
        sandbox = code.sandbox
        sandbox.write(sandbox.workspace / "src/cart.py", CART)
        sandbox.write(sandbox.workspace / "broken.json", '{"a": }')
        sandbox.write(".config/ullage/skills/review.md", "Look for rounding faults.")
        yield code, model


@pytest.fixture
def model(window):
    return window[1]


@pytest.fixture
def code(window):
    workbench = window[0]
    yield workbench
    workbench.page.keyboard.press("Escape")
    workbench.set_settings({})
