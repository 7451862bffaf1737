from tests.rig.profile import Profile

FOLDER = ".pi/agent"


class Pi(Profile):
    needs = ("pi",)
    saved_sessions = (f"{FOLDER}/sessions",)
    trigger = 183_616
    sizes_by_text = True

    def configure(self, sandbox, model):
        prices = {"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75}
        models = [
            {"id": "scripted", "contextWindow": self.window, "reasoning": True, "cost": prices},
            {"id": "small", "contextWindow": 100_000},
            {"id": "large", "contextWindow": 400_000},
        ]
        chat = {"baseUrl": f"{model.url}/v1", "api": "openai-completions"}
        messages = {"baseUrl": model.url, "api": "anthropic-messages"}
        providers = {
            name: {**api, "apiKey": "dummy", "models": models}
            for name, api in (("lab", chat), ("messages", messages))
        }
        sandbox.write(f"{FOLDER}/models.json", {"providers": providers})
        defaults = {"defaultProvider": "lab", "defaultModel": "scripted"}
        sandbox.write(f"{FOLDER}/settings.json", {**defaults, "retry": {"baseDelayMs": 50}})
        return {}

    def history(self, occupancy):
        # It keeps its newest 20,000 tokens, and whole messages.
        return [self.filling(occupancy - 25_000), self.filling(occupancy)]
