import pytest
from PIL import Image, ImageDraw

import seehear
from seehear.models.catalogue import PICTURES
from tests.support.media import make_video, slide
from tests.support.page import add, agree, button, drop, expect, find_serious_violations, open_page
from tests.support.shared import need_models
from tests.web.films import open_only_medium


def draw_disc(colour, radius=90):
    picture = Image.new("RGB", (320, 240), "white")
    ImageDraw.Draw(picture).circle((160, 120), radius, colour)
    return picture


def test_pictures_are_indexed_on_request_and_a_dropped_one_finds_its_moment(page, site, tmp_path):
    need_models(PICTURES)
    shots = [Image.new("RGB", (320, 240), "navy"), draw_disc("red"), Image.new("RGB", (320, 240), "green")]
    film = make_video(tmp_path / "shapes.mp4", seconds=12, fps=2, draw=lambda time: shots[int(time / 4)])
    draw_disc("red", 80).save(tmp_path / "example.png")
    open_page(page, site)
    button(page, "Add a file or URL").click()
    page.get_by_label("Path of a file or folder, or a URL").fill(str(film))
    page.get_by_label("Also index the pictures").check()
    agree(page, "Add")
    expect(page.locator(".medium")).to_contain_text("Pictures", timeout=300_000)

    drop(page, tmp_path / "example.png")

    hit = page.locator(".clip").first
    expect(hit.locator("img")).to_have_js_property("naturalWidth", 320, timeout=300_000)
    expect(hit).to_contain_text("No words")
    assert not find_serious_violations(page)
    page.reload()
    hit.get_by_role("link").click()
    expect(page.locator("video")).to_be_visible()
    assert 4 <= page.locator("video").evaluate("video => video.currentTime") < 8


@pytest.mark.parametrize(("name", "shown"), [("scan.png", ".stage img"), ("scan.tiff", "text=cannot show this format")])
def test_photo_is_shown_or_its_format_is_blamed(page, site, words_only, tmp_path, name, shown):
    slide("Invoice").save(tmp_path / name)
    seehear.video_index([tmp_path / name], ocr=True)

    open_only_medium(page, site)

    expect(page.locator(shown)).to_be_visible()
    expect(page.locator(".line")).to_contain_text("Invoice")
    expect(page.get_by_role("radio", name="On screen")).to_be_checked()


def test_photos_are_added_by_what_they_show_with_the_boxes_left_alone(page, site, tmp_path):
    need_models(PICTURES)
    for colour in ("red", "blue"):
        (tmp_path / colour).mkdir()
        draw_disc(colour).save(tmp_path / colour / f"{colour}.png")
    open_page(page, site)

    add(page, tmp_path / "red")
    button(page, "Add a file or URL").click()
    page.get_by_role("dialog").locator("input[webkitdirectory]").set_input_files(tmp_path / "blue")

    expect(page.locator(".medium .badges")).to_have_text(["Pictures", "Pictures"], timeout=300_000)
