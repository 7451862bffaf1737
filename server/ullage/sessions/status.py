"""Works out what a chat is doing, and tells the client when that changes."""

import time

from ullage.domain.chat import Activity, Phase, Setup
from ullage.sessions.outlet import Outlet
from ullage.sessions.switchboard import Switchboard
from ullage.sessions.timer import Timer
from ullage.sessions.workspace import Workspace

_SILENCE_STEP_SECONDS = 1


class Status:
    def __init__(self, board: Switchboard, outlet: Outlet, workspace: Workspace) -> None:
        self._board = board
        self._outlet = outlet
        self._workspace = workspace
        self._activity: Activity | None = None
        self._setup: Setup | None = None
        self._timer = Timer(self.show)

    def show(self) -> None:
        activity, setup = self.activity(), self._board.agents.setup()
        if setup != self._setup:
            self._setup = setup
            self._outlet.setup(setup)
        if activity != self._activity:
            self._activity = activity
            self._outlet.activity(activity)
        self._board.silent = activity.silent_seconds is not None
        if turn := self._board.turns.current:
            if activity.phase == "asking":
                turn.heard_at = time.monotonic() + _SILENCE_STEP_SECONDS
            due = turn.heard_at + self._workspace.settings.timeouts.silence - time.monotonic()
            self._timer.restart(
                max(due, _SILENCE_STEP_SECONDS)
                if activity.phase != "asking"
                else _SILENCE_STEP_SECONDS
            )
        else:
            self._timer.cancel()

    def activity(self) -> Activity:
        board = self._board
        state, turn, title = board.journal.state, board.turns.current, board.agents.title()
        if not board.journal.stored.locked and state.running:
            return Activity("working", title, busy=True, elsewhere=True)
        phase = self._phase()
        silent = None
        if turn and turn.link and phase in ("working", "replaying", "compacting"):
            quiet = time.monotonic() - turn.heard_at
            silent = int(quiet) if quiet >= self._workspace.settings.timeouts.silence else None
        detail = board.waiting if phase != "idle" else None
        return Activity(phase, title, turn is not None, detail, silent, False, state.needs_handoff)

    def _phase(self) -> Phase:
        board = self._board
        turn, link = board.turns.current, board.agents.selected
        if turn and turn.stopping:
            return "stopping"
        if board.asking.waiting:
            return "asking"
        if link and link.starting:
            return "resuming" if link.launch.resume_id else "starting"
        if turn is None:
            return "idle"
        if turn.phase:
            return turn.phase
        if turn.kind == "compact" or board.gauge.usage.compacting:
            return "compacting"
        if link is None and turn.link is None:
            state = board.journal.state
            return (
                "resuming" if state.continuity.resume_id and not state.needs_handoff else "starting"
            )
        return "working"
