"""The schema, as the numbered scripts in `schema/`. A released script never changes: add the next.

What SQL cannot do is in a module `after_NNNN.py` beside its script, and runs in the same transaction.
"""

import sqlite3
from functools import cache
from importlib import import_module
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.store.locks import named_lock


@cache
def _scripts() -> dict[int, Path]:
    return {int(path.name.split("_")[0]): path for path in sorted(Path(__file__).with_name("schema").glob("*.sql"))}


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def is_current(database: sqlite3.Connection) -> bool:
    return _version(database) == max(_scripts())


def migrate(database: sqlite3.Connection, path: Path) -> None:
    """Bring the database up to date, one whole script at a time."""
    newest = max(_scripts(), default=0)
    found = _version(database)
    if found > newest:
        raise SeehearError(
            ErrorCode.NEWER_HOME, f"{path} was written by a newer seehear (schema {found}). Upgrade seehear."
        )
    if found == newest:
        return
    with named_lock("migration"):
        if not found:
            # Its folder may be open to others. SQLite gives its side files the same mode. FAT has no modes.
            with tolerate(OSError):
                path.chmod(0o600)
        database.execute("PRAGMA journal_mode = WAL")
        for number, script in _scripts().items():
            if number > _version(database):
                statements = script.read_text(encoding="utf-8")
                database.executescript(f"BEGIN IMMEDIATE;\n{statements}\nPRAGMA user_version = {number};")
                if script.with_name(f"after_{number:04}.py").exists():
                    import_module(f"seehear.store.schema.after_{number:04}").migrate(database)
                database.execute("COMMIT")
