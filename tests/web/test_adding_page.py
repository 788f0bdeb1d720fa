import pytest

import seehear
from seehear.context import Call
from seehear.search import library
from seehear.web.bodies import describe_progress
from tests.support.media import make_video, slide
from tests.support.page import activity, add, agree, button, drop, expect, open_page, warns_before_leaving, watched_page
from tests.web.films import CUES, make_film, make_film_with_sidecars, open_only_medium

pytestmark = pytest.mark.usefixtures("words_only")


def choose(page, *files):
    button(page, "Add a file or URL").click()
    page.get_by_role("dialog").locator("input[type=file]").first.set_input_files(files)


def list_uploads():
    return sorted(path.name for path in library.uploads_root().rglob("*") if path.is_file())


def test_every_failure_and_warning_of_a_folder_names_its_file(page, site, tmp_path):
    folder = tmp_path / "海边 & 100%"
    make_film(folder / "good.mkv")
    whole = make_film_with_sidecars(folder / "short.mp4", {".srt": CUES}, format_options={"movflags": "faststart"})
    whole.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    make_video(folder / "silent.mp4")
    for number in range(8):
        (folder / f"bad{number}.mp4").write_text("not a video")
    open_page(page, site)

    add(page, f'"{folder}"')

    row = activity(page, folder.name)
    expect(row).to_contain_text("Not added:")
    named = row.locator(".subject").all_text_contents()
    assert {*(f"bad{number}.mp4" for number in range(8)), "short.mp4", "silent.mp4"} == set(named)
    assert "ocr" not in row.inner_text()
    expect(page.locator(".medium", has_text="short")).to_contain_text("Damaged")
    expect(page.locator(".medium", has_text="good.mkv").locator("canvas")).to_be_visible()
    expect(page.locator(".medium", has_text="Speech")).to_have_count(0)

    page.get_by_role("radio", name="中文").check()
    expect(row.locator(".notice", has_text="bad0.mp4")).to_contain_text("这不是可以解码的视频或音频。")


def test_waiting_files_outlive_a_reload_and_another_tab_cancels_them(browser, page, site, file_host, tmp_path):
    films = [make_film(tmp_path / f"part{number}.mkv", seconds=75 + number) for number in (1, 2, 3)]
    urls = [f"{file_host.url}/{make_film(tmp_path / f'talk{n}.mkv', seconds=80 + n).name}" for n in (1, 2, 3)]
    file_host.gate.clear()
    open_page(page, site)
    for url in urls:
        add(page, url)
        expect(activity(page, url)).to_be_visible()
    choose(page, *films)
    expect(page.locator(".activity", has_text="Waiting its turn")).to_have_count(3)
    expect(page.locator(".activity")).to_have_count(6)

    page.reload()

    expect(page.locator(".activity strong")).to_have_text([*urls, *(film.name for film in films)])
    with watched_page(browser, site) as other_tab:
        open_page(other_tab, site, "recordings")
        button(activity(other_tab, "part2.mkv"), "Cancel").click()
        expect(activity(page, "part2.mkv")).to_contain_text("Cancelled.")
    file_host.gate.set()
    titles = page.locator(".medium .title-link")
    expect(titles).to_have_count(5)
    assert sorted(titles.all_inner_texts()) == ["part1", "part3", "talk1", "talk2", "talk3"]
    assert list_uploads() == ["part1.mkv", "part3.mkv"]


def test_copy_in_progress_warns_before_leaving_and_can_be_cancelled(page, site, tmp_path):
    held = []
    page.route("**/api/uploads/*?name=*", lambda route: held.append(route))
    open_page(page, site)
    assert not warns_before_leaving(page)

    choose(page, make_film(tmp_path / "long.mkv"))

    expect(activity(page, "long.mkv").get_by_role("progressbar")).to_be_visible()
    assert warns_before_leaving(page)
    button(activity(page, "long.mkv"), "Cancel").click()
    expect(page.locator(".activity")).to_have_count(0)
    assert not warns_before_leaving(page)


def test_dropped_folder_and_loose_subtitles_join_their_videos(page, site, tmp_path):
    make_film_with_sidecars(tmp_path / "course" / "week 1" / "intro.mp4", {".en.srt": CUES})
    (tmp_path / "course" / "handout.pdf").write_text("no media")
    film = make_film_with_sidecars(tmp_path / "manifesto.mp4", {".vtt": CUES}, seconds=76)
    open_page(page, site)

    drop(page, tmp_path / "course")
    expect(page.locator(".medium")).to_have_count(1)
    page.get_by_role("searchbox").fill("half typ")
    drop(page, film.with_suffix(".vtt"), film)

    expect(page.locator(".medium .title-link")).to_have_text(["manifesto", "intro"])
    expect(page.locator(".medium .badges")).to_have_text(["Subtitles", "Subtitles"])
    expect(page.get_by_role("searchbox")).to_have_value("half typ")
    assert list_uploads() == ["intro.en.srt", "intro.mp4", "manifesto.mp4", "manifesto.vtt"]


def test_copy_and_its_frames_go_with_the_item(page, site, home, tmp_path):
    film = make_film(tmp_path / "walk.mkv")
    junk = tmp_path / "notes.mp4"
    junk.write_text("not a video")
    open_page(page, site)

    choose(page, junk, film)
    expect(activity(page, "notes.mp4").get_by_role("alert")).to_be_visible()
    assert "uploads" not in activity(page, "notes.mp4").text_content()
    page.get_by_role("link", name="walk", exact=True).click()
    expect(page.locator(".tile")).to_have_count(12)
    assert list_uploads() == ["walk.mkv"]
    button(page, "Remove").click()
    agree(page, "Remove")

    expect(page.get_by_text("Nothing here yet")).to_be_visible()
    assert not list_uploads()
    assert not list(home.rglob("*.jpg"))
    assert film.exists()


def test_silent_recording_is_offered_to_be_read_by_the_text_on_its_screen(page, site, tmp_path):
    screen = slide("Error: disk is full")
    open_page(page, site)
    drop(page, make_video(tmp_path / "build.mp4", seconds=3, fps=1, draw=lambda _: screen))

    button(activity(page, "build.mp4"), "Read the text on screen").click()

    expect(page.locator(".medium .badges")).to_have_text("On screen")
    assert list_uploads() == ["build.mp4"]


def test_added_url_plays_from_its_local_copy(page, site, file_host, tmp_path):
    make_film(tmp_path / "talk.mkv")
    url = f"{file_host.url}/talk.mkv"
    open_page(page, site)
    add(page, url)
    expect(page.locator(".medium")).to_contain_text(url)
    file_host.shutdown()

    page.locator(".medium").click()
    expect(page.locator(".tile")).to_have_count(12)
    page.locator("video").evaluate("video => (video.playbackRate = 0)")
    page.get_by_role("button", name="1:10", exact=True).click()

    expect(page.get_by_role("link", name="Open on its site")).to_have_attribute("href", f"{url}#t=70")


@pytest.mark.parametrize("is_chosen", [False, True])
def test_good_copy_takes_the_place_and_the_corrections_of_a_damaged_item(page, site, tmp_path, is_chosen):
    good = make_film(tmp_path / "whole.mkv")
    damaged = tmp_path / "short.mkv"
    damaged.write_bytes(good.read_bytes()[: good.stat().st_size // 2])
    seehear.video_index([damaged])
    seehear.transcript_edit("correct", damaged, "kettle", "teapot")
    open_only_medium(page, site)

    button(page, "Add a good copy").click()
    if is_chosen:
        page.get_by_role("dialog").locator("input[type=file]").set_input_files(good)
    else:
        page.get_by_label("Path of a file or folder, or a URL").fill(str(good))
        agree(page, "Add")

    expect(page.locator(".words")).to_have_text([text.replace("kettle", "teapot") for *_, text in CUES])
    assert [(medium.title, medium.damage) for medium in library.known_media()] == [("whole", "")]
    assert damaged.exists()


def test_time_left_is_not_told_from_the_first_bytes(page, site):
    call = Call()
    call.progress("Downloading {name}", 0, 500e6, name="model")
    first, later = (describe_progress(call.progress("Downloading {name}", n, 500e6, name="model")) for n in (900, 50e6))
    listed = {"id": "1", "kind": "install", "title": "Speech", "state": "running", "progress": first}
    page.route("**/api/activities", lambda route: route.fulfill(json={"activities": [listed]}))

    open_page(page, site)

    expect(activity(page, "Speech").locator(".activity-body")).to_have_text("Downloading model · 0%")
    listed["progress"] = later
    expect(activity(page, "Speech").locator(".activity-body")).to_contain_text("left")
