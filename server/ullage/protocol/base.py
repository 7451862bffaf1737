"""The conventions that every message shares."""

from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

PROTOCOL_VERSION = 1


class Message(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        frozen=True,
        use_attribute_docstrings=True,
        # Start-up pays only for the messages that it uses.
        defer_build=True,
    )

    def to_wire(self) -> dict[str, Any]:
        """Absent values are left out, because Neovim decodes null as a truthy value."""
        return self.model_dump(by_alias=True, exclude_none=True)


class Empty(Message):
    """An object with no fields."""
