"""The tables of edits and remembered voices."""

import sqlite3
import struct
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from seehear.diagnostics import tolerate
from seehear.speech.edits.records import Correction, Edit, Naming, VoiceSample
from seehear.store.database import connect, transaction

EditKind = Literal["name", "correction"]


def kind_of(edit: Edit) -> EditKind:
    return "name" if isinstance(edit, Naming) else "correction"


def load_edits(key: str) -> dict[int, Edit]:
    """Return a medium's edits by id, oldest first. A damaged one is passed over."""
    with connect() as database:
        rows = database.execute("SELECT id, kind, edit FROM edits WHERE key = ? ORDER BY id", (key,)).fetchall()
    edits: dict[int, Edit] = {}
    for edit_id, kind, text in rows:
        with tolerate(ValidationError):
            edits[edit_id] = _adapter(kind).validate_json(text)
    return edits


def save_edit(key: str, edit: Edit, samples: Sequence[VoiceSample] = ()) -> int:
    """Store an edit with the voice samples that it asks to remember, and return its id."""
    with transaction() as database:
        text = _adapter(kind_of(edit)).dump_json(edit).decode()
        edit_id = database.execute("INSERT INTO edits VALUES (NULL, ?, ?, ?)", (key, kind_of(edit), text)).lastrowid
        for sample in samples:
            embedding = struct.pack(f"<{len(sample.embedding)}f", *sample.embedding)
            # Remembering a speaker again, as after a typing error, must not leave the voice under both names.
            _erase_voices(database, "embedding = ?", embedding)
            database.execute(
                "INSERT INTO remembered_voices VALUES (NULL, ?, ?, ?, ?, ?)",
                (edit_id, sample.name, sample.model, sample.seconds, embedding),
            )
    assert edit_id is not None
    return edit_id


def delete_edit(edit_id: int) -> None:
    """Delete an edit, and the voice samples that were remembered with it."""
    with transaction() as database:
        _erase_voices(database, "edit = ?", edit_id)
        database.execute("DELETE FROM edits WHERE id = ?", (edit_id,))


def forget_edits(key: str) -> None:
    """Delete a medium's names and corrections. Remembered voices stay, since they serve other media."""
    with connect() as database:
        database.execute("PRAGMA secure_delete = ON")
        database.execute("DELETE FROM edits WHERE key = ?", (key,))


def edited_keys() -> list[str]:
    """Return the keys of the media that have edits."""
    with connect() as database:
        return [key for (key,) in database.execute("SELECT DISTINCT key FROM edits")]


def edit_revisions(keys: Iterable[str]) -> dict[str, str]:
    """Return for each medium a value that changes whenever its edits or the remembered voices do."""
    # Ids only grow, so two sets of rows with the same count and the same highest id are the same set.
    state = "count(*) || '.' || max(id)"
    with connect() as database:
        edits = dict(database.execute(f"SELECT key, {state} FROM edits GROUP BY key").fetchall())
        voices = database.execute(f"SELECT '/' || {state} FROM remembered_voices").fetchone()[0]
    return {key: edits.get(key, "") + (voices or "") for key in keys}


def load_voices() -> list[VoiceSample]:
    with connect() as database:
        rows = database.execute("SELECT name, model, seconds, embedding FROM remembered_voices ORDER BY id").fetchall()
    return [
        VoiceSample(name, model, seconds, struct.unpack(f"<{len(embedding) // 4}f", embedding))
        for name, model, seconds, embedding in rows
    ]


def forget_voice(name: str) -> None:
    with connect() as database:
        _erase_voices(database, "name = ?", name)


def _erase_voices(database: sqlite3.Connection, condition: str, value: object) -> None:
    # A voice identifies a person, so its bytes must not linger in the file's free pages.
    database.execute("PRAGMA secure_delete = ON")
    database.execute(f"DELETE FROM remembered_voices WHERE {condition}", (value,))


@cache
def _adapter(kind: EditKind) -> TypeAdapter[Any]:
    return TypeAdapter(Naming if kind == "name" else Correction)
