from tests.rig.profile import Profile


class Acp(Profile):
    """An agent that ullage knows nothing about: Claude behind its ACP adapter."""

    needs = ("claude-agent-acp",)
    saved_sessions = (".claude/projects",)
    trigger = 167_000
    tiers = (60, 70)
    sentinel_lag = None

    def configure(self, sandbox, model):
        environment = {
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_MODEL": "claude-opus-5-6",
            "CLAUDE_CODE_DISABLE_1M_CONTEXT": "1",
            "CLAUDE_CODE_MAX_RETRIES": "1",
        }
        return {"kind": "acp", "command": ["claude-agent-acp"], "env": environment}
