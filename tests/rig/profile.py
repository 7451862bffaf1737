"""What the tests must know about one agent. Each is a subclass in its own file under agents/."""

import shutil

from ullage.scripted import Reply, Shell


class Profile:
    name = ""
    """The file's name, which is also the id of its contract tests."""
    needs = ()
    """The components that it runs."""
    saved_sessions = ()
    """Globs under the home folder where it keeps its sessions."""

    window = 200_000
    budget = None
    trigger = None
    """The occupancy at which it compacts by itself and says so. None when it does not."""
    tiers = (80, 90)
    """Sentinel thresholds that lie below its automatic compaction."""

    is_process = True
    """False for an HTTP endpoint, which cannot crash and has no session to resume."""
    has_tools = True
    shows_thinking = True
    asks_permission = True
    goes_on_after_denial = True
    """Whether the model is called again after a denial, so that the turn completes."""
    is_exact = True
    """Its readings are measured. Otherwise they are estimates from the text's length."""
    counts_reply = True
    """Its reading includes the last reply."""
    reads_each_request = True
    """False when it reports only at the end of a turn."""
    sizes_by_text = False
    """It judges its history by characters, so a window must be filled with real text."""
    compacts_natively = True
    reports_failed_compaction = True
    sentinel_lag = 0
    """How many requests of a tool run pass before the line joins one. None: the next prompt."""
    withholds_stale_line = True

    @property
    def provider(self):
        """Its id in ullage's settings."""
        return self.name

    @property
    def usable(self):
        return self.budget or self.window

    def configure(self, sandbox, model):
        """Write its configuration into the sandbox, and return its table of ullage settings."""
        raise NotImplementedError

    def guarded(self, command):
        """A call of this destructive command, made so that the agent asks first."""
        return Shell(command)

    def filling(self, occupancy, text="", **fields):
        """A reply that brings the context to this size, in a way that the agent notices."""
        return Reply(text, fill_to=occupancy, weight_as_text=self.sizes_by_text, **fields)

    def history(self, occupancy):
        """Replies, one a turn, that bring the context to this size and that a compaction sheds.

        Agents keep their newest messages through a compaction, so the bulk must come before those.
        """
        return [self.filling(occupancy - 2_000), self.filling(occupancy)]

    def forget_sessions(self, sandbox):
        """Make every resume id dead. The server is not running."""
        saved = [path for pattern in self.saved_sessions for path in sandbox.home.glob(pattern)]
        assert saved, f"{self.name} saved nothing at {self.saved_sessions}"
        for path in saved:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
