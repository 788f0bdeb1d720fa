import json
import os
import shutil

import pytest
from playwright.sync_api import expect

import seehear
from seehear.search import library
from tests.support.library import write_subtitles
from tests.support.page import HOSTILE, activity, agree, button, open_page
from tests.web.films import make_film, open_only_medium

pytestmark = pytest.mark.usefixtures("words_only")


def search(page, question):
    page.get_by_role("searchbox").fill(question)
    page.keyboard.press("Enter")


def test_media_list_filters_sorts_pages_and_returns_to_the_same_place(page, site, tmp_path):
    for number in range(1, 51):
        write_subtitles(tmp_path / "talks" / f"talk {number}.srt", [(0, number, "Good morning.")])
    write_subtitles(tmp_path / "talks" / "會議記錄.srt", [(0, 1, "Nothing of note.")])
    seehear.video_index([tmp_path / "talks"])
    titles = page.locator(".medium .title-link")
    open_page(page, site)

    page.get_by_label("Order").select_option("By name")
    page.get_by_label("Filter by name").fill("TALK")
    expect(page.get_by_text("50 of 51 items")).to_be_visible()
    page.get_by_role("link", name="Next").click()
    expect(titles).to_have_text([f"talk {number}" for number in range(25, 49)])

    for go_back in (page.go_back, page.locator("a.back").click):
        titles.last.click()
        expect(page.locator(".line")).to_have_count(1)
        go_back()
        expect(titles.last).to_have_text("talk 48")
        expect(titles.last).to_be_in_viewport()
    for redraw in (
        page.reload,
        page.get_by_role("radio", name="中文").check,
        page.get_by_role("radio", name="English").check,
    ):
        redraw()
        expect(titles.last).to_be_in_viewport()
        expect(titles.last).to_have_text("talk 48")

    search(page, "会议 记录")
    expect(titles).to_have_text(["會議記錄"])


def test_hits_say_when_they_are_weak_or_cannot_be_played_and_the_file_is_found_again(page, site, tmp_path):
    film = make_film(tmp_path / "coast.mkv")
    seehear.video_index([film, make_film(tmp_path / "town.mkv", [(1, 3, "The lighthouse keeper left.")], seconds=9)])
    moved = film.rename(tmp_path / "moved.mkv")
    open_page(page, site)

    search(page, "lighthouse blinks")
    hit = page.locator(".clip", has_text="coast")
    expect(hit).to_contain_text("File missing")
    expect(hit).not_to_contain_text("Weak match")
    expect(page.locator(".clip", has_text="town")).to_contain_text("Weak match")

    button(hit, "Find the file").click()
    agree(page, "Add")
    expect(activity(page, "coast.mkv")).to_contain_text("The file is no longer there.")
    button(hit, "Find the file").click()
    page.get_by_label("Path of a file or folder, or a URL").fill(str(moved))
    agree(page, "Add")
    expect(page.locator(".clip", has_text="moved")).to_be_visible()
    expect(page.get_by_text("File missing")).to_have_count(0)


def test_search_says_when_nothing_matches_well(page, site, tmp_path):
    cues = [(1, 3, "The lighthouse keeper left."), (200, 203, "Oop boop.")]
    seehear.video_index([write_subtitles(tmp_path / "coast.srt", cues)])

    open_page(page, site, "library?q=lighthouse+tariffs+on+imported+steel")

    expect(page.get_by_text("Nothing matches well.")).to_be_visible()
    expect(page.locator(".clip .good")).to_have_count(0)


def test_changed_file_is_not_played_beside_its_old_words(page, site, tmp_path):
    film = make_film(tmp_path / "edit.mkv")
    seehear.video_index([film])
    make_film(film, [(1, 3, "A second cut.")], seconds=42)
    open_page(page, site, "library?q=lighthouse")
    expect(page.locator(".notice", has_text="edit.mkv").get_by_role("button")).to_have_text("Read it again")
    assert "video_index" not in page.get_by_role("main").inner_text()
    open_page(page, site)

    expect(page.locator(".medium")).to_contain_text("File changed")
    page.get_by_role("link", name="edit").click()
    expect(page.get_by_text("The file has changed since it was read")).to_be_visible()
    expect(page.locator("video")).to_have_count(0)
    button(page, "Read it again").click()

    expect(page.locator(".line")).to_have_text(["0:01A second cut."])
    expect(page.locator(".page-head")).to_contain_text("0:42")
    expect(page.locator("video")).to_be_visible()


def test_removing_one_of_two_copies_says_which_one_stays(page, site, tmp_path):
    first = make_film(tmp_path / "first" / "talk.mkv")
    (tmp_path / "second").mkdir()
    second = shutil.copy2(first, tmp_path / "second" / "talk.mkv")
    seehear.video_index([first, second])
    open_page(page, site)

    page.locator(".medium", has_text="first/talk.mkv").click()
    button(page, "Remove").click()
    expect(page.get_by_role("dialog").locator("code")).to_have_text(str(first))
    expect(page.get_by_role("dialog")).to_contain_text(f"A copy stays in the library, with the same words: {second}")
    agree(page, "Remove")

    expect(page.locator(".medium")).to_have_attribute("title", str(second))
    assert first.exists()


def test_markup_in_a_transcript_stays_text(page, site, tmp_path):
    # Subtitle formats strip their own tags, so the words arrive in a format that has none.
    subtitles = tmp_path / "talk.bcc"
    subtitles.write_text(
        json.dumps({"body": [{"from": 1, "to": 3, "content": f"giraffe {HOSTILE}"}]}), encoding="utf-8"
    )
    seehear.video_index([subtitles])
    open_page(page, site, "library?q=giraffe")
    expect(page.locator(".clip-text")).to_have_text(f"giraffe {HOSTILE}")

    open_only_medium(page, site)

    expect(page.locator(".line")).to_contain_text(HOSTILE)
    expect(page.locator("main :is(script, img[onerror], video:visible)")).to_have_count(0)


def test_edits_outlast_a_new_time_and_follow_a_file_that_was_copied_away(page, site, tmp_path):
    film = make_film(tmp_path / "launch.mkv")
    seehear.video_index([film])
    seehear.transcript_edit("correct", film, "kettle", "teapot")
    os.utime(film, (1e9, 1e9))
    open_only_medium(page, site)
    expect(page.locator("video")).to_be_visible()
    expect(page.locator(".words").first).to_contain_text("teapot")

    moved = shutil.copy(film, tmp_path / "moved.mkv")
    film.unlink()
    page.reload()
    button(page, "Find the file").click()
    page.get_by_label("Path of a file or folder, or a URL").fill(str(moved))
    agree(page, "Add")

    expect(page.locator("video")).to_be_visible()
    expect(page.locator(".words").first).to_contain_text("teapot")
    assert [medium.location for medium in library.known_media()] == [str(moved)]
