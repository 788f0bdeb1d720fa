"""An outline under the player, and a folder's exports as one download."""

import zipfile

import seehear
from tests.support.page import (
    HOSTILE,
    activity,
    agree,
    button,
    expect,
    find_serious_violations,
    open_page,
    save_download,
)
from tests.web.films import make_film, open_only_medium


def test_a_chapter_plays_from_its_start_and_undo_brings_the_old_outline_back(page, site, words_only, tmp_path):
    seehear.video_index([film := make_film(tmp_path / "film.mkv")])
    chapters = [{"start": 0, "title": "Kitchen"}, {"start": 70, "title": "海边", "summary": HOSTILE}]
    seehear.transcript_edit("outline", film, "A first draft.", chapters)
    seehear.transcript_edit("outline", film, HOSTILE)
    open_only_medium(page, site)
    card = page.get_by_role("region", name="Summary and chapters")
    expect(card.locator("p")).to_have_text(HOSTILE)
    expect(card.locator("[aria-current]")).to_contain_text("Kitchen")
    assert not find_serious_violations(page)

    page.locator("video").evaluate("video => (video.playbackRate = 0)")
    card.get_by_role("button", name="海边").click()
    expect(card.locator("[aria-current]")).to_contain_text("1:10")
    expect(page.locator(".line[aria-current]")).to_contain_text("The lighthouse blinks.")

    button(page, "Edits").click()
    button(page.get_by_role("dialog").get_by_role("listitem").filter(has_text="hacked"), "Undo").click()
    expect(page.locator(".outline p")).to_have_text("A first draft.")


def test_a_folder_is_saved_as_one_zip_and_its_bad_file_is_named(page, site, tmp_path):
    make_film(tmp_path / "Week 1.2" / "one.mkv")
    make_film(tmp_path / "Week 1.2" / "more" / "two.mkv", seconds=78)
    (tmp_path / "Week 1.2" / "broken.mp4").write_bytes(b"no video")
    open_page(page, site)
    button(page, "Export a folder").click()
    page.get_by_label("Path of the folder").fill(str(tmp_path / "Week 1.2"))
    bundle = save_download(page, tmp_path, lambda: agree(page, "Save"))
    with zipfile.ZipFile(bundle) as archive:
        assert (bundle.name, sorted(archive.namelist())) == ("Week 1.2.zip", ["more/", "more/two.srt", "one.srt"])
    expect(activity(page, "Week 1.2")).to_contain_text("broken.mp4")
