"""The `ullage` command. Each subcommand imports only what it needs."""

import argparse
from importlib import import_module

from ullage import __version__

_COMMANDS = {
    "serve": "run the language server on standard input and output",
    "demo": "watch the meter fill, with a real agent and a scripted model; needs no key",
    "doctor": "check each provider and show the paths in use",
}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="ullage",
        description="Runs coding-agent chats for an editor, and shows how full the context is.",
    )
    parser.add_argument("--version", action="version", version=f"ullage {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in _COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        if name == "serve":
            command.add_argument("--stdio", action="store_true", help="the only transport")
    code: int = import_module(f"{__name__}.{parser.parse_args().command}").run()
    return code
