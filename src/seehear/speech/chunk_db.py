"""The tables of chunks: segments with their embeddings, words, and labels, each kept apart.

Chunks belong to a medium's lasting id and a hash of their audio. Each content of the medium only lays them out.
"""

import logging
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from functools import lru_cache

import numpy as np
from pydantic import TypeAdapter, ValidationError

from seehear.diagnostics import tolerate
from seehear.speech.db import touch_media
from seehear.speech.records import (
    CACHED_CHUNKS,
    ChunkAnalysis,
    ChunkPlace,
    Grouping,
    Recognition,
    SpeakerLabels,
    StoredChunk,
    TranscriptKey,
)
from seehear.store.database import connect, transaction
from seehear.store.identity import lasting_id
from seehear.timecode import Span

_log = logging.getLogger(__name__)

_ANALYSIS = TypeAdapter(ChunkAnalysis)
_RECOGNITION = TypeAdapter(Recognition)
_LABELS = TypeAdapter(dict[str, list[str | None]])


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
            recognitions.append(_parse_recognition(recognition))
        except ValidationError:
            _delete_damaged(database, "speech_words", rowid)
    query = f"SELECT rowid, CAST(analysis AS BLOB), embedding_model, embeddings FROM speech_chunks WHERE {where}"
    for rowid, analysis, model, embeddings in database.execute(query, arguments).fetchall():
        try:
            return StoredChunk(place, _ANALYSIS.validate_json(analysis), model, embeddings, tuple(recognitions))
        except ValidationError:
            _delete_damaged(database, "speech_chunks", rowid)
    return None


@lru_cache(maxsize=CACHED_CHUNKS)
def _parse_recognition(stored: bytes) -> Recognition:
    return _RECOGNITION.validate_json(stored)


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
        touch_media(database, "id = ? AND (key = ? OR NOT is_superseded)", lasting_id(key), key)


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
        touch_media(database, "key = ?", transcript_key.key)


def load_latest_grouping(transcript_key: TranscriptKey) -> Grouping | None:
    """Return the grouping whose labels the user saw last."""
    with connect() as database:
        row = database.execute(
            "SELECT speakers, threshold FROM speech_labels WHERE key = ? AND pipeline = ? ORDER BY rowid DESC",
            (transcript_key.key, transcript_key.pipeline),
        ).fetchone()
        return Grouping(*row) if row else None
