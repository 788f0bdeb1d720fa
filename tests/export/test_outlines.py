"""An agent's summary and chapters: stored as an edit, and shown by reads, notes and clips."""

import html
import json
import re
import shutil
import subprocess

import docx
import pytest
from markdown_it import MarkdownIt

import seehear
from seehear.export.notes.sections import Slide, arrange_sections
from seehear.speech.edits.records import OutlineChapter
from seehear.timecode import Span
from tests.support.exports import said, write_sidecar
from tests.support.interfaces import cli_json
from tests.support.media import make_audio, make_video
from tests.support.shared import need_programs

SUMMARY = "We met about <b>money</b>.\n- Ann pays\n- 李雷 checks"
CHAPTERS = [
    {"start": 2, "title": "预算 *2027*", "summary": "Approved."},
    {"start": 6, "title": "Hiring", "summary": ""},
]


@pytest.fixture
def meeting(tmp_path):
    audio = make_audio(tmp_path / "meeting.wav", seconds=10)
    write_sidecar(audio, (0, 1.5, "Hello."), (2.5, 6.3, "The budget is ten."), (6.5, 9, "We need two people."))
    seehear.transcript_edit("outline", audio, SUMMARY, CHAPTERS)
    return audio


def outline_of(medium):
    return seehear.video_read(medium, transcript=False).data.get("outline")


def test_an_outline_is_replaced_part_by_part_and_got_back(meeting):
    typed = json.dumps([{"start": "0:05", "title": "Later"}, {"start": 0, "title": 2027}])
    edits = cli_json("transcript", "outline", meeting, "--chapters", typed)["edits"]
    assert [(edit["kind"], edit["count"]) for edit in edits] == [("outline", 0), ("outline", 1)]
    text = seehear.video_read(meeting, transcript=False).text
    assert f"Stored outline:\n<media-text>\n{SUMMARY}\n[0:00] 2027\n[0:05] Later\n" in text

    seehear.transcript_edit("outline", meeting, "", [])
    assert outline_of(meeting) is None
    seehear.transcript_edit("undo", meeting)
    seehear.transcript_edit("undo", meeting)
    assert outline_of(meeting) == {"summary": SUMMARY, "chapters": CHAPTERS}


def test_an_outline_outlives_the_cache_and_a_move_until_it_is_forgotten(meeting, tmp_path):
    cli_json("cache", "clear")
    moved = shutil.move(meeting, tmp_path / "moved.wav")
    assert outline_of(moved)["summary"] == SUMMARY
    seehear.video_index([moved], forget=True, yes=True)
    assert outline_of(moved) is None


@pytest.mark.parametrize(
    ("chapter", "message"),
    [
        ({"start": "1:00", "title": "Late"}, '"Late" at 1:00 is past the end'),
        ({"start": "0:02", "title": "Twin"}, "same time as another"),
        ({"start": 3, "title": " "}, "needs a title"),
        ({"start": "soon", "title": "A"}, "is not a time"),
        ({"start": 3}, "title"),
    ],
)
def test_a_bad_chapter_changes_nothing(meeting, chapter, message):
    with pytest.raises(seehear.SeehearError, match=message):
        seehear.transcript_edit("outline", meeting, "New", [*CHAPTERS, chapter])
    assert outline_of(meeting)["summary"] == SUMMARY


def test_notes_open_with_the_summary_and_contents_in_every_format(meeting, tmp_path):
    for suffix in ("md", "html", "docx"):
        seehear.video_export(meeting, tmp_path / f"notes.{suffix}")
    markdown = MarkdownIt().render((tmp_path / "notes.md").read_text(encoding="utf-8"))
    page = re.search(r"<body>(.*)<aside", (tmp_path / "notes.html").read_text(encoding="utf-8"), re.DOTALL)[1]
    word = " ".join(each.text for each in docx.Document(tmp_path / "notes.docx").paragraphs)
    expected = (
        "meeting meeting.wav · 0:00-0:10 We met about <b>money</b>. Ann pays 李雷 checks 预算 *2027* 0:02 Hiring 0:06 "
        "0:00 Hello. 预算 *2027* 0:02-0:06 Approved. 0:02 The budget is ten. Hiring 0:06-0:10 0:06 We need two people."
    )
    assert word.split() == expected.split()
    for markup in (markdown, page):
        assert html.unescape(re.sub("<.*?>", "", markup)).split() == expected.split()
        assert re.findall('href="#(part.*?)"', markup) == re.findall('id="(.*?)"', markup)[-2:]


def test_notes_of_a_range_tell_nothing_of_the_rest(meeting, tmp_path):
    seehear.video_export(meeting, tmp_path / "notes.md", start=6.4)
    notes = (tmp_path / "notes.md").read_text(encoding="utf-8")
    assert [word for word in ("Hiring", "money", "预算", "Approved") if word in notes] == ["Hiring"]


def test_a_slide_is_in_each_chapter_that_talks_over_it():
    slides = [Slide(None, "Costs", [Span(0, 21)]), Slide(None, "Team", [Span(21, 30)])]
    lines = [said(1, 4, "One."), said(8, 15, "Two, still two."), said(22, 25, "Three.")]
    chapters = [OutlineChapter(0, "A"), OutlineChapter(10, "B"), OutlineChapter(20, "C")]
    sections = arrange_sections(lines, slides, chapters, Span(0, 30))
    assert [(each.level, each.heading, *(turn.text for turn in each.turns)) for each in sections] == [
        (1, "A"),
        (2, "1. Costs", "One."),
        (1, "B"),
        (2, "1. Costs", "Two, still two."),
        (1, "C"),
        (2, "2. Team", "Three."),
    ]


def chapters_in(clip):
    need_programs("ffprobe")
    listed = subprocess.run(
        ["ffprobe", "-v", "error", "-show_chapters", "-of", "json", clip], capture_output=True, check=True
    )
    return [
        (round(float(each["start_time"]), 1), round(float(each["end_time"]), 1), each["tags"]["title"])
        for each in json.loads(listed.stdout)["chapters"]
    ]


@pytest.mark.parametrize("suffix", ["mp4", "m4a", "mp3"])
def test_a_clip_carries_the_chapters_that_it_shows(tmp_path, suffix):
    film = make_video(tmp_path / "film.mp4", seconds=10, fps=2, audio=True)
    seehear.transcript_edit("outline", film, chapters=CHAPTERS)
    seehear.video_export(film, clip := tmp_path / f"clip.{suffix}", start=3, end=9)
    assert chapters_in(clip) == [(0, 3, "预算 *2027*"), (3, 6, "Hiring")]


def test_chapters_follow_an_edit_of_several_files(tmp_path):
    film = make_video(tmp_path / "film.mp4", seconds=10, fps=2)
    other = make_video(tmp_path / "credits.mp4", seconds=2, fps=2)
    seehear.transcript_edit("outline", film, chapters=CHAPTERS)
    seehear.video_export(film, edit := tmp_path / "edit.mp4", parts=["5.5-10", "0-6", str(other)], cut=["3-5"])
    assert chapters_in(edit) == [
        (0, 4.5, "Hiring"),
        (4.5, 6.5, "film"),
        (6.5, 8.5, "预算 *2027*"),
        (8.5, 10.5, "credits"),
    ]

    seehear.video_export(other, plain := tmp_path / "plain.mp4")
    assert chapters_in(plain) == []
