"""Claude's requests for a decision, put to the user."""

from dataclasses import replace
from pathlib import Path

from anyio import to_thread
from claude_agent_sdk import (
    PermissionResult,
    PermissionResultAllow,
    PermissionResultDeny,
    PermissionUpdate,
    ToolPermissionContext,
)

from ullage.bridges.approvals import command_permission, denial, labelled_choices, shown_arguments
from ullage.bridges.calls import shown_path
from ullage.bridges.claude.tools import describe_use, edit_diff
from ullage.bridges.diffs import present_text
from ullage.bridges.elicitation import elicit
from ullage.bridges.interface import Host
from ullage.bridges.rpc import Json
from ullage.domain.asks import Permission, Question
from ullage.domain.events import Choice

_NO_REASON = "This command requires approval"
_ASKING = Choice("default", "Yes, and ask before each edit")
_EDITING = Choice("acceptEdits", "Yes, and accept edits")
_PLANNING = Choice("plan", "No, keep planning")


async def decide(
    host: Host, cwd: Path, name: str, arguments: Json, context: ToolPermissionContext
) -> PermissionResult:
    if name == "AskUserQuestion":
        return await _answer_questions(host, arguments)
    if name == "ExitPlanMode":
        return await _review_plan(host, arguments)
    # Comparing a large file takes a while.
    permission = await to_thread.run_sync(_permission, cwd, name, arguments, context)
    decision = await host.permit(permission)
    if decision.allowed:
        return PermissionResultAllow()
    return PermissionResultDeny(message=denial(decision.reason))


async def fill_form(host: Host, request: Json) -> Json:
    form, url = request.get("requested_schema"), request.get("url")
    return await elicit(host.ask, request["mcp_server_name"], request["message"], form, url)


def _permission(
    cwd: Path, name: str, arguments: Json, context: ToolPermissionContext
) -> Permission:
    call = describe_use("", name, arguments, cwd)
    title = call.title or name
    if call.kind == "shell" and arguments.get("command"):
        reason = None if context.decision_reason == _NO_REASON else context.decision_reason
        asked = command_permission(title, detail=reason)
        unconfined = arguments.get("dangerouslyDisableSandbox")
        return replace(asked, title=f"{asked.title} outside the sandbox") if unconfined else asked
    paths = (call.paths or ()) if call.kind == "edit" else ()
    for path in paths:
        if diff := edit_diff(name, arguments, shown_path(path, cwd), present_text(path)):
            return Permission(title, diff=diff, paths=paths)
    return Permission(title, detail=shown_arguments(arguments), paths=paths)


async def _answer_questions(host: Host, arguments: Json) -> PermissionResult:
    answers = {}
    for asked in arguments["questions"]:
        choices = labelled_choices(asked.get("options"))
        several = "To choose several, type them with commas." if asked.get("multiSelect") else None
        answer = await host.ask(Question(asked["question"], choices, several))
        if answer is None:
            return PermissionResultDeny(message="The user dismissed the question.")
        answers[asked["question"]] = answer
    return PermissionResultAllow(updated_input={**arguments, "answers": answers})


async def _review_plan(host: Host, arguments: Json) -> PermissionResult:
    choices = (_ASKING, _EDITING, _PLANNING)
    answer = await host.ask(Question("Go ahead with this plan?", choices, arguments.get("plan")))
    if answer in (_ASKING.id, _EDITING.id):
        update = PermissionUpdate(
            "setMode",
            mode="acceptEdits" if answer == _EDITING.id else "default",
            destination="session",
        )
        return PermissionResultAllow(updated_permissions=[update])
    feedback = f" They said: {answer}" if answer and answer != _PLANNING.id else ""
    return PermissionResultDeny(message=f"The user wants to keep planning.{feedback}")
