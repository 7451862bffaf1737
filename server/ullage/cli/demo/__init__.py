"""`ullage demo`: the real server and a real agent, against the scripted model, in the terminal."""

import asyncio
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.theme import Theme

from ullage.cli.demo import story
from ullage.cli.demo.client import Client, DemoError
from ullage.cli.demo.screen import Screen
from ullage.cli.demo.stage import Stage
from ullage.protocol import methods
from ullage.protocol.pushes import AskParams, AskResult, TurnEndedParams
from ullage.protocol.requests import CreateParams, PromptParams
from ullage.scripted import ScriptedModel

_THEME = Theme({"markdown.code": "cyan"})  # without its black ground, for light terminals
_INTERRUPTED = 130
_SECONDS_PER_WORD = 0.035
_SECONDS_BETWEEN_TURNS = 0.9


def run() -> int:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    console = Console(markup=False, highlight=False, emoji=False, theme=_THEME)
    try:
        with tempfile.TemporaryDirectory(prefix="ullage-demo-") as folder, ScriptedModel() as model:
            asyncio.run(_play(Stage(Path(folder).resolve(), model.url), model, console))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except DemoError as error:
        Console(stderr=True).out(f"The demo failed. {error}", highlight=False)
        return 1
    return 0


async def _play(stage: Stage, model: ScriptedModel, console: Console) -> None:
    # Pauses are for someone who watches, and a pipe has nobody.
    tempo = 1 if console.is_terminal else 0
    story.write_project(stage.workspace)
    story.teach(model, stage.workspace, pace=_SECONDS_PER_WORD * tempo)
    with Screen(console) as screen:
        async with Client(stage) as client:
            await client.initialize()
            chat = await client.request(methods.CREATE, CreateParams(provider=stage.provider))
            screen.open(chat)
            for prompt in story.PROMPTS:
                await client.request(
                    methods.PROMPT, PromptParams(session_id=chat.session_id, text=prompt)
                )
                await _follow_turn(client, screen)
                await asyncio.sleep(_SECONDS_BETWEEN_TURNS * tempo)
    screen.sum_up(model.turns[-1].total)


async def _follow_turn(client: Client, screen: Screen) -> None:
    while True:
        push = await client.next_push()
        screen.show(push)
        if isinstance(push, AskParams):
            allow = next(option for option in push.options if option.kind == "allowOnce")
            client.answer(AskResult(option_id=allow.id))
        elif isinstance(push, TurnEndedParams):
            if push.outcome != "completed":
                raise DemoError(push.error or f"A turn was {push.outcome}.")
            return
