"""Changes a chat's provider, model, mode and effort."""

from dataclasses import dataclass, replace

from ullage.domain.asks import WindowTooSmall
from ullage.domain.errors import UllageError
from ullage.domain.events import Choice, Setting
from ullage.sessions.agents import Agents
from ullage.sessions.asking import Asking
from ullage.sessions.gauge import Gauge
from ullage.sessions.journal import Journal
from ullage.sessions.turns import Turns
from ullage.sessions.workspace import Workspace


@dataclass(slots=True)
class Switching:
    journal: Journal
    gauge: Gauge
    agents: Agents
    asking: Asking
    turns: Turns
    workspace: Workspace

    def provider(self, name: str) -> None:
        """Only the choice changes here. The handoff waits for the next prompt."""
        self.workspace.provider(name)
        with self.journal.all_or_nothing():
            self.journal.state = replace(self.journal.state, provider=name)
        unused = self.journal.state.continuity.holder is None
        self.agents.close(own=unused)
        if unused:
            self.gauge.reset()

    async def model(self, model: str) -> bool:
        """False if the chat does not fit the model, and the user cancelled."""
        choice = self.agents.choice("model", model) or Choice(model, model)
        state = self.journal.state
        if state.continuity.holder == state.provider:
            remedy = await self._remedy(choice)
            if remedy == "cancel":
                return False
            self.agents.close(own=False)
            continuity = replace(self.journal.state.continuity, outgrown=remedy == "handoff")
            self.journal.state = replace(self.journal.state, continuity=continuity)
            if remedy == "compact":
                await self.agents.require(self.asking.user)
                self.turns.require_idle()
                self.turns.compact(None, then=lambda: self._restart_on(choice))
                return True
        if (link := self.agents.selected) and not link.starting:
            await self._apply("model", model)
        else:
            self._restart_on(choice)
        return True

    async def setting(self, setting: Setting, value: str) -> None:
        if link := self.agents.selected:
            await link.started()
        if self.agents.choice(setting, value) is None:
            title = self.agents.title()
            raise UllageError("invalidParams", f"{title} offers no {setting} `{value}`.")
        await self._apply(setting, value)

    async def _remedy(self, choice: Choice) -> str | None:
        reading = self.gauge.usage.meter.reading
        usable = await self.gauge.usable_on(choice) if reading else None
        remedy = None
        if reading and usable and reading.tokens > usable:
            answer = await self.asking.user(WindowTooSmall(choice.label, reading.tokens, usable))
            remedy = answer.option if answer.option in ("compact", "handoff") else "cancel"
        self.turns.require_idle()
        return remedy

    def _restart_on(self, choice: Choice) -> None:
        """Have the agent's next start take the model."""
        if link := self.agents.selected:
            link.close()
        self._choose("model", choice.id)
        if not self.journal.state.needs_handoff:
            self.gauge.expect_model(choice)

    async def _apply(self, setting: Setting, value: str) -> None:
        if link := self.agents.selected:
            await link.configure(setting, value)
        self._choose(setting, value)

    def _choose(self, setting: Setting, value: str) -> None:
        self.agents.choose(self.journal.state.provider, setting, value)
        self.gauge.apply_settings()
        self.journal.save()
