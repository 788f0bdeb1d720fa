"""The one database of a home, safe for several processes."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.files import is_disk_full
from seehear.settings import data_dir
from seehear.store.migrations import is_current, migrate

_BUSY_SECONDS = 60

_copy_in_memory: ContextVar[str] = ContextVar("seehear_database_copy", default="")
_shared: ContextVar[sqlite3.Connection | None] = ContextVar("seehear_database_shared", default=None)


def database_path() -> Path:
    return data_dir() / "seehear.db"


@contextmanager
def connect() -> Iterator[sqlite3.Connection]:
    """Open a connection, at the current schema. Each statement commits by itself outside `transaction`."""
    try:
        if (shared := _shared.get()) and not shared.in_transaction:
            yield shared
            return
        path = database_path()
        path.parent.mkdir(parents=True, exist_ok=True)
        name = _copy_in_memory.get() or path
        with closing(sqlite3.connect(name, timeout=_BUSY_SECONDS, isolation_level=None, uri=name != path)) as database:
            database.row_factory = sqlite3.Row
            # One row with damaged text must not stop a query that passes over it.
            database.text_factory = lambda raw: raw.decode(errors="replace")
            migrate(database, path)
            database.execute("PRAGMA foreign_keys = ON")
            database.execute("PRAGMA synchronous = NORMAL")
            yield database
    except sqlite3.DatabaseError as error:
        raise _translate_error(error, database_path()) from error


@contextmanager
def sharing_connection() -> Iterator[None]:
    """Have one thread's many small queries use one connection, since opening one costs far more than such a query."""
    with connect() as database:
        token = _shared.set(database)
        try:
            yield
        finally:
            _shared.reset(token)


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    """Open a connection whose writes land together or not at all. Keep it short: other writers wait."""
    with connect() as database, database:
        database.execute("BEGIN IMMEDIATE")
        yield database


@contextmanager
def reading_on_any_disk() -> Iterator[None]:
    """Let work that stores nothing of the user's go on when the disk is full, on a copy of the database in memory.

    Even reading writes: SQLite's side files, where a file was last seen, and the index of new transcripts.
    """
    path = database_path()
    if _copy_in_memory.get() or not path.exists() or not is_disk_full(path):
        yield
        return
    name = f"file:{uuid.uuid4().hex}?mode=memory&cache=shared"
    log = path.with_name(f"{path.name}-wal")
    with closing(sqlite3.connect(name, uri=True)) as copy:
        # With an empty log the file is the whole database. Opened as immutable, it needs no side file.
        is_whole = not (log.exists() and log.stat().st_size)
        address = f"{path.as_uri()}?immutable={is_whole:d}"
        with tolerate(sqlite3.DatabaseError), closing(sqlite3.connect(address, uri=True)) as stored:
            stored.backup(copy)
        # A migration may move folders, so it must not run on a copy.
        token = _copy_in_memory.set(name if is_current(copy) else "")
        try:
            yield
        finally:
            _copy_in_memory.reset(token)


def _translate_error(error: sqlite3.DatabaseError, path: Path) -> SeehearError:
    kind = getattr(error, "sqlite_errorcode", 0) & 0xFF
    # With no room even for its side files, SQLite reports only that it cannot write or open them.
    cannot_write = kind in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
    if kind == sqlite3.SQLITE_FULL or (cannot_write and is_disk_full(path.parent)):
        return SeehearError(ErrorCode.DISK_FULL, f"The disk that holds {path} is full. Free some space and call again.")
    if kind in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return SeehearError(
            ErrorCode.DATABASE_DAMAGED,
            f"{path} is damaged ({error}). Restore it from a backup, or move it away to start anew.",
        )
    if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY:
        return SeehearError(ErrorCode.NOT_INDEXED, "The medium was removed from the library while it was being read.")
    return SeehearError(ErrorCode.DATABASE_ERROR, f"Cannot use {path}: {error}.")
