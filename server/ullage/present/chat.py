"""The thread, the status line and the controls."""

from typing import Literal

from ullage.domain.chat import Activity, Phase, Setup
from ullage.domain.events import FailureCause, Offered, Setting
from ullage.domain.transcript import Item, Tally, clip, headline
from ullage.present.billing import cost_text
from ullage.present.numbers import about, short, signed
from ullage.present.text import line, literal, plain, uncoloured
from ullage.protocol import chat as view

UNTITLED = "New chat"
_SENTINEL_NOTES = {
    "waiting": "waiting for the next request",
    "delivered": "delivered to the model",
    "dropped": "out of date, so not sent",
}
_REMEDIES: dict[FailureCause | None, tuple[Literal["handoff", "compact"], str]] = {
    "quota": ("handoff", "Switch provider to carry on. The handoff needs nothing from this one."),
    "overflow": ("compact", "Compact the chat to make room."),
}
_PHASES: dict[Phase, tuple[str | None, str]] = {
    "idle": (None, ""),
    "starting": ("starting", "Starting {}…"),
    "resuming": ("resuming", "Resuming {}'s session…"),
    "replaying": ("replaying", "Giving {} the conversation so far…"),
    "summarizing": ("summarising", "Summarising the chat for {}…"),
    "working": ("working", "{} is working…"),
    "asking": ("waiting for you", "Waiting for you"),
    "compacting": ("compacting", "Compacting…"),
    "stopping": ("stopping", "Stopping…"),
}
_SETTINGS: tuple[Setting, ...] = ("model", "mode", "effort")
_QUEUE_PREVIEW_BYTES = 16 << 10


def item_view(item: Item) -> view.Item:
    remedy = _REMEDIES.get(item.cause)
    text = literal(item.text) if item.kind == "tool" else plain(item.text)
    return view.Item(
        id=str(item.seq),
        kind=item.kind,
        text=uncoloured(item.text) if item.kind == "error" else text,
        title=line(item.title) if item.title else None,
        state=None if item.kind == "user" and item.state == "running" else item.state,
        note=remedy[1] if remedy else _note(item),
        tool=item.tool,
        output=uncoloured(item.output) if item.output else None,
        diff=plain(item.diff) if item.diff else None,
        paths=list(item.paths) or None,
        attachments=[line(each.label) for each in item.attachments] or None,
        action=remedy[0] if remedy else None,
    )


def _note(item: Item) -> str | None:
    if item.kind == "sentinel":
        return _SENTINEL_NOTES.get(item.state or "")
    notes = [item.state] if item.state in ("failed", "interrupted") else []
    if item.kind == "user" and not item.sent and item.state != "running":
        return "not delivered"
    return " · ".join([*notes, *(_tally(item.tally) if item.tally else ())]) or None


def _tally(tally: Tally) -> list[str]:
    notes = []
    if tally.added is not None:
        notes.append(f"{signed(tally.added)} tokens")
    elif reading := tally.reading:
        notes.append(f"{about(reading.basis == 'estimated')}{short(reading.tokens)} in context")
    return [*notes, *filter(None, [cost_text(tally.spend)])]


def status_view(activity: Activity) -> view.Status:
    label, text = _PHASES[activity.phase]
    text = text.format(activity.provider)
    if activity.elsewhere:
        label, text = "in another window", "Running in another window"
    elif activity.silent_seconds is not None:
        label = f"silent {activity.silent_seconds} s"
        text = f"{activity.provider} has been silent for {activity.silent_seconds} s."
        text += f" {activity.detail}" if activity.detail else " Keep waiting, or Stop."
    elif activity.detail and activity.phase not in ("asking", "stopping"):
        text = activity.detail
    elif activity.phase == "idle" and activity.handoff_next:
        text = f"The next prompt hands this chat to {activity.provider}"
    return view.Status(state=activity.phase, text=line(text), label=label, busy=activity.busy)


def controls_view(setup: Setup) -> view.Controls:
    offered = setup.offers.settings
    commands = {"compact": "Compact the context. Text after it says what to keep."}
    for command in setup.offers.commands:
        commands.setdefault(line(command.name), line(headline(command.description or "", 120)))
    return view.Controls(
        title=line(setup.title or UNTITLED),
        provider=setup.provider,
        provider_title=line(setup.provider_title),
        pickers=[
            _picker(offered[setting], setup.chosen.get(setting))
            for setting in _SETTINGS
            if setting in offered and offered[setting].choices
        ],
        commands=[
            view.SlashCommand(name=name, description=text or None)
            for name, text in commands.items()
        ],
        queue=[
            view.QueuedPrompt(id=entry.id, text=plain(clip(entry.text, _QUEUE_PREVIEW_BYTES)))
            for entry in setup.queue
        ],
        queue_paused=any(entry.held for entry in setup.queue),
    )


def _picker(offered: Offered, chosen: str | None) -> view.Picker:
    current = chosen or offered.current
    labels = (choice.label for choice in offered.choices if choice.id == current)
    return view.Picker(
        id=offered.setting,
        title=offered.setting.capitalize(),
        current=current,
        current_label=line(next(labels, current or "Default")),
        choices=[
            view.Choice(
                id=choice.id,
                label=line(choice.label),
                description=line(headline(choice.description or "", 160)) or None,
            )
            for choice in offered.choices
        ],
    )
