import base64
import io
import re
import zipfile
from pathlib import Path
from urllib.parse import unquote

import docx
import pytest
from markdown_it import MarkdownIt
from PIL import Image

import seehear
from seehear.export.notes.sections import share_words
from seehear.timecode import Span
from tests.support.exports import said, write_sidecar
from tests.support.lectures import draw_test_run, make_lecture
from tests.support.media import make_audio, make_video, slide

HOSTILE = "1. x <script>alert(1)</script> ![a](http://b.test/c.png) **d** `e` | $f$ www.g.test"


@pytest.fixture(scope="module")
def lecture(tmp_path_factory):
    path = make_lecture(tmp_path_factory.mktemp("lecture") / "week 1 (draft).mp4")
    write_sidecar(
        path,
        (0.5, 5, "We begin with catching."),
        (6.2, 8.5, "It runs in pods."),
        (9.5, 11.5, "Back to the first slide."),
        (12.5, 14.5, "That is all."),
    )
    return path


def test_each_slide_comes_once_in_its_final_state_with_its_text_words_and_links(lecture, tmp_path):
    seehear.transcript_edit("correct", lecture, "catching", "caching")
    result = seehear.video_export(lecture, tmp_path / "my notes.md")

    _, *sections = (tmp_path / "my notes.md").read_text(encoding="utf-8").split("\n## ")
    assert (result.status, result.data["slides"]) == ("complete", 3)
    assert [section.splitlines()[0] for section in sections] == ["1. Caching", "2. Kubernetes", "3. Summary"]
    assert "Caching\nHit rate\nEviction" in sections[0]
    assert [re.findall(r"^\[.*?\]\(.*?#t=(\d+)\) (.*)", section, re.MULTILINE) for section in sections] == [
        [("0", "We begin with caching."), ("9", "Back to the first slide.")],
        [("6", "It runs in pods.")],
        [("12", "That is all.")],
    ]
    page = MarkdownIt().render("".join(sections))
    (player,) = {tmp_path / unquote(url) for url in re.findall(r'href="(.*?)#t=\d+"', page)}
    pictures = [tmp_path / unquote(url) for url in re.findall(r'src="(.*?)"', page)]
    assert [*pictures, player] == sorted((tmp_path / "my notes_files").iterdir())
    assert len(pictures) == 3


def test_html_notes_are_one_file_that_holds_its_pictures(lecture, tmp_path):
    seehear.video_export(lecture, tmp_path / "notes.html", start=6, end=9)
    page = (tmp_path / "notes.html").read_text(encoding="utf-8")
    (picture,) = re.findall(r'src="data:image/\w+;base64,(.*?)"', page)
    assert Image.open(io.BytesIO(base64.b64decode(picture))).size == (640, 360)
    assert 'href="#t=6"' in page
    assert "It runs in pods." in page
    assert "first slide" not in page
    assert [path.name for path in tmp_path.iterdir()] == ["notes.html"]


def test_word_notes_hold_the_slides_and_a_contents_list_that_leads_to_them(lecture, tmp_path):
    seehear.video_export(lecture, tmp_path / "notes.docx")
    document = docx.Document(tmp_path / "notes.docx")
    headings = [each for each in document.paragraphs if each.style.name == "Heading 1"]
    links = [link for each in document.paragraphs for link in each.hyperlinks]
    assert [link.text for link in links] == ["1. Caching\t0:00", "2. Kubernetes\t0:06", "3. Summary\t0:12"]
    assert [[link.fragment] for link in links] == [each._p.xpath("w:bookmarkStart/@w:name") for each in headings]
    assert len(document.inline_shapes) == 3

    seehear.video_export(lecture, tmp_path / "transcript.docx", slides=False, end=9)
    assert [each.text for each in docx.Document(tmp_path / "transcript.docx").paragraphs] == [
        "week 1 (draft)",
        "week 1 (draft).mp4 · 0:00-0:09",
        "0:00  We begin with catching. It runs in pods.",
    ]


@pytest.mark.parametrize(
    ("words", "language"),
    [("我们开会讨论预算。", "zh-CN"), ("我們開會討論預算。", "zh-TW"), ("予算について話します。", "ja-JP")],
)
def test_word_is_told_whose_characters_they_are(tmp_path, words, language):
    write_sidecar(audio := make_audio(tmp_path / "a.wav"), (0, 2, words))
    seehear.video_export(audio, tmp_path / "notes.docx")
    assert set(docx.Document(tmp_path / "notes.docx").styles.element.xpath("//w:lang/@w:eastAsia")) == {language}


@pytest.mark.parametrize("home_name", ["alice", "mnt/c/Users/alice"])
def test_no_notes_hold_the_home_path(tmp_path, monkeypatch, home_name):
    (tmp_path / home_name).mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "alice"))
    write_sidecar(audio := make_audio(tmp_path / home_name / "a.wav"), (0, 2, "Hello."))
    for suffix in ("html", "md", "docx"):
        seehear.video_export(audio, tmp_path / "out" / f"notes.{suffix}")
    with zipfile.ZipFile(tmp_path / "out" / "notes.docx") as word:
        contents = [*map(word.read, word.namelist()), *map(Path.read_bytes, (tmp_path / "out").rglob("*.*"))]
    assert not [content for content in contents if b"alice" in content]


def test_words_stay_text_in_markdown_and_html(tmp_path):
    audio = make_audio(tmp_path / "a.wav")
    write_sidecar(audio, (0, 2, HOSTILE))
    seehear.video_export(audio, tmp_path / "notes.md")
    seehear.video_export(audio, tmp_path / "notes.html")
    paragraph = MarkdownIt().parse((tmp_path / "notes.md").read_text(encoding="utf-8"))[-2].children
    assert [(token.type, token.content) for token in paragraph[3:]] == [("text", f" {HOSTILE}")]
    assert "&lt;script&gt;alert(1)&lt;/script&gt;" in (tmp_path / "notes.html").read_text(encoding="utf-8")


def test_a_silent_video_and_a_picture_give_notes_of_what_they_show(tmp_path):
    slide("Agenda").save(tmp_path / "photo.png")
    for medium in (tmp_path / "photo.png", make_video(tmp_path / "silent.mp4", draw=lambda time: slide("Agenda"))):
        result = seehear.video_export(medium, tmp_path / "notes.md", overwrite=True)
        assert result.status == "complete"
        assert "## 1. Agenda" in (tmp_path / "notes.md").read_text(encoding="utf-8")


def test_a_sentence_is_split_between_slides_only_if_much_of_it_is_on_each():
    spans = [Span(0, 5), Span(5, 10), Span(10, 15)]
    showings = share_words([said(2, 5.5, "This ends just after."), said(8, 12, "one two six ten")], spans)
    assert [[turn.text for turn in showings[span].turns] for span in spans] == [
        ["This ends just after."],
        ["one two"],
        ["six ten"],
    ]


def test_the_end_of_a_log_that_scrolled_in_a_corner_is_in_the_notes(tmp_path):
    video = make_video(tmp_path / "run.mp4", seconds=9, fps=5, draw=draw_test_run)
    seehear.video_export(video, tmp_path / "notes.md")
    assert "FAILED tests/test_total.py" in (tmp_path / "notes.md").read_text(encoding="utf-8")
