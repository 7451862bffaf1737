"""Gets a conversation to an agent that lacks it: replay, handoff and summary compaction."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import anyio

from ullage.bridges.interface import Prompt
from ullage.domain import replay
from ullage.domain.asks import Review
from ullage.domain.chat import Continuity, Phase
from ullage.domain.errors import AgentError, UllageError
from ullage.domain.meter import Meter
from ullage.domain.transcript import Item, ItemState, clip
from ullage.sessions.agents import Agents
from ullage.sessions.asking import Asking
from ullage.sessions.gauge import Gauge
from ullage.sessions.journal import Journal
from ullage.sessions.link import Link
from ullage.sessions.summariser import summarise
from ullage.sessions.thread import Thread
from ullage.sessions.workspace import Workspace

_SUMMARY_PERCENT = 55
_REPLAY_PERCENT = 40
# Where nothing says how large the window is, assume a small one of its kind.
_ASSUMED_ENDPOINT_WINDOW = 8192
_ASSUMED_AGENT_WINDOW = 64_000
_GIT_SECONDS = 2


class DeclinedError(Exception):
    """The user turned the summary down."""


@dataclass(frozen=True, slots=True)
class Delivery:
    link: Link
    prompt: Prompt
    confirm: Callable[[], None] | None = None
    """Set when the prompt counts as delivered only once a model answers it."""
    replays: bool = False


@dataclass(slots=True)
class Continuation:
    journal: Journal
    thread: Thread
    gauge: Gauge
    agents: Agents
    asking: Asking
    workspace: Workspace
    enter: Callable[[Phase | None], None]
    progress: Item | None = None
    """The thread's notice of a handoff that is under way."""

    async def deliver(self, item: Item) -> Delivery:
        """Have an agent ready, and work out what must go to it with this prompt."""
        link = await self.agents.connected()
        attached = tuple(each.text for each in item.attachments)
        name = item.text[1:].split(maxsplit=1)[:1] if item.text.startswith("/") else None
        if any([command.name] == name for command in self.agents.offers.commands):
            if link is self.agents.incoming:
                raise UllageError(
                    "invalidParams",
                    f"{link.provider.title} does not have this chat yet. "
                    "Send an ordinary prompt first, to hand it over.",
                )
            text = "\n\n".join((item.text, *attached))
            if not link.informed and self.journal.state.continuity.holder is None:
                self.agents.inform(link)
            return Delivery(link, Prompt(text, is_command=True))
        prompt = Prompt(item.text, attached)
        taken = replay.tokens_in("".join((*attached, item.text)))
        if link is self.agents.incoming:
            return await self._hand_off(link, prompt, item.seq, taken)
        if link.capabilities.stateless:
            return Delivery(link, self._with_history(prompt), lambda: self.agents.inform(link))
        if not link.informed and (context := self._replay(link, taken)):
            prompt = replace(prompt, context=(context, *attached))
            return Delivery(link, prompt, lambda: self.agents.inform(link), replays=True)
        self.agents.inform(link)
        return Delivery(link, prompt)

    async def compact(self, link: Link, focus: str | None) -> None:
        """Replace the replay history with a summary. Nothing changes until there is one."""
        meter = await self._meter_of(link)
        summary = await self._summarise(link, meter, focus)
        summary = await self._reviewed(summary)
        seed = replay.summary_seed(summary, _room(link, meter, 0, _REPLAY_PERCENT))
        handoff = link is self.agents.incoming
        if handoff:
            seed = await self._packet(seed)
        self.agents.close()
        self._restart(link, seed, self.journal.last_seq + 1)
        self.gauge.compaction("completed", "manual")
        if handoff:
            self.gauge.fresh_session("handoff", new_agent=True)
        self.thread.add(Item("summary", summary, title="Summary"))

    def end_progress(self, state: ItemState) -> None:
        progress, self.progress = self.progress, None
        if progress:
            self.thread.put(replace(progress, state=state))

    async def _hand_off(self, link: Link, prompt: Prompt, seq: int, taken: int) -> Delivery:
        old, new = self.agents.title(self.journal.state.continuity.holder), link.provider.title
        self.agents.close(incoming=False)
        self.progress = self.thread.add(
            Item("notice", f"Handoff from {old} to {new}", state="running")
        )
        meter = await self._meter_of(link)
        size = _room(link, meter, taken, _REPLAY_PERCENT)
        self.enter("summarizing")
        try:
            summary = await self._summarise(link, meter, None)
        except AgentError as error:
            history = replay.bounded(self._past(), size)
            text = f"No summary could be made, so {new} gets the transcript instead. {error}"
            self.thread.add(Item("notice", text))
        else:
            summary = await self._reviewed(summary)
            history = replay.summary_seed(summary, size)
            self.thread.add(Item("summary", summary, title=f"Summary for {new}"))
        packet = await self._packet(history)
        await link.settled()

        def confirm() -> None:
            self.agents.own, self.agents.incoming = link, None
            self._restart(link, packet, seq)
            self.gauge.fresh_session("handoff", new_agent=True)
            link.adopt()
            self.agents.inform(link)
            self.workspace.spawn(self.gauge.consult_catalog, link.capabilities)
            self.end_progress("completed")

        return Delivery(link, replace(prompt, context=(packet, *prompt.context)), confirm, True)

    def _restart(self, link: Link, seed: str, since: int) -> None:
        self.journal.state = replace(self.journal.state, continuity=Continuity(link.provider.id))
        self.journal.restart_history(seed, since)

    def _past(self) -> replay.Past:
        self.journal.commit()
        return self.journal.stored.past(self.journal.state.continuity.since)

    def _replay(self, link: Link, taken: int) -> str | None:
        past = self._past()
        if not past.count:
            return past.seed
        context = replay.bounded(past, _room(link, self.gauge.usage.meter, taken, _REPLAY_PERCENT))
        text = f"{link.provider.title} had no session to resume, so the chat was replayed to it."
        del past  # Its unread rows hold a read transaction open.
        self.thread.add(Item("notice", text))
        return context

    def _with_history(self, prompt: Prompt) -> Prompt:
        self.journal.commit()
        stored = self.journal.stored
        history = replay.messages(stored.seed(), stored.heard(self.journal.state.continuity.since))
        return replace(prompt, history=tuple(history))

    async def _meter_of(self, link: Link) -> Meter:
        if link.held is None:
            return replace(self.gauge.usage.meter, reading=None)
        meter = await self.gauge.preview(link.provider.id, list(link.held))
        if meter.model and link.capabilities.pricing == "per_request":
            await self.workspace.catalog.listing(meter.model)
        return meter

    async def _summarise(self, link: Link, meter: Meter, focus: str | None) -> str:
        size = _room(link, meter, 0, _SUMMARY_PERCENT)
        request = replay.summary_request(self._past(), size, focus)
        chosen = self.agents.chosen(link.provider.id)
        summary = await summarise(self.workspace, link, chosen, request, self.gauge.billing)
        return clip(summary, size)

    async def _reviewed(self, summary: str) -> str:
        if not self.workspace.settings.handoff.review:
            return summary
        answer = await self.asking.user(Review(summary))
        edited = (answer.text or "").strip()
        if answer.option != "send" and (answer.option or not edited):
            raise DeclinedError
        return edited or summary

    async def _packet(self, history: str) -> str:
        folder = self.journal.folder
        return replay.packet(folder.name, str(folder), await _branch(folder), history)


def _room(link: Link, meter: Meter, taken: int, percent: int) -> int:
    assumed = _ASSUMED_ENDPOINT_WINDOW if link.capabilities.stateless else _ASSUMED_AGENT_WINDOW
    usable = meter.trigger or (meter.limits.usable if meter.limits else assumed)
    return replay.room(usable, taken + (meter.reading.tokens if meter.reading else 0), percent)


async def _branch(folder: Path) -> str | None:
    command = ["git", "-C", str(folder), "symbolic-ref", "--quiet", "--short", "HEAD"]
    try:
        with anyio.fail_after(_GIT_SECONDS):
            found = await anyio.run_process(command, stdin=subprocess.DEVNULL)
    except (OSError, subprocess.CalledProcessError):
        return None
    return found.stdout.decode(errors="replace").strip()
