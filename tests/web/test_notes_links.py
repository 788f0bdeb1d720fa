"""Exported notes in a browser: their times play the medium wherever the notes are put."""

import re
import shutil
import zipfile
from urllib.parse import unquote

import docx
import pytest

import seehear
from tests.support.page import activity, agree, button, expect, save_download
from tests.web.films import make_film, make_film_with_sidecars, open_only_medium

CUES = [(1, 3, "The kettle is on."), (70, 74, "The lighthouse blinks.")]


@pytest.fixture
def film(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "me"))
    (folder := tmp_path / "me" / "视频 #1").mkdir(parents=True)
    return make_film_with_sidecars(folder / "100% talk.mp4", {".srt": CUES})


@pytest.fixture
def tab(browser):
    with browser.new_page() as tab:
        tab.add_init_script("addEventListener('seeked', ({target}) => (target.dataset.at = target.currentTime), true)")
        yield tab


def expect_seek(tab, seconds):
    expect(tab.locator("video")).to_have_attribute("data-at", re.compile(rf"^{seconds}(\.|$)"))


def test_moved_notes_find_the_medium_or_ask_for_it(tab, film, tmp_path):
    seehear.video_export(film, tmp_path / "notes.html", slides=False)
    (deep := tmp_path / "me" / "Documents" / "2027").mkdir(parents=True)
    tab.goto((tmp_path / "notes.html").rename(deep / "notes.html").as_uri())
    tab.get_by_role("link", name="1:10").click()
    expect_seek(tab, 70)
    tab.get_by_role("link", name="0:01").click()
    expect_seek(tab, 1)

    tab.goto((deep / "notes.html").rename(tmp_path / "sent.html").as_uri())
    tab.get_by_role("link", name="1:10").click()
    expect(tab.get_by_text("100% talk.mp4 was not found")).to_be_visible()
    tab.locator("input").set_input_files(film)
    expect_seek(tab, 70)


def test_the_pages_zip_has_its_true_size_and_links_that_play(page, site, words_only, tab, film, tmp_path):
    seehear.video_index([film])
    open_only_medium(page, site)
    button(page, "Save as…").click()
    page.get_by_role("radio", name="Notes").check()
    page.get_by_label("Format").select_option("md")
    page.get_by_label("Include the slides").uncheck()
    bundle = save_download(page, tmp_path, lambda: agree(page, "Save"))
    size = page.evaluate("bytes => (bytes / 1000).toFixed(1)", bundle.stat().st_size)
    expect(activity(page, "100% talk")).to_contain_text(f"{size} kB")

    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(folder := tmp_path / "colleague")
    shutil.copy(film, folder)
    (notes,) = folder.glob("*.md")
    target, fragment = re.search(r"\[1:10\]\((.*?)(#.*?)\)", notes.read_text(encoding="utf-8")).groups()
    tab.goto((folder / unquote(target)).as_uri() + fragment)
    expect_seek(tab, 70)


def test_times_in_notes_of_a_url_link_to_it(file_host, tmp_path):
    url = f"{file_host.url}/{make_film(tmp_path / 'film.mkv').name}"
    for suffix in ("html", "md", "docx"):
        seehear.video_export(url, tmp_path / "out" / f"notes.{suffix}", slides=False)
    word, page, markdown = sorted((tmp_path / "out").iterdir())
    assert f"[1:10]({url}#t=70)" in markdown.read_text(encoding="utf-8")
    assert f'href="{url}#t=70"' in page.read_text(encoding="utf-8")
    assert docx.Document(word).paragraphs[-1].hyperlinks[0].url == f"{url}#t=70"
