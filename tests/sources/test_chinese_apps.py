"""Files as WeChat, Bilibili and their users' tools write them."""

import io
import json
import os

import av
import numpy as np
import pysilk
import pytest

import seehear
from seehear import SeehearError
from seehear.media.audio import read_audio, to_mono
from seehear.sources.resolution import open_source
from seehear.sources.subtitles import subtitles_of
from seehear.store.identity import lasting_id
from seehear.timecode import Span
from tests.support.media import make_audio, make_video, stamp_of, tone
from tests.support.page import running_site
from tests.support.speech import RATE, need_speech_models, spoken

SENTENCE = "The battery lasts a long time."
COMMENTS = ["前排围观", "哈哈哈哈哈", "这个老师讲得真好", "第二遍来看了", "弹幕护体", "有没有一起考研的", "下次一定"]


def say(rate):
    samples = np.pad(spoken(SENTENCE) / 32768, RATE // 2)
    return np.interp(np.arange(0, len(samples), RATE / rate), np.arange(len(samples)), samples).astype(np.float32)


def encode_silk(samples, *, tencent=True):
    silk = io.BytesIO()
    pysilk.encode(io.BytesIO((samples * 32767).astype("<i2").tobytes()), silk, 24000, 24000, tencent=tencent)
    return silk.getvalue()


def test_a_wechat_voice_message_is_indexed_and_read(tmp_path):
    need_speech_models()
    (tmp_path / "voice.silk").write_bytes(encode_silk(say(24000)))

    assert seehear.video_index([tmp_path]).data["indexed"] == 1
    assert "lasts a long time" in seehear.video_read(tmp_path / "voice.silk").text


@pytest.mark.parametrize(("tencent", "ending"), [(True, b""), (False, b"\xff\xff")])
def test_silk_keeps_its_length_and_pitch_under_any_name(tmp_path, tencent, ending):
    path = tmp_path / "voice.amr"
    path.write_bytes(encode_silk(tone(2, 300, 24000), tencent=tencent) + ending)

    second = np.concatenate([to_mono(block) for block in read_audio(path, Span(0.5, 1.5), rate=16000)])

    info = open_source(path).info
    assert (info.duration, info.damage) == (2, None)
    assert np.abs(np.fft.rfft(second, 16000)).argmax() == 300


def test_silk_that_does_not_decode_is_refused_by_its_name(tmp_path):
    path = tmp_path / "wechat-voice.amr"
    path.write_bytes(b"\x02#!SILK_V3" + ((28).to_bytes(2, "little") + bytes(range(100, 128))) * 100)

    with pytest.raises(SeehearError, match=r"WeChat's SILK format.*convert"):
        seehear.video_read(path)


def write_ass(path, texts):
    lines = [f"Dialogue: 2,0:00:{n / 20:05.2f},0:00:02.00,Default,,0,0,0,,{text}" for n, text in enumerate(texts)]
    path.write_text("\n".join(["[Script Info]", "[Events]", *lines]), encoding="utf-8")


def fly(comments):
    return [rf"{{\move(1920,{n * 40},-{len(words) * 38},{n * 40})}}{words}" for n, words in enumerate(comments)]


def test_danmaku_under_the_name_of_the_video_does_not_stand_for_its_speech(tmp_path):
    need_speech_models()
    video = make_video(tmp_path / "talk.mp4", seconds=3, audio=say(16000))
    write_ass(tmp_path / "talk.ass", [*fly(COMMENTS), r"{\an8\pos(960, 0)}高能预警"])

    seehear.video_index([tmp_path])
    seehear.video_export(video, tmp_path / "out.srt")

    assert "long time" in seehear.library_search("lasts a long time").data["clips"][0]["text"]
    exported = (tmp_path / "out.srt").read_text(encoding="utf-8")
    assert "long time" in exported and exported.isascii()
    (skipped,) = subtitles_of(open_source(video)).skipped
    assert (skipped.reason, skipped.faulty) == ("8 viewers' comments (danmaku) were left out.", False)


@pytest.mark.parametrize(
    ("texts", "kept"),
    [
        ([*fly(COMMENTS), "大家好"], ["大家好"]),
        ([r"{\move(1989.5, 0, -69.5, 0, 0, 8000)\c&HFFFFFF&}前排", r"{\move(-76,40,1920,40)}逆行", "你好"], ["你好"]),
        (["一", "二", r"{\pos(9,9)}No entry", *fly(["仅供学习交流"])], ["一", "二", "No entry", "仅供学习交流"]),
        ([r"{\move(900,500,400,500)}A sign on a bus"], ["A sign on a bus"]),
    ],
)
def test_only_comments_are_left_out_of_a_track(tmp_path, texts, kept):
    write_ass(tmp_path / "talk.ass", texts)

    (track,) = subtitles_of(open_source(make_audio(tmp_path / "talk.wav"))).tracks

    assert [cue.text for cue in track.cues] == kept


def test_a_file_that_is_named_as_danmaku_in_chinese_is_skipped(tmp_path):
    write_ass(tmp_path / "talk.弹幕.ass", COMMENTS)

    assert subtitles_of(open_source(make_audio(tmp_path / "talk.wav"))).tracks == []


def cache_video(folder, app, *, audio=True, seconds=3, names=None):
    """Write a video as the app caches it, in fragments, and return the files of its picture and its sound."""
    folder.mkdir(parents=True, exist_ok=True)
    whole = make_video(folder / "whole.mp4", seconds=seconds, gop=10, audio=audio)
    names = names or {"desktop": ("1001-1-30064", "1001_nb2-1-30280"), "android": ("video", "audio")}[app]
    halves = [folder / f"{name}.m4s" for name in names]
    options = {"movflags": "dash+empty_moov+global_sidx", "frag_duration": "1000000"}
    for index, half in enumerate(halves):
        with av.open(whole) as source, av.open(half, "w", "mp4", container_options=options) as output:
            copy = output.add_stream_from_template(source.streams[index])
            for packet in filter(lambda packet: packet.size, source.demux(source.streams[index])):
                packet.stream = copy
                output.mux(packet)
        half.write_bytes(b"000000000" * (app == "desktop") + half.read_bytes())
    whole.unlink()
    return halves


def write_json(path, **facts):
    path.write_text(json.dumps(facts, ensure_ascii=False), encoding="utf-8")


@pytest.mark.parametrize("app", ["desktop", "android"])
def test_either_half_of_a_cached_video_is_read_indexed_and_cut_as_one_titled_video(tmp_path, app):
    need_speech_models()
    picture, sound = cache_video(tmp_path / "cache" / "64", app, audio=say(16000))
    if app == "desktop":
        write_json(picture.with_name("videoInfo.json"), groupTitle="电池课", title="续航")
    else:
        write_json(tmp_path / "cache" / "entry.json", title="电池课", page_data={"part": "续航"})

    read = seehear.video_read(sound, frames=2)
    assert (read.status, read.data["source"]["width"]) == ("complete", 320)
    assert "电池课 续航" in read.text and "long time" in read.text
    assert stamp_of(seehear.video_frames(sound, at=[1.55]).data["frames"][0]["path"]) == 1.5

    assert seehear.video_index([tmp_path / "cache"]).data["indexed"] == 1
    again = seehear.video_index([sound, picture]).data
    assert (again["indexed"], again["unchanged"]) == (0, 1)
    (clip,) = seehear.library_search("lasts a long time").data["clips"]
    assert (clip["source"], clip["title"]) == (str(picture), "电池课 续航")

    cut = open_source(seehear.video_export(sound, tmp_path / "cut.mp4", start=1, end=2).data["path"]).info
    assert cut.video and cut.audio and cut.duration == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("name", "content", "title"),
    [
        (".videoInfo", '{"groupTitle": "尾递归", "title": "尾递归"}', "尾递归"),
        ("../entry.json", '{"title": "人间世", "ep": {"index": "1", "index_title": "救命"}}', "人间世 1 救命"),
        ("../entry.json", '{"title": "cut sh', "video"),
        ("videoInfo.json", '{"title": 7, "page_data": "x"}', "video"),
    ],
)
def test_the_title_comes_from_any_of_the_apps_files_and_a_bad_one_costs_only_the_title(tmp_path, name, content, title):
    picture, _ = cache_video(tmp_path / "64", "android", seconds=0.5)
    (picture.parent / name).write_text(content, encoding="utf-8")

    assert open_source(picture).title == title


def test_videos_in_one_folder_keep_their_own_sound_and_a_lone_half_is_read(tmp_path):
    first = cache_video(tmp_path, "desktop", audio=tone(1, 300), seconds=1)
    second = cache_video(tmp_path, "desktop", audio=tone(1, 500), seconds=1, names=("1002-1-100023", "1002-1-30216"))

    for (picture, _), hertz in ((first, 300), (second, 500)):
        samples = np.concatenate([to_mono(block) for block in read_audio(picture, Span(0, 1), rate=16000)])
        assert np.abs(np.fft.rfft(samples, 16000)).argmax() == hertz
    first[0].unlink()
    alone = open_source(first[1]).info
    assert alone.audio and not alone.video


def test_sound_that_is_still_being_cached_is_partial_and_counts_as_changed_once_it_is_whole(tmp_path):
    picture, sound = cache_video(tmp_path, "desktop", seconds=8)
    whole = sound.read_bytes()
    os.truncate(sound, len(whole) // 2)
    early = open_source(picture)
    sound.write_bytes(whole)
    later = open_source(picture)

    assert "cut short" in early.info.damage and later.info.damage is None
    assert early.key != later.key and lasting_id(early.key) == lasting_id(later.key)


def test_the_page_plays_a_cached_video_as_one_mp4(tmp_path):
    picture, _ = cache_video(tmp_path, "desktop")
    seehear.video_index([picture])

    with running_site() as site:
        answer = site.client.get(f"/media/library/{open_source(picture).key}")

    assert answer.headers["content-type"] == "video/mp4"
    with av.open(io.BytesIO(answer.content)) as played:
        assert [stream.type for stream in played.streams] == ["video", "audio"]
