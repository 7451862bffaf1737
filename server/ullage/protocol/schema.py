"""The protocol as JSON Schema: `python -m ullage.protocol.schema > docs/protocol.schema.json`."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from ullage.protocol.base import PROTOCOL_VERSION, Message
from ullage.protocol.methods import METHODS, Notification, Request


class _WireSchema(GenerateJsonSchema):
    """Describes what `Message.to_wire` sends: an optional field is absent, never null."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        if schema.get("default") is None:
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)


def _messages(method: Request[Any, Any] | Notification[Any]) -> dict[str, type[Message]]:
    if isinstance(method, Request):
        return {"params": method.params, "result": method.result}
    return {"params": method.params}


def protocol_schema() -> dict[str, Any]:
    """Every message under `$defs`, and under `methods` the table that refers to them."""
    models = dict.fromkeys(model for method in METHODS for model in _messages(method).values())
    references, definitions = models_json_schema(
        [(model, "validation") for model in models], schema_generator=_WireSchema
    )
    return {
        "$schema": _WireSchema.schema_dialect,
        "title": "The ullage protocol",
        "version": PROTOCOL_VERSION,
        "methods": {
            method.name: {
                "kind": "request" if isinstance(method, Request) else "notification",
                "sender": method.sender,
                "description": method.purpose,
                **{
                    part: references[model, "validation"]
                    for part, model in _messages(method).items()
                },
            }
            for method in METHODS
        },
        **definitions,
    }


if __name__ == "__main__":
    print(json.dumps(protocol_schema(), indent=2))
