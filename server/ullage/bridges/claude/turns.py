"""Tells our turns from those that Claude starts by itself, and ends each exactly once."""

from dataclasses import dataclass
from typing import Literal

from ullage.bridges.claude import endings
from ullage.bridges.rpc import Json
from ullage.domain.events import CompactionFailed, Event, Notice, TurnEnded


@dataclass
class Turn:
    kind: Literal["prompt", "compaction", "unprompted"]
    uuid: str | None = None
    """Of the message that we sent."""
    stopping: bool = False
    settled: bool = False
    """A compaction has reported its boundary or its failure."""
    compacted: bool = False

    def is_ended_by(self, result: Json) -> bool:
        """A prompt can cross with a turn of Claude's own, whose result then comes first."""
        if self.uuid is None:
            return True
        if answered := result.get("user_message_uuids"):
            return self.uuid in answered
        return (result.get("origin") or {}).get("kind") in (None, "human")

    def close(self, result: Json, error_kind: str | None) -> tuple[list[Event], TurnEnded]:
        ending = endings.ending(result, error_kind)
        said = result.get("result") or ""
        if self.kind == "compaction" and not self.compacted:
            # A failed, stopped or empty compaction still has a result that says "success".
            if self.stopping:
                return [], TurnEnded("cancelled")
            reason = ending.error or said.removeprefix("Error: ") or "Claude did not compact."
            failure = TurnEnded("failed", reason, ending.cause)
            return [] if self.settled else [CompactionFailed(reason)], failure
        if self.stopping and ending.outcome == "failed":
            return [], TurnEnded("cancelled")
        # A slash command that needs no model, or a hook that blocks the prompt, says so only here.
        local = self.kind == "prompt" and not self.used_model(result)
        return [Notice(said)] if local and said else [], ending

    def used_model(self, result: Json) -> bool:
        """Whether a request was at least attempted, with the prompt added to the context."""
        return self.kind != "compaction" and bool(result.get("num_turns") or result.get("is_error"))
