"""The tables. A released migration never changes: a new format is one more entry."""

import sqlite3

from ullage.domain.errors import UllageError

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE chats (
            id TEXT PRIMARY KEY, workspace TEXT NOT NULL, provider TEXT NOT NULL, title TEXT,
            updated REAL NOT NULL, revision INTEGER NOT NULL, plea TEXT, state BLOB NOT NULL)""",
        "CREATE INDEX chats_by_age ON chats (workspace, updated, id, provider, title)",
        """CREATE TABLE items (
            chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE, seq INTEGER NOT NULL,
            revision INTEGER NOT NULL, unfinished INTEGER NOT NULL, heard TEXT,
            body BLOB NOT NULL, PRIMARY KEY (chat, seq))""",
        "CREATE INDEX items_by_revision ON items (chat, revision)",
        "CREATE INDEX unfinished_items ON items (chat, seq) WHERE unfinished",
        """CREATE TABLE queue (
            chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE, id TEXT NOT NULL,
            body BLOB NOT NULL, PRIMARY KEY (chat, id))""",
        """CREATE TABLE seeds (
            chat TEXT PRIMARY KEY REFERENCES chats ON DELETE CASCADE, text TEXT NOT NULL)""",
        """CREATE TABLE token_log (
            chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE, number INTEGER NOT NULL,
            body BLOB NOT NULL, PRIMARY KEY (chat, number))""",
        """CREATE TABLE offers (
            workspace TEXT NOT NULL, provider TEXT NOT NULL, body BLOB NOT NULL,
            PRIMARY KEY (workspace, provider))""",
        "CREATE TABLE trusted (folder TEXT PRIMARY KEY)",
    ),
)


def migrate(connection: sqlite3.Connection) -> None:
    if _version(connection) == len(MIGRATIONS):
        return
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Another window may have migrated while we waited for the lock.
        for statements in MIGRATIONS[_version(connection) :]:
            for statement in statements:
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _version(connection: sqlite3.Connection) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise UllageError(
            "storeFailed",
            f"The chats were saved by a newer ullage (store format {version}, this one reads "
            f"{len(MIGRATIONS)}). Upgrade ullage. Nothing was changed.",
        )
    return version
