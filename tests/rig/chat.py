"""One chat as an editor holds it: the state that the notifications add up to, and its requests."""


class Chat:
    def __init__(self, server, snapshot):
        self.server = server
        self.id = snapshot["sessionId"]
        self.meters, self.states, self.compactions, self.endings = [], [], [], []
        """Everything seen, oldest first. A compaction is a pair of status and trigger."""
        self._awaited = 0
        self.load(snapshot)

    def load(self, snapshot):
        self.snapshot = snapshot
        self._items = {item["id"]: dict(item) for item in snapshot["items"]}
        self.controls = snapshot["controls"]
        self.receive("ullage/usage", snapshot)
        self.receive("ullage/status", snapshot["status"])

    def receive(self, method, params):
        match method.removeprefix("ullage/"):
            case "usage":
                self.meter, self.panel = params["meter"], params["panel"]
                self.meters.append(self.meter)
            case "status":
                self.status = params
                self.states.append(params["state"])
            case "controls":
                self.controls = params
            case "compaction":
                self.compactions.append((params["status"], params["trigger"]))
            case "turnEnded":
                self.endings.append(params)
            case "chat" if "item" in params:
                self._items[params["item"]["id"]] = dict(params["item"])
            case "chat":
                self._items[params["append"]["id"]]["text"] += params["append"]["text"]

    def items(self, *kinds):
        return [item for item in self._items.values() if not kinds or item["kind"] in kinds]

    def texts(self, *kinds):
        return [item["text"] for item in self.items(*kinds)]

    def section(self, section_id):
        """A section of the panel, or None."""
        return next((each for each in self.panel["sections"] if each["id"] == section_id), None)

    async def call(self, method, **params):
        """Any request about this chat, such as `call("switch", provider="codex")`."""
        return await self.server.call(method, sessionId=self.id, **params)

    async def prompt(self, text, **params):
        """Send a prompt, and leave the turn running."""
        return await self.call("prompt", text=text, **params)

    async def ended(self, outcome="completed"):
        """The next `turnEnded` that has not been awaited yet. None accepts any outcome."""
        await self.server.until(
            lambda: len(self.endings) > self._awaited, lambda: f"a turn to end; {self.status}"
        )
        ending = self.endings[self._awaited]
        self._awaited += 1
        assert outcome in (None, ending["outcome"]), f"expected {outcome}, got {ending}"
        return ending

    async def send(self, text, outcome="completed", **params):
        """Run a whole turn."""
        await self.prompt(text, **params)
        return await self.ended(outcome)

    async def compact(self, outcome="completed", **params):
        await self.call("compact", **params)
        return await self.ended(outcome)

    async def stop(self):
        await self.call("stop")
        return await self.ended("cancelled")

    async def meter_shows(self, **fields):
        """Wait for a meter with these fields. None stands for an absent one."""
        await self.server.until(
            lambda: all(self.meter.get(name) == value for name, value in fields.items()),
            lambda: f"a meter with {fields}; it is {self.meter}",
        )
        return self.meter

    async def reaches(self, state):
        await self.server.until(
            lambda: self.status["state"] == state, lambda: f"state {state}; it is {self.status}"
        )

    async def shows(self, kind, text=""):
        """Wait for an item of this kind that holds this text, and return the newest."""
        found = await self.server.until(
            lambda: [item for item in self.items(kind) if text in item["text"]],
            lambda: f"a {kind} item with {text!r}; there are {self.texts(kind)}",
        )
        return found[-1]
