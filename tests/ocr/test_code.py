"""Code, tables and windows, which must come out as they stand on the screen."""

import pytest
from PIL import Image, ImageDraw

from seehear.ocr.doubts import UNREAD, Doubt
from seehear.ocr.order import as_text, in_reading_order
from seehear.ocr.reader import ScreenReader
from tests.support.writing import CODE, draw_text, load_font

pytest.importorskip("onnxruntime")

MONO = "DejaVuSansMono.ttf"
PROSE = "Running now are the recordings of the whole week, with all their titles and their lengths."


def read(image):
    return as_text(ScreenReader().read(image))


def doubts_in(image):
    return [doubt for line in ScreenReader().read(image) for doubt in line.doubts]


@pytest.mark.parametrize(("font", "size"), [(MONO, 14), (MONO, 22), ("LiberationMono-Regular.ttf", 17)])
def test_code_keeps_its_indentation_underscores_and_identifiers(font, size):
    assert read(draw_text(CODE, font, size)) == CODE


def test_a_terminals_table_keeps_its_columns():
    table = (
        "NAME      READY   STATUS             AGE\n"
        "web_app   2/2     Running            4d\n"
        "db        0/2     CrashLoopBackOff   37m"
    )
    assert read(draw_text(table, MONO, 15)) == table


def test_prose_gets_no_columns():
    text = "The plan for next year\n        Hire two engineers\n        Open the second office"
    assert read(draw_text(text, "LiberationSans-Regular.ttf", 20)) == text.replace("  ", "")


def test_a_code_of_capitals_keeps_its_zero():
    assert read(draw_text("Booking code K0XQZT", "LiberationSans-Regular.ttf", 22)) == "Booking code K0XQZT"


@pytest.mark.parametrize("font", ["DejaVuSans.ttf", "LiberationSans-Regular.ttf"])
def test_a_name_in_a_font_that_draws_two_letters_alike_is_right_or_marked(font):
    image = draw_text("Cannot read properties of undefined (reading 'invoiceId')", font, 18)
    assert "'invoiceId'" in read(image) or Doubt("invoiceld", ("invoiceId",)) in doubts_in(image)


def test_plain_prose_is_not_doubted():
    assert doubts_in(draw_text("We would build all the fields\nand sell a million tools", "DejaVuSans.ttf", 18)) == []


def test_a_script_that_cannot_be_read_is_marked_where_it_stands():
    text = "Timetable\nРасписание автобусов\nОтправление в 9:30"
    assert read(draw_text(text, "DejaVuSans.ttf", 32)) == f"Timetable\n{UNREAD}\n{UNREAD} 9:30"


@pytest.mark.parametrize(("ground", "ink", "radius"), [("black", "white", 0), ("white", "black", 10)])
@pytest.mark.parametrize("left", [95, 210])
def test_a_window_over_other_text_is_read_by_itself(ground, ink, radius, left):
    commands = "$ mkdir -p reports\n$ cp data.csv reports\n$ ls reports\ndata.csv"
    image = draw_text("\n".join([PROSE] * 10), "DejaVuSans.ttf", 14)
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((left, 40, left + 260, 200), radius, ground, "gray")
    pen.multiline_text((left + 4, 52), commands, ink, load_font(MONO, 14), spacing=5)

    rows = in_reading_order(ScreenReader().read(image))

    [window] = {row.window for row in rows if row.text.startswith("$")}
    assert "\n".join(row.text for row in rows if row.window == window) == commands
    assert commands in "\n".join(row.text for row in rows)


def test_a_ruled_table_is_read_by_rows_and_in_its_place():
    image, font = Image.new("RGB", (420, 330), "white"), load_font("DejaVuSans.ttf", 16)
    pen = ImageDraw.Draw(image)
    pen.text((20, 10), "Prices", "black", font)
    for row, cells in enumerate([("Part", "Cost"), ("Battery", "$75"), ("Case", "$8")]):
        for column, cell in enumerate(cells):
            left, top = 20 + 180 * column, 50 + 70 * row
            pen.rectangle((left, top, left + 180, top + 70), outline="gray")
            pen.text((left + 20, top + 25), cell, "black", font)
    pen.text((20, 290), "Taxes are extra", "black", font)
    assert read(image) == "Prices\nPart Cost\nBattery $75\nCase $8\nTaxes are extra"


def test_an_editors_highlighted_row_keeps_its_place_and_indentation():
    image = draw_text(CODE, MONO, 16)
    row = image.crop((0, 84, image.width, 106))
    image.paste(row.point(lambda level: level * 0.88), (0, 84))
    assert read(image) == CODE
