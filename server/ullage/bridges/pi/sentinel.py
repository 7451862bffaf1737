"""Our sentinel lines beside those of a user's own context-sentinel extension."""

import re
from dataclasses import asdict

from ullage.bridges.rpc import Json
from ullage.bridges.splices import Splice, Splices

_TIER = re.compile(r"(\d+)%")


class RequestEditor:
    """Lets the model read each tier once a cycle, from whichever of the two said it first."""

    def __init__(self) -> None:
        self._splices = Splices()

    def edit(self, request: Json, cycle: int, line: str | None) -> Json:
        # Pi carries its newest messages through a compaction, and such a line with them.
        fresh = [note for note in request["notes"] if note["at"] > request.get("compactedAt", 0)]
        if line and _tier(line) in {_tier(note["text"]) for note in fresh}:
            line = None
        ours: list[Splice] = self._splices.for_request(cycle, request["last"], line)
        said = {_tier(splice.text) for splice in ours}
        hidden = [
            note["name"]
            for note in request["notes"]
            if note not in fresh or _tier(note["text"]) in said
        ]
        return {"add": [asdict(splice) for splice in ours], "hide": hidden}


def _tier(line: str) -> str:
    return found[1] if (found := _TIER.search(line)) else line
