import json
import re
import struct

import numpy as np
import pytest

from seehear.media.subtitles import Cue
from seehear.sources.resolution import open_source
from seehear.sources.subtitles import read_bitmaps, subtitles_of
from seehear.timecode import Span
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


def speech_of(path):
    return [track.cues for track in subtitles_of(open_source(path)).speech_tracks]


def write_cues(path, cues):
    def stamp(time):
        return f"{int(time) // 3600:02}:{int(time) // 60 % 60:02}:{time % 60:06.3f}"

    path.write_text("".join(f"{stamp(start)} --> {stamp(end)}\n{text}\n\n" for start, end, text in cues), "utf-8")


def make_silence(path, seconds):
    return make_audio(path, np.zeros(seconds * 1000, np.float32), rate=1000)


DIALOGUE = [(start, start + 3, f"Line number {start} is said.") for start in range(0, 600, 5)]


@pytest.mark.parametrize(
    ("name", "cues", "reason"),
    [
        ("a.en.forced.srt", DIALOGUE, "forced"),
        ("a.Signs & Songs.srt", DIALOGUE, "signs"),
        ("a.srt", DIALOGUE[::20], "cover only 3%"),
        ("a.srt", DIALOGUE[:60], "no cue in 4:58-10:00"),
        ("a.srt", [(start, start + 2, "NO ENTRY") for start in range(0, 600, 10)], "signs"),
        ("a.srt", [(start, start + 2, "[door slams]") for start in range(0, 600, 10)], "sounds"),
    ],
)
def test_a_track_of_only_some_lines_is_kept_but_does_not_stand_for_the_speech(tmp_path, name, cues, reason):
    write_cues(tmp_path / name, cues)
    subtitles = subtitles_of(open_source(make_silence(tmp_path / "a.wav", 600)))
    (track,) = subtitles.tracks
    assert (len(track.cues), subtitles.speech_tracks) == (len(cues), [])
    assert reason in track.note


@pytest.mark.parametrize("name", ["a.srt", "a.en.sdh.srt", "a.non-forced.srt", "a.Full + Signs.srt", "a.design.srt"])
@pytest.mark.parametrize("case", [str, str.upper])
def test_dialogue_stands_for_the_speech(tmp_path, name, case):
    write_cues(tmp_path / name, [(start, end, case(text)) for start, end, text in DIALOGUE])
    assert len(speech_of(make_silence(tmp_path / "a.wav", 600))) == 1


@pytest.mark.parametrize("hours", [1, 10])
def test_an_editors_offset_is_shifted_back_with_a_note(tmp_path, hours):
    write_cues(tmp_path / "a.srt", [(hours * 3600 + 0.5, hours * 3600 + 1.5, "Hello")])
    (track,) = subtitles_of(open_source(make_audio(tmp_path / "a.wav"))).speech_tracks
    assert track.cues == [Cue(0.5, 1.5, "Hello")]
    assert f"{hours}:00:00" in track.note


def test_an_offset_inside_the_file_does_not_stretch_it(tmp_path):
    video = make_video(tmp_path / "a.mkv", subtitles={"eng": [(3600.5, 3601.5, "Hello")]})
    assert (open_source(video).info.duration, open_source(video).info.damage) == (2, None)
    assert speech_of(video) == [[Cue(0.5, 1.5, "Hello")]]


def test_cues_of_a_second_hour_stay_where_the_medium_has_one(tmp_path):
    write_cues(tmp_path / "a.srt", [(3605, 3607, "Late")])
    (track,) = subtitles_of(open_source(make_silence(tmp_path / "a.wav", 3700))).tracks
    assert track.cues == [Cue(3605, 3607, "Late")]


def test_cues_that_all_lie_past_the_end_are_skipped_with_the_reason(tmp_path):
    write_cues(tmp_path / "a.srt", [(900, 902, "Of another film")])
    subtitles = subtitles_of(open_source(make_audio(tmp_path / "a.wav")))
    assert subtitles.tracks == []
    assert "past the end" in subtitles.skipped[0].reason


def test_a_bad_cue_is_a_fault_that_names_its_file(tmp_path):
    (tmp_path / "a.srt").write_text("00:00:00,5 --> 00:00:01,5\nGood\n\n00:00:O1,5 --> 00:00:02,0\nBad\n")
    (fault,) = subtitles_of(open_source(make_audio(tmp_path / "a.wav"))).faults
    assert re.match(r"a\.srt: .*line 4", fault)


def bitmaps_of(path, span=None):
    source = open_source(path)
    (track,) = subtitles_of(source).bitmap_tracks
    return list(read_bitmaps(source, track, span or Span(0, source.info.duration)))


@pytest.mark.parametrize("name", ["sample_with_pgs_subtitles.mkv", "sample_with_vobsub.mkv"])
def test_real_bitmap_tracks_become_a_line_of_dark_text_on_white(name):
    (cue,) = bitmaps_of(corpus(f"video/embedded_subs/{name}"))
    assert (cue.start, cue.end) == pytest.approx((0, 1.23), abs=0.02)
    assert cue.image.width > 8 * cue.image.height
    assert 0.05 < (np.asarray(cue.image) < 128).mean() < 0.25


def write_pgs(path, displays):
    """Each display is a time and the width of a bright bar in a dark frame, or 0 to clear the screen."""
    content = b""
    for time, width in displays:
        placing = struct.pack(">HBBHH", 0, 0, 0, 100, 100) if width else b""
        segments = [(0x16, struct.pack(">HHBHBBBB", 1920, 1080, 16, 0, 0x80, 0, 0, bool(width)) + placing)]
        if width:
            frame, bar = b"\1" * (width + 2) + b"\0\0", b"\1" + b"\2" * width + b"\1\0\0"
            picture = struct.pack(">HH", width + 2, 6) + frame + bar * 4 + frame
            segments.append((0x14, bytes([0, 0, 1, 16, 128, 128, 255, 2, 235, 128, 128, 255])))
            segments.append((0x15, b"\0\0\0\xc0" + len(picture).to_bytes(3) + picture))
        for kind, body in [*segments, (0x80, b"")]:
            content += b"PG" + struct.pack(">IIBH", round(time * 90_000), 0, kind, len(body)) + body
    path.write_bytes(content)


def test_a_sup_sidecar_gives_each_picture_once_with_its_times_and_no_outline(tmp_path):
    write_pgs(tmp_path / "a.en.sup", [(1, 20), (2, 20), (3, 0), (5, 30), (6, 40), (7.5, 0)])
    media = make_silence(tmp_path / "a.wav", 10)
    shown = [(cue.start, cue.end, (np.asarray(cue.image)[..., 0] < 128).sum()) for cue in bitmaps_of(media)]
    assert shown == [(1, 3, 4 * 20), (5, 6, 4 * 30), (6, 7.5, 4 * 40)]
    assert [cue.start for cue in bitmaps_of(media, Span(4, 5.5))] == [5]


def test_a_vobsub_index_without_its_pictures_is_reported(tmp_path):
    (tmp_path / "a.idx").write_text("# VobSub index file, v7 (do not modify this line!)\nid: en, index: 0\n")
    (fault,) = subtitles_of(open_source(make_audio(tmp_path / "a.wav"))).faults
    assert ".sub file" in fault
