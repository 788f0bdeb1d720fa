"""Transcripts, chunk by chunk: segments with their embeddings, words, and labels, each kept apart."""

import logging
import sqlite3
import time
from collections import defaultdict
from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from seehear.diagnostics import tolerate
from seehear.speech.engines.recognizer import RecognizedPassage
from seehear.speech.records import (
    ChunkAnalysis,
    Grouping,
    Recognition,
    SpeakerLabels,
    StoredChunk,
    TranscribedMedium,
    TranscriptKey,
)
from seehear.speech.transcript import estimate_words
from seehear.store.database import connect, transaction
from seehear.timecode import Span

_log = logging.getLogger(__name__)

_ANALYSIS = TypeAdapter(ChunkAnalysis)
_PASSAGES = TypeAdapter(tuple[RecognizedPassage, ...])
_LABELS = TypeAdapter(dict[int, list[str | None]])


def remember_medium(medium: TranscribedMedium) -> None:
    """Add a medium, or follow it to a new place."""
    with connect() as database:
        database.execute(
            """INSERT INTO media VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
            SET location = excluded.location, title = excluded.title, revision = excluded.revision
            WHERE location != excluded.location OR title != excluded.title""",
            (medium.key, _make_storable(medium.location), _make_storable(medium.title), medium.duration, _read_clock()),
        )


def transcribed_media(key: str | None = None) -> list[TranscribedMedium]:
    """Return the media with any stored words, or the one with `key`."""
    with connect() as database:
        rows = database.execute(
            """SELECT key, location, title, duration, revision FROM media WHERE (:key IS NULL OR key = :key)
            AND EXISTS (SELECT 1 FROM speech_passages WHERE key = media.key) ORDER BY location""",
            {"key": key},
        )
        return [TranscribedMedium(*row) for row in rows]


def forget_transcript(key: str) -> None:
    """Delete a medium's words, embeddings and labels."""
    with connect() as database:
        database.execute("DELETE FROM media WHERE key = ?", (key,))


def load_borders(key: str) -> dict[int, float]:
    with connect() as database:
        return dict(database.execute("SELECT chunk, time FROM speech_borders WHERE key = ?", (key,)).fetchall())


def settle_border(key: str, chunk: int, proposal: float) -> float:
    """Store `proposal` as the start of a chunk unless it has one, and return the stored value."""
    with transaction() as database:
        database.execute("INSERT OR IGNORE INTO speech_borders VALUES (?, ?, ?)", (key, chunk, proposal))
        row = database.execute("SELECT time FROM speech_borders WHERE key = ? AND chunk = ?", (key, chunk)).fetchone()
        return float(row["time"])


def list_transcripts(key: str) -> dict[TranscriptKey, float]:
    """Return the seconds that each of a medium's transcripts covers, the oldest first."""
    with connect() as database:
        rows = database.execute(
            """SELECT key, pipeline, model, language, vocabulary, sum(end - start) FROM speech_passages WHERE key = ?
            GROUP BY pipeline, model, language, vocabulary ORDER BY min(rowid)""",
            (key,),
        )
        return {TranscriptKey(*row[:-1]): row[-1] for row in rows}


def load_chunks(transcript_key: TranscriptKey, only: int | None = None) -> dict[int, StoredChunk]:
    """Return the stored chunks, or the one at `only`. A damaged row is deleted, so that it is computed again."""
    arguments = vars(transcript_key) | {"first": only or 0, "last": 2**31 if only is None else only}
    where = "key = :key AND pipeline = :pipeline AND chunk BETWEEN :first AND :last"
    recognitions: dict[int, list[Recognition]] = defaultdict(list)
    chunks = {}
    with connect() as database:
        # As bytes, since damaged text may not be UTF-8.
        for rowid, index, start, end, passages in database.execute(
            f"""SELECT rowid, chunk, start, end, CAST(passages AS BLOB) FROM speech_passages WHERE {where}
            AND model = :model AND language = :language AND vocabulary = :vocabulary ORDER BY chunk, start""",
            arguments,
        ).fetchall():
            try:
                recognitions[index].append(Recognition(Span(start, end), _read_passages(passages)))
            except ValidationError:
                _delete_damaged(database, "speech_passages", rowid)
        for rowid, index, start, end, analysis, model, embeddings in database.execute(
            f"""SELECT rowid, chunk, start, end, CAST(analysis AS BLOB), embedding_model, embeddings
            FROM speech_chunks WHERE {where} ORDER BY chunk""",
            arguments,
        ).fetchall():
            try:
                found = _ANALYSIS.validate_json(analysis)
                chunks[index] = StoredChunk(
                    index, Span(start, end), found, model, embeddings, tuple(recognitions[index])
                )
            except ValidationError:
                _delete_damaged(database, "speech_chunks", rowid)
    return chunks


def _read_passages(stored: bytes) -> tuple[RecognizedPassage, ...]:
    """Parse passages. Those that came from before words were timed hold a whole line as one word."""
    return tuple(
        replace(passage, words=estimate_words(passage.words[0].text, passage.words[0].start, passage.words[0].end))
        if passage.estimated_times and len(passage.words) == 1
        else passage
        for passage in _PASSAGES.validate_json(stored)
    )


def _delete_damaged(database: sqlite3.Connection, table: str, rowid: int) -> None:
    _log.debug("Row %d of %s is damaged, and will be computed again", rowid, table)
    database.execute(f"DELETE FROM {table} WHERE rowid = ?", (rowid,))


def save_chunk(transcript_key: TranscriptKey, chunk: StoredChunk) -> None:
    place = (transcript_key.key, transcript_key.pipeline, chunk.index)
    edition = (transcript_key.model, transcript_key.language, transcript_key.vocabulary)
    analysis = _ANALYSIS.dump_json(chunk.analysis, exclude_defaults=True).decode()
    with transaction() as database:
        database.execute(
            """INSERT INTO speech_chunks VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
            SET embedding_model = excluded.embedding_model, embeddings = excluded.embeddings
            WHERE excluded.embedding_model IS NOT NULL AND analysis = excluded.analysis""",
            (*place, chunk.span.start, chunk.span.end, analysis, chunk.embedding_model, chunk.embeddings),
        )
        for recognition in chunk.recognitions:
            passages = _PASSAGES.dump_json(recognition.passages, exclude_defaults=True).decode()
            database.execute(
                "INSERT OR IGNORE INTO speech_passages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*place, *edition, recognition.span.start, recognition.span.end, passages),
            )
        _touch_medium(database, transcript_key.key)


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


def save_labels(transcript_key: TranscriptKey, grouping: Grouping, labels: SpeakerLabels) -> None:
    """Store the labels, and make `grouping` the latest."""
    place = (transcript_key.key, transcript_key.pipeline, grouping.speakers, grouping.threshold)
    with transaction() as database:
        database.execute(
            "REPLACE INTO speech_labels VALUES (?, ?, ?, ?, ?, ?)",
            (*place, _LABELS.dump_json(labels.by_chunk).decode(), labels.other_count),
        )
        _touch_medium(database, transcript_key.key)


def load_latest_grouping(transcript_key: TranscriptKey) -> Grouping | None:
    """Return the grouping whose labels the user saw last."""
    with connect() as database:
        row = database.execute(
            "SELECT speakers, threshold FROM speech_labels WHERE key = ? AND pipeline = ? ORDER BY rowid DESC",
            (transcript_key.key, transcript_key.pipeline),
        ).fetchone()
        return Grouping(*row) if row else None


def save_latest_edition(key: str, edition: str) -> None:
    with connect() as database:
        database.execute("REPLACE INTO speech_latest SELECT key, ? FROM media WHERE key = ?", (edition, key))


def load_latest_edition(key: str) -> str | None:
    with connect() as database:
        row = database.execute("SELECT edition FROM speech_latest WHERE key = ?", (key,)).fetchone()
        return row["edition"] if row else None


def _touch_medium(database: sqlite3.Connection, key: str) -> None:
    database.execute("UPDATE media SET revision = max(revision + 1, ?) WHERE key = ?", (_read_clock(), key))


def _read_clock() -> int:
    # A clock and not a counter, so that a medium that is forgotten and transcribed again has a new revision.
    return time.time_ns() // 1000


def _make_storable(text: str) -> str:
    """Replace the surrogates of a file name that is not valid UTF-8, which SQLite refuses."""
    return text.encode(errors="replace").decode()
