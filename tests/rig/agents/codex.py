from tests.rig.profile import Profile
from ullage.scripted import Shell

CONFIG = """\
model = "gpt-5.5"
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""


class Codex(Profile):
    """On gpt-5.5, the one model that it gives a plain shell tool."""

    needs = ("codex",)
    saved_sessions = (".codex/sessions",)
    window = 272_000
    budget = 258_400
    trigger = 244_800
    # A request is reported only when its tools have finished, too late for the one that follows.
    sentinel_lag = 1

    def configure(self, sandbox, model):
        sandbox.write(".codex/config.toml", CONFIG.format(url=model.url))
        return {}

    def guarded(self, command):
        escalation = {"sandbox_permissions": "require_escalated", "justification": "It writes."}
        return Shell(command, arguments=escalation)
