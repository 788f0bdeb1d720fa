from PIL import Image

from seehear.media.sheet import contact_sheet
from tests.support.media import pixels_of


def plain(colour, size=(640, 360)):
    return Image.new("RGB", size, colour)


def test_tiles_run_in_rows_in_the_order_given():
    colours = [(40 * index, 90, 90) for index in range(5)]
    sheet = contact_sheet([(time, plain(colour)) for time, colour in enumerate(colours)], columns=3, tile_width=160)
    assert sheet.size == (3 * 160 + 8, 2 * 90 + 4)
    assert [sheet.getpixel((index % 3 * 164 + 120, index // 3 * 94 + 20)) for index in range(5)] == colours


def test_each_tile_carries_its_own_time():
    first, second = (pixels_of(contact_sheet([(time, plain("blue"))])) for time in (12, 3723.5))
    assert (first[-24:, :120] != second[-24:, :120]).any()
    assert (first[:-24] == second[:-24]).all()


def test_portrait_frames_do_not_make_a_towering_sheet():
    assert contact_sheet([(0, plain("blue", (1080, 1920)))]).size == (240, 427)


def test_an_outline_marks_its_part_of_the_tile():
    sheet = contact_sheet([(0, plain("white"))], outlines=[(0.5, 0.25, 0.75, 0.5)])
    assert (sheet.getpixel((157, 60)), sheet.getpixel((200, 60))) == ((255, 48, 48), (255, 255, 255))
