"""CrewCoder: compaction by a method of its own, in the builds that advertise one."""

from functools import partial

from ullage.bridges.acp.bridge import open_session
from ullage.bridges.acp.session import Session
from ullage.bridges.acp.translate.crewcoder import CrewCoderTranslator
from ullage.bridges.interface import Capabilities, Connect
from ullage.bridges.rpc import Json


class CrewCoder(Session[CrewCoderTranslator]):
    translator_kind = CrewCoderTranslator
    arguments = ("acp", "--approval", "review")
    lists_commands = False

    @property
    def capabilities(self) -> Capabilities:
        return Capabilities(self._compact_method() is not None)

    def _compact_method(self) -> str | None:
        offer = (self._hello.get("_meta") or {}).get("crewcoder/sessionCompact")
        return offer.get("method") if isinstance(offer, dict) else None

    def _compact_request(self, focus: str | None) -> tuple[str, Json]:
        return self._compact_method() or "session/compact", {}


connect: Connect = partial(open_session, kind=CrewCoder)
