"""Which providers exist, whether they can run, and which bridge runs them."""

import os
import shutil
import sys
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from anyio import to_thread

from ullage.bridges.interface import Connect
from ullage.domain.errors import UllageError
from ullage.settings import ProviderSettings, Settings


@dataclass(frozen=True, slots=True)
class _Kind:
    title: str
    module: str
    executable: str | None = None
    install: str | None = None
    note: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None


def _bundled_claude() -> str:
    """Found without importing the SDK, which is slow. Its source release has no binary."""
    spec = find_spec("claude_agent_sdk")
    name = "claude.exe" if sys.platform == "win32" else "claude"
    bundled = Path(spec.origin).with_name("_bundled") / name if spec and spec.origin else None
    return str(bundled) if bundled and bundled.exists() else "claude"


_DECIDES = "Decides for itself which commands need your permission."
_CHAT_ONLY = "Chat only: it runs no tools."
_BUILT_IN = {
    "claude": _Kind("Claude", "claude.bridge", _bundled_claude(), "pip install claude-agent-sdk"),
    "codex": _Kind("Codex", "codex.bridge", "codex", "npm install -g @openai/codex"),
    "opencode": _Kind("OpenCode", "opencode.bridge", "opencode", "npm install -g opencode-ai"),
    "pi": _Kind("Pi", "pi.bridge", "pi", "npm install -g @earendil-works/pi-coding-agent"),
    "grok": _Kind("Grok", "acp.grok", "grok", "npm install -g @xai-official/grok", _DECIDES),
    "hermes": _Kind("Hermes", "acp.hermes", "hermes", "pipx install 'hermes-agent[acp]'", _DECIDES),
    "crewcoder": _Kind("CrewCoder", "acp.crewcoder", "crewcoder", note=_DECIDES),
    "ollama": _Kind("Ollama", "http.ollama", note=_CHAT_ONLY, base_url="http://127.0.0.1:11434"),
    "openrouter": _Kind(
        "OpenRouter",
        "http.openrouter",
        note=_CHAT_ONLY,
        base_url="https://openrouter.ai/api/v1",
        api_key_env="OPENROUTER_API_KEY",
    ),
}
_CUSTOM = {
    "acp": _Kind("", "acp.bridge", note=_DECIDES),
    "openai": _Kind("", "http.openai", note=_CHAT_ONLY),
    "ollama": _Kind("", "http.ollama", note=_CHAT_ONLY),
}


@dataclass(frozen=True, slots=True)
class Provider:
    id: str
    settings: ProviderSettings
    """With the built-in defaults filled in."""
    _kind: _Kind | None

    @property
    def title(self) -> str:
        return self.settings.title or (self._kind and self._kind.title) or self.id

    @property
    def note(self) -> str | None:
        return self._kind.note if self._kind else None

    @property
    def runs_locally(self) -> bool:
        return self._kind is not None and not self._kind.module.startswith("http.")

    def environment(self) -> dict[str, str]:
        return {**os.environ, **self.settings.env}

    def command(self) -> tuple[str, ...]:
        """Empty when there is nothing to run, or it is not installed."""
        if not self.runs_locally or not self.settings.command:
            return ()
        name, *arguments = self.settings.command
        found = shutil.which(os.path.expanduser(name), path=self.environment().get("PATH"))  # noqa: PTH111
        return (str(Path(found).absolute()), *arguments) if found else ()

    def problem(self) -> str | None:
        table = f"providers.{self.id}"
        if self._kind is None:
            return f"`{self.id}` is not built in. Set `{table}.kind` to acp, openai or ollama."
        if not self.runs_locally:
            key = self.settings.api_key_env
            if not self.settings.base_url:
                return f"Set `{table}.baseUrl`."
            return (
                f"Set {key} in the environment."
                if key and not self.environment().get(key)
                else None
            )
        if not self.settings.command:
            return f"Set `{table}.command`."
        if self.command():
            return None
        install = f"Install it with `{self._kind.install}`" if self._kind.install else "Install it"
        return f"`{self.settings.command[0]}` was not found. {install}, or set `{table}.command`."

    def require(self) -> None:
        if problem := self.problem():
            raise UllageError("unavailable", f"{self.title} cannot start. {problem}")

    async def load(self) -> Connect:
        """Import the bridge on first use, off the loop: some take half a second."""
        self.require()
        assert self._kind is not None
        name = f"ullage.bridges.{self._kind.module}"
        connect: Connect = (await to_thread.run_sync(import_module, name)).connect
        return connect


def providers(settings: Settings) -> list[Provider]:
    return [find_provider(settings, name) for name in {**_BUILT_IN, **settings.providers}]


def find_provider(settings: Settings, name: str) -> Provider:
    if name not in _BUILT_IN and name not in settings.providers:
        known = ", ".join({**_BUILT_IN, **settings.providers})
        raise UllageError("unknownProvider", f"There is no provider `{name}`. Choose from {known}.")
    own = settings.providers.get(name, ProviderSettings())
    kind = _CUSTOM[own.kind] if own.kind else _BUILT_IN.get(name)
    if kind is None:
        return Provider(name, own, None)
    defaults = {
        "command": own.command or ([kind.executable] if kind.executable else None),
        "base_url": own.base_url or kind.base_url,
        "api_key_env": own.api_key_env or kind.api_key_env,
    }
    return Provider(name, own.model_copy(update=defaults), kind)


def provider_title(settings: Settings, name: str) -> str:
    """A stored chat may name a provider that the settings no longer have."""
    try:
        return find_provider(settings, name).title
    except UllageError:
        return name
