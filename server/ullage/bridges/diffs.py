"""Unified diffs, for agents that describe an edit as old and new text."""

import difflib
import math
from pathlib import Path


def present_text(path: str, largest_bytes: float = math.inf) -> str:
    """What an edit would replace. Empty for a file that is missing, unreadable or too large."""
    file = Path(path)
    try:
        is_wanted = file.is_file() and file.stat().st_size <= largest_bytes
        return file.read_text(encoding="utf-8-sig", errors="replace") if is_wanted else ""
    except OSError:
        return ""


def unified_diff(path: str, old: str, new: str) -> str:
    before, after = (text.removesuffix("\n").split("\n") if text else [] for text in (old, new))
    return "\n".join(difflib.unified_diff(before, after, path, path, lineterm=""))
