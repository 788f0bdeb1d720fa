import functools
import json
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

import seehear
from seehear.models import SEGMENTATION, VOICES, speech_model
from seehear.search import library
from seehear.web.uploads import uploads_root
from tests.support.faces import wait_for
from tests.support.media import DEMO, make_video, stamp_of
from tests.support.page import HOSTILE, agree, button, video_fact
from tests.support.shared import need_models

CUES = [
    (0, 3, "The kettle is on the stove."),
    (4, 7, "A bicycle leans on the wall."),
    (70, 74, "The lighthouse blinks."),
]


@pytest.fixture
def words_only(configure, tmp_path):
    """Search by words alone, which needs no model."""
    configure(auto_setup=False, model_cache_dir=tmp_path / "no-models")


def subtitled(path, **options):
    return make_video(path, **{"seconds": 80, "fps": 1, "audio": True, "subtitles": {"eng": CUES}} | options)


def add(page, location):
    button(page, "Add a file or URL").click()
    page.get_by_label("Path of a file or folder, or a URL").fill(str(location))
    page.keyboard.press("Enter")


def open_only_medium(page, site):
    page.goto(site.address(f"library/{library.known_media()[0].key}"))


def test_added_file_is_found_and_plays_from_the_moment(page, site, words_only, tmp_path):
    film = subtitled(tmp_path / "海边 & 100%.mkv")
    page.goto(site.address())

    add(page, f'"{film}"')
    expect(page.get_by_role("progressbar", name=film.name)).to_be_visible()
    expect(page.locator(".medium")).to_contain_text("海边 & 100%")
    expect(page.locator(".medium canvas")).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("lighthouse\n")
    expect(page.locator(".clip mark")).to_have_text("lighthouse")
    page.locator(".clip").first.click()

    lit = page.locator(".line[aria-current]")
    expect(lit).to_contain_text("The lighthouse blinks.")
    wait_for(lambda: video_fact(page, "currentTime") > 70)
    page.locator("video").evaluate("video => (video.playbackRate = 0)")
    page.get_by_role("button", name="The kettle").click()
    assert video_fact(page, "currentTime") == pytest.approx(0, abs=0.2)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(lit).to_have_text("0:04A bicycle leans on the wall.")
    assert video_fact(page, "currentTime") == pytest.approx(4, abs=0.2)

    expect(page.locator(".tile")).to_have_count(12)
    page.locator(".tile").last.click()
    assert video_fact(page, "currentTime") > 72

    page.get_by_label("From", exact=True).fill("0:20")
    page.get_by_label("To", exact=True).fill("0:40")
    button(page, "Draw").click()
    page.get_by_alt_text("Sound picture").click()
    assert video_fact(page, "currentTime") == pytest.approx(30, abs=2)

    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("lighthouse")


def test_speakers_of_a_transcribed_file_have_their_own_colours(page, site):
    need_models(speech_model("base"), SEGMENTATION, VOICES)
    seehear.video_read(DEMO, frames=0)

    open_only_medium(page, site)

    expect(page.locator(".talk-time .speaker")).to_have_text(["S1", "S2"])
    colours = page.locator(".line").evaluate_all("lines => lines.map(line => getComputedStyle(line).borderLeftColor)")
    assert len(set(colours)) == 2


def test_markup_in_a_transcript_stays_text(page, site, words_only, tmp_path):
    # Subtitle formats strip their own tags, so the words arrive in a format that has none.
    subtitles = tmp_path / "talk.bcc"
    subtitles.write_text(
        json.dumps({"body": [{"from": 1, "to": 3, "content": f"giraffe {HOSTILE}"}]}), encoding="utf-8"
    )
    seehear.video_index([subtitles])
    page.goto(site.address("library?q=giraffe"))

    expect(page.locator(".clip-text")).to_have_text(f"giraffe {HOSTILE}")
    page.locator(".clip").click()

    expect(page.locator(".line")).to_contain_text(HOSTILE)
    expect(page.locator("main :is(script, img[onerror], video:visible)")).to_have_count(0)


def test_format_that_the_browser_cannot_play_shows_frames_and_words(page, site, words_only, tmp_path):
    film = make_video(tmp_path / "old.avi", seconds=12, fps=2, codec="mpeg4")
    film.with_suffix(".srt").write_text("1\n00:00:09,000 --> 00:00:11,000\nNear the end\n", encoding="utf-8")
    seehear.video_index([film])
    open_only_medium(page, site)

    expect(page.get_by_text("This browser cannot play this format.")).to_be_visible()
    expect(page.locator(".tile").first).to_be_visible()
    page.get_by_role("button", name="Near the end").click()

    expect(page.locator(".line[aria-current]")).to_be_visible()
    (tmp_path / "still").write_bytes(site.client.get(page.locator(".stage img").get_attribute("src")).content)
    assert stamp_of(tmp_path / "still") == pytest.approx(9, abs=1)


def test_chosen_file_is_copied_and_the_copy_goes_with_it(page, site, words_only, tmp_path):
    film, junk = subtitled(tmp_path / "walk.mkv"), tmp_path / "notes.mp4"
    junk.write_text("not a video")
    page.goto(site.address())

    button(page, "Add a file or URL").click()
    page.locator("input[type=file]").set_input_files([junk, film])
    expect(page.get_by_role("alert")).to_contain_text("notes.mp4")
    page.locator(".medium").click()
    assert [copy.name for copy in uploads_root().glob("*/*")] == ["walk.mkv"]
    button(page, "Remove").click()
    agree(page, "Remove")

    expect(page.get_by_text("Nothing here yet")).to_be_visible()
    assert not list(uploads_root().iterdir())
    assert film.exists()


def test_removing_one_of_two_copies_spares_the_other_and_both_files(page, site, words_only, tmp_path):
    first = subtitled(tmp_path / "first.mkv")
    second = shutil.copy2(first, tmp_path / "second.mkv")
    seehear.video_index([first, second])
    first.rename(tmp_path / "unplugged")
    page.goto(site.address())

    page.locator(".medium", has_text="File missing").click()
    expect(page.get_by_text("The file is no longer at")).to_be_visible()
    expect(page.locator(".line")).to_have_count(3)
    button(page, "Remove").click()
    agree(page, "Remove")

    expect(page.locator(".medium strong")).to_have_text(["second"])
    assert second.exists()


def test_added_url_plays_from_its_local_copy(page, site, words_only, configure, tmp_path):
    configure(allow_private_urls=True)
    subtitled(tmp_path / "talk.mkv")
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)) as host:
        threading.Thread(target=host.serve_forever, args=(0.05,), daemon=True).start()
        url = f"http://127.0.0.1:{host.server_port}/talk.mkv"
        page.goto(site.address())
        add(page, url)
        expect(page.locator(".medium")).to_contain_text(url)
        host.shutdown()

    page.locator(".medium").click()
    expect(page.locator(".tile")).to_have_count(12)
    page.locator("video").evaluate("video => (video.playbackRate = 0)")
    page.get_by_role("button", name="The lighthouse").click()

    expect(page.get_by_role("link", name="Open on its site")).to_have_attribute("href", f"{url}#t=70")
