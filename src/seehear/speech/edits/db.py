"""The tables of edits and remembered voices."""

import sqlite3
import struct
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.speech.db import touch_media_with_voice
from seehear.speech.edits.records import KINDS, CueNumbers, Edit, EditKind, VoiceSample, kind_of
from seehear.speech.edits.voices import MIN_INFLUENCE
from seehear.store.database import connect, transaction
from seehear.store.identity import lasting_id


def load_edits(key: str, *, undone: bool = False) -> dict[int, Edit]:
    """Return a medium's edits by id, oldest first, or its `undone` ones in that order. It skips a damaged one."""
    with connect() as database:
        query = "SELECT id, kind, edit FROM edits WHERE medium = ? AND (undone > 0) = ? ORDER BY undone, id"
        rows = database.execute(query, (lasting_id(key), undone)).fetchall()
    edits: dict[int, Edit] = {}
    for edit_id, kind, text in rows:
        with tolerate(ValidationError, KeyError):
            edits[edit_id] = _adapter(kind).validate_json(text)
    return edits


def save_edits(key: str, edits: Sequence[Edit], samples: Sequence[VoiceSample] = ()) -> list[int]:
    """Store all of `edits` or none, with the voice samples that the last asks to remember, and return their ids."""
    insert = "INSERT INTO edits (medium, kind, edit) VALUES (?, ?, ?) RETURNING id"
    rows = [(lasting_id(key), kind_of(edit), _adapter(kind_of(edit)).dump_json(edit).decode()) for edit in edits]
    with transaction() as database:
        ids = [database.execute(insert, row).fetchall()[0][0] for row in rows]
        _remember_voices(database, ids[-1], samples)
    return ids


def undo_edit(edit_id: int) -> None:
    """Take an edit out of effect, and erase the voice samples that were remembered with it."""
    with transaction() as database:
        had_voice = _erase_voices(database, "edit = ?", edit_id)
        update = "UPDATE edits SET undone = (SELECT max(undone) + 1 FROM edits), had_voice = ? WHERE id = ?"
        database.execute(update, (had_voice, edit_id))


def redo_edit(edit_id: int, samples: Sequence[VoiceSample]) -> None:
    """Put an edit back into effect, with `samples` if undoing it erased a voice."""
    with transaction() as database:
        if database.execute("SELECT 1 FROM edits WHERE id = ? AND had_voice", (edit_id,)).fetchone():
            _remember_voices(database, edit_id, samples)
        database.execute("UPDATE edits SET undone = 0, had_voice = 0 WHERE id = ?", (edit_id,))


def load_numbers(key: str) -> CueNumbers:
    with connect() as database:
        row = database.execute("SELECT numbers FROM cue_numbers WHERE medium = ?", (lasting_id(key),)).fetchone()
    try:
        return TypeAdapter(CueNumbers).validate_json(row[0]) if row else CueNumbers()
    except ValidationError:
        # Numbering the cues anew would put their translations on other lines.
        raise SeehearError(
            ErrorCode.DATABASE_DAMAGED, "The stored numbers of this medium's cues are damaged."
        ) from None


def save_numbers(key: str, numbers: CueNumbers) -> None:
    with transaction() as database:
        text = TypeAdapter(CueNumbers).dump_json(numbers).decode()
        database.execute("REPLACE INTO cue_numbers VALUES (?, ?)", (lasting_id(key), text))


def forget_edits(ids: Collection[str] | None) -> None:
    """Delete these or all media's edits and cue numbers. Remembered voices stay, since they serve other media."""
    with transaction() as database:
        database.execute("PRAGMA secure_delete = ON")
        for table in ("edits", "cue_numbers"):
            database.executemany(
                f"DELETE FROM {table} WHERE medium = ?1 OR ?1 IS NULL", zip([None] if ids is None else ids)
            )


def count_edits() -> dict[str, int]:
    """Return how many edits each medium has, by its lasting id. One that can be redone counts."""
    with connect() as database:
        return dict(database.execute("SELECT medium, count(*) FROM edits GROUP BY medium").fetchall())


def load_voices() -> list[VoiceSample]:
    with connect() as database:
        rows = database.execute("SELECT name, model, seconds, embedding FROM remembered_voices ORDER BY id").fetchall()
    return [
        VoiceSample(name, model, seconds, struct.unpack(f"<{len(embedding) // 4}f", embedding))
        for name, model, seconds, embedding in rows
    ]


def forget_voice(name: str) -> None:
    with transaction() as database:
        _erase_voices(database, "name = ?", name)


def _remember_voices(database: sqlite3.Connection, edit_id: int, samples: Sequence[VoiceSample]) -> None:
    for sample in samples:
        embedding = struct.pack(f"<{len(sample.embedding)}f", *sample.embedding)
        # Remembering a speaker again, as after a typing error, must not leave the voice under both names.
        _erase_voices(database, "embedding = ?", embedding)
        database.execute(
            "INSERT INTO remembered_voices VALUES (NULL, ?, ?, ?, ?, ?)",
            (edit_id, sample.name, sample.model, sample.seconds, embedding),
        )
        touch_media_with_voice(database, embedding, MIN_INFLUENCE)


def _erase_voices(database: sqlite3.Connection, condition: str, value: object) -> bool:
    """Erase the voices that meet `condition`, and tell whether there were any."""
    # A voice identifies a person, so its bytes must not linger in the file's free pages.
    database.execute("PRAGMA secure_delete = ON")
    erased = database.execute(
        f"DELETE FROM remembered_voices WHERE {condition} RETURNING embedding", (value,)
    ).fetchall()
    for (embedding,) in erased:
        touch_media_with_voice(database, embedding, MIN_INFLUENCE)
    return bool(erased)


@cache
def _adapter(kind: EditKind) -> TypeAdapter[Any]:
    return TypeAdapter(KINDS[kind])
