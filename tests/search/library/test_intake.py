import pytest

import seehear
from seehear.search import library
from tests.support.library import write_subtitles
from tests.support.media import make_video
from tests.support.speech import make_speech, need_speech_models


@pytest.fixture
def greeting(tmp_path):
    need_speech_models()
    path = tmp_path / "greeting.wav"
    make_speech(path, [("a", "Good morning, everyone. The train to London leaves at seven.")])
    return path


@pytest.fixture
def russian(tmp_path):
    """Read as English, it has no Cyrillic. English read as another language may come out the same."""
    need_speech_models()
    path = tmp_path / "russian.wav"
    make_speech(path, [("ru", "Доброе утро, дорогие друзья. Сегодня очень хорошая погода, и мы едем в Лондон.")])
    return path


def library_text():
    [medium] = library.known_media()
    return " ".join(line.text for line in library.stored_lines(medium.key))


def test_a_read_in_the_wrong_language_leaves_the_librarys_words(russian):
    seehear.video_index(russian)
    indexed = library_text()

    misread = seehear.video_read(russian, language="en").data["transcript"]

    assert "погода" in indexed
    assert " ".join(turn["text"] for turn in misread["turns"]) != indexed
    assert library_text() == indexed


def test_a_right_read_replaces_one_in_the_wrong_language(russian):
    seehear.video_read(russian, language="en")
    misread = library_text()

    seehear.video_read(russian)

    assert "погода" in library_text() != misread


def test_the_library_keeps_the_transcript_that_indexing_asked_for(russian):
    seehear.video_index(russian)
    usual = library_text()

    assert seehear.video_index(russian, language="en").data["indexed"] == 1
    asked_for = library_text()
    seehear.transcript_edit("name", russian, "S1", "Ada")

    assert library_text() == asked_for != usual
    assert seehear.video_index(russian, language="en").data["unchanged"] == 1


def test_a_name_and_a_correction_show_in_the_next_search(greeting):
    seehear.video_index(greeting)

    seehear.transcript_edit("name", greeting, "S1", "Ada Lovelace")
    seehear.transcript_edit("correct", greeting, "London", "Lugano")

    result = seehear.library_search("Lugano")
    match = result.data["clips"][0]["match"]
    assert "Lugano" in match["text"]
    assert match["speaker"] == "Ada Lovelace"
    assert "Ada Lovelace" in result.text
    assert seehear.library_search("Lovelace").data["good_match"]


def test_a_correction_of_subtitles_shows_and_can_be_undone(tmp_path):
    video = make_video(tmp_path / "talk.mp4")
    write_subtitles(tmp_path / "talk.srt", [(0, 2, "We deploy on Caberniats.")])
    seehear.video_index(video)

    seehear.transcript_edit("correct", video, "Caberniats", "Kubernetes")
    assert seehear.library_search("Kubernetes").data["clips"][0]["text"] == "We deploy on Kubernetes."

    seehear.transcript_edit("undo", video)
    assert seehear.library_search("deploy").data["clips"][0]["text"] == "We deploy on Caberniats."
