import json
from pathlib import Path
from typing import get_args

from ullage.domain.errors import Code
from ullage.protocol.methods import METHODS
from ullage.protocol.reference import with_reference
from ullage.protocol.schema import protocol_schema

PUBLISHED = Path(__file__).parents[2] / "docs" / "protocol.schema.json"


def test_the_published_schema_is_that_of_the_models():
    assert json.loads(PUBLISHED.read_text()) == protocol_schema(), "Run `make generate`."


def test_the_protocol_page_is_that_of_the_models_and_names_every_error_code():
    page = PUBLISHED.with_name("protocol.md").read_text()
    assert page == with_reference(page), "Run `make generate`."
    assert [code for code in get_args(Code) if f"| `{code}` |" not in page] == []


def test_every_method_refers_to_its_messages():
    schema = protocol_schema()
    assert list(schema["methods"]) == [method.name for method in METHODS]
    assert schema["methods"]["ullage/ask"] | {"description": ""} == {
        "kind": "request",
        "sender": "server",
        "description": "",
        "params": {"$ref": "#/$defs/AskParams"},
        "result": {"$ref": "#/$defs/AskResult"},
    }
    assert "result" not in schema["methods"]["ullage/usage"]


def test_an_optional_field_is_absent_and_never_null():
    definitions = protocol_schema()["$defs"]
    assert "null" not in json.dumps(
        [
            {key: value for key, value in field.items() if key != "description"}
            for definition in definitions.values()
            for field in definition.get("properties", {}).values()
        ]
    )
    assert definitions["Meter"]["properties"]["window"] == {"type": "integer"}
    assert "window" not in definitions["Meter"]["required"]
    assert "windowSource" in definitions["Meter"]["properties"]
