"""Keeps the keys in an agent's environment out of the thread, and so out of the store."""

import re
from collections.abc import Mapping
from dataclasses import replace

from ullage.domain.events import CompactionFailed, Event, Notice, ToolUpdate, TurnEnded, Waiting

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
# A shorter value is a placeholder or a switch, and would match ordinary words.
_SHORTEST = 12


class Keys:
    def __init__(self, environment: Mapping[str, str], named: str | None) -> None:
        self._names = {
            value.strip(): name
            for name, value in environment.items()
            if (name == named or _SECRET_NAME.search(name)) and len(value.strip()) >= _SHORTEST
        }

    def hide(self, text: str) -> str:
        for value, name in self._names.items():
            text = text.replace(value, f"[{name}]")
        return text

    def hide_in(self, event: Event) -> Event:
        """Programs print keys: in their errors, and when a tool lists the environment."""
        match event:
            case ToolUpdate(output=str(output)):
                return replace(event, output=self.hide(output))
            case TurnEnded(error=str(error)):
                return replace(event, error=self.hide(error))
            case Notice() | Waiting():
                return replace(event, text=self.hide(event.text))
            case CompactionFailed():
                return replace(event, reason=self.hide(event.reason))
        return event
