from tests.rig.profile import Profile


class Claude(Profile):
    """The SDK's bundled binary."""

    saved_sessions = (".claude/projects",)
    # Claude compacts 33,000 tokens short of its window, which is past 90% only above 330,000.
    window = 400_000
    trigger = 367_000

    def configure(self, sandbox, model):
        return {
            "model": "claude-opus-5-6",
            "env": {
                "ANTHROPIC_BASE_URL": model.url,
                "ANTHROPIC_API_KEY": "dummy",
                "CLAUDE_CODE_AUTO_COMPACT_WINDOW": str(self.window),
                "CLAUDE_CODE_MAX_RETRIES": "1",
            },
        }
