"""Takes the README's picture: real Claude on the scripted model, in real VS Code."""

from playwright.sync_api import expect

from tests.editors.vscode.workbench import scratch_workbench
from tests.rig.sources import ROOT
from ullage.scripted import Call, Reply, Shell

CART = "def total(items, discount=0):\n    subtotal = sum(items)\n    return subtotal - discount\n"
MENDED = "subtotal * (1 - discount / 100)"
EXPLANATION = f"""\
The discount was taken off as an **amount** in src/cart.py:3. It is now a percentage:

```python
return {MENDED}
```"""


def work(code, model):
    workspace = code.sandbox.workspace
    cart = {"file_path": str(code.sandbox.write(workspace / "src/cart.py", CART))}
    for name in ("logs/checkout.log", "data/orders.json", "docs/pricing.md"):
        code.sandbox.write(workspace / name, "discount\n")

    def turn(prompt, *calls, reply):
        steps = [Reply(calls=[call], cached=0.9) for call in calls]
        model.on(prompt, *steps, Reply(reply, cached=0.95, weight=1500))
        code.send(prompt)

    def read(name, weight):
        return Call("Read", {"file_path": str(workspace / name)}, weight=weight)

    code.new_chat()
    turn(
        "Why are checkout totals wrong?",
        read("docs/pricing.md", 18_000),
        Shell("grep -rn discount .", weight=41_000),
        reply="Discounts are meant to be percentages.",
    )
    code.finishes("meant to be")
    turn("Which orders does it affect?", read("data/orders.json", 132_000), reply="214 of them.")
    code.finishes("214")
    turn("Since when?", Shell("tail -n 5000 logs/checkout.log", weight=87_000), reply="Tuesday.")
    code.finishes("Tuesday")
    turn(
        "Fix it, please.",
        read("src/cart.py", 26_000),
        Call("Edit", {**cart, "old_string": "subtotal - discount", "new_string": MENDED}),
        reply=EXPLANATION,
    )
    code.button("Allow once").click()
    code.finishes("percentage:")
    turn("Run the tests.", Shell("make test"), reply="")
    expect(code.button("Allow once")).to_be_enabled()


def main():
    with scratch_workbench("claude", scale=1.5) as (code, model):
        code.page.set_viewport_size({"width": 1400, "height": 900})
        code.set_side_bar_width(420)
        work(code, model)
        code.open_panel()
        code.page.mouse.move(800, 890)
        code.page.wait_for_timeout(1500)
        code.page.screenshot(path=ROOT / "docs/images/vscode.png")


if __name__ == "__main__":
    main()
