import json

import pytest

from seehear.sources.resolution import open_source
from seehear.sources.subtitles import Cue, subtitles_of
from tests.support.media import make_audio, make_video
from tests.support.shared import corpus


def write_srt(path, text):
    path.write_text(f"1\n00:00:00,500 --> 00:00:01,500\n{text}\n", encoding="utf-8")


def found(path):
    return [(track.language, track.origin, track.cues[0].text) for track in subtitles_of(open_source(path)).tracks]


def test_embedded_tracks_follow_the_media_clock(tmp_path):
    tracks = {"eng": [(0.5, 1, "<i>Hello</i>, you")], "chi": [(0.5, 1, "你好")]}
    english, chinese = subtitles_of(open_source(make_video(tmp_path / "a.mkv", subtitles=tracks, start=9))).tracks
    assert (english.language, english.cues, chinese.cues) == ("eng", [Cue(0.5, 1, "Hello, you")], [Cue(0.5, 1, "你好")])


def test_only_sidecars_of_the_same_name_belong(tmp_path):
    media = make_audio(tmp_path / "talk [1].wav")
    make_audio(tmp_path / "talk [1].part2.wav")
    for name in ("talk [1].SRT", "talk [1].wav.srt", "talk [1].en.srt", "talk [1].part2.srt", "talk [1]b.srt"):
        write_srt(tmp_path / name, name)
    (tmp_path / "talk [1].zh-CN.json").write_text(json.dumps({"body": [{"from": 0, "to": 1, "content": "你好"}]}))
    (tmp_path / "talk [1].json").write_text('{"title": "no subtitles"}')
    assert set(found(media)) == {
        (None, "sidecar", "talk [1].SRT"),
        (None, "sidecar", "talk [1].wav.srt"),
        ("en", "sidecar", "talk [1].en.srt"),
        ("zh-CN", "sidecar", "你好"),
    }
    assert subtitles_of(open_source(media)).skipped == []


@pytest.mark.parametrize("row", ['"from": NaN, "to": 2, "content": "a"}]}', '"from": 1, "to": 2, "content": "cut sh'])
def test_damaged_bilibili_json_is_reported_where_other_json_is_not(tmp_path, row):
    (tmp_path / "a.zh.json").write_text('{"body": [{' + row)
    (tmp_path / "a.json").write_text('{"body": "A post about the video"}')
    (skipped,) = subtitles_of(open_source(make_video(tmp_path / "a.mp4", seconds=0.2))).skipped
    assert (skipped.name, skipped.faulty) == ("a.zh.json", True)


def test_an_edited_sidecar_is_read_again(tmp_path):
    media = make_audio(tmp_path / "a.wav")
    for text in ("before", "afterwards"):
        write_srt(tmp_path / "a.srt", text)
        assert found(media) == [(None, "sidecar", text)]


def test_a_broken_sidecar_and_viewers_comments_are_skipped_with_reasons(tmp_path):
    media = make_audio(tmp_path / "a.wav")
    write_srt(tmp_path / "a.en.srt", "fine")
    write_srt(tmp_path / "a.danmaku.srt", "666")
    (tmp_path / "a.de.srt").write_text("no times here")
    comments, broken = subtitles_of(open_source(media)).skipped
    assert found(media) == [("en", "sidecar", "fine")]
    assert "comments" in comments.reason
    assert (broken.name, broken.faulty) == ("a.de.srt", True)


@pytest.mark.parametrize(
    ("name", "text"),
    [("mov_text.mp4", "oop"), ("webvtt.mkv", "oop"), ("sample_with_ass_subtitles.mkv", "This is the first subtitle.")],
)
def test_real_embedded_text_is_read(name, text):
    assert found(corpus(f"video/embedded_subs/{name}")) == [(None, "embedded", text)]


@pytest.mark.parametrize("name", ["sample_with_pgs_subtitles.mkv", "sample_with_vobsub.mkv"])
def test_bitmap_tracks_are_listed_as_skipped(name):
    subtitles = subtitles_of(open_source(corpus(f"video/embedded_subs/{name}")))
    assert (subtitles.tracks, [track.reason for track in subtitles.skipped]) == ([], ["it holds pictures, not text"])
