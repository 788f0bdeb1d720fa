"""The `ocr` argument, with the real models."""

import shutil

import pytest
from PIL import Image, ImageDraw

import seehear
from seehear.geometry import Rect
from seehear.ocr import line as line_reader
from seehear.ocr.pipeline import read_picture
from seehear.sources.resolution import open_source
from seehear.store.cache_folders import delete_media_folder
from tests.support.media import make_video, slide
from tests.support.shared import corpus, need_font

pytest.importorskip("onnxruntime")


@pytest.fixture(scope="module")
def slides(tmp_path_factory):
    def draw(time):
        return slide("Launch plan", "Budget: $40" if time < 3 else "Budget: $48")

    return make_video(tmp_path_factory.mktemp("slides") / "slides.mp4", seconds=6, fps=2, gop=2, draw=draw)


@pytest.fixture
def recognized(monkeypatch):
    """Each line that went through the model."""
    lines, recognize = [], line_reader.recognize
    monkeypatch.setattr(
        line_reader, "recognize", lambda line, **options: lines.append(line) or recognize(line, **options)
    )
    return lines


def texts(result):
    return [frame.get("text") for frame in result.data["frames"]]


def test_video_read_reads_only_the_lines_that_changed(slides, recognized):
    result = seehear.video_read(slides, frames=4, mode="even", ocr=True)
    assert texts(result) == ["Launch plan\nBudget: $40"] * 2 + ["Launch plan\nBudget: $48"] * 2
    assert "Budget: $48" in result.text
    assert len(recognized) == 3


def test_video_frames_reads_a_picture_once(slides, recognized):
    for _ in range(2):
        assert texts(seehear.video_frames(slides, at=[4], ocr=True)) == ["Launch plan\nBudget: $48"]
    assert len(recognized) == 2


def test_text_goes_with_its_medium_and_a_picture_with_no_owner_leaves_none(slides, home, tmp_path):
    def files_with_text():
        return [path for path in home.rglob("*") if path.is_file() and b"Launch plan" in path.read_bytes()]

    seehear.video_read(slides, frames=1, ocr=True)
    still = seehear.video_frames(slides, at=[4], ocr=True).data["frames"][0]["path"]
    copy = shutil.copy(still, tmp_path / "copy.jpg")
    assert len(files_with_text()) == 2
    delete_media_folder(open_source(slides).key)
    assert "Launch plan" in read_picture(copy, owner=None).text
    assert files_with_text() == []


def test_ocr_is_off_unless_the_setting_is_on(slides, configure):
    assert not any(texts(seehear.video_frames(slides, at=[0])) + texts(seehear.video_read(slides, frames=1)))
    configure(ocr=True)
    assert texts(seehear.video_frames(slides, at=[0], crop="0,0,640,95")) == ["Launch plan"]
    assert not any(texts(seehear.video_frames(slides, at=[0], ocr=False)))


def test_a_box_gives_the_whole_lines_that_it_touches(tmp_path):
    slide("Build started", "", "Tests failed").save(path := tmp_path / "screen.png")
    assert read_picture(path, Rect(100, 160, 30, 30), owner=None).text == "Tests failed"


def test_chinese_and_english_are_read_light_on_dark(tmp_path):
    font = need_font("NotoSansCJK-Regular.ttc", 18)
    image, text = Image.new("RGB", (480, 160), "#202028"), "文件上传失败\nPlease try again\n请稍后重试"
    ImageDraw.Draw(image).multiline_text((20, 20), text, "white", font, spacing=12)
    image.save(path := tmp_path / "提示.png")
    assert texts(seehear.video_frames(path, at=[0], ocr=True)) == [text]


def test_a_picture_without_text_has_none(tmp_path):
    Image.linear_gradient("L").save(path := tmp_path / "plain.png")
    assert texts(seehear.video_frames(path, at=[0], ocr=True)) == [""]


def test_the_title_in_a_real_screencast_is_found():
    result = seehear.video_frames(corpus("video/screencast/claude_replay_demo.mp4"), at=[3.6], ocr=True)
    assert "Secret Redaction in claude-replay" in texts(result)[0]
