from tests.rig.profile import Profile
from ullage.scripted import Reply


class Hermes(Profile):
    needs = ("hermes",)
    saved_sessions = (".hermes/state.db*",)
    tiers = (50, 60)
    is_exact = False
    reads_each_request = False
    sizes_by_text = True
    sentinel_lag = None

    def history(self, occupancy):
        """It keeps its first three messages and its last few, so the bulk goes between those."""
        bulk, last = super().history(occupancy)
        return [Reply("I will begin."), bulk, *(Reply(f"Part {n} is done.") for n in "abc"), last]

    def configure(self, sandbox, model):
        endpoint = {"provider": "custom", "base_url": f"{model.url}/v1", "api_key": "dummy"}
        config = {
            "model": endpoint | {"default": "scripted", "context_length": self.window},
            # By default it drops the old messages even when it gets no summary of them.
            "compression": {"abort_on_summary_failure": True},
            # No side requests for titles or approvals, and no download of its scanner.
            "approvals": {"mode": "manual"},
            "auxiliary": {"title_generation": {"enabled": False}},
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
        }
        sandbox.write(".hermes/config.yaml", config)
        return {}
