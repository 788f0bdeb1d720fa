import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import seehear
from seehear.search import library
from seehear.store.database import database_path
from tests.support.internet import FILES, loopback_internet
from tests.support.library import files_holding, first_clip, write_subtitles
from tests.support.media import make_video, slide
from tests.support.speech import RATE, need_speech_models, spoken


def cached_files(home):
    return [path for kind in ("media", "downloads") for path in (home / "cache" / kind).rglob("*") if path.is_file()]


def test_forgetting_leaves_no_word_or_frame_anywhere_in_the_home(talks, tmp_path, home):
    need_speech_models()
    picture = slide("Zanzibar")
    audio = spoken("The train to London leaves at seven.") / 2**15
    video = make_video(tmp_path / "itinerary.mp4", seconds=3, draw=lambda _: picture, audio=audio, rate=RATE)
    seehear.video_index(talks)
    # While another process has the database open, its log is not deleted on closing.
    with closing(sqlite3.connect(database_path())) as other_process:
        other_process.execute("SELECT * FROM library_media").fetchall()
        seehear.video_index(video, ocr=True)
        seehear.video_read(video, frames=1)
        seehear.transcript_edit("correct", video, "train", "zeppelin")
        seehear.library_search("zeppelin")
        words = ("London", "london", "Zanzibar", "zanzibar", "zeppelin", "itinerary")
        assert all(files_holding(home, word) for word in words)

        seehear.video_index(video, forget=True, yes=True)

        assert files_holding(home, *words) == []
    assert cached_files(home) == []
    assert video.exists()
    assert first_clip(seehear.library_search("yeast")) == ("bread", 95)


def test_what_was_cached_of_a_files_earlier_content_goes_too(tmp_path, home):
    video = make_video(tmp_path / "talk.mkv", subtitles={"eng": [(0, 2, "The marmoset sleeps.")]})
    seehear.video_index(video)
    make_video(video, subtitles={"eng": [(0, 2, "The ocelot wakes.")]})
    seehear.video_index(video)

    seehear.video_index(video, forget=True)

    assert files_holding(home, "marmoset", "ocelot") == []


def test_a_file_that_was_only_looked_at_is_forgotten_with_its_folder(tmp_path):
    (tmp_path / "clips").mkdir()
    frame = seehear.video_frames(make_video(tmp_path / "clips" / "a.mp4"), at=[0]).data["frames"][0]["path"]

    assert seehear.video_index(tmp_path / "clips", forget=True).data["forgotten"] == 0

    assert not Path(frame).exists()


def test_a_download_goes_with_its_url(tmp_path, home):
    video = make_video(tmp_path / "talk.mkv", subtitles={"eng": [(0, 2, "The marmoset sleeps.")]})
    url = f"{FILES}/talk.mkv"
    with loopback_internet(tmp_path) as internet:
        internet.files["/talk.mkv"] = video.read_bytes()
        seehear.video_index(url)
        seehear.video_frames(url, at=[0])

    seehear.video_index(url, forget=True)

    assert files_holding(home, "marmoset") == cached_files(home) == []


def test_an_upload_goes_with_its_subtitles(home):
    folder = library.uploads_root() / "0123"
    write_subtitles(folder / "talk.srt", [(0, 2, "The marmoset sleeps.")])
    video = make_video(folder / "talk.mp4")
    seehear.video_index(video)

    seehear.video_index(video, forget=True)

    assert not folder.exists()
    assert files_holding(home, "marmoset") == []


def test_a_copy_elsewhere_keeps_its_words_and_is_named(talks, tmp_path):
    copy = shutil.copy2(talks / "bread.srt", tmp_path / "copy.srt")
    seehear.video_index([talks, copy])

    result = seehear.video_index(talks / "bread.srt", forget=True)

    assert result.data["copies"] == [str(copy)]
    assert str(copy) in result.text
    assert first_clip(seehear.library_search("yeast")) == ("copy", 95)


def test_a_folder_does_not_take_its_namesake_along(talks):
    write_subtitles(talks.with_name("my talks 2") / "tea.srt", [(0, 2, "Warm the teapot.")])
    seehear.video_index([talks, talks.with_name("my talks 2")])

    assert seehear.video_index(talks, forget=True).data["forgotten"] == 2
    with pytest.raises(seehear.SeehearError, match="holds nothing"):
        seehear.video_index(talks, forget=True)
    assert [medium.title for medium in library.known_media()] == ["tea"]
