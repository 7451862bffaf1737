"""Bytes into lines, split on LF alone: JSON text may hold the other line separators."""

from ullage.domain.errors import AgentError

MAX_LINE_BYTES = 64 << 20


class LineBuffer:
    def __init__(self, title: str) -> None:
        self._title = title
        self._held = bytearray()

    def feed(self, chunk: bytes) -> list[bytes]:
        """The lines that this chunk completes."""
        *lines, rest = chunk.split(b"\n")
        if lines:
            self.hold(lines[0])
            lines[0] = self.take()
        self.hold(rest)
        return lines

    def hold(self, part: bytes) -> None:
        if len(self._held) + len(part) > MAX_LINE_BYTES:
            raise AgentError(f"{self._title} sent a line over {MAX_LINE_BYTES >> 20} MB.")
        self._held += part

    def take(self) -> bytes:
        held, self._held = self._held, bytearray()
        return bytes(held)
