"""The connection, and the tables that belong to no one chat."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from ullage.domain.chat import ChatEntry, Offers
from ullage.domain.errors import UllageError
from ullage.store.schema import migrate

Record = TypeVar("Record")
_CHATS_PER_PAGE = 50
# A chat that never got a prompt, and so has no title, is listed for this long.
_UNUSED_SECONDS = 3600
_BUSY_SECONDS = 5


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def pack(record: object) -> bytes:
    return _adapter(type(record)).dump_json(record)  # type: ignore[arg-type]


def unpack(kind: type[Record], body: bytes) -> Record | None:
    """None for a damaged record, so that it cannot hide the others."""
    try:
        record: Record = _adapter(kind).validate_json(body)  # type: ignore[arg-type]
    except ValidationError:
        return None
    return record


class Database:
    """Opens on first use and tries again after a failure, so each request gets the real cause."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "chats.sqlite3"
        self._connection: sqlite3.Connection | None = None
        self._data_version: int | None = None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def rows(self, query: str, *values: object) -> Iterator[Any]:
        with self.explaining("read"):
            yield from self._open().execute(query, values)

    def row(self, query: str, *values: object) -> Any:
        return next(iter(list(self.rows(query, *values))), None)

    def write(self, statements: Sequence[tuple[str, tuple[object, ...]]]) -> None:
        """All of them or none."""
        with self.explaining("write"), self._open() as connection:
            connection.execute("BEGIN IMMEDIATE")
            for query, values in statements:
                connection.execute(query, values)

    def changed_elsewhere(self) -> bool:
        """Whether another window has written since the last call."""
        before, (self._data_version,) = self._data_version, self.row("PRAGMA data_version")
        return bool(before != self._data_version)

    def chats(self, workspace: Path, before: str | None) -> tuple[list[ChatEntry], bool]:
        edge = self.row("SELECT updated, id FROM chats WHERE id = ?", before) if before else None
        if before and edge is None:
            raise UllageError("unknownSession", f"There is no chat `{before}`.")
        entries = [
            ChatEntry._make(row)
            for row in self.rows(
                "SELECT id, title, provider, updated FROM chats"
                " WHERE workspace = ? AND (updated, id) < (?, ?)"
                " AND (title IS NOT NULL OR updated > ?)"
                " ORDER BY updated DESC, id DESC LIMIT ?",
                str(workspace),
                *(edge or (float("inf"), "")),
                time.time() - _UNUSED_SECONDS,
                _CHATS_PER_PAGE + 1,
            )
        ]
        return entries[:_CHATS_PER_PAGE], len(entries) > _CHATS_PER_PAGE

    def trusts(self, folder: Path) -> bool:
        return self.row("SELECT 1 FROM trusted WHERE folder = ?", str(folder)) is not None

    def trust(self, folder: Path) -> None:
        self.write([("INSERT OR IGNORE INTO trusted VALUES (?)", (str(folder),))])

    def offers(self, workspace: Path, provider: str) -> Offers:
        query = "SELECT body FROM offers WHERE workspace = ? AND provider = ?"
        row = self.row(query, str(workspace), provider)
        return (row and unpack(Offers, row[0])) or Offers()

    def keep_offers(self, workspace: Path, provider: str, offers: Offers) -> None:
        values = (str(workspace), provider, pack(offers))
        self.write([("INSERT OR REPLACE INTO offers VALUES (?, ?, ?)", values)])

    @contextmanager
    def explaining(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise UllageError("storeFailed", f"Cannot {verb} {self.path}: {error}.") from error

    def _open(self) -> sqlite3.Connection:
        if self._connection:
            return self._connection
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.folder / "locks").mkdir(mode=0o700, exist_ok=True)
        # Switching to WAL does not wait for other connections, so windows open one at a time.
        with FileLock(self.folder / "locks" / "opening", timeout=_BUSY_SECONDS):
            # SQLite gives its side files the permissions of the database.
            self.path.touch(mode=0o600)
            connection = sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)
            try:
                migrate(connection)
                for pragma in "journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON":
                    connection.execute(f"PRAGMA {pragma}")
                connection.execute("PRAGMA secure_delete=ON")
            except BaseException:
                connection.close()
                raise
        self._connection = connection
        self.changed_elsewhere()
        return connection
