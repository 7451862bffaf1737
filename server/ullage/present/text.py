"""Keeps foreign text from acting on a terminal or hiding part of itself."""

import re

_ESCAPES = re.compile(
    r"\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\))"
)
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """For reading. It works on each character alone, so a stream can be cut anywhere."""
    return _CONTROLS.sub(lambda found: "" if found[0] == "\r" else "\ufffd", text)


def uncoloured(output: str) -> str:
    """For what programs print."""
    return plain(_ESCAPES.sub("", output))


def literal(text: str) -> str:
    """For approving: nothing is dropped, and what would not show is spelled out."""
    return _INVISIBLE.sub(lambda found: ascii(found[0])[1:-1], text)


def line(text: str) -> str:
    return plain(" ".join(text.split()))
