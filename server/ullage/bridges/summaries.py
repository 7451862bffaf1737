"""A summary, out of the tags that models put around one."""

import re

# Anchored, because a summary may itself quote a `<summary>` element.
_WRAPPED = re.compile(r"(?:\A|</analysis>\s*)<summary>(.*)</summary>\Z", re.DOTALL)


def bare_summary(reply: str) -> str:
    wrapped = _WRAPPED.search(reply.strip())
    return (wrapped[1] if wrapped else reply).strip()
