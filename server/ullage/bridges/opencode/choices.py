"""A chat's model, mode and effort. OpenCode is told all three with each prompt."""

from collections.abc import Iterator, Mapping

from ullage.bridges.opencode.catalog import DEFAULT_EFFORT, Catalog, model_fields
from ullage.bridges.rpc import Json
from ullage.domain.errors import AgentError
from ullage.domain.events import Event, Offered, Setting


class Choices:
    def __init__(self, catalog: Catalog) -> None:
        self.usual_model = catalog.default_model
        """The session's, or the configured one. None where only a first request will tell."""
        self._catalog = catalog
        self._model: str | None = None
        self._default_agent = self._mode = catalog.mode_choices()[0].id
        self._effort: str | None = None
        self._offered: tuple[str | None, str, str] | None = None
        self._answering: str | None = None

    @property
    def asking(self) -> bool:
        return self._mode in self._catalog.agents

    @property
    def agent(self) -> str:
        return self._mode if self.asking else self._default_agent

    @property
    def model(self) -> str | None:
        return self._model or self._catalog.agents[self.agent].model or self.usual_model

    def restore(self, chosen: Mapping[Setting, str]) -> None:
        for setting in ("model", "mode"):
            if setting in chosen:
                self.choose(setting, chosen[setting])
        self._effort = chosen.get("effort")

    def _can_take_effort(self, effort: str) -> bool:
        return any(choice.id == effort for choice in self._catalog.effort_choices(self.model))

    def choose(self, setting: Setting, value: str) -> None:
        match setting:
            case "model":
                self._model = self._catalog.find_model(value)
            case "mode" if any(choice.id == value for choice in self._catalog.mode_choices()):
                self._mode = value
            case "effort" if self._can_take_effort(value):
                self._effort = value
            case _:
                raise AgentError(f"OpenCode has no {setting} `{value}`. Choose another.")

    def fields(self) -> Json:
        """Their part of a prompt."""
        fields: Json = {"agent": self.agent}
        if self.model:
            fields["model"] = model_fields(self.model)
        if self._effort and self._effort != DEFAULT_EFFORT and self._can_take_effort(self._effort):
            fields["variant"] = self._effort
        return fields

    def report(self, answering: str | None) -> Iterator[Event]:
        """What has changed. A command may have a model other than the chat's answer it."""
        self.usual_model = self.usual_model or answering
        if answering and answering != self._answering:
            self._answering = answering
            yield from self._catalog.limits(answering)
        effort = self.fields().get("variant", DEFAULT_EFFORT)
        if self._offered != (self.model, self._mode, effort):
            self._offered = (self.model, self._mode, effort)
            yield Offered("model", self._catalog.model_choices(), self.model)
            yield Offered("mode", self._catalog.mode_choices(), self._mode)
            yield Offered("effort", self._catalog.effort_choices(self.model), effort)
