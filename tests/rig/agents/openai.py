from tests.rig.profile import Profile


class OpenAi(Profile):
    """The scripted model itself, as an OpenAI-compatible endpoint."""

    is_process = False
    has_tools = False
    asks_permission = False
    compacts_natively = False
    sentinel_lag = None
    sizes_by_text = True

    def configure(self, sandbox, model):
        return {"kind": "openai", "baseUrl": f"{model.url}/v1"}
