"""Why a model refused, where only the words of its error say so."""

import re

from ullage.domain.errors import cause_of_status
from ullage.domain.events import FailureCause

_STATUS = re.compile(r"(?:HTTP|status|code|API Error):? (\d{3})\b|\((\d{3})\)", re.IGNORECASE)
_WORDS: dict[FailureCause, str] = {
    "quota": r"rate.?limit|quota|usage limit|credit balance|out of credits",
    "login": r"authentication|unauthori[sz]ed|invalid.api.key|not logged in",
    "overflow": r"context.length.exceeded|exceeds?.(the.)?(\w+.)?context|maximum context"
    r"|(prompt|input) (is )?too long",
}


def cause_of(text: str, status: int | None = None) -> FailureCause | None:
    if status is None and (quoted := _STATUS.search(text)):
        status = int(quoted[1] or quoted[2])
    by_words = (cause for cause, words in _WORDS.items() if re.search(words, text, re.IGNORECASE))
    return cause_of_status(status) or next(by_words, None)
