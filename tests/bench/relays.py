"""ullage and an ACP adapter behind the same few verbs, so that one script measures both."""

import os
import time
from dataclasses import dataclass

from tests.bench.wire import LspWire, Wire
from tests.rig.sandbox import SERVE
from tests.rig.server import is_helper

ADAPTERS = {"claude": "claude-agent-acp", "codex": "codex-acp"}


@dataclass
class Turn:
    sent: float
    arrivals: list
    texts: list
    """Each piece of the reply, with the time when it arrived."""

    @property
    def first_text_ms(self):
        return (self.texts[0][0] - self.sent) * 1000

    @property
    def text(self):
        return "".join(text for _, text in self.texts)


class Relay:
    def start_typing(self):
        """What an editor does at the first keystroke of a prompt."""

    def turn(self, prompt):
        self.arrivals, sent = [], time.time()
        self.run_turn(prompt)
        texts = [(each.at, self.text_in(each.message)) for each in self.arrivals]
        return Turn(sent, self.arrivals, [pair for pair in texts if pair[1]])


class Ullage(Relay, LspWire):
    def __init__(self, sandbox, settings, provider):
        super().__init__(SERVE, sandbox)
        self.provider = provider
        self.call(
            "initialize",
            processId=os.getpid(),
            capabilities={},
            workspaceFolders=[{"uri": sandbox.workspace.as_uri(), "name": "work"}],
            initializationOptions={"trusted": True, "settings": settings},
        )
        self.send(method="initialized", params={})

    def own_processes(self):
        return [self.process, *filter(is_helper, self.process.children())]

    def create(self):
        self.chat = self.call("ullage/create", provider=self.provider)["sessionId"]
        return self.chat

    def open(self, chat):
        self.chat = chat
        return self.call("ullage/open", sessionId=chat)

    def open_with_meter(self, chat):
        assert self.open(chat)["meter"]["state"] == "known"

    def start_typing(self):
        self.send(method="ullage/warm", params={"sessionId": self.chat})

    def submit(self, prompt):
        self.call("ullage/prompt", sessionId=self.chat, text=prompt)

    def await_ending(self):
        ending = self.until(lambda m: m.get("method") == "ullage/turnEnded").message["params"]
        assert ending["outcome"] == "completed", ending

    def run_turn(self, prompt):
        self.submit(prompt)
        self.await_ending()

    def text_in(self, message):
        params = message.get("params", {})
        item = params.get("item", {})
        # An item comes again, whole, when it is finished.
        opens_reply = item.get("kind") == "assistant" and item.get("state") == "running"
        return item["text"] if opens_reply else params.get("append", {}).get("text")


class Adapter(Relay, Wire):
    def __init__(self, sandbox, settings, provider):
        own = settings["providers"][provider]
        model = {"ANTHROPIC_MODEL": own["model"]} if provider == "claude" else {}
        super().__init__([ADAPTERS[provider]], sandbox, own.get("env", {}) | model)
        self.provider = provider
        self._place = {"cwd": str(sandbox.workspace), "mcpServers": []}
        self.call("initialize", protocolVersion=1, clientCapabilities={})

    def own_processes(self):
        return [self.process]

    def create(self):
        self.chat = self.call("session/new", **self._place)["sessionId"]
        return self.chat

    def open_with_meter(self, chat):
        """claude-agent-acp sends no meter until a prompt, so it is let off with the load alone."""
        self.chat = chat
        self.call("session/load", sessionId=chat, **self._place)
        if self.provider != "claude" and not any(_is_meter(a.message) for a in self.arrivals):
            self.until(_is_meter)

    def run_turn(self, prompt):
        self.call("session/prompt", sessionId=self.chat, prompt=[{"type": "text", "text": prompt}])

    def text_in(self, message):
        update = _update(message)
        return update.get("sessionUpdate") == "agent_message_chunk" and update["content"]["text"]


def _update(message):
    return message.get("params", {}).get("update", {})


def _is_meter(message):
    return _update(message).get("sessionUpdate") == "usage_update"
