"""A home of 0.2.0, in its own schema, with the rows that its kept copy lacks added by hand."""

import hashlib
import os
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

import seehear
from seehear.files import sampled_hash
from seehear.search import library
from seehear.search.db.library import load_contents
from seehear.speech.pipeline import stored_transcript
from tests.promises.make_home import HOMES
from tests.support.speech import RATE, write_wav


@pytest.fixture
def old_database(home, configure, tmp_path):
    home.mkdir()
    shutil.copyfile(HOMES / "0.2.0" / "seehear.db", home / "seehear.db")
    configure(asr_model="base", auto_setup=False, models_dir=tmp_path, model_cache_dir=tmp_path)
    with closing(sqlite3.connect(home / "seehear.db", isolation_level=None)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (5,)
        yield database


@pytest.fixture
def dialogue(old_database, tmp_path):
    """A file of the transcribed one's length, to which the old rows belong as 0.2.0 would have keyed it."""
    old_key, duration = old_database.execute("SELECT key, duration FROM media").fetchone()
    path = write_wav(tmp_path / "dialogue.wav", np.random.default_rng(0).normal(0, 0.1, round(duration * RATE)))
    key = hashlib.sha256(f"{path.stat().st_mtime_ns}:{sampled_hash(path)}".encode()).hexdigest()[:20]
    for table in ("media", "library_media", "edits", "speech_chunks", "speech_passages", "speech_labels"):
        old_database.execute(f"UPDATE {table} SET key = ? WHERE key = ?", (key, old_key))
    for table in ("media", "library_media"):
        old_database.execute(f"UPDATE {table} SET location = ? WHERE key = ?", (str(path), key))
    return path


def test_words_and_edits_follow_a_file_that_is_copied_before_its_first_read(dialogue, tmp_path):
    seehear.video_cache_stats()
    copy = shutil.copyfile(dialogue, tmp_path / "copy.wav")

    read = seehear.video_read(copy, speakers=2).data

    last = read["transcript"]["turns"][-1]
    assert (read["status"], last["speaker"], last["text"][-5:]) == ("complete", "Ada", "dear.")


def test_edits_that_a_new_time_had_hidden_come_back(dialogue):
    os.utime(dialogue, (1e9, 1e9))

    assert [edit["new"] for edit in seehear.transcript_edit("list", dialogue).data["edits"]] == ["dear", "Ada"]


def test_copies_that_were_edited_apart_keep_their_own_edits(old_database, dialogue, tmp_path):
    copy = shutil.copyfile(dialogue, tmp_path / "copy.wav")
    os.utime(copy, (1e9, 1e9))
    key = hashlib.sha256(f"{copy.stat().st_mtime_ns}:{sampled_hash(copy)}".encode()).hexdigest()[:20]
    old_database.execute("INSERT INTO media SELECT ?, ?, title, duration, revision FROM media", (key, str(copy)))
    old_database.execute("UPDATE edits SET key = ? WHERE kind = 'name'", (key,))
    seehear.video_cache_stats()

    moved = [path.rename(path.with_stem(f"{path.stem}-moved")) for path in (dialogue, copy)]

    kinds = [[edit["kind"] for edit in seehear.transcript_edit("list", path).data["edits"]] for path in moved]
    assert kinds == [["correction"], ["name"]]


def test_remembered_voices_and_picture_embeddings_are_kept(old_database):
    model, embeddings = old_database.execute("SELECT embedding_model, embeddings FROM speech_chunks").fetchone()
    old_database.execute("INSERT INTO remembered_voices VALUES (NULL, NULL, 'Bo', ?, 9, ?)", (model, embeddings[:768]))
    pictures = np.array([1.0, 0, 2]).tobytes(), bytes(range(256)) * 3
    old_database.execute("INSERT INTO library_pictures SELECT id, ?, ? FROM library_media", pictures)

    assert seehear.transcript_edit("voices").data["voices"] == [{"name": "Bo", "seconds": 9, "samples": 1}]
    kept = [load_contents(medium).pictures for medium in library.known_media()]
    assert [(one.times, one.embeddings) for one in kept] == [pictures] * 2


def test_a_fallback_that_was_stored_for_good_is_now_known_as_one(old_database):
    old_database.execute("UPDATE speech_passages SET model = 'auto'")
    (key,) = old_database.execute("SELECT key FROM media").fetchone()

    (missing,) = stored_transcript(key).missing

    assert missing.reason.startswith("whisper-base stood in for parakeet")
    assert library.stored_lines(key) and library.media_with_key(key)[0].stand_in == missing.reason
