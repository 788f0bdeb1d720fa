import os
from pathlib import Path

import seehear
from tests.support.logs import claude_row, jsonl, saved
from tests.support.page import activity, button, expect, find_serious_violations, open_page
from tests.web.films import make_film


def seed(tmp_path):
    films = [make_film(tmp_path / "coast.mkv"), make_film(tmp_path / "gone.mkv", seconds=76)]
    seehear.video_index(films)
    films[1].unlink()
    edit = {"file_path": "app.py", "old_string": "retries = 1", "new_string": "retries = 3"}
    rows = [
        claude_row("user", "Raise the retries"),
        claude_row("assistant", [{"type": "tool_use", "id": "a", "name": "Edit", "input": edit}]),
        claude_row("user", [{"type": "tool_result", "tool_use_id": "a", "content": "No such file", "is_error": True}]),
    ]
    saved(Path(os.environ["CLAUDE_CONFIG_DIR"]) / "projects" / "-work" / "claude-1.jsonl", jsonl(rows))


def test_axe_finds_nothing_serious_in_either_theme(page, site, words_only, tmp_path):
    violations = []

    def check(selector):
        expect(page.locator(selector).first).to_be_visible()
        violations.extend((page.url, *found) for found in find_serious_violations(page))

    seed(tmp_path)
    open_page(page, site)
    button(page, "Add a file or URL").click()
    page.get_by_text("Language, speakers and special words").click()
    check("dialog")
    page.get_by_label("Path of a file or folder, or a URL").fill(str(tmp_path / "nowhere.mp4"))
    page.keyboard.press("Enter")
    expect(activity(page, "nowhere.mp4").get_by_role("alert")).to_be_visible()
    check(".medium")
    open_page(page, site, "library?q=bicycle")
    check(".clip")
    open_page(page, site, "library?name=coast")
    page.get_by_role("link", name="coast").click()
    check(".tile")
    open_page(page, site, "conversations?q=retries")
    check(".hit")
    page.locator(".hit").first.click()
    check(".diff")
    open_page(page, site, "recordings")
    check(".recordings")
    open_page(page, site, "settings")
    check(".setting")

    assert not violations
