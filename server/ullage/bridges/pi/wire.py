"""Pi's framing, as JSON-RPC: commands are requests, events notifications, and dialogs requests."""

from ullage.bridges.rpc import Envelope, Json

_DIALOGS = ("select", "confirm", "input", "editor")


class PiEnvelope(Envelope):
    def wrap(self, message: Json) -> Json:
        if "method" in message:
            return {"id": message["id"], "type": message["method"], **message["params"]}
        answer = message.get("result") or {"cancelled": True}
        return {"id": message["id"], "type": "extension_ui_response", **answer}

    def unwrap(self, message: Json) -> Json:
        kind, message_id = message.get("type"), message.get("id")
        if kind == "response" and message.get("success"):
            return {"id": message_id, "result": message.get("data") or {}}
        if kind == "response":
            return {"id": message_id, "error": {"message": message.get("error")}}
        if kind != "extension_ui_request":
            return {"method": kind, "params": message}
        call = {"method": message.get("method"), "params": message}
        return {"id": message_id, **call} if call["method"] in _DIALOGS else call
