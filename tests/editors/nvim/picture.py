"""A terminal's screen as a PNG, for the docs."""

import io

from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.text import Text

from tests.rig.sources import BIN

PAGE = """<meta charset="utf-8"><style>
pre {{ display: inline-block; margin: 0; padding: 8px; background: #14161b; color: #e0e2ea;
       font: 15px/1.17 "DejaVu Sans Mono", monospace }}
</style><pre>{code}</pre>"""


def save_picture(ansi, path):
    console = Console(record=True, file=io.StringIO(), width=1000)
    console.print(Text.from_ansi(ansi.rstrip("\n")), end="")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BIN / "chromium")
        page = browser.new_page(viewport={"width": 2000, "height": 1200})
        page.set_content(console.export_html(code_format=PAGE, inline_styles=True))
        page.locator("pre").screenshot(path=path)
        browser.close()
