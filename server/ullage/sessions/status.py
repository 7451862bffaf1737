"""Works out what a chat is doing, and tells the client when that changes."""

import time

from ullage.domain.chat import Activity, Phase, Setup
from ullage.sessions.outlet import Outlet
from ullage.sessions.switchboard import Switchboard
from ullage.sessions.timer import Timer
from ullage.sessions.workspace import Workspace

_SILENCE_STEP_SECONDS = 1
_AGENT_PHASES = ("working", "replaying", "compacting")


class Status:
    def __init__(self, board: Switchboard, outlet: Outlet, workspace: Workspace) -> None:
        self._board = board
        self._outlet = outlet
        self._workspace = workspace
        self._activity: Activity | None = None
        self._setup: Setup | None = None
        self._timer = Timer(self.show)

    def show(self) -> None:
        board, before = self._board, self._activity
        # Time spent waiting for the user, or for a start, is not the agent's silence.
        if before is None or before.phase not in _AGENT_PHASES:
            board.heard_at = time.monotonic()
        activity, setup = self.activity(), board.agents.setup()
        if setup != self._setup:
            self._setup = setup
            self._outlet.setup(setup)
        if activity != before:
            self._activity = activity
            self._outlet.activity(activity)
        board.silent = activity.silent_seconds is not None
        if board.turns.current and activity.phase in _AGENT_PHASES:
            due = board.heard_at + self._workspace.settings.timeouts.silence - time.monotonic()
            self._timer.restart(max(due, _SILENCE_STEP_SECONDS))
        else:
            self._timer.cancel()

    def activity(self) -> Activity:
        board = self._board
        state, turn, title = board.journal.state, board.turns.current, board.agents.title()
        if not board.journal.stored.locked and state.running:
            return Activity("working", title, busy=True, elsewhere=True)
        phase, quiet = self._phase(), time.monotonic() - board.heard_at
        awaited = turn is not None and turn.link is not None and phase in _AGENT_PHASES
        return Activity(
            phase,
            title,
            busy=turn is not None,
            detail=board.waiting if phase != "idle" else None,
            silent_seconds=int(quiet)
            if awaited and quiet >= self._workspace.settings.timeouts.silence
            else None,
            handoff_next=state.needs_handoff,
        )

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
            return "resuming" if board.journal.state.resume_id else "starting"
        return "working"
