"""Unified diffs, for agents that describe an edit as old and new text."""

import difflib


def unified_diff(path: str, old: str, new: str) -> str:
    before, after = (text.removesuffix("\n").split("\n") if text else [] for text in (old, new))
    return "\n".join(difflib.unified_diff(before, after, path, path, lineterm=""))
