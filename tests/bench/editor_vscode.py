"""The longest main-thread task in VS Code while a long reply streams and a long chat scrolls.

    .venv/bin/python -m tests.rig.seal python -m tests.bench.editor_vscode

Chromium's tracing records every task of the thread that runs the workbench and, in code-server,
the chat as well. Wall time includes waiting for a busy core; CPU time does not.
"""

import json
import re
from contextlib import contextmanager

from tests.editors.vscode.workbench import scratch_workbench
from tests.store.seeding import store_long_chat
from ullage.scripted import Reply

DELTAS = 20_000
ITEMS = 5_000
LIMIT_MS = 50
CODE = "export function delay(attempt: number): number {\n  return BASE * 2 ** attempt;\n}\n"
PROSE = "The delay in `retry.ts:13` was **too short** for the rate limit, so it now doubles. "
SHAPES = {
    "prose, lists and code": (
        "",
        f"## Step\n\n{PROSE * 3}\n\n- one\n- two\n\n```ts\n{CODE}```\n\n",
    ),
    "one paragraph": ("", PROSE),
    "one code block": ("```ts\n", CODE),
}
# Playwright's own waiting would search the page, in tasks on the thread that is measured.
UNTIL_END = """async (lastWords) => {
    const ended = () => document.querySelector(".item:last-child .markdown > :last-child")
        ?.textContent.includes(lastWords) && !document.querySelector(".activity .codicon");
    while (!ended()) await new Promise((resume) => setTimeout(resume, 100));
}"""
TO_THE_TOP = """async () => {
    while (!document.getElementById("item-1")) {
        document.querySelector(".scroller").scrollTop -= 400;
        await new Promise(requestAnimationFrame);
    }
}"""


@contextmanager
def traced(code, name):
    browser = code.page.context.browser
    browser.start_tracing(categories=["disabled-by-default-devtools.timeline"])
    yield
    events = json.loads(browser.stop_tracing())["traceEvents"]
    threads = {
        (event["pid"], event["tid"])
        for event in events
        if event["name"] == "thread_name" and event["args"]["name"] == "CrRendererMain"
    }
    tasks = [
        (event["dur"] / 1000, event.get("tdur", 0) / 1000)
        for event in events
        if event["name"] == "RunTask" and "dur" in event and (event["pid"], event["tid"]) in threads
    ]
    wall, cpu = map(max, zip(*tasks, strict=True))
    over = sum(duration > LIMIT_MS for duration, _ in tasks)
    print(f"| {name} | {wall:.0f} | {cpu:.0f} | {over} of {len(tasks):,} |", flush=True)


def stream(code, model, name, opening, repeated):
    words = re.findall(r"\S+\s*", repeated)
    deltas = [opening, *(words * DELTAS)[: DELTAS - 2], f"\n{name.upper()}"]
    model.on(name, Reply(deltas, pace=0.0002))
    code.prompt.fill(name)
    frame = code.frame()
    with traced(code, f"{DELTAS:,} deltas: {name}"):
        code.page.keyboard.press("Enter")
        frame.evaluate(UNTIL_END, name.upper())


def main():
    with scratch_workbench("claude") as (code, model):
        store_long_chat(code.sandbox, ITEMS)
        frame = code.frame()
        code.run("ullage: Open Chat...")
        # The workbench goes on loading for a while after it appears.
        code.page.wait_for_timeout(10_000)
        print(f"| Case | Longest task, ms | Most CPU in a task, ms | Over {LIMIT_MS} ms |")
        print("|---|--:|--:|--:|")
        with traced(code, "At rest"):
            code.page.wait_for_timeout(3000)
        with traced(code, f"{ITEMS:,} items: opening"):
            code.page.keyboard.press("Enter")
            code.page.wait_for_timeout(3000)
        with traced(code, f"{ITEMS:,} items: scrolling to the first"):
            frame.evaluate(TO_THE_TOP)
        for name, (opening, repeated) in SHAPES.items():
            stream(code, model, name, opening, repeated)


if __name__ == "__main__":
    main()
