"""Which projects have read a medium. Until it is indexed on purpose, the agents of other projects do not find it."""

import hashlib
import os

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.locations import current_project
from seehear.store.database import connect
from seehear.store.identity import lasting_id, list_places


def record_reading(key: str, location: str) -> None:
    """Note that the caller's project has read a medium, and which copy. The web page belongs to no project."""
    if current_call().caller.interface == "web":
        return
    # Frames need no database, and a command may run in a folder that has been deleted.
    with tolerate(SeehearError, OSError), connect() as database:
        rows = [(_hash_project(place), lasting_id(key)) for place in ("", location)]
        # Looking first spares most calls the wait for other writers.
        if not database.execute("SELECT 1 FROM readers WHERE project = ? AND medium = ?", rows[1]).fetchone():
            database.executemany("INSERT OR IGNORE INTO readers VALUES (?, ?)", rows)


def list_read_here() -> set[str]:
    """Return the lasting ids of the media that the caller's project has read."""
    with connect() as database:
        return {row[0] for row in database.execute("SELECT medium FROM readers WHERE project = ?", (_hash_project(),))}


def list_copies_read_here(key: str) -> list[str]:
    """Return the paths at which the caller's project has read a medium."""
    query = "SELECT 1 FROM readers WHERE project = ? AND medium = ?"
    places = list_places(key)
    with connect() as database:
        return [
            place for place in places if database.execute(query, (_hash_project(place), lasting_id(key))).fetchone()
        ]


def prune_readers() -> None:
    """Delete the rows of media of which nothing else is stored."""
    with connect() as database:
        database.execute(
            """DELETE FROM readers WHERE medium NOT IN (
                SELECT substr(key, 1, instr(key || '.', '.') - 1)
                FROM (SELECT key FROM files UNION SELECT key FROM media UNION SELECT key FROM library_media)
            )"""
        )


def _hash_project(location: str = "") -> str:
    """Return a hash of the caller's project, or of it together with a place that it read."""
    return hashlib.sha256(os.fsencode(os.path.normcase(f"{current_project()}{location}"))).hexdigest()[:16]
