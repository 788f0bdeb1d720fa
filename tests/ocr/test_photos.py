"""Single pictures as cameras and people save them."""

import re

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageOps

import seehear
from seehear import SeehearError
from seehear.context import Call, Caller, calling
from seehear.ocr import photos
from tests.support.writing import CODE, draw_text

pytest.importorskip("onnxruntime")

NOTICE = "Quarterly budget meeting\nThursday in the large room\nBring the figures"
CHINESE = "季度预算会议将在周四举行\n请提前十分钟到三楼会议室"
CJK = "NotoSansCJK-Regular.ttc"


@pytest.fixture
def read(tmp_path):
    def read(image, name="photo.jpg", **options):
        image.save(tmp_path / name, quality=90)
        return seehear.video_read(tmp_path / name, ocr=True, **options).data["frames"][0]["text"]

    return read


def notice(text=NOTICE):
    return draw_text(text, "DejaVuSans.ttf", 28, margin=60)


@pytest.mark.parametrize("degrees", [90, 180, 270, 8, -30])
def test_a_turned_photo_is_read(read, degrees):
    assert read(notice().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")) == NOTICE


@pytest.mark.parametrize("degrees", [90, 270])
def test_chinese_on_its_side_is_read(read, degrees):
    assert read(draw_text(CHINESE, CJK, 28).rotate(degrees, expand=True)) == CHINESE


def test_vertical_chinese_is_not_turned(read):
    assert read(draw_text("\n".join("春眠不觉晓"), CJK, 28, margin=80)).replace("\n", "") == "春眠不觉晓"


@pytest.mark.parametrize(
    "corners",
    [[(30, 10), (760, 90), (760, 510), (30, 590)], [(100, 50), (720, 20), (790, 550), (10, 590)]],
    ids=["from the side", "from below"],
)
def test_code_seen_aslant_keeps_its_lines_and_indentation(read, corners):
    page = ImageOps.pad(draw_text(CODE, "DejaVuSansMono.ttf", 24, margin=70), (800, 600), color="white")
    view = cv2.getPerspectiveTransform(np.float32([(0, 0), (800, 0), (800, 600), (0, 600)]), np.float32(corners))
    text = read(Image.fromarray(cv2.warpPerspective(np.asarray(page), view, (800, 600))))
    assert re.sub("[“”]", '"', text) == CODE


def test_a_huge_photo_is_read_at_a_bounded_size(read, monkeypatch):
    sizes, find = [], photos.find_lines_apart
    monkeypatch.setattr(photos, "find_lines_apart", lambda *given: sizes.append(given[1].size) or find(*given))
    assert read(ImageOps.pad(notice(), (6000, 4000), Image.Resampling.BILINEAR, color="white")) == NOTICE
    assert max(sizes) <= 1.001 * photos.MAX_PIXELS


def test_an_ignored_area_of_a_picture_is_not_read(read):
    assert read(notice(), ignore="0,0,500,97") == NOTICE.partition("\n")[2]


def test_a_picture_needs_no_time_and_its_doubts_are_told(tmp_path):
    draw_text("Unknown field invoiceId", "LiberationSans-Regular.ttf", 18).save(tmp_path / "a.png")

    result = seehear.video_frames(tmp_path / "a.png", ocr=True)

    [frame] = result.data["frames"]
    assert frame["doubtful"] == [{"word": "invoiceld", "alternatives": ["invoiceId"]}]
    assert "[may be misread: invoiceld (or invoiceId)]" in result.text
    assert "[may be misread: invoiceld (or invoiceId)]" in seehear.video_read(tmp_path / "a.png", ocr=True).text


def test_indentation_reaches_the_model(tmp_path):
    draw_text(CODE, "DejaVuSansMono.ttf", 16).save(tmp_path / "a.png")
    assert CODE in seehear.video_frames(tmp_path / "a.png", ocr=True).text
    assert re.sub("(?m)^", "| ", CODE) in seehear.video_read(tmp_path / "a.png", ocr=True).text


def test_a_heic_in_tiles_is_read_and_one_cut_short_is_named(tmp_path):
    pillow_heif.from_pillow(notice()).save(path := tmp_path / "IMG_1.HEIC", tile_size=128)
    assert b"grid" in path.read_bytes()

    data = seehear.video_read(path, ocr=True).data

    assert (data["frames"][0]["text"], data["source"]["width"]) == (NOTICE, notice().width)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(SeehearError, match="HEIC photo that is cut short"):
        seehear.video_read(path)


def test_a_folder_of_screenshots_is_read_in_order_page_by_page(tmp_path):
    (folder := tmp_path / "shots").mkdir()
    for number in (10, 2, 1):
        notice(f"Screen number {number}").save(folder / f"shot {number}.png")
    (folder / "shot 3.png").write_bytes(np.arange(99).tobytes())

    with calling(Call(Caller("mcp"))):
        first = seehear.video_read(folder, ocr=True, frames=3)
        rest = seehear.video_read(folder, ocr=True, frames=3, cursor=first.data["cursor"])

    frames = [(frame["name"], frame["text"]) for frame in first.data["frames"] + rest.data["frames"]]
    assert frames == [(f"shot {number}.png", f"Screen number {number}") for number in (1, 2, 10)]
    assert (first.status, len(first.images), rest.status, rest.data["cursor"]) == ("partial", 2, "complete", None)
    assert "shot 3.png" in first.data["missing"][0]["reason"]
    assert "Not shown yet: 1 of 4" in first.text


def test_a_script_that_cannot_be_read_is_not_taken_for_upside_down(tmp_path):
    text = "Расписание автобусов\nПроезд стоит 450 рублей\nОтправление в 9:30"
    draw_text(text, "DejaVuSans.ttf", 56).save(tmp_path / "notice.png")

    rows = seehear.video_frames(tmp_path / "notice.png", ocr=True).data["frames"][0]["text"].splitlines()

    assert ("[unread]" in rows[0], "450" in rows[1], "9:30" in rows[2]) == (True, True, True)
