"""Back, a reload and a link each land on an item of a long view."""

import pytest

import seehear
from seehear.screen.record import recordings
from tests.support.interfaces import wait_for
from tests.support.library import write_subtitles
from tests.support.logs import BEGAN, dsh_call, dsh_log, dsh_prompt, dsh_result
from tests.support.media import make_video
from tests.support.page import button, expect, open_page


def item(page, text):
    return page.locator("[data-item]").filter(has=page.get_by_text(text, exact=True))


def scroll_to(page, row):
    """Scroll as a reader does, until the row is at the top."""
    expect(row).to_be_visible()
    page.keyboard.press("Shift")
    row.evaluate("row => scrollBy(0, row.getBoundingClientRect().top + 5)")


def expect_top(row, top):
    wait_for(lambda: abs(row.bounding_box()["y"] - top) < 2)


def test_back_and_a_reload_find_the_item_with_its_folds_open(page, site):
    output = "a line\n" * 30
    steps = [(dsh_call("bash", command=f"step{number}"), dsh_result(output, failed=True)) for number in range(60)]
    dsh_log("long", dsh_prompt("Go"), *(event for step in steps for event in step))
    open_page(page, site, "conversations/long?kind=errors")
    for number in (1, 2, 3):
        item(page, f"step{number}").locator("summary").click()
        expect(page.locator("pre.long", has_text="a line")).to_have_count(number)
    scroll_to(page, item(page, "step5"))

    item(page, "step7").get_by_role("link", name="Show in its place").click()
    expect(page.locator(".item[aria-current] dd")).to_have_text("step7")
    expect(page.locator(".item[aria-current]")).to_be_in_viewport()

    for come_back in (page.go_back, page.reload):
        come_back()
        expect(page.locator("pre.long", has_text="a line")).to_have_count(3)
        expect_top(item(page, "step5"), -5)


def test_hit_is_shown_each_time_it_is_opened_and_earlier_items_leave_the_view_still(page, site):
    dsh_log("long", *(dsh_prompt(f"prompt {number}" + " walrus" * (number in (150, 240))) for number in range(250)))
    hit = page.get_by_role("link", name="prompt 150 walrus")
    current = page.locator(".item[aria-current]", has_text="prompt 150")
    open_page(page, site, "conversations?q=walrus")
    hit.click()
    expect(current).to_be_in_viewport()
    scroll_to(page, item(page, "prompt 190"))

    page.go_back()
    hit.click()
    expect(current).to_be_in_viewport()
    scroll_to(page, item(page, "prompt 190"))
    page.get_by_role("link", name="Next match").click()
    expect(page.locator(".item[aria-current]")).to_contain_text("prompt 240")
    page.get_by_role("link", name="Previous match").click()
    expect(current).to_be_in_viewport()

    for first, count in [("prompt 138", 200), ("prompt 38", 238)]:
        page.keyboard.press("Shift")
        page.evaluate("scrollTo(0, 0)")
        top = item(page, first).bounding_box()["y"]
        button(page, "Show earlier").click()
        expect(page.locator(".item")).to_have_count(count)
        expect_top(item(page, first), top)
    page.reload()
    expect(item(page, "prompt 237")).to_be_visible()
    expect_top(item(page, "prompt 38"), top)


def test_context_is_shown_in_its_place_among_the_prompts(page, site):
    turns = [(dsh_prompt(f"note {number}", source="plugin"), dsh_prompt(f"prompt {number}")) for number in range(40)]
    dsh_log("notes", *(event for turn in turns for event in turn))
    open_page(page, site, "conversations/notes?kind=context")

    item(page, "note 38").get_by_role("link", name="Show in its place").click()

    expect(page.locator(".item[aria-current] pre")).to_have_text("note 38")
    expect(page.locator(".item[aria-current] + .item .prose")).to_have_text("prompt 38")
    expect(page.locator(".item[aria-current]")).to_be_in_viewport()


def add_conversation(number, _):
    dsh_log(f"session-{number}", dsh_prompt(f"Task {number}"), createdAt=BEGAN + number * 1000)


def add_medium(number, folder):
    seehear.video_index([write_subtitles(folder / f"talk {number:02}.srt", [(0, 1 + number, "Good morning.")])])


def add_recording(_, folder):
    video = folder / "task.webm"
    recording = recordings.create_upload()
    recordings.append_upload(recording.id, 0, (video if video.exists() else make_video(video)).read_bytes())
    recordings.stop_recording(recording.id)


@pytest.mark.usefixtures("words_only")
@pytest.mark.parametrize(
    ("route", "add"),
    [("conversations", add_conversation), ("library?order=longest", add_medium), ("recordings", add_recording)],
)
def test_list_comes_back_to_its_item_though_others_came_above_it(page, site, tmp_path, route, add):
    for number in range(14):
        add(number, tmp_path)
    rows = page.locator("[data-item]")
    page.set_viewport_size({"width": 390, "height": 400})
    open_page(page, site, route)
    expect(rows).to_have_count(14)
    row = page.locator(f"[data-item='{rows.nth(4).get_attribute('data-item')}']")
    scroll_to(page, row)
    rows.nth(5).locator(".title-link").click()
    expect(page.locator("a.back")).to_be_visible()
    for number in range(14, 18):
        add(number, tmp_path)

    page.locator("a.back").click()

    expect(rows).to_have_count(18)
    expect_top(row, -5)
