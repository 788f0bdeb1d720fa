import json
import re

import numpy as np
import pytest

import seehear
from seehear import SeehearError
from seehear.export.clips.encoding import ClipJob, encode_clip
from seehear.export.edit import Edit, Part
from seehear.export.formats import ClipEncoding
from seehear.export.selections import Selection, parse_selection
from seehear.media.subtitles import read_subtitle_file
from seehear.models import SEGMENTATION, VOICES
from seehear.models.speech import IDENTIFIER, PARAKEET
from seehear.sources.resolution import open_source
from seehear.timecode import Span
from tests.support.exports import frames_of, samples_of, write_sidecar
from tests.support.interfaces import cli_json, mcp_client, text_of
from tests.support.media import make_audio, make_video, stamp_of, tone
from tests.support.shared import corpus, need_models


@pytest.fixture
def talk(tmp_path):
    video = make_video(tmp_path / "talk.mp4", seconds=8, fps=25)
    cues = [
        (0.5, 2, "The gate opens."),
        (2.4, 4, "Bring gloves."),
        (4.4, 6, "Lunch is at noon."),
        (6.4, 8, "Bring gloves."),
    ]
    write_sidecar(video, *cues)
    return video


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1:10-1:25", Selection(None, 70, 85)),
        ("１：１０ – 1m25s", Selection(None, 70, 85)),
        ("90-", Selection(None, 90)),
        ("a well-known e-mail", Selection(quote="a well-known e-mail")),
        ("write to me@example.org", Selection(quote="write to me@example.org")),
        (r"C:\me@home\b-roll.MOV", Selection(r"C:\me@home\b-roll.MOV")),
        (r"C:\me@home\b.mp4@5-7.5", Selection(r"C:\me@home\b.mp4", 5, 7.5)),
        ("b.mp4@下一个问题", Selection("b.mp4", quote="下一个问题")),
        ("https://example.org/@me/1", Selection("https://example.org/@me/1")),
        ("https://example.org/@me/1@5-7", Selection("https://example.org/@me/1", 5, 7)),
    ],
)
def test_a_part_is_typed_as_a_range_or_a_quote_after_its_file(text, expected):
    assert parse_selection(text, "parts") == expected


def test_cuts_take_out_pictures_and_subtitles_alike(talk, tmp_path):
    cuts = ("--cut", "lunch is at noon", "--cut", "0-2")
    data = cli_json("export", talk, "out.mp4", *cuts, cwd=tmp_path)
    assert data["kept"] == [{"path": str(talk), "start": 2, "end": 4.4}, {"path": str(talk), "start": 6, "end": 8}]
    assert (data["seconds"], data["removed_seconds"]) == (4.4, 3.6)
    frames = frames_of(data["path"])
    assert [time for time, _ in frames] == pytest.approx(np.arange(110) / 25)
    assert [stamp_of(image) for _, image in frames] == pytest.approx(np.r_[50:110, 150:200] / 25)
    cli_json("export", talk, "out.srt", *cuts, cwd=tmp_path)
    cues = read_subtitle_file(tmp_path / "out.srt").cues
    assert [(cue.start, cue.end, cue.text) for cue in cues] == [(0.4, 2, "Bring gloves."), (2.8, 4.4, "Bring gloves.")]


def test_a_transcript_of_parts_is_in_their_order_and_timed_to_the_edit(talk, tmp_path):
    seehear.video_export(talk, tmp_path / "out.json", parts='[{"quote": "lunch is at noon"}, "0-2"]', cut="")
    turns = json.loads((tmp_path / "out.json").read_bytes())["turns"]
    assert [(turn["start"], turn["text"]) for turn in turns] == [(0, "Lunch is at noon."), (2.1, "The gate opens.")]


def test_parts_of_other_sizes_rates_and_levels_are_matched(tmp_path):
    loud = make_video(tmp_path / "loud.mp4", fps=25, audio=tone(2))
    soft = make_video(tmp_path / "soft.mp4", fps=10, size=(120, 160), audio=tone(2, rate=44100) / 10, rate=44100)
    title = make_video(tmp_path / "title.mp4", seconds=1)
    data = seehear.video_export(loud, tmp_path / "out.mp4", parts=[{"path": loud}, str(title), {"path": soft}]).data
    frames = frames_of(data["path"])
    assert {image.size for _, image in frames} == {(320, 240)}
    assert [time for time, _ in frames] == pytest.approx(np.arange(round(data["seconds"] * 25)) / 25)
    samples, rate = samples_of(data["path"])
    first, silent, last = (samples[0, round(time * rate) :][: rate // 2].std() for time in (1, 2.3, 4))
    assert (last, silent) == pytest.approx((first, 0), abs=0.01)
    assert first == pytest.approx(tone(1).std(), rel=0.05)


def test_parts_of_several_files_make_one_gif_with_their_subtitles_burnt_in(talk, tmp_path):
    title = make_video(tmp_path / "title.webm", seconds=1, size=(200, 100))
    plain, burnt = (
        frames_of(
            seehear.video_export(talk, tmp_path / f"{burn}.gif", parts=["4-5", title], burn_subtitles=burn).data["path"]
        )
        for burn in (False, True)
    )
    feet = [[np.asarray(image.convert("L"))[200:].mean() for _, image in frames] for frames in (plain, burnt)]
    darkened = [time for (time, _), before, after in zip(plain, *feet, strict=True) if abs(before - after) > 5]
    assert (darkened[0], darkened[-1]) == pytest.approx((0.4, 0.92), abs=0.09)


def test_parts_with_different_colour_matrices_keep_their_colours(tmp_path):
    old, new = (
        make_video(tmp_path / f"{matrix}.mp4", seconds=0.5, codec_fields={"colorspace": matrix}) for matrix in (6, 1)
    )
    frames = frames_of(seehear.video_export(old, tmp_path / "out.mp4", parts=[old, new]).data["path"])
    for (_, image), source in ((frames[0], old), (frames[-1], new)):
        assert image.getpixel((10, 10)) == pytest.approx(frames_of(source)[0][1].getpixel((10, 10)), abs=4)


def test_without_a_speech_model_times_are_cut_as_given_and_the_result_says_so(tmp_path, configure):
    configure(asr_model=str(tmp_path / "no-model"))
    data = seehear.video_export(make_audio(tmp_path / "a.wav"), tmp_path / "out.wav", cut="0.5-1").data
    assert (data["status"], data["seconds"], [each["part"] for each in data["missing"]]) == ("partial", 1.5, ["pauses"])


def test_a_section_is_placed_once_for_each_part_that_shows_it(talk):
    source = open_source(talk)
    edit = Edit.join(
        [Part(source, Span(5, 8), [Span(5, 8)], []), Part(source, Span(0, 8), [Span(1, 2), Span(4, 5), Span(6, 7)], [])]
    )
    assert list(edit.place_sections(source, [0, 2, 4])) == [(2, Span(0, 3)), (0, Span(3, 4)), (2, Span(4, 6))]


@pytest.mark.parametrize(
    ("output", "options", "code", "cause"),
    [
        ("out.mp4", {"cut": "bring gloves"}, "ambiguous_quote", '0:02.4-0:04 "Bring gloves."; 0:06.4-0:08'),
        ("out.mp4", {"parts": ["0-4.2", "6.2-"], "cut": "bring gloves"}, "ambiguous_quote", "talk.mp4@0:06.4-0:08"),
        ("out.mp4", {"cut": ["0-1", "lunch at noon"]}, "words_not_found", "Lunch is at noon"),
        ("out.mp4", {"cut": "0-"}, "bad_range", "leave nothing"),
        ("out.mp4", {"end": 3, "cut": "5-6"}, "bad_range", "in no part"),
        ("out.mp4", {"cut": " "}, "bad_argument", "empty item"),
        ("out.mp4", {"parts": "[{start:1}]"}, "bad_argument", "not JSON"),
        ("out.mp4", {"parts": [{"from": 1}]}, "bad_argument", "no field 'from'"),
        ("out.mp4", {"parts": ["1-2"], "start": 1}, "bad_argument", "in each part"),
        ("out.mp4", {"remove": "breaths"}, "bad_argument", "'fillers' or 'pauses'"),
        ("out.mp4", {"remove": "pauses"}, "no_audio", "has no audio"),
        ("out.html", {"cut": "1-2"}, "bad_argument", "Notes take no"),
    ],
)
def test_an_edit_that_cannot_be_made_names_its_cause_and_leaves_no_file(talk, tmp_path, output, options, code, cause):
    with pytest.raises(SeehearError) as caught:
        seehear.video_export(talk, tmp_path / output, **options)
    assert caught.value.code == code
    assert cause in caught.value.message
    assert not (tmp_path / output).exists()


def test_no_part_is_overwritten(talk, tmp_path):
    other = make_video(tmp_path / "other.mp4")
    with pytest.raises(SeehearError, match="source itself"):
        seehear.video_export(talk, other, parts=["0-1", {"path": other}], overwrite=True)


@pytest.mark.anyio
async def test_an_agent_is_told_what_was_kept_and_how_much_went(talk, tmp_path):
    arguments = {"path": talk.name, "output": "a.gif", "parts": [{"start": 2, "end": "0:07"}], "cut": ["4-6"]}
    async with mcp_client(cwd=tmp_path) as client:
        reply = await client.call_tool("video_export", arguments)
    assert text_of(reply).endswith('Kept of "talk": 0:02-0:04, 0:06-0:07\nRemoved 0:02 (40%)')


def test_sound_and_picture_are_within_a_frame_after_200_cuts(tmp_path):
    rate = 44100
    seconds = np.arange(40 * rate) / rate
    clock = (seconds / 50).astype(np.float32)
    video = make_video(tmp_path / "a.mkv", seconds=40, fps=30, size=(160, 48), audio=clock, rate=rate)
    kept = [Span(0, 0.123).shift(0.198 * number) for number in range(201)]
    edit = Edit([Part(open_source(video), Span(0, 40), kept, [1])])
    encoding = ClipEncoding("matroska", "libx264", "pcm_f32le")
    encode_clip(ClipJob(edit, encoding, (160, 48)), tmp_path / "out.mkv")
    (heard,), _ = samples_of(tmp_path / "out.mkv")
    assert len(heard) == round(201 * 0.123 * rate)
    inside = [(time, image) for time, image in frames_of(tmp_path / "out.mkv") if 0.01 < time % 0.123 < 0.1]
    lags = [heard[round(time * rate)] * 50 - stamp_of(image) for time, image in inside]
    assert len(lags) > 500
    assert np.abs(lags).max() < 1 / 30
    assert np.abs(np.diff(heard)).max() < 0.01, "a join clicks"


def test_fillers_pauses_and_struck_words_of_real_talk_leave_the_sound_and_the_text(tmp_path, configure):
    configure(asr_model="parakeet", language="en")
    need_models(PARAKEET, IDENTIFIER, SEGMENTATION, VOICES)
    lecture = tmp_path / "lecture.wav"
    seehear.video_export(corpus("lectures/lecture_gis.mp4"), lecture, start=35.7, end=42.7)
    options = {"remove": "fillers,pauses", "cut": "in general"}
    data = seehear.video_export(lecture, tmp_path / "edit.wav", **options).data
    assert seehear.video_export(lecture, tmp_path / "edit.txt", **options).data["kept"] == data["kept"]
    assert data["removed_seconds"] > 1.5
    turns = seehear.video_read(data["path"], verbatim=True).data["transcript"]["turns"]
    for text in (" ".join(turn["text"] for turn in turns), (tmp_path / "edit.txt").read_text(encoding="utf-8")):
        assert "about data so it s only as good" in " ".join(re.findall(r"\w+", text.lower()))
