"""Putting media into the library, and taking them out."""

import sqlite3
import time
from collections.abc import Iterable
from dataclasses import asdict, astuple, fields, replace
from operator import attrgetter

from seehear.search.db.rows import EvidenceLine, IndexEntry, Medium
from seehear.store.database import connect, transaction

LINE_COLUMNS = 'start, "end", text, kind, speaker, track'
_MEDIUM_COLUMNS = ", ".join(field.name for field in fields(Medium))
_columns_of = attrgetter("start", "end", "text", "kind", "speaker", "track")


def all_media() -> list[Medium]:
    return _media("ORDER BY id")


def medium_at(location: str, *, on_site_shelf: bool = False) -> Medium | None:
    return next(iter(_media("WHERE location = ? AND (shelf = 'site') = ?", location, on_site_shelf)), None)


def media_with_key(key: str) -> list[Medium]:
    return _media("WHERE key = ? ORDER BY id", key)


def _media(clause: str, *values: object) -> list[Medium]:
    with connect() as database:
        query = f"SELECT {_MEDIUM_COLUMNS} FROM library_media {clause}"
        return [Medium(*row) for row in database.execute(query, values)]


def lines_of(medium: Medium) -> list[tuple[EvidenceLine, bytes]]:
    """Each line with its packed vector."""
    with connect() as database:
        query = f"SELECT {LINE_COLUMNS}, vector FROM library_lines WHERE medium = ? ORDER BY id"
        return [(EvidenceLine(*row[:-1]), row[-1]) for row in database.execute(query, (medium.id,))]


def save_entry(entry: IndexEntry, *, instead_of: Medium | None = None) -> None:
    """Store a medium in place of what was at its location, unless `instead_of` has gone in the meantime."""
    medium = entry.medium
    with transaction() as database:
        place = (medium.location, medium.shelf == "site")
        rows = database.execute("SELECT id FROM library_media WHERE location = ? AND (shelf = 'site') = ?", place)
        former = [row["id"] for row in rows]
        if instead_of and instead_of.id not in former:
            return
        _delete(database, former)
        values = asdict(replace(medium, stored_at=medium.stored_at or time.time())) | {"id": None}
        insert = f"INSERT INTO library_media ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        medium_id = database.execute(insert, list(values.values())).lastrowid
        if entry.lines:
            _insert_contents(database, medium_id, entry)


def _insert_contents(database: sqlite3.Connection, medium_id: int | None, entry: IndexEntry) -> None:
    line_id, passage_id = (
        database.execute(f"SELECT coalesce(max(id), 0) + 1 FROM {table}").fetchone()[0]
        for table in ("library_lines", "library_passages")
    )
    terms = [" ".join(terms) for terms in entry.terms]
    size = len(entry.line_vectors) // len(entry.lines)
    vectors = (entry.line_vectors[row * size : (row + 1) * size] for row in range(len(entry.lines)))
    database.executemany(
        f"INSERT INTO library_lines (id, medium, {LINE_COLUMNS}, terms, vector) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (line_id + row, medium_id, *_columns_of(line), terms[row], vector)
            for row, (line, vector) in enumerate(zip(entry.lines, vectors, strict=True))
        ),
    )
    numbered = list(enumerate(entry.passages, passage_id))
    database.executemany(
        "INSERT INTO library_passages VALUES (?, ?, ?, ?, ?)",
        ((number, medium_id, *(line_id + row for row in astuple(passage))) for number, passage in numbered),
    )
    database.executemany(
        "INSERT INTO library_terms (rowid, terms) VALUES (?, ?)",
        ((number, " ".join(terms[passage.first : passage.last + 1])) for number, passage in numbered),
    )
    if entry.passage_vectors:
        database.execute("INSERT INTO library_vectors VALUES (?, ?, ?)", (medium_id, passage_id, entry.passage_vectors))


def relabel(medium: Medium) -> None:
    """Store a change of location, title, shelf or revision, which leaves the lines as they are."""
    with transaction() as database:
        database.execute(
            "UPDATE OR IGNORE library_media SET location = ?, title = ?, shelf = ?, revision = ? WHERE id = ?",
            (medium.location, medium.title, medium.shelf, medium.revision, medium.id),
        )


def delete_media(media: Iterable[Medium]) -> None:
    for medium in media:
        with transaction() as database:
            _delete(database, [medium.id])


def _delete(database: sqlite3.Connection, medium_ids: list[int]) -> None:
    for medium_id in medium_ids:
        database.execute(
            "DELETE FROM library_terms WHERE rowid IN (SELECT id FROM library_passages WHERE medium = ?)", (medium_id,)
        )
        database.execute("DELETE FROM library_media WHERE id = ?", (medium_id,))


def compact() -> None:
    """Give the space of deleted words back to the disk, and leave no trace of them in the file."""
    with connect() as database:
        database.execute("INSERT INTO library_terms (library_terms) VALUES ('optimize')")
        database.execute("VACUUM")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
