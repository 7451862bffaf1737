"""The look at the workspace that keeps prompts inert."""

import os
import re
from functools import cache
from pathlib import Path

_MENTION = re.compile(r"(?<!\w)@(?=(\S{1,1024}))")
_WORD_JOINER = "\u2060"


def disarm_mentions(text: str, cwd: Path) -> str:
    """Put an invisible joiner into each `@path` that an agent would replace with a file's text.

    ACP cannot mark text as literal. Only names of real files are touched, so code is left as it is.
    """

    @cache
    def names_a_file(word: str) -> bool:
        names = {word, word.partition(":")[0], word.rpartition(":")[0]}
        return any(name and os.path.exists(cwd / name) for name in names)  # noqa: PTH110

    return _MENTION.sub(lambda at: "@" + _WORD_JOINER * names_a_file(at[1]), text)
