"""Turns what the user attached into text for the model."""

import html
import re
from collections.abc import Sequence
from pathlib import Path

from ullage.bridges.calls import shown_path
from ullage.domain.errors import UllageError
from ullage.domain.transcript import Attached
from ullage.protocol.requests import Attachment

MAX_PROMPT_BYTES = 8 << 20
_CLOSING = re.compile(r"<(?=/\s{0,8}attachment)", re.IGNORECASE)


def gather(text: str, attachments: Sequence[Attachment], folder: Path) -> tuple[Attached, ...]:
    """Raises if the prompt is empty or, with its attachments, too large."""
    if not text.strip() and not attachments:
        raise UllageError("invalidParams", "`text` is empty.")
    left = _spend(MAX_PROMPT_BYTES, len(text.encode()))
    gathered = []
    for attachment in attachments:
        gathered.append(_render(attachment, folder, left))
        left = _spend(left, len(gathered[-1].text.encode()))
    return tuple(gathered)


def _spend(left: int, size: int) -> int:
    if size > left:
        limit = MAX_PROMPT_BYTES >> 20
        raise UllageError("tooLarge", f"The prompt and its attachments are over {limit} MB.")
    return left - size


def _render(attachment: Attachment, folder: Path, left: int) -> Attached:
    path = folder / attachment.path if attachment.path else None
    name = shown_path(str(path), folder) if path else ""
    first, last = attachment.start_line, attachment.end_line or attachment.start_line
    lines = (f"{first}" if first == last else f"{first}-{last}") if first else ""
    if attachment.diagnostics is not None:
        body = "\n".join(
            f"{name}:{each.line}: {each.severity}: {each.message}"
            + (f" ({each.source})" if each.source else "")
            for each in attachment.diagnostics
        )
    elif attachment.text is not None:
        body = attachment.text
    elif path:
        body = _read(path, left)
        if first:
            body = "\n".join(body.split("\n")[first - 1 : last])
    else:
        raise UllageError("invalidParams", "An attachment needs `text`, `path` or `diagnostics`.")
    facts = {"kind": attachment.kind, "path": name, "lines": lines}
    tag = " ".join(f'{key}="{html.escape(value)}"' for key, value in facts.items() if value)
    label = ":".join(filter(None, (name, lines))) or attachment.kind
    if name and attachment.kind in ("diagnostics", "skill"):
        label = f"{attachment.kind}: {label}"
    return Attached(label, f"<attachment {tag}>\n{_CLOSING.sub('&lt;', body)}\n</attachment>")


def _read(path: Path, left: int) -> str:
    try:
        if not path.is_file():
            raise UllageError("invalidParams", f"Cannot attach {path}: there is no such file.")
        _spend(left, path.stat().st_size)
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UllageError(
            "invalidParams", f"Cannot attach {path}: it is not UTF-8 text."
        ) from error
    except (OSError, ValueError) as error:
        raise UllageError("invalidParams", f"Cannot attach {path}: {error}") from error
