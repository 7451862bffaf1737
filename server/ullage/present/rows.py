"""The panel's building block."""

from typing import Any

from ullage.present.numbers import about, exact, short
from ullage.protocol.usage import Icon, Row


def token_row(
    name: str, icon: Icon, label: str, tokens: int, estimated: bool = False, **more: Any
) -> Row:
    mark = about(estimated)
    return Row(
        id=name,
        icon=icon,
        label=label,
        value=mark + short(tokens),
        exact=mark + exact(tokens),
        tokens=tokens,
        **more,
    )


def milliseconds(seconds: float | None) -> int | None:
    return None if seconds is None else int(seconds * 1000)
