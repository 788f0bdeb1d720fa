"""The one database of a home, safe for several processes."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from seehear.errors import ErrorCode, SeehearError
from seehear.settings import data_dir
from seehear.store.migrations import migrate

_BUSY_SECONDS = 60
_NO_ROOM_BYTES = 1_000_000


def database_path() -> Path:
    return data_dir() / "seehear.db"


@contextmanager
def connect() -> Iterator[sqlite3.Connection]:
    """Open a connection, at the current schema. Each statement commits by itself outside `transaction`."""
    path = database_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            # One row with damaged text must not stop a query that passes over it.
            database.text_factory = lambda raw: raw.decode(errors="replace")
            migrate(database, path)
            database.execute("PRAGMA foreign_keys = ON")
            database.execute("PRAGMA synchronous = NORMAL")
            yield database
    except sqlite3.DatabaseError as error:
        raise _translate_error(error, path) from error


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    """Open a connection whose writes land together or not at all. Keep it short: other writers wait."""
    with connect() as database, database:
        database.execute("BEGIN IMMEDIATE")
        yield database


def _translate_error(error: sqlite3.DatabaseError, path: Path) -> SeehearError:
    kind = getattr(error, "sqlite_errorcode", 0) & 0xFF
    # With no room even for its side files, SQLite reports only that it cannot write or open them.
    cannot_write = kind in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
    if kind == sqlite3.SQLITE_FULL or (cannot_write and shutil.disk_usage(path.parent).free < _NO_ROOM_BYTES):
        return SeehearError(ErrorCode.DISK_FULL, f"The disk that holds {path} is full. Free some space and call again.")
    if kind in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return SeehearError(
            ErrorCode.DATABASE_DAMAGED,
            f"{path} is damaged ({error}). Restore it from a backup, or move it away to start anew.",
        )
    return SeehearError(ErrorCode.DATABASE_ERROR, f"Cannot use {path}: {error}.")
