"""Putting media into the library, reading them back, and taking them out."""

import json
import sqlite3
import time
from collections.abc import Iterable, Mapping
from dataclasses import astuple, fields, replace
from functools import lru_cache
from itertools import takewhile
from operator import attrgetter
from typing import Any, Literal

from seehear.diagnostics import tolerate
from seehear.search.db.rows import Contents, EvidenceLine, EvidenceTrack, IndexEntry, Medium, PackedPictures, Wording
from seehear.store.database import connect, transaction
from seehear.store.identity import lasting_id

# The casts turn a damaged value into a harmless one of the right type.
LINE_COLUMNS = """coalesce(start + 0.0, 0), coalesce("end" + 0.0, 0), coalesce(text || '', ''), kind, speaker, track"""
_MEDIUM_FIELDS = [field.name for field in takewhile(lambda field: field.name != "speakers", fields(Medium))]
_LASTING_ID = "substr(key, 1, instr(key || '.', '.') - 1)"
_VERSIONS = _MEDIUM_FIELDS.index("versions")
_line_values = attrgetter("start", "end", "text", "kind", "speaker", "track")


def list_media() -> list[Medium]:
    """Return all media, those of site searches too, oldest first."""
    return _select_media("ORDER BY id")


def medium_at(location: str, *, from_site: bool = False) -> Medium | None:
    return next(iter(_select_media("WHERE location = ? AND (added_by = 'site') = ?", location, from_site)), None)


def media_with_key(key: str) -> list[Medium]:
    """Return the copies of one file, oldest first."""
    return _select_media("WHERE key = ? ORDER BY id", key)


def media_of(key: str) -> list[Medium]:
    """Return the copies of one medium, whichever of its contents they hold."""
    return _select_media("WHERE key BETWEEN ?1 AND ?1 || '/' ORDER BY id", lasting_id(key))


def _select_media(clause: str, *values: object) -> list[Medium]:
    with connect() as database:
        # Every search lists all media, so a row is decoded and parsed only when it is new.
        database.text_factory = bytes
        rows = database.execute(
            f"""SELECT {", ".join(_MEDIUM_FIELDS)}, speakers, speakers NOT NULL AND recorded != '' IS TRUE,
            coalesce(recorded, ''), coalesce(own_title, '')
            FROM library_media LEFT JOIN library_labels ON medium = {_LASTING_ID} {clause}""",
            values,
        )
        return [_parse_medium(tuple(row)) for row in rows]


@lru_cache(maxsize=20_000)
def _parse_medium(stored: tuple[Any, ...]) -> Medium:
    row: list[Any] = [value.decode(errors="replace") if isinstance(value, bytes) else value for value in stored]
    row[_VERSIONS : _VERSIONS + 2] = _parse_kinds(*row[_VERSIONS : _VERSIONS + 2])
    row[len(_MEDIUM_FIELDS)] = _parse_speakers(row[len(_MEDIUM_FIELDS)])
    return Medium(*row)


def _parse_speakers(speakers: str | None) -> tuple[str, ...]:
    with tolerate(ValueError, TypeError):
        return tuple(map(str, json.loads(speakers or "[]")))
    return ()


@lru_cache(maxsize=256)
def _parse_kinds(versions: str, tracks: str) -> tuple[Mapping[str, int], tuple[EvidenceTrack, ...]]:
    """Read the two JSON columns. Where they are damaged, the medium is extracted again by the next indexing."""
    with tolerate(ValueError, TypeError):
        return dict(json.loads(versions)), tuple(EvidenceTrack(*track) for track in json.loads(tracks))
    return {}, ()


def load_lines(medium: Medium) -> list[EvidenceLine]:
    """Return the lines as a search shows them, by track and then by time."""
    return list(load_numbered_lines(medium).values())


def load_numbered_lines(medium: Medium) -> dict[int, EvidenceLine]:
    """Return a medium's lines by their ids."""
    with connect() as database:
        rows = database.execute(
            f"SELECT id, {LINE_COLUMNS} FROM library_lines WHERE medium = ? ORDER BY id", (medium.id,)
        )
        return {row[0]: EvidenceLine(*row[1:]) for row in rows}


def load_wordings(media: Iterable[Medium]) -> dict[int, list[Wording]]:
    wordings: dict[int, list[Wording]] = {medium.id: [] for medium in media}
    with connect() as database:
        for medium, *wording in database.execute(
            """SELECT medium, kind, track, speaker, CAST(spelling AS BLOB), CAST(lines AS BLOB) FROM library_wordings
            WHERE medium IN (SELECT value FROM json_each(?))""",
            (json.dumps(list(wordings)),),
        ):
            wordings[medium].append(Wording(*wording))
    return wordings


def save_catalogue(medium: Medium, named: Mapping[int, EvidenceLine], wordings: Iterable[Wording]) -> None:
    """Store a medium's speakers, date and wordings, and who speaks the `named` lines, unless it has gone."""
    with transaction() as database:
        query = "UPDATE library_media SET speakers = ? WHERE id = ?"
        if not database.execute(query, (json.dumps(medium.speakers), medium.id)).rowcount:
            return
        _save_label(database, medium.key, "recorded", medium.recorded)
        speakers = ((line.speaker, number) for number, line in named.items())
        database.executemany("UPDATE library_lines SET speaker = ? WHERE id = ?", speakers)
        database.execute("DELETE FROM library_wordings WHERE medium = ?", (medium.id,))
        rows = ((medium.id, *vars(wording).values()) for wording in wordings)
        database.executemany("INSERT INTO library_wordings VALUES (?, ?, ?, ?, ?, ?)", rows)


def save_label(key: str, column: Literal["recorded", "own_title"], value: str) -> None:
    with connect() as database:
        _save_label(database, key, column, value)


def _save_label(database: sqlite3.Connection, key: str, column: str, value: str) -> None:
    database.execute(
        f"INSERT INTO library_labels (medium, {column}) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET {column} = ?2",
        (lasting_id(key), value),
    )


def prune_labels() -> None:
    """Delete the dates and titles of the media that the library no longer holds."""
    with connect() as database:
        database.execute(f"DELETE FROM library_labels WHERE medium NOT IN (SELECT {_LASTING_ID} FROM library_media)")


def load_contents(medium: Medium) -> Contents:
    """Return all that is needed to index a medium again without its file."""
    with connect() as database, database:
        database.execute("BEGIN")
        place = (medium.id,)
        query = f"SELECT vector, {LINE_COLUMNS} FROM library_lines WHERE medium = ? ORDER BY id"
        rows = database.execute(query, place).fetchall()
        originals = database.execute("SELECT lines FROM library_originals WHERE medium = ?", place).fetchone()
        pictures = database.execute("SELECT times, embeddings FROM library_pictures WHERE medium = ?", place).fetchone()
    lines = [EvidenceLine(*row[1:]) for row in rows]
    embeddings = {line.text: row[0] for line, row in zip(lines, rows, strict=True) if row[0]}
    if originals:
        with tolerate(ValueError, TypeError):
            lines = [EvidenceLine(*line) for line in json.loads(originals[0])]
    return Contents(medium, lines, PackedPictures(*pictures or ()), embeddings)


def save_entry(entry: IndexEntry, *, instead_of: Medium | None = None) -> None:
    """Store a medium in place of what was at its location, unless `instead_of` has gone in the meantime."""
    medium = entry.medium
    with transaction() as database:
        place = (medium.location, medium.added_by == "site")
        rows = database.execute("SELECT id FROM library_media WHERE location = ? AND (added_by = 'site') = ?", place)
        former = [row["id"] for row in rows]
        if instead_of and instead_of.id not in former:
            return
        _delete(database, former)
        medium_id = _insert_medium(database, replace(medium, stored_at=medium.stored_at or time.time()))
        _insert_lines(database, medium_id, entry)
        if entry.originals:
            originals = json.dumps([_line_values(line) for line in entry.originals])
            database.execute("INSERT INTO library_originals VALUES (?, ?)", (medium_id, originals))
        if entry.pictures:
            database.execute("INSERT INTO library_pictures VALUES (?, ?, ?)", (medium_id, *astuple(entry.pictures)))


def _insert_medium(database: sqlite3.Connection, medium: Medium) -> int | None:
    values = {name: getattr(medium, name) for name in _MEDIUM_FIELDS if name != "id"}
    values["versions"] = json.dumps(dict(medium.versions), sort_keys=True)
    values["tracks"] = json.dumps([astuple(track) for track in medium.tracks])
    insert = f"INSERT INTO library_media ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
    return database.execute(insert, list(values.values())).lastrowid


def _insert_lines(database: sqlite3.Connection, medium_id: int | None, entry: IndexEntry) -> None:
    line_id = _next_id(database, "library_lines")
    passage_id = _next_id(database, "library_passages")
    terms = [" ".join(terms) for terms in entry.terms]
    database.executemany(
        "INSERT INTO library_lines VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (line_id + row, medium_id, *_line_values(line), terms[row], entry.line_embeddings[row])
            for row, line in enumerate(entry.lines)
        ),
    )
    numbered = list(enumerate(entry.passages, passage_id))
    database.executemany(
        "INSERT INTO library_passages VALUES (?, ?, ?, ?, ?, ?)",
        (
            (number, medium_id, *(line_id + row for row in astuple(passage)), entry.lines[passage.first].kind)
            for number, passage in numbered
        ),
    )
    database.executemany(
        "INSERT INTO library_terms (rowid, terms) VALUES (?, ?)",
        ((number, " ".join(terms[passage.first : passage.last + 1])) for number, passage in numbered),
    )
    if entry.passage_embeddings:
        values = (medium_id, passage_id, entry.passage_embeddings)
        database.execute("INSERT INTO library_vectors VALUES (?, ?, ?)", values)


def _next_id(database: sqlite3.Connection, table: str) -> int:
    return int(database.execute(f"SELECT coalesce(max(id), 0) + 1 FROM {table}").fetchone()[0])


def relabel(medium: Medium) -> None:
    """Store a change of location, title or revisions, which leaves the lines as they are."""
    with transaction() as database:
        database.execute(
            """UPDATE OR IGNORE library_media SET location = ?, source_title = ?, revision = ?, edits = ?, stand_in = ?
            WHERE id = ?""",
            (medium.location, medium.source_title, medium.revision, medium.edits, medium.stand_in, medium.id),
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


def has_free_pages() -> bool:
    """Tell whether the file holds space that deleted rows left."""
    with connect() as database:
        return bool(database.execute("PRAGMA freelist_count").fetchone()[0])


def compact() -> None:
    """Give the space of deleted rows back to the disk, and leave no trace of them in the file or its log."""
    with connect() as database:
        # FTS5 only marks terms as deleted, until its segments are merged.
        database.execute("INSERT INTO library_terms (library_terms) VALUES ('optimize')")
        database.execute("VACUUM")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
