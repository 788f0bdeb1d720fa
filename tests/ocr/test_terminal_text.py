"""Terminal text in which one character matters."""

import pytest
from PIL import ImageDraw

from seehear.ocr.order import as_text
from seehear.ocr.reader import ScreenReader
from tests.support.lectures import draw_terminal
from tests.support.media import slide
from tests.support.writing import load_font

pytest.importorskip("onnxruntime")


def read(lines, font, reader=None):
    return as_text((reader or ScreenReader()).read(draw_terminal(lines, font, (480, 240)))).splitlines()


@pytest.mark.parametrize("name", ["DejaVuSansMono.ttf", "LiberationMono-Regular.ttf"])
@pytest.mark.parametrize("size", [14, 18])
def test_lookalikes_are_read_as_drawn_where_the_usual_word_has_the_other(name, size):
    lines = ["error: region eu1 is full", "$ ls -l | head -1", "$ cc -O0 main.c", "eth0: IO is OK"]
    assert read(lines, load_font(name, size)) == lines


@pytest.mark.parametrize("name", ["DejaVuSans.ttf", "LiberationSerif-Regular.ttf"])
def test_prose_and_numbers_in_a_font_with_plain_zeros_stay_as_they_are(name):
    lines = ["All 100 pupils will look in 2020", "It sold 1,010 of 10,000 tools"]
    assert read(lines, load_font(name, 16)) == lines


def test_a_large_title_keeps_its_small_letters():
    assert as_text(ScreenReader().read(slide("Cost of one station", size=(1280, 720)))) == "Cost of one station"


@pytest.mark.parametrize("size", [13, 18])
def test_lines_of_one_character_are_read(size):
    lines = ["$ echo $?", "0", "$ tail -n 2 main.c", "}", "#", "$ echo $?", "1", "$"]
    assert read(lines, load_font("DejaVuSansMono.ttf", size)) == lines


def test_a_column_of_short_lines_is_not_vertical_chinese():
    lines = ["ready now", "$", "$", "$", "#", "#", "0", "0", "done"]
    assert read(lines, load_font("DejaVuSansMono.ttf", 14)) == lines


def test_chinese_of_one_character_and_in_a_column_stays_chinese_beside_english():
    font = load_font("NotoSansCJK-Regular.ttc", 20)
    assert read(["Today", "日", "Help", "中", "Exit"], font) == ["Today", "日", "Help", "中", "Exit"]
    assert "".join(read(["Menu", *"春眠不觉晓"], font)) == "Menu春眠不觉晓"


def test_a_line_of_one_character_is_seen_to_come_and_go():
    font, reader = load_font("DejaVuSansMono.ttf", 16), ScreenReader()
    screens = [["$ echo $?"], ["$ echo $?", "0"], ["$ echo $?", "1"], ["$ echo $?"]]
    assert [read(lines, font, reader) for lines in screens] == screens


@pytest.mark.parametrize("cursor", [(12, 32, 21, 49), (12, 32, 13, 49), (12, 46, 21, 48)], ids=["block", "bar", "low"])
def test_a_cursor_on_a_line_of_its_own_is_no_text(cursor):
    picture = draw_terminal(["$ sleep 30"], load_font("DejaVuSansMono.ttf", 16), (480, 240))
    ImageDraw.Draw(picture).rectangle(cursor, "white")
    assert as_text(ScreenReader().read(picture)) == "$ sleep 30"
