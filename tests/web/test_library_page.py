import json
import os
import shutil

import pytest

import seehear
from seehear.search import library
from tests.support.library import write_subtitles
from tests.support.page import HOSTILE, activity, agree, button, expect, find_serious_violations, open_page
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


def enter(page, label, value):
    page.get_by_label(label, exact=True).fill(value)
    page.keyboard.press("Enter")


@pytest.fixture
def meetings(tmp_path):
    """Twelve days in March. Linda speaks on each and names Kestrel twice, and 王小明 joins on the odd ones."""
    for day in range(1, 13):
        cues = [(0, 4, f"Linda Okafor: Kestrel starts on day {day}."), (9, 12, "Linda Okafor: I like Kestrel.")]
        cues += [(13, 15, "王小明: 预算不够。"), (16, 18, "王小明: 下周再说。")] * (day % 2)
        write_subtitles(tmp_path / "meetings" / f"2024-03-{day:02} standup.srt", cues)
    seehear.video_index([tmp_path / "meetings"])


def test_list_is_filtered_by_speaker_and_date_and_an_edit_moves_nothing(page, site, meetings, tmp_path):
    titles = page.locator(".medium .title-link")
    seehear.transcript_edit("correct", tmp_path / "meetings" / "2024-03-01 standup.srt", "like", "love")
    open_page(page, site)
    expect(titles.last).to_have_text("2024-03-01 standup")
    expect(page.locator(".medium").last).to_contain_text("1 Mar 2024")

    button(page, "Speaker and date").click()
    enter(page, "Speaker", "王小明")
    enter(page, "Since", "3/4/2024")
    expect(page.get_by_role("alert")).to_contain_text("“3/4/2024” can be read in two ways.")
    enter(page, "Since", "2024年3月8日")
    page.get_by_label("Order").select_option("Oldest first")
    expect(titles).to_have_text(["2024-03-09 standup", "2024-03-11 standup"])
    page.reload()
    expect(page.get_by_text("2 of 12 items · since 8 Mar 2024")).to_be_visible()

    search(page, "预算")
    expect(page.locator(".clip-text")).to_have_text(["王小明 预算不够。 下周再说。"] * 2)


def test_hits_are_counted_say_who_speaks_and_go_on_past_the_first_page(page, site, meetings):
    hits = page.locator(".clip")
    open_page(page, site, "library?q=Okafor")
    expect(page.get_by_text("Matches: 12")).to_be_visible()
    expect(hits.filter(has_text="03-01").locator(".clip-text strong")).to_have_text(["Linda Okafor", "王小明"])
    expect(hits.first.locator("mark")).to_have_text("Okafor")

    open_page(page, site, "library?q=kestrel")
    expect(hits.first.locator("mark").first).to_have_text("Kestrel")
    page.get_by_label("Exact phrase").check()
    expect(page.get_by_text("Mentions: 24 · 20 shown")).to_be_visible()
    button(page, "Show more").click()
    expect(hits).to_have_count(24)
    expect(button(page, "Show more")).to_have_count(0)
    hits.last.get_by_role("link").click()
    expect(page.get_by_role("heading", name="2024-03-12 standup")).to_be_visible()
    page.go_back()
    expect(hits).to_have_count(24)

    enter(page, "Until", "2024/3/1")
    expect(page.locator(".clip-text")).to_have_text(
        ["Linda Okafor Kestrel starts on day 1.", "Linda Okafor I like Kestrel."]
    )
    assert not find_serious_violations(page)


def test_items_are_renamed_and_several_are_removed_at_once(page, site, meetings, tmp_path):
    titles = page.locator(".medium .title-link")
    open_page(page, site, "library?name=03-05")
    titles.click()
    button(page, "Rename").click()
    enter(page, "Name", HOSTILE)
    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
    assert seehear.library_list(name="hacked").data["total"] == 1

    open_page(page, site, "library?speaker=王小明")
    expect(titles).to_have_count(6)
    page.get_by_label("Select all").check()
    page.get_by_label(f"Select “{HOSTILE}”").uncheck()
    button(page, "Remove").click()
    expect(page.get_by_role("dialog")).to_contain_text("Remove 5 items from the library?")
    agree(page, "Remove")

    expect(titles).to_have_text([HOSTILE])
    assert len(library.known_media()) == 7
    assert len(list((tmp_path / "meetings").iterdir())) == 12
