"""Which agent processes a chat has, and what they offer."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from ullage.bridges.interface import Launch
from ullage.bridges.registry import Provider, provider_title
from ullage.domain.asks import Answer, Ask
from ullage.domain.chat import Offers, Setup
from ullage.domain.errors import ResumeError, UllageError
from ullage.domain.events import Choice, CommandsOffered, Offered, Setting
from ullage.sessions.gauge import Gauge
from ullage.sessions.journal import Journal
from ullage.sessions.link import Link, Listener
from ullage.sessions.workspace import Workspace


class Agents:
    """At most two: the one that holds the conversation, and the one that is to take it over."""

    listener: Listener

    def __init__(
        self, journal: Journal, gauge: Gauge, workspace: Workspace, changed: Callable[[], None]
    ) -> None:
        self.own: Link | None = None
        self.incoming: Link | None = None
        self._journal = journal
        self._gauge = gauge
        self._workspace = workspace
        self._changed = changed
        self._offers: dict[str, Offers] = {}

    @property
    def selected(self) -> Link | None:
        """The live link that the next prompt would go to."""
        link = self.incoming if self._journal.state.needs_handoff else self.own
        return link if link and link.alive else None

    @property
    def offers(self) -> Offers:
        return self._offers_of(self._journal.state.provider)

    def title(self, provider: str | None = None) -> str:
        return provider_title(self._workspace.settings, provider or self._journal.state.provider)

    def setup(self) -> Setup:
        state, queue = self._journal.state, self._journal.queue
        chosen = self.chosen(state.provider)
        return Setup(state.title, state.provider, self.title(), chosen, self.offers, queue)

    def choice(self, setting: Setting, value: str) -> Choice | None:
        offered = self.offers.settings.get(setting)
        return (
            next((each for each in offered.choices if each.id == value), None) if offered else None
        )

    def choose(self, provider: str, setting: Setting, value: str) -> None:
        state = self._journal.state
        chosen = {**state.chosen, provider: {**state.chosen.get(provider, {}), setting: value}}
        self._journal.state = replace(state, chosen=chosen)

    async def require(self, ask: Callable[[Ask], Awaitable[Answer]] | None) -> None:
        """Raise unless the selected provider may start, asking for trust where it is needed."""
        provider = self._workspace.provider(self._journal.state.provider)
        if ask:
            await self._workspace.seek_trust(provider, self._journal.folder, ask)
        self._workspace.require_trust(provider, self._journal.folder)

    def start(self, resume: bool = True) -> Link:
        """The selected provider's link, started anew if it is gone or its settings changed."""
        state = self._journal.state
        provider = self._workspace.provider(state.provider)
        if (link := self.selected) and _runs_alike(link.provider, provider):
            return link
        self._workspace.require_trust(provider, self._journal.folder)
        before = self.incoming if state.needs_handoff else self.own
        if before:
            before.close()
        launch = Launch(
            provider=provider.id,
            title=provider.title,
            settings=provider.settings,
            command=provider.command(),
            env=provider.environment(),
            cwd=self._journal.folder,
            chosen=self.chosen(provider.id),
            resume_id=state.resume_id if resume else None,
        )
        link = Link(provider, launch, self.listener)
        if state.needs_handoff:
            self.incoming = link
        else:
            self.own = link
        self._workspace.spawn(link.live, self._workspace.settings.timeouts.start, before)
        self._changed()
        return link

    async def connected(self) -> Link:
        """The selected provider's link, ready for a turn: resumed if it can be, else fresh."""
        link = self.start()
        try:
            await link.settled()
        except ResumeError:
            link = self.start(resume=False)
            await link.settled()
        if link is self.own:
            await self._gauge.consult_catalog(link.capabilities)
        await link.settled()
        return link

    def adopt(self, link: Link) -> None:
        """Make a link that has just started the chat's own."""
        state = self._journal.state
        if state.continuity.holder and not link.informed and not link.capabilities.stateless:
            continuity = replace(state.continuity, resume_id=None)
            self._journal.state = replace(state, continuity=continuity)
            if state.usage.meter.reading:
                self._gauge.fresh_session(None)
        link.adopt()
        self._workspace.spawn(self._gauge.consult_catalog, link.capabilities)

    def inform(self, link: Link) -> None:
        """The agent now has the whole conversation, so its session is the one to resume."""
        link.informed = True
        state = self._journal.state
        continuity = replace(state.continuity, holder=link.provider.id, resume_id=link.resume_id)
        if continuity != state.continuity:
            self._journal.state = replace(state, continuity=continuity)
            self._journal.save()

    def note_offer(self, link: Link, event: Offered | CommandsOffered) -> None:
        name = link.provider.id
        before = self._offers_of(name)
        chosen = self._journal.state.chosen.get(name, {})
        if isinstance(event, CommandsOffered):
            offers = replace(before, commands=event.commands)
        else:
            if event.setting in chosen:
                # An agent may change its own mode, as on leaving a plan.
                if event.current and not link.starting and link is self.selected:
                    self.choose(name, event.setting, event.current)
                # Other chats see these offers too, and this chat's choice is not their default.
                default = before.settings.get(event.setting)
                event = replace(event, current=default.current if default else None)
            offers = replace(before, settings={**before.settings, event.setting: event})
        self._offers[name] = offers
        if offers != before:
            with suppress(UllageError):  # Only a cache. The chat's own saves report the failure.
                self._workspace.database.keep_offers(self._journal.folder, name, offers)
        self._changed()

    def close(self, own: bool = True, incoming: bool = True) -> list[Link]:
        links = [link for link in (own and self.own, incoming and self.incoming) if link]
        for link in links:
            link.close()
        return links

    def _offers_of(self, provider: str) -> Offers:
        if provider not in self._offers:
            self._offers[provider] = self._workspace.database.offers(self._journal.folder, provider)
        return self._offers[provider]

    def chosen(self, provider: str) -> dict[Setting, str]:
        settings = self._workspace.settings.providers.get(provider)
        default: dict[Setting, str] = (
            {"model": settings.model} if settings and settings.model else {}
        )
        return default | self._journal.state.chosen.get(provider, {})


def _runs_alike(one: Provider, other: Provider) -> bool:
    display: dict[str, object] = {"title": None, "windows": {}}
    return one.id == other.id and (
        one.settings.model_copy(update=display) == other.settings.model_copy(update=display)
    )
