"""Transcripts, piece by piece: utterances with their voices, words, and labels, each kept apart."""

import json
import sqlite3
import time
from dataclasses import dataclass
from typing import Any

from seehear.store.database import connect, transaction
from seehear.timecode import Span

Labels = dict[int, list[str | None]]


@dataclass(frozen=True)
class TranscribedMedium:
    key: str
    location: str
    title: str
    duration: float
    revision: int = 0
    """Changes whenever the medium's words or labels do."""


@dataclass(frozen=True)
class TranscriptKey:
    """One way of transcribing one medium. Editions of one pipeline share utterances and voices."""

    key: str
    pipeline: str
    model: str
    language: str


@dataclass(frozen=True)
class Grouping:
    """How voices are grouped into speakers."""

    speakers: int
    threshold: float


@dataclass(frozen=True)
class StoredPiece:
    """The schema describes the lists. `lines` is None until the edition's words are there."""

    index: int
    span: Span
    utterances: list[Any]
    gaps: list[Any]
    voice_model: str | None = None
    voices: bytes | None = None
    lines: list[Any] | None = None


@dataclass(frozen=True)
class EndpointWords:
    model: str
    span: Span
    diarized: bool
    lines: list[Any]


def remember_medium(medium: TranscribedMedium) -> None:
    """Add a medium, or follow it to a new place."""
    with connect() as database:
        database.execute(
            """INSERT INTO media VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
            SET location = excluded.location, title = excluded.title, revision = excluded.revision
            WHERE location != excluded.location OR title != excluded.title""",
            (medium.key, _storable(medium.location), _storable(medium.title), medium.duration, _now()),
        )


def transcribed_media(key: str | None = None) -> list[TranscribedMedium]:
    """The media with any stored piece of a transcript, or the one with `key`."""
    with connect() as database:
        rows = database.execute(
            """SELECT key, location, title, duration, revision FROM media WHERE (:key IS NULL OR key = :key)
            AND (EXISTS (SELECT 1 FROM speech_words WHERE key = media.key)
                OR EXISTS (SELECT 1 FROM speech_endpoint_words WHERE key = media.key))
            ORDER BY location""",
            {"key": key},
        )
        return [TranscribedMedium(*row) for row in rows]


def forget_transcript(key: str) -> None:
    """Delete a medium's words, voices and labels."""
    with connect() as database:
        database.execute("DELETE FROM media WHERE key = ?", (key,))


def load_borders(key: str) -> dict[int, float]:
    with connect() as database:
        return dict(database.execute("SELECT piece, time FROM speech_borders WHERE key = ?", (key,)).fetchall())


def settle_border(key: str, piece: int, proposal: float) -> float:
    """The border in force, which is the first that anyone proposed."""
    with transaction() as database:
        database.execute("INSERT OR IGNORE INTO speech_borders VALUES (?, ?, ?)", (key, piece, proposal))
        row = database.execute("SELECT time FROM speech_borders WHERE key = ? AND piece = ?", (key, piece)).fetchone()
        return float(row["time"])


def load_pieces(transcript_key: TranscriptKey, only: int | None = None) -> dict[int, StoredPiece]:
    with connect() as database:
        rows = database.execute(
            """SELECT pieces.*, lines FROM speech_pieces AS pieces LEFT JOIN speech_words AS words
            ON (words.key, words.pipeline, words.piece, model, language)
                = (pieces.key, pieces.pipeline, pieces.piece, :model, :language)
            WHERE pieces.key = :key AND pieces.pipeline = :pipeline AND pieces.piece BETWEEN :first AND :last
            ORDER BY pieces.piece""",
            vars(transcript_key) | {"first": only or 0, "last": 2**31 if only is None else only},
        )
        return {
            row["piece"]: StoredPiece(
                row["piece"],
                Span(row["start"], row["end"]),
                json.loads(row["utterances"]),
                json.loads(row["gaps"]),
                row["voice_model"],
                row["voices"],
                json.loads(row["lines"] or "null"),
            )
            for row in rows
        }


def save_piece(transcript_key: TranscriptKey, piece: StoredPiece) -> None:
    place = (transcript_key.key, transcript_key.pipeline, piece.index)
    found = (piece.span.start, piece.span.end, _json(piece.utterances), _json(piece.gaps))
    with transaction() as database:
        database.execute(
            """INSERT INTO speech_pieces VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET voice_model = excluded.voice_model, voices = excluded.voices""",
            (*place, *found, piece.voice_model, piece.voices),
        )
        if piece.lines is not None:
            database.execute(
                "INSERT OR IGNORE INTO speech_words VALUES (?, ?, ?, ?, ?, ?)",
                (*place, transcript_key.model, transcript_key.language, _json(piece.lines)),
            )
        _touch(database, transcript_key.key)


def fullest_edition(key: str) -> TranscriptKey | None:
    """The edition with the most pieces, and of those the newest."""
    with connect() as database:
        row = database.execute(
            """SELECT key, pipeline, model, language FROM speech_words WHERE key = ?
            GROUP BY pipeline, model, language ORDER BY count(*) DESC, max(rowid) DESC""",
            (key,),
        ).fetchone()
        return TranscriptKey(*row) if row else None


def load_labels(transcript_key: TranscriptKey, grouping: Grouping) -> Labels:
    with connect() as database:
        row = database.execute(
            "SELECT labels FROM speech_labels WHERE key = ? AND pipeline = ? AND speakers = ? AND threshold = ?",
            (transcript_key.key, transcript_key.pipeline, grouping.speakers, grouping.threshold),
        ).fetchone()
        return {int(piece): names for piece, names in json.loads(row["labels"]).items()} if row else {}


def save_labels(transcript_key: TranscriptKey, grouping: Grouping, labels: Labels) -> None:
    with transaction() as database:
        database.execute(
            "REPLACE INTO speech_labels VALUES (?, ?, ?, ?, ?)",
            (transcript_key.key, transcript_key.pipeline, grouping.speakers, grouping.threshold, _json(labels)),
        )
        _touch(database, transcript_key.key)


def latest_grouping(transcript_key: TranscriptKey) -> Grouping | None:
    with connect() as database:
        row = database.execute(
            "SELECT speakers, threshold FROM speech_labels WHERE key = ? AND pipeline = ? ORDER BY rowid DESC",
            (transcript_key.key, transcript_key.pipeline),
        ).fetchone()
        return Grouping(*row) if row else None


def load_endpoint_words(key: str) -> EndpointWords | None:
    with connect() as database:
        row = database.execute("SELECT * FROM speech_endpoint_words WHERE key = ?", (key,)).fetchone()
    return row and EndpointWords(
        row["model"], Span(row["start"], row["end"]), bool(row["diarized"]), json.loads(row["lines"])
    )


def save_endpoint_words(key: str, words: EndpointWords) -> None:
    with transaction() as database:
        database.execute(
            "REPLACE INTO speech_endpoint_words VALUES (?, ?, ?, ?, ?, ?)",
            (key, words.model, words.span.start, words.span.end, words.diarized, _json(words.lines)),
        )
        _touch(database, key)


def _touch(database: sqlite3.Connection, key: str) -> None:
    database.execute("UPDATE media SET revision = max(revision + 1, ?) WHERE key = ?", (_now(), key))


def _now() -> int:
    # A clock and not a counter, so that a medium that is forgotten and transcribed again has a new revision.
    return time.time_ns() // 1000


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _storable(text: str) -> str:
    """A file name that is not valid UTF-8 holds surrogates, which SQLite refuses."""
    return text.encode(errors="replace").decode()
