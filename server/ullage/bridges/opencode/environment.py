"""What ullage adds to OpenCode's environment. None of the user's files is touched."""

import json
from collections.abc import Mapping
from pathlib import Path

from ullage.bridges.interface import SUMMARISER_PROMPT
from ullage.bridges.rpc import MALFORMED
from ullage.domain.errors import AgentError

PLUGIN = Path(__file__).with_name("ullage.js")
SUMMARISER = "ullage-summariser"
USER = "opencode"

_CONFIG = "OPENCODE_CONFIG_CONTENT"
_RELAY = "ULLAGE_OPENCODE"


def server_environment(
    env: Mapping[str, str], password: str, relay_port: int, relay_secret: str
) -> dict[str, str]:
    """The plugin takes all of our variables out again, so that no tool inherits them."""
    ours = {
        "OPENCODE_SERVER_USERNAME": USER,
        "OPENCODE_SERVER_PASSWORD": password,
        _CONFIG: _configuration(env.get(_CONFIG) or "{}"),
        # Before it loads any plugin OpenCode installs a package that ours does not need. Offline,
        # npm's retries would hold up every start for over a minute.
        "npm_config_fetch_retries": "0",
    }
    restore = {name: env.get(name) for name in (*ours, _RELAY)}
    relay = {"port": relay_port, "secret": relay_secret, "restore": restore}
    return {**env, **ours, _RELAY: json.dumps(relay)}


def _configuration(theirs: str) -> str:
    summariser = {
        "mode": "primary",
        "hidden": True,
        "prompt": SUMMARISER_PROMPT,
        "permission": {"*": "deny"},
    }
    try:
        config = json.loads(theirs)
        config["plugin"] = [*config.get("plugin", ()), PLUGIN.as_uri()]
        config["agent"] = {**config.get("agent", {}), SUMMARISER: summariser}
    except MALFORMED:
        raise AgentError(f"{_CONFIG} must be a plain JSON object, with no comments.") from None
    return json.dumps(config, ensure_ascii=False)
