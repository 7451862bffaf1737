"""The wording and the options of everything that the user is asked."""

from functools import partial
from typing import assert_never

from ullage.domain.asks import Approval, Ask, Question, Review, Trust, WindowTooSmall
from ullage.present.numbers import short
from ullage.present.text import line, literal, plain
from ullage.protocol.pushes import AskInput, AskOption, AskParams

_CANCEL = AskOption(id="cancel", label="Cancel", kind="deny")


def ask_view(session_id: str, request_id: str, ask: Ask) -> AskParams:
    params = partial(AskParams, session_id=session_id, id=request_id)
    match ask:
        case Approval():
            return _approval(params, ask)
        case Question():
            return params(
                kind="question",
                title=plain(ask.text),
                detail=plain(ask.detail) if ask.detail else None,
                options=[
                    _choice(each.id, line(each.label), each.description and line(each.description))
                    for each in ask.choices
                ],
                input=AskInput(label="Your answer") if ask.free_text else None,
            )
        case Trust():
            return params(
                kind="trust",
                title="Do you trust this folder?",
                detail=f"{literal(ask.folder)}\n\nAgents run a folder's own hooks and settings.",
                options=[
                    AskOption(id="trust", label="Trust it, and remember", kind="allowAlways"),
                    AskOption(id="deny", label="Not now", kind="deny"),
                ],
            )
        case Review():
            return params(
                kind="review",
                title="Review the summary before the agent gets it",
                detail=plain(ask.summary),
                options=[AskOption(id="send", label="Use it", kind="allowOnce"), _CANCEL],
                input=AskInput(label="Summary", value=plain(ask.summary), multiline=True),
            )
        case WindowTooSmall():
            return params(
                kind="window",
                title=f"This chat does not fit {line(ask.model)}",
                detail=f"It holds {short(ask.occupancy)} tokens, and that model takes "
                f"{short(ask.usable)}.",
                options=[
                    _choice("compact", "Compact first", "On the present model, then switch"),
                    _choice("handoff", "Hand off", "Start afresh from a summary"),
                    _CANCEL,
                ],
            )
        case _:
            assert_never(ask)


def _choice(name: str, label: str, description: str | None) -> AskOption:
    return AskOption(id=name, label=label, kind="choice", description=description or None)


def _approval(params: partial[AskParams], approval: Approval) -> AskParams:
    permission = approval.permission
    title, diff = permission.title, permission.diff
    if permission.command is not None:
        detail, shape = permission.command, "command"
    elif diff:
        detail, shape = diff.replace("\r\n", "\n"), "diff"
    else:
        detail, shape = permission.detail or "", "text"
    if shape != "text" and permission.detail:
        title += f" ({permission.detail})"
    unsaved = ", ".join(map(line, approval.unsaved))
    always = f"Allow {approval.scope} for this chat"
    return params(
        kind="permission",
        title=line(title),
        detail=literal(detail) or None,
        detail_format=shape if detail else None,
        warning=f"You have unsaved changes in {unsaved}. The agent edits the saved file."
        if unsaved
        else None,
        options=[
            AskOption(id="allowOnce", label="Allow once", kind="allowOnce"),
            AskOption(id="allowAlways", label=always, kind="allowAlways"),
            AskOption(id="deny", label="Deny", kind="deny"),
        ],
        input=AskInput(label="Why not, or what to do instead"),
    )
