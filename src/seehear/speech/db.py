"""The table of transcribed media, with a row for each content: its place, its borders and its burnt-in cues."""

import sqlite3
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.media.subtitles import Cue
from seehear.speech.revisions import TranscribedMedium, select_media
from seehear.store.database import connect, transaction
from seehear.store.identity import lasting_id
from seehear.timecode import Span

TranscriptRows = dict[str, list[tuple[Any, ...]]]
"""All that is stored of a medium's speech, by table."""

_BORDERS = TypeAdapter(list[Span])
_OF_MEDIUM = "key BETWEEN :id AND :id || '/'"
_TABLES = dict.fromkeys(
    ("files", "media", "speech_layout", "speech_labels", "burnt_in_cues"), _OF_MEDIUM
) | dict.fromkeys(("speech_chunks", "speech_words"), "id = :id")
# Another call may still be reading a growing file as it was a moment ago.
_SUPERSEDED_MICROSECONDS = 1800 * 1_000_000


def find_predecessor(key: str, location: str) -> TranscribedMedium | None:
    """Return another content of the same medium: the one last read at `location`, or else anywhere."""
    clause = "id = ? AND key != ? ORDER BY is_superseded, location != ?, revision DESC LIMIT 1"
    return next(iter(select_media(clause, lasting_id(key), key, *_make_storable(location))), None)


def add_medium(medium: TranscribedMedium, borders: Sequence[Span], earlier_key: str, *, has_grown: bool) -> None:
    """Add a content, with the labels of an earlier one and, if it `has_grown` from that, its final chunks."""
    values = (medium.key, *_make_storable(medium.location, medium.title), medium.duration, _read_clock())
    with transaction() as database:
        if database.execute(
            "INSERT OR IGNORE INTO media VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
            (*values, lasting_id(medium.key), _BORDERS.dump_json(list(borders)), medium.latest, medium.indexed),
        ).rowcount:
            keys = {"key": medium.key, "earlier": earlier_key, "has_grown": has_grown}
            database.execute(
                """INSERT INTO speech_labels SELECT :key, pipeline, speakers, threshold, labels, other_count, voices
                FROM speech_labels WHERE key = :earlier ORDER BY rowid""",
                keys,
            )
            database.execute(
                """INSERT INTO speech_layout SELECT :key, pipeline, chunk, start, end, audio, is_final
                FROM speech_layout WHERE key = :earlier AND is_final AND :has_grown""",
                keys,
            )


def relocate_medium(key: str, location: str, title: str) -> None:
    """Follow a content to the place where it is now."""
    with connect() as database:
        database.execute(
            """UPDATE media SET location = ?1, title = ?2, revision = ?3, is_superseded = 0
            WHERE key = ?4 AND (location != ?1 OR title != ?2 OR is_superseded)""",
            (*_make_storable(location, title), _read_clock(), key),
        )


def supersede_others(key: str, present: Collection[str]) -> None:
    """Retire the contents of a medium but for `key` and those that are `present` elsewhere."""
    with transaction() as database:
        for (other,) in database.execute("SELECT key FROM media WHERE id = ?", (lasting_id(key),)).fetchall():
            if other != key and other not in present:
                database.execute("UPDATE media SET is_superseded = 1 WHERE key = ?", (other,))


def delete_superseded() -> None:
    """Delete the retired contents whose successors are laid out as far, and so have taken the chunks that they need."""
    laid_out = "(SELECT total(end - start) FROM speech_layout WHERE key = {}.key)".format
    with connect() as database:
        rows = database.execute(
            f"""SELECT DISTINCT old.key FROM media AS old JOIN media AS new USING (id)
            WHERE old.is_superseded AND old.revision < ? AND NOT new.is_superseded
            AND {laid_out("new")} >= min({laid_out("old")}, new.duration) - 1""",
            (_read_clock() - _SUPERSEDED_MICROSECONDS,),
        ).fetchall()
    forget_transcripts(key for (key,) in rows)


def list_keys() -> set[str]:
    """Return the key of every content, the superseded too."""
    with connect() as database:
        return {key for (key,) in database.execute("SELECT key FROM media UNION SELECT key FROM burnt_in_cues")}


def forget_transcripts(keys: Iterable[str]) -> None:
    """Delete these contents, and the chunks that no other content of their media has."""
    for key in keys:
        with transaction() as database:
            database.execute("DELETE FROM media WHERE key = ?", (key,))
            database.execute("DELETE FROM burnt_in_cues WHERE key = ?", (key,))
            database.execute(
                f"""DELETE FROM speech_chunks WHERE id = :id
                AND audio NOT IN (SELECT audio FROM speech_layout WHERE {_OF_MEDIUM})""",
                {"id": lasting_id(key)},
            )


def mark_variant(key: str, role: Literal["latest", "indexed"], variant: str) -> None:
    with connect() as database:
        database.execute(f"UPDATE media SET {role} = ?1 WHERE key = ?2 AND {role} != ?1", (variant, key))


def load_borders(key: str) -> list[Span]:
    """Return where each chunk may start, and then the end. A border that is settled has no length."""
    with connect() as database:
        return _read_borders(database, key)


def settle_border(key: str, index: int, proposal: float) -> list[Span]:
    """Store `proposal` as the start of a chunk unless it has one, and return all borders."""
    with transaction() as database:
        if not (borders := _read_borders(database, key)):
            raise SeehearError(ErrorCode.NOT_INDEXED, "The file was forgotten while it was being transcribed.")
        if borders[index].seconds:
            borders[index] = Span(proposal, proposal)
            database.execute("UPDATE media SET borders = ? WHERE key = ?", (_BORDERS.dump_json(borders), key))
        return borders


def _read_borders(database: sqlite3.Connection, key: str) -> list[Span]:
    """Return the borders. If they are damaged the content is deleted, and finds its chunks again by their audio."""
    for (borders,) in database.execute("SELECT CAST(borders AS BLOB) FROM media WHERE key = ?", (key,)).fetchall():
        with tolerate(ValidationError):
            return _BORDERS.validate_json(borders)
        database.execute("DELETE FROM media WHERE key = ?", (key,))
    return []


def count_final_chunks(key: str) -> int:
    """Return the number of chunks up to the last that growth cannot change."""
    with connect() as database:
        query = "SELECT coalesce(max(chunk) + 1, 0) FROM speech_layout WHERE key = ? AND is_final"
        return int(database.execute(query, (key,)).fetchone()[0])


def load_burnt_in(key: str) -> list[Cue]:
    """Return the cues that have been read from a content's picture."""
    with connect() as database:
        query = "SELECT start, end, text FROM burnt_in_cues WHERE key = ? ORDER BY start"
        return [Cue(*row) for row in database.execute(query, (key,))]


def save_burnt_in(key: str, span: Span, cues: Sequence[Cue]) -> None:
    """Store the cues that show during `span` in place of any others there."""
    if [cue for cue in load_burnt_in(key) if cue.end > span.start and cue.start < span.end] != list(cues):
        with transaction() as database:
            database.execute("DELETE FROM burnt_in_cues WHERE key = ? AND end > ? AND start < ?", (key, *astuple(span)))
            database.executemany("REPLACE INTO burnt_in_cues VALUES (?, ?, ?, ?)", [(key, *astuple(c)) for c in cues])
            touch_media(database, "key = ?", key)


def export_rows(key: str) -> TranscriptRows:
    """Return all that is stored of a medium's speech, for a home on another machine."""
    with connect() as database, database:
        database.execute("BEGIN")
        return {
            table: [
                tuple(row) for row in database.execute(f"SELECT * FROM {table} WHERE {own}", {"id": lasting_id(key)})
            ]
            for table, own in _TABLES.items()
        }


def import_rows(rows: TranscriptRows) -> None:
    with transaction() as database:
        for table in _TABLES:
            for row in rows.get(table, ()):
                database.execute(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def touch_media(database: sqlite3.Connection, condition: str, *values: str) -> None:
    """Give a new revision to the contents that meet `condition`."""
    query = f"UPDATE media SET revision = max(revision + 1, ?) WHERE {condition}"
    database.execute(query, (_read_clock(), *values))


def _read_clock() -> int:
    # A clock and not a counter, so that a medium that is forgotten and transcribed again has a new revision.
    return time.time_ns() // 1000


def _make_storable(*texts: str) -> list[str]:
    """Replace the surrogates of a file name that is not valid UTF-8, which SQLite refuses."""
    return [text.encode(errors="replace").decode() for text in texts]


def touch_media_with_voice(database: sqlite3.Connection, embedding: bytes, min_similarity: float) -> None:
    """Give a new revision to the media in which someone sounds like `embedding`, or whose voices are not known."""
    import numpy as np

    voice = np.frombuffer(embedding, "<f4")
    for key, voices in database.execute("SELECT key, voices FROM speech_labels").fetchall():
        is_known = voices is not None and len(voices) % len(embedding) == 0
        if not is_known or (np.frombuffer(voices, "<f4").reshape(-1, len(voice)) @ voice >= min_similarity).any():
            touch_media(database, "key = ?", key)
