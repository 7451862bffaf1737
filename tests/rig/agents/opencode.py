from tests.rig.profile import Profile

CONFIG = ".config/opencode/opencode.json"


class OpenCode(Profile):
    needs = ("opencode",)
    saved_sessions = (".local/share/opencode/*.db*",)
    trigger = 191_808

    def configure(self, sandbox, model):
        models = {
            "scripted": {
                "limit": {"context": self.window, "output": 8_192},
                "cost": {"input": 3, "output": 15, "cache_read": 0.3},
                "variants": {"high": {"reasoningEffort": "high"}},
            },
            "large": {"limit": {"context": 400_000, "input": 272_000, "output": 128_000}},
            "unsized": {},
        }
        options = {"baseURL": f"{model.url}/v1", "apiKey": "dummy-key"}
        providers = {
            name: {"npm": f"@ai-sdk/{package}", "options": options, "models": models}
            for name, package in (("lab", "openai-compatible"), ("messages", "anthropic"))
        }
        config = {
            "$schema": "https://opencode.ai/config.json",  # or OpenCode writes it in
            "model": "lab/scripted",
            "enabled_providers": list(providers),
            "provider": providers,
        }
        sandbox.write(CONFIG, config)
        return {}
