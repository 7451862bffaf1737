"""Bridges copy an agent's values into events. One of the wrong type must not reach the store."""

import logging
from functools import cache
from types import GenericAlias
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from ullage.domain.events import Event, TextDelta, TurnEnded

_log = logging.getLogger(__name__)
_CONFIG = ConfigDict(revalidate_instances="always", allow_inf_nan=False)


@cache
def _adapter(kind: type) -> TypeAdapter[tuple[Event]]:
    # A dataclass takes a configuration only from something that holds it.
    holder: Any = GenericAlias(tuple, kind)
    return TypeAdapter(holder, config=_CONFIG)


def vetted(event: Event) -> Event | None:
    """None for an event to skip. A turn's end is never skipped."""
    if type(event) is TextDelta and type(event.text) is str:
        return event
    try:
        return _adapter(type(event)).validate_python((event,))[0]  # type: ignore[arg-type]
    except ValidationError:
        _log.warning("Skipped a malformed %s", type(event).__name__)
    return TurnEnded(event.outcome, str(event.error)) if isinstance(event, TurnEnded) else None
