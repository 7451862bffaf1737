"""Real VS Code (code-server) with the packaged extension, in a real browser."""

import re
import shlex
import socket
import subprocess
import tempfile
import time
import zlib
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import expect, sync_playwright

from tests.rig.sandbox import Sandbox, kill, require
from tests.rig.sources import BIN, ROOT
from tests.rig.waiting import PATIENCE, source_of
from ullage.scripted import ScriptedModel

QUIET = {
    "chat.disableAIFeatures": True,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "git.enabled": False,
    "security.workspace.trust.startupPrompt": "always",
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "window.title": "${rootName}",
    "workbench.colorTheme": "Dark Modern",
    "workbench.enableExperiments": False,
    # A view that takes the focus late, on a busy machine, would close the next picker.
    "workbench.quickOpen.closeOnFocusLost": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
}


@contextmanager
def code_server(sandbox):
    """Packages and installs the extension, and yields the address of the sandbox's workspace."""
    vsix = sandbox.root / "ullage.vsix"
    env = sandbox.env | {"EXTENSIONS_GALLERY": "{}"}
    package = ["npm", "run", "package", "--", "--out", vsix]
    subprocess.run(package, cwd=ROOT / "editors/vscode", env=env, check=True)
    # Extensions get the environment of a login shell, which would reset PATH.
    sandbox.write(".profile", f"export PATH={shlex.quote(env['PATH'])}\n")
    sandbox.write("code/User/settings.json", QUIET)
    program = [
        # Its launcher finds its files relative to itself, and does not follow links.
        (BIN / "code-server").resolve(),
        *("--disable-telemetry", "--disable-update-check"),
        *("--user-data-dir", sandbox.home / "code"),
        *("--extensions-dir", sandbox.home / "extensions"),
    ]
    subprocess.run([*program, "--install-extension", vsix], env=env, check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        host, port = free.getsockname()
    serve = ["--auth", "none", "--bind-addr", f"{host}:{port}"]
    with subprocess.Popen([*program, *serve], env=env, stdout=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: _listening(host, port))
            yield f"http://{host}:{port}/?folder={sandbox.workspace}"
        finally:
            kill([*psutil.Process(process.pid).children(recursive=True), process])


def _listening(host, port):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still waiting for: {source_of(condition)}"
        time.sleep(0.02)
    return value


@contextmanager
def open_workbench(sandbox, scale):
    expect.set_options(timeout=PATIENCE * 1000)
    with code_server(sandbox) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BIN / "chromium", env=sandbox.env)
        page = browser.new_page(
            viewport={"width": 1280, "height": 800},
            device_scale_factor=scale,
            permissions=["clipboard-read", "clipboard-write"],
        )
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(address)
        workbench = Workbench(page, sandbox)
        workbench.trust_folder()
        workbench.view_icon.click()
        expect(workbench.chat.get_by_role("heading", name="Start a chat")).to_be_visible()
        yield workbench
        browser.close()


@contextmanager
def scratch_workbench(*agents, scale=1):
    """A window whose agents talk to a scripted model, with all its files in a temporary folder."""
    require("node", "vscode-packages", "code-server", "chromium")
    with (
        tempfile.TemporaryDirectory(prefix="box", ignore_cleanup_errors=True) as root,
        closing(Sandbox(Path(root))) as sandbox,
        ScriptedModel() as model,
    ):
        sandbox.save_settings(sandbox.settings(model, *agents))
        with open_workbench(sandbox, scale) as workbench:
            yield workbench, model


class Workbench:
    """One editor window, and what a user does in it."""

    def __init__(self, page, sandbox):
        self.page, self.sandbox = page, sandbox
        self.view_icon = page.locator(".activitybar").get_by_role("tab", name="ullage")
        self.meter = page.locator('.statusbar-item[id="ullage.ullage.meter"]')
        self.picker = page.locator(".quick-input-widget")
        self.picker_input = self.picker.locator(".quick-input-box input")
        self.toasts = page.locator(".notifications-toasts")
        self.chat = self._webview('[src*="purpose=webviewView"]')
        self.panel = self._webview(':not([src*="purpose=webviewView"])')
        self.panel_tab = page.get_by_role("tab", name="Context")
        self.prompt = self.chat.get_by_role("textbox", name="Prompt")
        self.ask = self.chat.locator(".ask")

    def _webview(self, which):
        return self.page.frame_locator(f"iframe.webview{which}").frame_locator("#active-frame")

    def frame(self):
        """The chat's frame itself, for running scripts in."""
        return self.chat.locator("body").element_handle().owner_frame()

    def trust_folder(self):
        trust = self.page.get_by_role("button", name="Yes, I trust the authors")
        expect(trust).to_be_visible()
        assert not self.view_icon.count(), "The extension runs in a folder that is not trusted."
        trust.click()

    def run(self, title):
        self._type_in_picker(f">{title}")
        self.pick(title)

    def open_file(self, name):
        self._type_in_picker(name)
        self.pick(name)
        expect(self.page.locator(".tab.active", has_text=name)).to_be_visible()

    def _type_in_picker(self, text):
        self.page.locator(".command-center-center").click()
        self.picker_input.fill(text)

    def pick(self, label):
        exact = re.compile(rf"^\s*{re.escape(label)}\s*$")
        self.picker.locator(".label-name", has_text=exact).first.click()

    def new_chat(self, provider="Claude"):
        # The chat on screen may be an empty one too, which looks just like the next.
        old = self.chat.locator(".chat-header, .welcome").element_handle()
        self.run("ullage: New Chat With Provider...")
        self.pick(provider)
        old.wait_for_element_state("hidden")
        expect(self.chat.get_by_role("heading", name=f"Ask {provider}")).to_be_visible()
        expect(self.prompt).to_be_focused()

    def open_chat(self, title):
        self.run("ullage: Open Chat...")
        expect(self.picker_input).to_have_attribute("placeholder", "Chat to open")
        self.picker_input.fill(title)
        # Not a click, which is lost if another page of chats redraws the rows under it.
        expect(self.picker.locator(".monaco-list-row.focused")).to_contain_text(title)
        self.picker_input.press("Enter")
        expect(self.chat.get_by_role("heading", name=title)).to_be_visible()

    def button(self, name):
        return self.chat.get_by_role("button", name=name)

    def items(self, kind, text=None):
        return self.chat.locator(f".item.{kind}", has_text=text)

    def offers(self, name):
        """The prompt's one suggestion, once the list has caught up with the typing."""
        offered = self.chat.locator("#suggestions:not([aria-busy=true]) [role=option]")
        expect(offered).to_have_text([re.compile(name)])
        return offered

    def send(self, text):
        self.prompt.fill(text)
        self.prompt.press("Enter")
        expect(self.prompt).to_have_value("")

    def converse(self, text, reply):
        """Send a prompt, and wait for this reply and for the end of the turn."""
        self.send(text)
        self.finishes(reply)

    def finishes(self, reply):
        expect(self.items("assistant", reply)).to_be_visible()
        expect(self.prompt).to_have_attribute("placeholder", re.compile("^Ask "))

    def open_panel(self):
        self.button("Context").first.click()
        expect(self.panel.get_by_role("heading", level=1)).to_be_visible()

    def set_side_bar_width(self, width):
        box = self.page.locator(".part.sidebar").bounding_box()
        self.page.mouse.move(box["x"] + box["width"], 300)
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + width, 300)
        self.page.mouse.up()

    def reload(self):
        with self.page.expect_navigation():
            self.run("Developer: Reload Window")

    def set_settings(self, settings):
        """Replace the user's settings. On a remote these are the machine's."""
        # The title shows when the editor has read them.
        title = f"settings {zlib.crc32(repr(settings).encode())}"
        self.sandbox.write("code/Machine/settings.json", settings | {"window.title": title})
        expect(self.page).to_have_title(title)

    def expect_clipboard(self, text):
        wait_for(lambda: self.page.evaluate("navigator.clipboard.readText()") == text)

    def server(self):
        """The server's process, once an old one has ended and no fork is about to be an agent."""
        return wait_for(lambda: len(found := self.servers()) == 1 and found[0])

    def servers(self):
        found = []
        for process in self.sandbox.processes():
            with suppress(psutil.Error):
                if process.cmdline()[-1:] == ["serve"]:
                    found.append(process)
        return found
