"""Files as WeChat, Bilibili and their users' tools write them."""

import io

import numpy as np
import pysilk
import pytest

import seehear
from seehear import SeehearError
from seehear.media.audio import read_audio, to_mono
from seehear.sources.resolution import open_source
from seehear.sources.subtitles import subtitles_of
from seehear.timecode import Span
from tests.support.media import make_audio, make_video, tone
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
