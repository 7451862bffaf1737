"""What an OpenCode server offers. Its replies also hold API keys, which go no further than here."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

from ullage.bridges.rpc import Json
from ullage.domain.errors import AgentError
from ullage.domain.events import (
    BudgetReported,
    Choice,
    Command,
    Event,
    ModelResolved,
    Policy,
    WindowReported,
)

UNASKED = Choice("auto", "Never ask", "The default agent, with only OpenCode's own permissions")
DEFAULT_EFFORT = "default"


@dataclass(frozen=True, slots=True)
class Model:
    label: str
    provider: str
    window: int | None
    budget: int | None
    efforts: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Agent:
    description: str | None
    model: str | None
    rules: tuple[Json, ...]
    is_mode: bool
    is_subagent: bool


@dataclass(frozen=True, slots=True)
class Catalog:
    models: Mapping[str, Model]
    agents: Mapping[str, Agent]
    """The default agent comes first."""
    commands: tuple[Command, ...]
    default_model: str | None
    policy: Policy

    @classmethod
    def read(cls, config: Json, providers: Json, agents: list[Json], commands: list[Json]) -> Self:
        models = {
            f"{provider['id']}/{name}": _model(provider, model)
            for provider in providers["providers"]
            for name, model in provider["models"].items()
        }
        enabled = (config.get("compaction") or {}).get("auto")
        source = "OpenCode's default" if enabled is None else "OpenCode's configuration"
        return cls(
            models,
            {agent["name"]: _agent(agent) for agent in agents},
            tuple(Command(command["name"], command.get("description")) for command in commands),
            config.get("model"),
            Policy(enabled is not False, source),
        )

    def find_model(self, name: str) -> str:
        alike = (each for each in self.models if each.partition("/")[2] == name)
        if found := name if name in self.models else next(alike, None):
            return found
        raise AgentError(f"OpenCode has no model `{name}`. Choose one from `opencode models`.")

    def limits(self, name: str) -> Iterator[Event]:
        yield ModelResolved(name)
        if (model := self.models.get(name)) and model.window:
            yield WindowReported(model.window, "catalog")
        if model and model.budget:
            yield BudgetReported(model.budget)
        yield self.policy

    def model_choices(self) -> tuple[Choice, ...]:
        return tuple(
            Choice(name, model.label, model.provider, model.budget or model.window)
            for name, model in self.models.items()
        )

    def mode_choices(self) -> tuple[Choice, ...]:
        agents = tuple(
            Choice(name, name.capitalize(), agent.description)
            for name, agent in self.agents.items()
            if agent.is_mode
        )
        return agents if UNASKED.id in self.agents else (*agents, UNASKED)

    def effort_choices(self, name: str | None) -> tuple[Choice, ...]:
        model = self.models.get(name or "")
        efforts = (DEFAULT_EFFORT, *model.efforts) if model and model.efforts else ()
        return tuple(Choice(effort, effort.capitalize()) for effort in dict.fromkeys(efforts))


def model_name(holder: Json) -> str:
    """A session calls the model's id `id`; a message or an agent calls it `modelID`."""
    return f"{holder['providerID']}/{holder.get('modelID') or holder['id']}"


def model_fields(name: str) -> Json:
    provider, _, model = name.partition("/")
    return {"providerID": provider, "modelID": model}


def _model(provider: Json, model: Json) -> Model:
    window, budget = model["limit"]["context"], model["limit"].get("input")
    return Model(
        model["name"],
        provider["name"],
        window or None,
        budget if budget and budget != window else None,
        tuple(model.get("variants") or ()),
    )


def _agent(agent: Json) -> Agent:
    is_shown = not agent.get("hidden")
    return Agent(
        agent.get("description"),
        model_name(agent["model"]) if agent.get("model") else None,
        tuple(agent["permission"]),
        is_mode=is_shown and agent["mode"] != "subagent",
        is_subagent=is_shown and agent["mode"] != "primary",
    )
