"""Moves what 0.1.0 and 0.2.0 stored into the tables of script 6, and into today's folders."""

import json
import shutil
import sqlite3
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.settings import cache_dir, data_dir
from seehear.store import identity

_DAMAGE = (ValueError, TypeError, LookupError, AttributeError)
_RENAMED_KEYS = {"side": "channel", "trail": "local_speaker"}
# What `auto` wants today for each language, and the model that this is.
_INTENDED = {
    "zh yue ja ko": ("sensevoice", ""),
    "bg cs da de en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk": ("parakeet", "parakeet-tdt-0.6b-v3"),
}


def migrate(database: sqlite3.Connection) -> None:
    _move_folders()
    _adopt_first_release(database)
    _plan_borders(database)
    _move_chunks(database)
    _move_words(database)
    for table in ("former_passages", "former_chunks", "speech_borders"):
        database.execute(f"DROP TABLE {table}")
    _record_files(database)


def _move_folders() -> None:
    # 0.1.0 cached words under no medium's key, where forgetting would not find them, and kept captures in the cache.
    shutil.rmtree(cache_dir() / "text", ignore_errors=True)
    for folder in (cache_dir() / "captures").glob("cap-*"):
        with tolerate(OSError):
            (data_dir() / "captures").mkdir(exist_ok=True, mode=0o700)
            shutil.move(folder, data_dir() / "captures" / folder.name)


def _adopt_first_release(database: sqlite3.Connection) -> None:
    """Let a transcript of 0.1.0 answer today's reads, unless there is a newer one or it may lack an audio track."""
    for key, location in database.execute(
        """SELECT key, location FROM media WHERE key IN (SELECT key FROM former_chunks WHERE pipeline = '1')
        AND key NOT IN (SELECT key FROM former_chunks WHERE pipeline = '2')"""
    ).fetchall():
        if _probe(location)[1] > 1:
            continue
        for table in ("former_chunks", "former_passages", "speech_labels"):
            database.execute(f"UPDATE OR REPLACE {table} SET pipeline = '2' WHERE key = ? AND pipeline = '1'", (key,))
        database.execute(
            """INSERT INTO former_passages
            SELECT key, pipeline, chunk, 'auto', language, vocabulary, start, end, passages
            FROM former_passages WHERE key = ? AND pipeline = '2' AND model = 'whisper-small'""",
            (key,),
        )


def _plan_borders(database: sqlite3.Connection) -> None:
    for key, duration in database.execute("SELECT key, duration FROM media").fetchall():
        settled = dict(database.execute("SELECT chunk, time FROM speech_borders WHERE key = ?", (key,)).fetchall())
        inner = [(settled.get(n, 60.0 * n - 5), settled.get(n, 60.0 * n + 5)) for n in range(1, round(duration / 60))]
        borders = [{"start": start, "end": end} for start, end in [(0, 0), *inner, (duration, duration)]]
        database.execute("UPDATE media SET borders = ? WHERE key = ?", (json.dumps(borders), key))


def _move_chunks(database: sqlite3.Connection) -> None:
    """Move the chunks. Their audio was never hashed, so their numbers stand for it."""
    for key, pipeline, chunk, start, end, analysis, *voices, duration in database.execute(
        "SELECT former_chunks.*, duration FROM former_chunks JOIN media USING (key)"
    ):
        with tolerate(*_DAMAGE):
            values = (key, pipeline, str(chunk), json.dumps(_parse(analysis)), *voices)
            database.execute("INSERT INTO speech_chunks VALUES (?, ?, ?, ?, ?, ?)", values)
            place = (key, pipeline, chunk, start, end, str(chunk), end < duration - 1)
            database.execute("INSERT INTO speech_layout VALUES (?, ?, ?, ?, ?, ?, ?)", place)


def _move_words(database: sqlite3.Connection) -> None:
    for key, pipeline, chunk, model, language, vocabulary, start, end, stored, origin in database.execute(
        """SELECT words.*, layout.start FROM former_passages AS words
        JOIN speech_layout AS layout USING (key, pipeline, chunk) ORDER BY words.rowid"""
    ):
        with tolerate(*_DAMAGE):
            passages = [_update_passage(passage, is_auto=model == "auto") for passage in _parse(stored)]
            span = {"start": start - origin, "end": end - origin}
            recognition = json.dumps({"span": span, "passages": passages}, ensure_ascii=False)
            values = (key, pipeline, str(chunk), model, language, vocabulary, *span.values(), recognition)
            database.execute("INSERT INTO speech_words VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
            if any("stands_in_for" in passage for passage in passages):
                database.execute("UPDATE library_media SET revision = '' WHERE key = ?", (key,))


def _update_passage(passage: dict[str, Any], *, is_auto: bool) -> dict[str, Any]:
    """Split a line of 0.1.0, which is one long word, and name the model that a fallback of 0.2.0 stood in for."""
    if passage.get("estimated_times") and len(passage["words"]) == 1:
        from seehear.text.writing import split_words

        line = passage["words"][0]
        texts = split_words(line["text"])
        sizes = [0, *accumulate(len(text.encode(errors="replace")) + 1 for text in texts)]
        times = [round(line["start"] + (line["end"] - line["start"]) * size / max(sizes[-1], 1), 2) for size in sizes]
        passage["words"] = [{"start": times[at], "end": times[at + 1], "text": text} for at, text in enumerate(texts)]
    # A few words are what the language identifier made of a laugh, which must fetch no model.
    elif is_auto and len(passage["words"]) > 3:
        found = (intended for codes, intended in _INTENDED.items() if passage["language"] in codes.split())
        name, model = next(found, ("small", "whisper-small"))
        if passage["model"] != model and passage["model"] in ("whisper-tiny", "whisper-base", "whisper-small"):
            passage["stands_in_for"] = name
    return passage


def _record_files(database: sqlite3.Connection) -> None:
    """Record the files that are at hand, so that their results follow them even if they are copied before a read."""
    rows = database.execute(
        """SELECT key, location, duration, key IN (SELECT key FROM media), key IN (SELECT medium FROM edits) FROM (
            SELECT key, location, duration FROM library_media UNION SELECT key, location, duration FROM media
        ) ORDER BY 5"""
    ).fetchall()
    for done, (key, location, duration, is_transcribed, is_edited) in enumerate(rows):
        current_call().progress("Upgrading the library", done, len(rows))
        with tolerate(OSError, ValueError):
            state = identity.observe(Path(location))
            if state.first_key == key:
                is_quick = is_transcribed and state.size <= identity.QUICK_BYTES
                identity.record(database, replace(identity.inspect(state, whole=is_quick), key=key))
            elif is_edited and 0.05 < duration % 1 < 0.95 and _probe(location)[0] == duration:
                _restore_edits(database, key, state)


def _restore_edits(database: sqlite3.Connection, key: str, state: identity.FileState) -> None:
    """Give a file the edits that a new modification time hid, if it has none of its own.

    It is at their path and exactly as long, which is no chance unless the length is round, as a recorder's limit is.
    """
    database.execute(
        """INSERT INTO edits (medium, kind, edit) SELECT ?1, kind, edit FROM edits
        WHERE medium = ?2 AND ?1 NOT IN (SELECT medium FROM edits) ORDER BY id""",
        (state.first_key, key),
    )
    identity.record(database, replace(identity.inspect(state, whole=False), key=state.first_key))


def _probe(location: str) -> tuple[float, int]:
    """Return a file's duration and its number of audio tracks, or zeros if it cannot be read."""
    from seehear.media.probe import probe

    with tolerate(SeehearError, OSError, ValueError):
        info = probe(Path(location))
        return info.duration, len(info.audio_streams)
    return 0.0, 0


def _parse(text: str) -> Any:
    return json.loads(text, object_hook=lambda one: {_RENAMED_KEYS.get(key, key): one[key] for key in one})
