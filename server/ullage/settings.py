"""The user's settings: `config.toml`, overridden key by key by the client."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError
from pydantic.alias_generators import to_camel

from ullage.domain.errors import UllageError


class _Table(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, extra="forbid", frozen=True, strict=True, defer_build=True
    )


class ProviderSettings(_Table):
    kind: Literal["acp", "openai", "ollama"] | None = None
    title: str | None = None
    command: Annotated[list[str], Field(min_length=1)] | None = None
    env: dict[str, str] = {}
    model: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    windows: dict[str, PositiveInt] = {}


class SentinelSettings(_Table):
    thresholds: list[Annotated[int, Field(ge=1, le=100)]] = [80, 90]


class HandoffSettings(_Table):
    review: bool = False


class Timeouts(_Table):
    """In seconds."""

    start: PositiveFloat = 120
    silence: PositiveFloat = 30
    stop: PositiveFloat = 5
    compaction: PositiveFloat = 600
    idle: PositiveFloat = 900


class Settings(_Table):
    providers: dict[str, ProviderSettings] = {}
    sentinel: SentinelSettings = Field(default_factory=SentinelSettings)
    handoff: HandoffSettings = Field(default_factory=HandoffSettings)
    timeouts: Timeouts = Field(default_factory=Timeouts)


def config_file() -> Path:
    return platformdirs.user_config_path("ullage", appauthor=False) / "config.toml"


def skills_folder() -> Path:
    return config_file().with_name("skills")


def state_folder() -> Path:
    moved = os.environ.get("ULLAGE_STATE_DIR")
    return Path(moved) if moved else platformdirs.user_state_path("ullage", appauthor=False)


def load_settings(overrides: Mapping[str, Any]) -> Settings:
    path = config_file()
    try:
        saved = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        saved = {}
    except UnicodeDecodeError as error:
        raise UllageError("invalidSettings", f"{path} is not UTF-8. Save it as UTF-8.") from error
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise UllageError("invalidSettings", f"Cannot read {path}: {error}") from error
    _validate(saved, str(path))
    return _validate(_overlay(saved, overrides), "the editor's ullage settings")


def _overlay(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in overrides.items():
        if isinstance(value, dict) and isinstance(below := merged.get(key, {}), dict):
            merged[key] = _overlay(below, value)
        # Lua sends an empty table as [], which is a value only for the list of thresholds.
        elif value is not None and (value != [] or key == "thresholds"):
            merged[key] = value
    return merged


def _validate(values: Mapping[str, Any], origin: str) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise UllageError("invalidSettings", f"In {origin}: {name_problems(error)}") from error


def name_problems(error: ValidationError) -> str:
    """Name each bad key, and never its value, which may be a secret or a chat's text."""
    return "; ".join(
        f"`{'.'.join(map(str, problem['loc']))}`: "
        + ("unknown key" if problem["type"] == "extra_forbidden" else problem["msg"])
        for problem in error.errors()[:5]
    )
