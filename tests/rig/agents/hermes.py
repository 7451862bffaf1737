from tests.rig.profile import Profile


class Hermes(Profile):
    needs = ("hermes",)
    saved_sessions = (".hermes/state.db*",)
    tiers = (50, 60)
    is_exact = False
    reads_each_request = False
    sizes_by_text = True
    sentinel_lag = None

    def configure(self, sandbox, model):
        endpoint = {"provider": "custom", "base_url": f"{model.url}/v1", "api_key": "dummy"}
        config = {
            "model": endpoint | {"default": "scripted", "context_length": self.window},
            # No side requests for titles or approvals, and no download of its scanner.
            "approvals": {"mode": "manual"},
            "auxiliary": {"title_generation": {"enabled": False}},
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
        }
        sandbox.write(".hermes/config.yaml", config)
        return {}
