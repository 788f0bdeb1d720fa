"""Words and edits as a file is touched, copied, changed, grown and forgotten. The endpoint counts what is heard."""

import os
import shutil
import subprocess

import numpy as np
import pytest

import seehear
from seehear.media.audio import read_audio
from seehear.models import SEGMENTATION
from seehear.speech.pipeline import transcribed_media
from seehear.timecode import Span
from tests.support.internet import json_reply, loopback_internet
from tests.support.library import files_holding
from tests.support.media import DEMO
from tests.support.shared import need_models, need_programs
from tests.support.speech import RATE, make_speech, write_wav
from tests.support.speech_endpoint import SpeechServer


@pytest.fixture(scope="module")
def internet(tmp_path_factory):
    with loopback_internet(tmp_path_factory.mktemp("internet")) as internet:
        yield internet


@pytest.fixture
def server(internet, configure):
    need_models(SEGMENTATION)
    internet.files["/v1/audio/transcriptions"] = server = SpeechServer()
    configure(asr_base_url=f"{internet.address}/v1", diarize=False)
    return server


def record(path, seconds):
    """Write the first seconds of one and the same long recording."""
    noise = np.random.default_rng(0).integers(-300, 300, 400 * RATE, "<i2")
    speech = (np.hstack([*read_audio(DEMO, Span(0.5, 2.5), rate=RATE)])[0] * 32767).astype("<i2")
    noise[RATE // 2 : RATE // 2 + len(speech)] += speech // 2
    return write_wav(path, noise[: seconds * RATE])


def seconds_heard(server):
    return sum(map(len, server.sounds)) / 16000


def turns_of(path, **options):
    return [(turn["speaker"], turn["text"]) for turn in seehear.video_read(path, **options).data["transcript"]["turns"]]


@pytest.fixture
def edited(server, tmp_path):
    path = record(tmp_path / "a.wav", 10)
    seehear.transcript_edit("name", path, "S1", "Ann")
    seehear.transcript_edit("correct", path, "Chunk", "Zanzibar")
    return path


def test_edits_and_words_follow_a_new_time_a_copy_and_a_move(server, edited, tmp_path):
    assert seehear.video_index(edited).data["indexed"] == 1
    os.utime(edited, (1e9, 1e9))
    assert seehear.video_index(edited).data["unchanged"] == 1
    copy = shutil.copyfile(edited, tmp_path / "copy.wav")
    moved = edited.rename(tmp_path / "moved.wav")

    assert turns_of(copy) == turns_of(moved) == [("Ann", "Zanzibar 1.")]
    assert [clip["source"] for clip in seehear.library_search("Zanzibar").data["clips"]] == [str(moved)]
    assert len(server.sounds) == 1


@pytest.mark.slow
def test_a_growing_recording_is_heard_about_once_and_keeps_what_the_user_did(server, tmp_path):
    path = record(tmp_path / "meeting.wav", 30)
    turns_of(path)
    record(path, 32)
    seehear.transcript_edit("name", path, "S1", "Ann")
    seehear.transcript_edit("correct", path, "Chunk", "Zanzibar")
    assert len(server.sounds) == 1

    for seconds in (60, 120, 180, 240):
        turns = turns_of(record(path, seconds))
        assert turns[0] == ("Ann", "Zanzibar 2.")

    assert seconds_heard(server) < 1.25 * 240
    assert [(medium.location, medium.duration) for medium in transcribed_media()] == [(str(path), 240)]
    record(path, 250)
    assert [clip["source"] for clip in seehear.library_search("Zanzibar").data["clips"][:1]] == [str(path)]
    assert seehear.video_cache_stats().data["videos"] == 1


@pytest.mark.skipif(os.name == "nt", reason="Windows does not tell when a file last changed")
@pytest.mark.slow
def test_only_the_chunk_that_was_changed_in_place_is_heard_again(server, tmp_path):
    path = record(tmp_path / "talk.wav", 180)
    assert turns_of(path) == [("S1", "Chunk 1."), ("S1", "Chunk 2."), ("S1", "Chunk 3.")]
    before = path.stat()
    with path.open("r+b") as file:
        file.seek(2 * 90 * RATE)
        file.write(bytes(4 * RATE))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert turns_of(path) == [("S1", "Chunk 1."), ("S1", "Chunk 4."), ("S1", "Chunk 3.")]


def test_forgetting_asks_about_edits_and_then_leaves_nothing_under_any_path(edited, tmp_path, home):
    moved = edited.rename(tmp_path / "secret-b.wav")
    seehear.video_index(tmp_path)
    os.utime(moved, (1e9, 1e9))
    turns_of(record(moved, 20))

    with pytest.raises(seehear.SeehearError, match=r"Nothing was deleted\. This would delete 2 edits"):
        seehear.video_index(moved, forget=True)
    assert turns_of(moved) == [("Ann", "Zanzibar 2.")]

    assert seehear.video_index(moved, forget=True, yes=True).data["forgotten"] == 1
    assert seehear.video_cache_stats().data["videos"] == 0
    assert files_holding(home, "Zanzibar", "Chunk", "secret-b", str(edited)) == []


def test_forgetting_a_copy_leaves_the_other_its_edits(edited, tmp_path, home):
    copy = shutil.copyfile(edited, tmp_path / "secret-copy.wav")
    seehear.video_index(tmp_path)
    turns_of(copy)

    assert seehear.video_index(copy, forget=True).data["copies"] == [str(edited)]

    assert files_holding(home, "secret-copy") == []
    assert turns_of(edited) == [("Ann", "Zanzibar 1.")]


def test_forgetting_a_path_spares_the_recording_that_has_left_it(edited, tmp_path):
    seehear.video_index(edited)
    monday = edited.rename(tmp_path / "monday.wav")
    make_speech(edited, [("a", "Another day.")])
    assert (turns_of(monday), turns_of(edited)) == ([("Ann", "Zanzibar 1.")], [("S1", "Chunk 2.")])

    seehear.video_index(edited, forget=True)

    assert turns_of(monday) == [("Ann", "Zanzibar 1.")]
    assert [clip["source"] for clip in seehear.library_search("Zanzibar").data["clips"]] == [str(monday)]


def test_edits_outlast_new_tags(server, tmp_path):
    need_programs("ffmpeg")
    path, tagged = tmp_path / "talk.mp3", tmp_path / "tagged.mp3"
    subprocess.run(["ffmpeg", "-v", "error", "-i", record(tmp_path / "talk.wav", 10), path], check=True)
    seehear.transcript_edit("name", path, "S1", "Ann")

    subprocess.run(["ffmpeg", "-v", "error", "-i", path, "-c", "copy", "-metadata", "title=A talk", tagged], check=True)

    assert turns_of(tagged.replace(path))[0][0] == "Ann"


def test_a_recording_that_has_grown_is_indexed_in_the_language_that_was_asked_for(server, tmp_path):
    seehear.video_index(record(tmp_path / "talk.wav", 6), language="zh")

    seehear.video_index(record(tmp_path / "talk.wav", 12))

    assert [fields["language"] for fields in server.fields] == ["zh", "zh"]


def test_the_first_search_finds_the_last_of_the_recordings_that_a_path_has_held(server, tmp_path):
    for text in ("One day.", "Another day.", "A third day."):
        make_speech(tmp_path / "rec.wav", [("a", text)])
        turns_of(tmp_path / "rec.wav")

    assert [clip["text"] for clip in seehear.library_search("Chunk").data["clips"]] == ["Chunk 3."]


def test_raw_words_are_stored_and_verbatim_shows_them(server, tmp_path):
    text = "Um, the budget is 100,000,000 dollars."
    server.rule = lambda _: json_reply({"language": "english", "segments": [{"start": 0.5, "end": 3, "text": text}]})
    path = record(tmp_path / "talk.wav", 5)
    assert turns_of(path) == [("S1", "The budget is 100,000,000 dollars.")]

    verbatim = seehear.video_read(path, verbatim=True)

    (turn,) = verbatim.data["transcript"]["turns"]
    assert (turn["text"], turn["language"]) == (text, "en")
    assert [word["flags"] for word in turn["words"][:2]] == [["filler"], []]
    assert "Um(filler), the budget" in verbatim.text
    assert len(server.fields) == 1


def test_a_voice_that_gave_no_words_is_marked_where_it_was(server, tmp_path):
    server.rule = lambda _: json_reply({"text": ""})
    ((start, end, _, _),) = make_speech(tmp_path / "talk.wav", [3, ("a", "Good morning, everyone. Thank you."), 3])

    result = seehear.video_read(tmp_path / "talk.wav")

    assert result.data["transcript"]["unheard"] == [pytest.approx({"start": start, "end": end}, abs=0.5)]
    assert "0:03-0:06  [unheard" in result.text
    assert "No speech" not in result.text
