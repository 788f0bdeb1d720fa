"""Which stored transcript is returned, and what becomes of old and damaged ones."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

import seehear
from seehear.settings.folders import locks_dir
from seehear.sources.resolution import open_source
from seehear.speech.pipeline import stored_transcript, transcribe, transcribed_media
from tests.promises.make_home import HOMES
from tests.support.speech import make_speech


@pytest.fixture
def source(tmp_path, use_speech_model):
    use_speech_model("base")
    make_speech(tmp_path / "talk.wav", [("a", "Good morning, everyone. The battery lasts a long time.")])
    return open_source(tmp_path / "talk.wav")


def test_a_trial_of_another_language_or_a_lesser_model_changes_neither_search_nor_export(source, tmp_path):
    configured = transcribe(source)
    transcribe(source, model="tiny")
    trial = transcribe(source, language="ja")

    assert stored_transcript(source.key) == configured != trial
    assert stored_transcript(source.key, variant=trial.variant) == trial
    exported = seehear.video_export(source.path, tmp_path / "talk.txt")
    assert "(en, whisper-base)" in exported.text
    assert "battery" in (tmp_path / "talk.txt").read_text(encoding="utf-8")
    assert "battery" in seehear.library_search("battery").data["clips"][0]["text"]

    taught = transcribe(source, vocabulary=["battery"])
    assert stored_transcript(source.key).variant == taught.variant != configured.variant


def test_a_lesser_model_does_not_displace_a_read_in_a_named_language(source):
    transcribe(source, language="en")
    transcribe(source, model="tiny")

    assert stored_transcript(source.key).model == "whisper-base"


def test_a_larger_model_and_what_was_indexed_on_purpose_are_searched_and_exported(source, configure):
    configure(asr_model="tiny")
    transcribe(source)
    transcribe(source, model="base")
    assert stored_transcript(source.key).model == "whisper-base"

    seehear.video_index(source.path, language="en")
    assert stored_transcript(source.key).model == "whisper-tiny"


@pytest.mark.parametrize(
    ("table", "column"),
    [("speech_words", "recognition"), ("speech_chunks", "analysis"), ("speech_labels", "labels"), ("media", "borders")],
)
def test_a_damaged_row_is_computed_again_and_no_lock_stays(source, home, table, column):
    whole = transcribe(source)
    with closing(sqlite3.connect(home / "seehear.db")) as database, database:
        database.execute(f"UPDATE {table} SET {column} = CAST(substr({column}, 1, 4) || x'00ff00' AS TEXT)")

    assert getattr(stored_transcript(source.key), "lines", ()) in ((), whole.lines)
    assert transcribe(source) == whole
    assert not list(locks_dir().glob(f"{source.key}*"))


def test_a_transcript_of_the_first_release_answers_without_a_model(home, configure, tmp_path):
    shutil.copytree(HOMES / "0.1.0", home, copy_function=shutil.copyfile)
    configure(auto_setup=False, models_dir=tmp_path, model_cache_dir=tmp_path)
    (medium,) = transcribed_media()
    make_speech(tmp_path / "stand-in.wav", [9.8])

    transcript = transcribe(replace(open_source(tmp_path / "stand-in.wav"), key=medium.key), speakers=2)

    first, second = transcript.turns
    assert (first.speaker, first.text) == ("S1", "Good morning! When does the train to London leave the station?")
    assert (first.start, first.end, second.speaker, second.start) == (0.78, 4.83, "S2", 5.5)
    assert transcript.estimated_times and first.words[6].text == "to"
    assert set(transcript.embeddings) == {"S1", "S2"}


def test_an_endpoints_transcript_of_the_first_release_is_kept(home):
    shutil.copytree(HOMES / "0.1.0", home, copy_function=shutil.copyfile)
    with closing(sqlite3.connect(home / "seehear.db")) as database, database:
        database.execute("INSERT INTO media VALUES ('paid', 'call.wav', 'call', 200, 1)")
        lines = '[[100.5, 102, "Hello there.", "S1", "en"]]'
        database.execute("INSERT INTO speech_endpoint_words VALUES ('paid', 'whisper-1', 90, 150, 0, ?)", (lines,))

    transcript = stored_transcript("paid")

    assert [(line.start, line.end, line.text) for line in transcript.lines] == [(100.5, 102, "Hello there.")]
    assert (transcript.model, transcript.language, transcript.covered_seconds) == ("whisper-1", "en", 60)
