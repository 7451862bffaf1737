"""Model, mode and effort: by config options, or by the older `models` and `modes`."""

from collections.abc import Iterator
from dataclasses import replace

from ullage.bridges.rpc import Json
from ullage.domain.events import Choice, Offered, Setting

_CATEGORIES: dict[str, Setting] = {"model": "model", "mode": "mode", "thought_level": "effort"}
_OLDER: dict[Setting, tuple[str, str]] = {
    "model": ("session/set_model", "modelId"),
    "mode": ("session/set_mode", "modeId"),
}
_ASKING_MODE = "default"
_CAUTIOUS_MODES = (_ASKING_MODE, "ask", "plan", "read-only")


class Options:
    def __init__(self) -> None:
        self.offers: dict[Setting, Offered] = {}
        self._config_ids: dict[Setting, str] = {}

    def read(self, state: Json) -> None:
        """Take in a session's opening result, or anything else that holds `configOptions`."""
        if models := state.get("models"):
            choices = (_choice(each, "modelId") for each in models["availableModels"])
            self.offers["model"] = Offered("model", tuple(choices), models.get("currentModelId"))
        if modes := state.get("modes"):
            choices = (_choice(each, "id") for each in modes["availableModes"])
            self.offers["mode"] = Offered("mode", tuple(choices), modes.get("currentModeId"))
        if options := state.get("configOptions"):
            self._read_config(options)

    def current(self, setting: Setting) -> str | None:
        return self.offers[setting].current if setting in self.offers else None

    def has(self, setting: Setting, value: str) -> bool:
        return any(choice.id == value for choice in self._offer(setting).choices)

    def choose(self, setting: Setting, value: str | None) -> None:
        self.offers[setting] = replace(self._offer(setting), current=value)

    def asking_mode(self) -> str | None:
        """The mode to start in, where the agent's own choice would act without asking."""
        is_cautious = self.current("mode") in _CAUTIOUS_MODES
        return _ASKING_MODE if not is_cautious and self.has("mode", _ASKING_MODE) else None

    def request(self, setting: Setting, value: str) -> tuple[str, Json] | None:
        """The method and params that change a setting, if the agent has the setting."""
        if setting in self._config_ids:
            params = {"configId": self._config_ids[setting], "value": value}
            return "session/set_config_option", params
        if setting in self.offers and setting in _OLDER:
            method, key = _OLDER[setting]
            return method, {key: value}
        return None

    def _offer(self, setting: Setting) -> Offered:
        return self.offers.get(setting) or Offered(setting, ())

    def _read_config(self, options: list[Json]) -> None:
        windows = {choice.id: choice.window for choice in self._offer("model").choices}
        # The list is whole, so a setting that it leaves out is gone, as effort is for some models.
        self.offers |= {setting: Offered(setting, ()) for setting in self._config_ids}
        self._config_ids = {}
        for option in options:
            setting = _CATEGORIES.get(option.get("category") or option["id"])
            if setting is None or setting in self._config_ids or "options" not in option:
                continue
            choices = (
                replace(_choice(each, "value"), window=windows.get(each["value"]))
                for each in _ungrouped(option["options"])
            )
            self.offers[setting] = Offered(setting, tuple(choices), option.get("currentValue"))
            self._config_ids[setting] = option["id"]


def _choice(entry: Json, key: str) -> Choice:
    window = (entry.get("_meta") or {}).get("totalContextTokens")
    return Choice(entry[key], entry.get("name") or entry[key], entry.get("description"), window)


def _ungrouped(entries: list[Json]) -> Iterator[Json]:
    for entry in entries:
        yield from entry.get("options", [entry])
