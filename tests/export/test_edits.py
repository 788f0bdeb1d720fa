import json

import numpy as np
import pytest

import seehear
from seehear import SeehearError
from seehear.export.edit import Edit, Part
from seehear.export.selections import Selection, parse_selection
from seehear.media.subtitles import read_subtitle_file
from seehear.sources.resolution import open_source
from seehear.timecode import Span
from tests.support.exports import frames_of, samples_of, write_sidecar
from tests.support.interfaces import cli_json, mcp_client, text_of
from tests.support.media import make_video, stamp_of, tone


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
    seehear.video_export(talk, tmp_path / "out.json", parts=[{"quote": "lunch is at noon"}, {"start": 0, "end": 2}])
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
        ("out.mp4", {"cut": [{}]}, "bad_range", "leave nothing"),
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
