"""Rewrites the reference part of the protocol page: `python -m ullage.protocol.reference FILE`."""

import sys
from pathlib import Path
from typing import Any

from ullage.protocol.schema import protocol_schema

_MARKER = "<!-- The rest is written by `make generate`. -->"


def with_reference(page: str) -> str:
    schema = protocol_schema()
    lines = [page.partition(_MARKER)[0] + _MARKER, "", "## Methods"]
    for sender, title in (("client", "Client to server"), ("server", "Server to client")):
        lines += ["", f"### {title}", "", "| Method | Params | Result | |", "|---|---|---|---|"]
        for name, method in schema["methods"].items():
            if method["sender"] == sender:
                result = _type(method["result"]) if "result" in method else "notification"
                lines.append(_row(f"`{name}`", _type(method["params"]), result, _about(method)))
    lines += ["", "## Messages", "", "A field marked `?` can be absent."]
    for name, message in schema["$defs"].items():
        lines += ["", f"### {name}", *(["", _about(message)] if _about(message) else [])]
        if message["properties"]:
            lines += ["", "| Field | Type | |", "|---|---|---|"]
        for field, shape in message["properties"].items():
            optional = "" if field in message.get("required", ()) else "?"
            lines.append(_row(f"`{field}{optional}`", _type(shape), _about(shape)))
    return "\n".join(lines) + "\n"


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _about(shape: dict[str, Any]) -> str:
    return " ".join(shape.get("description", "").split())


def _type(shape: dict[str, Any]) -> str:
    if "$ref" in shape:
        name = shape["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if "enum" in shape:
        return ", ".join(f"`{value}`" for value in shape["enum"])
    return f"list of {_type(shape['items'])}" if "items" in shape else str(shape["type"])


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(with_reference(path.read_text(encoding="utf-8")), encoding="utf-8")
