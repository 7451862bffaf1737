from tests.rig.profile import Profile


class Grok(Profile):
    needs = ("grok",)
    saved_sessions = (".grok/sessions",)
    trigger = 170_000
    tiers = (70, 80)
    goes_on_after_denial = False

    def configure(self, sandbox, model):
        tables = (
            f'[model.{name}]\nmodel = "{name}"\nbase_url = "{model.url}/v1"\napi_key = "dummy"\n'
            f'api_backend = "chat_completions"\ncontext_window = {window}\n'
            for name, window in {"scripted": self.window, "large": 500_000}.items()
        )
        sandbox.write(".grok/config.toml", '[models]\ndefault = "scripted"\n' + "".join(tables))
        return {}
