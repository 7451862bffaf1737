"""Codex's requests for a decision, put to the user."""

from collections.abc import Mapping
from pathlib import Path

from ullage.bridges.approvals import command_permission, labelled_choices, shown_arguments
from ullage.bridges.calls import shown_path
from ullage.bridges.codex.items import bare_command
from ullage.bridges.elicitation import elicit
from ullage.bridges.interface import Host
from ullage.bridges.rpc import METHOD_NOT_FOUND, Json, RpcError
from ullage.domain.asks import Permission, Question
from ullage.domain.events import ToolUpdate


def permission(
    method: str, params: Json, edits: Mapping[str, ToolUpdate], cwd: Path
) -> Permission | None:
    """None for a request that is not for a permission."""
    reason = params.get("reason")
    match method:
        case "item/commandExecution/requestApproval":
            return _command(params, cwd)
        case "item/fileChange/requestApproval":
            edit = edits.get(params["itemId"]) or ToolUpdate("")
            title = edit.title or "Edit files"
            return Permission(title, diff=edit.diff, detail=reason, paths=edit.paths or ())
        case "item/permissions/requestApproval":
            wanted = shown_arguments(_wanted(params["permissions"]))
            return Permission("Widen the sandbox for this turn", detail=_lines(reason, wanted))
        case "mcpServer/elicitation/request" if _approves_tool(params):
            detail = shown_arguments(params["_meta"].get("tool_params"))
            return Permission(params["message"], detail=detail)
    return None


def verdict(method: str, params: Json, allowed: bool) -> Json:
    word = "accept" if allowed else "decline"
    if method == "item/permissions/requestApproval":
        return {"permissions": _wanted(params["permissions"]) if allowed else {}, "scope": "turn"}
    if method == "mcpServer/elicitation/request":
        return {"action": word, "content": {} if allowed else None}
    return {"decision": word}


async def answer(host: Host, method: str, params: Json) -> Json:
    if method == "mcpServer/elicitation/request":
        form, url = params.get("requestedSchema"), params.get("url")
        return await elicit(host.ask, params["serverName"], params["message"], form, url)
    if method != "item/tool/requestUserInput":
        raise RpcError(METHOD_NOT_FOUND, f"ullage does not handle {method}")
    answers = {}
    for asked in params["questions"]:
        choices = labelled_choices(asked.get("options"))
        free_text = asked.get("isOther") or not choices
        said = await host.ask(Question(asked["question"], choices, free_text=free_text))
        if said is None:
            break
        answers[asked["id"]] = {"answers": [said]}
    return {"answers": answers}


def _command(params: Json, cwd: Path) -> Permission:
    command, folder = params.get("command"), shown_path(params.get("cwd") or ".", cwd)
    wider = _wanted(params.get("additionalPermissions") or {})
    reason = params.get("reason")
    if network := params.get("networkApprovalContext"):
        return Permission(f"Connect to {network['host']}", detail=_lines(command, reason))
    if params.get("kind") == "writeStdin" or not command:
        return Permission("Send input to a running command", detail=_lines(command, reason))
    asked = command_permission(bare_command(command), folder, reason)
    if not wider:
        return asked
    detail = _lines(asked.command, reason, shown_arguments(wider))
    return Permission("Run a command in a wider sandbox", detail=detail)


def _approves_tool(params: Json) -> bool:
    return (params.get("_meta") or {}).get("codex_approval_kind") == "mcp_tool_call"


def _wanted(permissions: Json) -> Json:
    return {name: value for name, value in permissions.items() if value}


def _lines(*parts: str | None) -> str | None:
    return "\n".join(filter(None, parts)) or None
