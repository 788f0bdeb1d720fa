from pathlib import Path

import pytest

import seehear
from seehear.context import Call, calling
from seehear.search.library import uploads_root
from seehear.store.database import database_path
from seehear.tools.cache_clear import cache_clear
from tests.support.bilibili import Bilibili, Part
from tests.support.internet import loopback_internet
from tests.support.library import first_clip, talk, write_subtitles
from tests.support.logs import dsh_log, dsh_prompt, listed
from tests.support.media import make_video


def test_a_new_home_holds_nothing():
    stats = seehear.video_cache_stats().data

    assert (stats["videos"], stats["hours"]) == (0, 0)


def test_stats_count_sources_hours_and_files_that_are_gone(talks):
    seehear.video_index(talks)
    (talks / "bread.srt").unlink()

    stats = seehear.video_cache_stats().data

    assert (stats["videos"], stats["library"]["gone"]) == (2, 1)
    assert stats["hours"] == pytest.approx(2 * 299.5 / 3600, abs=1e-4)
    assert stats["bytes"] >= database_path().stat().st_size


def test_clearing_takes_frames_and_site_words_and_spares_the_library(talks, tmp_path, configure):
    seehear.video_index(talks)
    frame = Path(seehear.video_frames(make_video(tmp_path / "video.mp4"), at=[0]).data["frames"][0]["path"])
    configure(search_site="bilibili")
    with loopback_internet(tmp_path) as internet:
        Bilibili(internet).add("Tea", Part("Tea", 60, {"en": talk({10: "Warm the teapot."}, 60)}))
        seehear.video_search("Tea")
    assert seehear.video_cache_stats().data["videos"] == 3

    assert "The library (2 sources) is kept" in cache_clear().text

    assert not frame.exists()
    assert seehear.video_cache_stats().data["videos"] == 2
    assert first_clip(seehear.library_search("yeast")) == ("bread", 95)


def test_clearing_takes_the_titles_of_conversations(home):
    dsh_log("session-1", dsh_prompt("Plan the surprise party"))
    listed()

    def traces():
        return [path for path in home.rglob("*") if path.is_file() and b"surprise" in path.read_bytes()]

    assert traces()
    cache_clear()
    assert not traces()


def test_when_told_it_leaves_no_word_of_the_library_and_still_spares_packs(talks, tmp_path, home):
    seehear.video_index(talks)
    dsh_log("session-1", dsh_prompt("Hello"))
    seehear.session_replay("import", seehear.session_replay("export", "session-1", out=tmp_path).data["path"])

    cache_clear(library=True, yes=True)

    assert seehear.video_cache_stats().data["videos"] == 0
    assert not any(b"yeast" in path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert len(listed(host="pack")) == 1
    assert (talks / "bread.srt").exists()


def test_the_library_is_deleted_only_after_a_yes_and_then_with_its_uploads(talks):
    upload = write_subtitles(uploads_root() / "0123" / "tea.srt", talk({}, 10))
    seehear.video_index(talks)

    with pytest.raises(seehear.SeehearError, match="--yes"):
        cache_clear(library=True)
    assert seehear.video_cache_stats().data["videos"] == 2

    with calling(Call(on_confirm=lambda question: "cannot be made again" in question)):
        assert cache_clear(library=True).data["library_videos"] == 0
    assert not upload.exists()


def test_files_are_cleared_though_the_database_is_damaged(tmp_path):
    frame = Path(seehear.video_frames(make_video(tmp_path / "video.mp4"), at=[0]).data["frames"][0]["path"])
    database_path().write_bytes(b"not a database" * 1000)

    result = cache_clear()

    assert (result.status, frame.exists()) == ("partial", False)
    assert "is damaged" in result.text
