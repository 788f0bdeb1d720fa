"""Transcripts, chunk by chunk: segments with their embeddings, words, and labels, each kept apart.

Chunks belong to a medium's lasting id and a hash of their audio. Each content of the medium only lays them out.
"""

import logging
import sqlite3
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple
from typing import Any, Literal

import numpy as np
from pydantic import TypeAdapter, ValidationError

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.media.subtitles import Cue
from seehear.speech.records import (
    ChunkAnalysis,
    ChunkPlace,
    Grouping,
    Recognition,
    SpeakerLabels,
    StoredChunk,
    TranscribedMedium,
    TranscriptKey,
)
from seehear.store.database import connect, transaction
from seehear.store.identity import lasting_id
from seehear.timecode import Span

_log = logging.getLogger(__name__)

TranscriptRows = dict[str, list[tuple[Any, ...]]]
"""All that is stored of a medium's speech, by table."""

_ANALYSIS = TypeAdapter(ChunkAnalysis)
_RECOGNITION = TypeAdapter(Recognition)
_LABELS = TypeAdapter(dict[str, list[str | None]])
_BORDERS = TypeAdapter(list[Span])
_OF_MEDIUM = "key BETWEEN :id AND :id || '/'"
_TABLES = dict.fromkeys(
    ("files", "media", "speech_layout", "speech_labels", "burnt_in_cues"), _OF_MEDIUM
) | dict.fromkeys(("speech_chunks", "speech_words"), "id = :id")
# Another call may still be reading a growing file as it was a moment ago.
_SUPERSEDED_MICROSECONDS = 1800 * 1_000_000


def transcribed_media(key: str | None = None) -> list[TranscribedMedium]:
    """Return the present contents that have any stored words, or the content with `key`."""
    return _select_media("key = ?", key) if key else _select_media("NOT is_superseded ORDER BY location")


def find_predecessor(key: str, location: str) -> TranscribedMedium | None:
    """Return another content of the same medium: the one last read at `location`, or else anywhere."""
    clause = "id = ? AND key != ? ORDER BY is_superseded, location != ?, revision DESC LIMIT 1"
    return next(iter(_select_media(clause, lasting_id(key), key, *_make_storable(location))), None)


def _select_media(clause: str, *values: str) -> list[TranscribedMedium]:
    with connect() as database:
        rows = database.execute(
            f"""SELECT key, location, title, duration, revision, latest, indexed FROM media
            WHERE EXISTS (SELECT 1 FROM speech_layout WHERE key = media.key) AND {clause}""",
            values,
        )
        return [TranscribedMedium(*row) for row in rows]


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


def list_transcripts(key: str) -> dict[TranscriptKey, float]:
    """Return the seconds that each of a content's transcripts covers, the oldest first."""
    with connect() as database:
        rows = database.execute(
            """SELECT key, pipeline, model, language, vocabulary, sum(words.end - words.start)
            FROM speech_layout JOIN speech_words AS words USING (pipeline, audio) WHERE key = ? AND id = ?
            GROUP BY pipeline, model, language, vocabulary ORDER BY min(words.rowid)""",
            (key, lasting_id(key)),
        )
        return {TranscriptKey(*row[:-1]): row[-1] for row in rows}


def load_chunks(transcript_key: TranscriptKey, only: int | None = None) -> list[StoredChunk]:
    """Return the chunks that are laid out, in order, or the one at the index `only`."""
    with connect() as database:
        rows = database.execute(
            """SELECT chunk, start, end, audio, is_final FROM speech_layout
            WHERE key = ? AND pipeline = ? AND chunk BETWEEN ? AND ? ORDER BY chunk""",
            (transcript_key.key, transcript_key.pipeline, only or 0, 2**31 if only is None else only),
        ).fetchall()
        places = (ChunkPlace(index, Span(start, end), audio, is_final) for index, start, end, audio, is_final in rows)
        return [chunk for place in places if (chunk := _load_chunk(database, transcript_key, place))]


def find_chunk(transcript_key: TranscriptKey, place: ChunkPlace) -> StoredChunk | None:
    """Return what is stored for this audio, wherever in the medium and in whichever content it was heard."""
    with connect() as database:
        return _load_chunk(database, transcript_key, place)


def _load_chunk(database: sqlite3.Connection, transcript_key: TranscriptKey, place: ChunkPlace) -> StoredChunk | None:
    """Return a chunk. A damaged row is deleted, so that it is computed again."""
    arguments = vars(transcript_key) | {"id": lasting_id(transcript_key.key), "audio": place.audio}
    where = "id = :id AND pipeline = :pipeline AND audio = :audio"
    recognitions = []
    # As bytes, since damaged text may not be UTF-8.
    for rowid, recognition in database.execute(
        f"""SELECT rowid, CAST(recognition AS BLOB) FROM speech_words WHERE {where}
        AND model = :model AND language = :language AND vocabulary = :vocabulary ORDER BY start""",
        arguments,
    ).fetchall():
        try:
            recognitions.append(_RECOGNITION.validate_json(recognition))
        except ValidationError:
            _delete_damaged(database, "speech_words", rowid)
    query = f"SELECT rowid, CAST(analysis AS BLOB), embedding_model, embeddings FROM speech_chunks WHERE {where}"
    for rowid, analysis, model, embeddings in database.execute(query, arguments).fetchall():
        try:
            return StoredChunk(place, _ANALYSIS.validate_json(analysis), model, embeddings, tuple(recognitions))
        except ValidationError:
            _delete_damaged(database, "speech_chunks", rowid)
    return None


def _delete_damaged(database: sqlite3.Connection, table: str, rowid: int) -> None:
    _log.debug("Row %d of %s is damaged, and will be computed again", rowid, table)
    database.execute(f"DELETE FROM {table} WHERE rowid = ?", (rowid,))


def save_chunk(transcript_key: TranscriptKey, chunk: StoredChunk) -> None:
    key, pipeline, *asked = astuple(transcript_key)
    place = chunk.place
    owner = (lasting_id(key), pipeline, place.audio)
    analysis = _ANALYSIS.dump_json(chunk.analysis, exclude_defaults=True).decode()
    with transaction() as database:
        database.execute(
            "REPLACE INTO speech_layout VALUES (?, ?, ?, ?, ?, ?, ?)",
            (key, pipeline, place.index, *astuple(place.span), place.audio, place.is_final),
        )
        database.execute(
            """INSERT INTO speech_chunks VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
            SET analysis = excluded.analysis, embedding_model = excluded.embedding_model,
            embeddings = excluded.embeddings WHERE excluded.embedding_model IS NOT NULL""",
            (*owner, analysis, chunk.embedding_model, chunk.embeddings),
        )
        for recognition in chunk.recognitions:
            text = _RECOGNITION.dump_json(recognition, exclude_defaults=True).decode()
            database.execute(
                """INSERT INTO speech_words VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT DO UPDATE SET end = excluded.end, recognition = excluded.recognition""",
                (*owner, *asked, *astuple(recognition.span), text),
            )
        # The medium's other contents may lay out the same chunk.
        _touch_media(database, "id = ? AND (key = ? OR NOT is_superseded)", lasting_id(key), key)


def load_labels(transcript_key: TranscriptKey, grouping: Grouping) -> SpeakerLabels:
    with connect() as database:
        row = database.execute(
            """SELECT CAST(labels AS BLOB), other_count FROM speech_labels
            WHERE key = ? AND pipeline = ? AND speakers = ? AND threshold = ?""",
            (transcript_key.key, transcript_key.pipeline, grouping.speakers, grouping.threshold),
        ).fetchone()
    if row:
        with tolerate(ValidationError):
            return SpeakerLabels(_LABELS.validate_json(row[0]), row[1])
    return SpeakerLabels()


def save_labels(
    transcript_key: TranscriptKey, grouping: Grouping, labels: SpeakerLabels, voices: Iterable[Sequence[float]]
) -> None:
    """Store the labels with each speaker's mean embedding, and make `grouping` the latest."""
    place = (transcript_key.key, transcript_key.pipeline, grouping.speakers, grouping.threshold)
    packed = np.array(list(voices), "<f4").tobytes()
    with transaction() as database:
        database.execute(
            "REPLACE INTO speech_labels VALUES (?, ?, ?, ?, ?, ?, ?)",
            (*place, _LABELS.dump_json(labels.by_audio).decode(), labels.other_count, packed),
        )
        _touch_media(database, "key = ?", transcript_key.key)


def load_latest_grouping(transcript_key: TranscriptKey) -> Grouping | None:
    """Return the grouping whose labels the user saw last."""
    with connect() as database:
        row = database.execute(
            "SELECT speakers, threshold FROM speech_labels WHERE key = ? AND pipeline = ? ORDER BY rowid DESC",
            (transcript_key.key, transcript_key.pipeline),
        ).fetchone()
        return Grouping(*row) if row else None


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
            _touch_media(database, "key = ?", key)


def touch_media_with_voice(database: sqlite3.Connection, embedding: bytes, min_similarity: float) -> None:
    """Give a new revision to the media in which someone sounds like `embedding`, or whose voices are not known."""
    voice = np.frombuffer(embedding, "<f4")
    for key, voices in database.execute("SELECT key, voices FROM speech_labels").fetchall():
        is_known = voices is not None and len(voices) % len(embedding) == 0
        if not is_known or (np.frombuffer(voices, "<f4").reshape(-1, len(voice)) @ voice >= min_similarity).any():
            _touch_media(database, "key = ?", key)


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


def _touch_media(database: sqlite3.Connection, condition: str, *values: str) -> None:
    query = f"UPDATE media SET revision = max(revision + 1, ?) WHERE {condition}"
    database.execute(query, (_read_clock(), *values))


def _read_clock() -> int:
    # A clock and not a counter, so that a medium that is forgotten and transcribed again has a new revision.
    return time.time_ns() // 1000


def _make_storable(*texts: str) -> list[str]:
    """Replace the surrogates of a file name that is not valid UTF-8, which SQLite refuses."""
    return [text.encode(errors="replace").decode() for text in texts]
