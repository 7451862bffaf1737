"""Codex's models, efforts, modes and skills, and the parameters that put a choice in force."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ullage.bridges.codex.limits import Limits
from ullage.bridges.interface import SUMMARISER_PROMPT
from ullage.bridges.rpc import Json
from ullage.domain.errors import AgentError
from ullage.domain.events import Choice, Command, CommandsOffered, Offered, Setting


@dataclass(frozen=True, slots=True)
class _Mode:
    choice: Choice
    approval: str | Json
    sandbox: str


_MODES = (
    _Mode(Choice("ask", "Ask", "Asks before commands and edits"), "untrusted", "workspace-write"),
    _Mode(
        Choice("auto", "Auto", "Works in the workspace, and asks before leaving its sandbox"),
        "on-request",
        "workspace-write",
    ),
    _Mode(
        Choice("read-only", "Read only", "Reads freely, and asks before changing anything"),
        "on-request",
        "read-only",
    ),
    _Mode(Choice("plan", "Plan", "Asks questions and proposes a plan"), "on-request", "read-only"),
    _Mode(
        Choice("full-access", "Full access", "Runs everything without a sandbox or asking"),
        "never",
        "danger-full-access",
    ),
)
_CONFIGURED = Choice("configured", "Your Codex settings", "As Codex's configuration has it")
_UNUSED_FEATURES = (
    *("shell_tool", "unified_exec", "view_image", "multi_agent", "apps", "plugins", "goals"),
    *("hooks", "image_generation", "sleep_tool", "tool_suggest", "model_catalog_lookup"),
)


class Options:
    def __init__(
        self, config: Json, models: list[Json], limits: Limits, chosen: Mapping[Setting, str]
    ) -> None:
        self.chosen = dict(chosen)
        self._config = config
        self._models = {row["model"]: row for row in models}
        self._limits = limits
        self._modes = {mode.choice.id: mode for mode in _MODES}
        if approval := config.get("approval_policy"):
            sandbox = config.get("sandbox_mode") or "workspace-write"
            self._modes[_CONFIGURED.id] = _Mode(_CONFIGURED, approval, sandbox)

    def choose(self, setting: Setting, value: str) -> None:
        if setting == "mode" and value not in self._modes:
            raise AgentError(f"Codex has no mode `{value}`. Choose from {', '.join(self._modes)}.")
        self.chosen[setting] = value

    def turn_params(self, model: str) -> Json:
        """Sent with every turn. Given at a thread's start, a writable sandbox would make Codex
        record the folder as trusted in the user's configuration."""
        mode, effort = self._mode(), self._effort(model)
        params: Json = {"model": model, "effort": effort, "approvalPolicy": mode.approval}
        if "mode" in self.chosen:
            params["collaborationMode"] = {
                "mode": "plan" if mode.choice.id == "plan" else "default",
                "settings": {"model": model, "reasoning_effort": effort},
            }
        own = any(map(self._config.get, ("approval_policy", "sandbox_mode", "default_permissions")))
        if "mode" in self.chosen or not own:
            params["sandboxPolicy"] = self._sandbox(mode)
        return params

    def summariser_params(self) -> Json:
        """No setting takes away every tool, so the sandbox stays read-only."""
        config = {
            "web_search": "disabled",
            "project_doc_max_bytes": 0,
            "agents.enabled": False,
            "skills.include_instructions": False,
            "tools.experimental_request_user_input.enabled": False,
            "mcp_servers": {
                name: {"enabled": False} for name in self._config.get("mcp_servers", ())
            },
            **{f"features.{name}": False for name in _UNUSED_FEATURES},
        }
        return {
            "ephemeral": True,
            "sandbox": "read-only",
            "approvalPolicy": "never",
            "baseInstructions": SUMMARISER_PROMPT,
            "config": config,
        }

    def offers(self, model: str) -> Iterator[Offered]:
        models = {
            name: Choice(name, row["displayName"], row["description"], self._limits.budget(name))
            for name, row in self._models.items()
        }
        models.setdefault(model, Choice(model, model))
        yield Offered("model", tuple(models.values()), model)
        yield Offered("effort", self._efforts(model), self._effort(model))
        modes = tuple(mode.choice for mode in self._modes.values())
        yield Offered("mode", modes, self._mode().choice.id)

    def _mode(self) -> _Mode:
        default = self._modes.get(_CONFIGURED.id) or self._modes["ask"]
        return self._modes.get(self.chosen.get("mode", ""), default)

    def _sandbox(self, mode: _Mode) -> Json:
        if mode.sandbox != "workspace-write":
            return {"type": "readOnly" if mode.sandbox == "read-only" else "dangerFullAccess"}
        own = self._config.get("sandbox_workspace_write") or {}
        return {
            "type": "workspaceWrite",
            "writableRoots": own.get("writable_roots") or [],
            "networkAccess": bool(own.get("network_access")),
            "excludeSlashTmp": bool(own.get("exclude_slash_tmp")),
            "excludeTmpdirEnvVar": bool(own.get("exclude_tmpdir_env_var")),
        }

    def _efforts(self, model: str) -> tuple[Choice, ...]:
        rows = self._models.get(model, {}).get("supportedReasoningEfforts") or ()
        levels = ((row["reasoningEffort"], row.get("description")) for row in rows)
        return tuple(Choice(level, level.capitalize(), about) for level, about in levels)

    def _effort(self, model: str) -> str | None:
        """An effort outlives a model switch in Codex, also where the new model lacks it."""
        levels = [choice.id for choice in self._efforts(model)]
        wanted = (
            self.chosen.get("effort"),
            self._config.get("model_reasoning_effort"),
            self._models.get(model, {}).get("defaultReasoningEffort"),
        )
        return next((level for level in wanted if level and (level in levels or not levels)), None)


def skill_commands(listing: Json) -> CommandsOffered:
    skills = (skill for folder in listing.get("data") or () for skill in folder["skills"])
    return CommandsOffered(
        tuple(
            Command(skill["name"], skill.get("shortDescription") or skill.get("description"))
            for skill in skills
            if skill.get("enabled", True)
        )
    )
