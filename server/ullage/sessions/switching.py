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
        """False if the chat does not fit the model, and nothing was done about that."""
        choice = self.agents.choice("model", model) or Choice(model, model)
        state = self.journal.state
        if state.continuity.holder == state.provider:
            remedy = await self._remedy(choice)
            if remedy == "cancel":
                return False
            self.agents.close(own=False)
            continuity = replace(self.journal.state.continuity, outgrown=remedy == "handoff")
            self.journal.state = replace(self.journal.state, continuity=continuity)
            if remedy == "compact" and not await self._compact():
                return False
        # A model that the agent has not started with yet is cheaper to start with than to set.
        if (link := self.agents.selected) and link.starting:
            link.close()
        await self._apply("model", model)
        if self.agents.selected is None and not self.journal.state.needs_handoff:
            self.gauge.expect_model(choice)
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

    async def _compact(self) -> bool:
        await self.agents.require(self.asking.user)
        self.turns.require_idle()
        turn = self.turns.compact(None)
        await turn.over.wait()
        return turn.compacted

    async def _apply(self, setting: Setting, value: str) -> None:
        if link := self.agents.selected:
            await link.bridge.configure(setting, value)
        self.agents.choose(self.journal.state.provider, setting, value)
        self.gauge.apply_settings()
        self.journal.save()
