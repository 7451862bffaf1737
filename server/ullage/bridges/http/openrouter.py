"""OpenRouter: Chat Completions, with a price on every reply."""

from functools import partial

from ullage.bridges.http.bridge import open_bridge
from ullage.bridges.http.endpoint import Endpoint
from ullage.bridges.http.openai import ChatCompletions
from ullage.bridges.interface import Connect, Launch


class OpenRouter(ChatCompletions):
    def __init__(self, endpoint: Endpoint, launch: Launch) -> None:
        super().__init__(endpoint, launch)
        self.is_priced = True
        # Compression, which can be an account's default, silently cuts messages from the middle.
        self.extras["plugins"] = [{"id": "context-compression", "enabled": False}]


connect: Connect = partial(open_bridge, kind=OpenRouter)
