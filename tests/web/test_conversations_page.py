import base64
import io
import json
import os
import threading
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

import seehear
from tests.support.dsh import Say, Use, scripted_model
from tests.support.faces import wait_for
from tests.support.logs import claude_row, jsonl
from tests.support.media import slide
from tests.support.page import (
    HOSTILE,
    activity,
    agree,
    button,
    find_serious_violations,
    open_page,
    save_download,
    scrolls_sideways,
)

LONG_OUTPUT = "\n".join(f"row {number}" for number in range(200)) + "\nneedle at the end"
SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def claude_log():
    picture = io.BytesIO()
    slide("hi").save(picture, "PNG")
    image = {"type": "base64", "media_type": "image/png", "data": base64.b64encode(picture.getvalue()).decode()}
    edit = {"file_path": "app.py", "old_string": "retries = 1", "new_string": "retries = 3"}
    messages = [
        ("user", f"Fix {HOSTILE}"),
        (
            "assistant",
            [{"type": "thinking", "thinking": "A private thought"}, {"type": "text", "text": "這是會議記錄。"}],
        ),
        (
            "assistant",
            [{"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": 'git commit -m "fix login"'}}],
        ),
        ("assistant", [{"type": "tool_use", "id": "b", "name": "Read", "input": {"path": "C:\\app\\.env"}}]),
        ("user", [{"type": "tool_result", "tool_use_id": "b", "content": f"Refused {SECRET}", "is_error": True}]),
        ("user", [{"type": "tool_result", "tool_use_id": "a", "content": LONG_OUTPUT}]),
        ("assistant", [{"type": "tool_use", "id": "c", "name": "Edit", "input": edit}]),
        ("user", [{"type": "text", "text": "Like this"}, {"type": "image", "source": image}]),
    ]
    log = Path(os.environ["CLAUDE_CONFIG_DIR"]) / "projects" / "-work" / "c0ffee.jsonl"
    log.parent.mkdir(parents=True)
    common = {"sessionId": "c0ffee", "cwd": "/work", "timestamp": "2026-01-02T03:04:05Z"}
    rows = [
        common | {"type": role, "uuid": str(number), "message": {"role": role, "content": content}}
        for number, (role, content) in enumerate(messages)
    ]
    log.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return log


def import_pack(path, items, **meta):
    placed = [{"turn": 1, "step": 1, "time": 0} | item for item in items]
    meta = {"title": path.stem, "exportedAt": 1_700_000_000_000, **meta}
    path.write_text(json.dumps({"format": "dsh-replay-pack", "version": 1, "meta": meta, "items": placed}))
    return seehear.session_replay("import", path).data["id"]


def is_worked_in(folder):
    return any(process.info["cwd"] == str(folder) for process in psutil.process_iter(["cwd"]))


def open_claude_log(page, site):
    open_page(page, site, "conversations")
    page.get_by_role("link", name="Fix <script>").click()


def test_calls_hold_their_results_and_can_be_read(page, site, claude_log):
    with claude_log.open("a", encoding="utf-8") as log:
        log.write('{"type": "user", "mess\n{}\n')
    open_claude_log(page, site)
    items = page.locator(".item")

    expect(items.first).to_contain_text(HOSTILE)
    expect(items.first).to_contain_text("2 Jan 2026")
    expect(page.locator("main :is(script, img[onerror])")).to_have_count(0)
    expect(page.locator(".notice.warning")).to_be_in_viewport()
    expect(page.get_by_text("A private thought")).to_be_hidden()
    expect(items.filter(has_text="Bash").locator("dd")).to_have_text('git commit -m "fix login"')
    expect(items.filter(has_text="Bash").locator(".result")).to_contain_text("row 0")
    expect(page.locator(".diff :is(del, ins)")).to_have_text(["retries = 1", "retries = 3"])
    page.get_by_alt_text("Attached image").click()
    expect(page.get_by_role("dialog").get_by_role("img")).to_have_js_property("naturalWidth", 640)
    page.keyboard.press("Escape")

    page.get_by_role("radio", name="Errors").check()
    expect(items).to_have_text([f"ReadShow in its placepathC:\\app\\.envErrorRefused {SECRET}"])
    expect(button(page, "Delete")).to_have_count(0)
    page.set_viewport_size({"width": 390, "height": 780})
    assert not scrolls_sideways(page)


def test_search_in_a_conversation_marks_counts_and_reveals_its_hits(page, site, claude_log):
    open_claude_log(page, site)

    for question, marks in {
        '"fix login"': ["fix login"],
        "C:\\app": ["C:\\app"],
        "会议": ["會議"],
        "NEEDLE": ["needle"],
    }.items():
        page.get_by_role("searchbox").fill(question)
        expect(page.locator(".item mark")).to_have_text(marks)
        expect(page.locator(".item mark").first).to_be_in_viewport()
        expect(page.get_by_text("Matches: 1")).to_be_visible()


def test_one_search_covers_every_conversation_and_opens_a_hit_in_its_place(page, site, claude_log, tmp_path):
    prompts = [f"prompt {number}" + " walrus" * (number in (150, 240)) for number in range(250)]
    import_pack(tmp_path / "long.json", [{"kind": "user", "text": prompt} for prompt in prompts])
    open_page(page, site, "conversations")
    page.get_by_role("radio", name="Packs").check()
    page.get_by_role("searchbox").fill("walrus")
    current = page.locator(".item[aria-current]")

    page.get_by_role("link", name="prompt 150 walrus").click()
    expect(current).to_contain_text("prompt 150")
    expect(current).to_be_in_viewport()
    expect(page.get_by_text("prompt 149")).to_be_in_viewport()
    expect(page.get_by_text("Match 1 of 2")).to_be_visible()
    page.get_by_role("link", name="Next match").click()
    expect(current).to_contain_text("prompt 240")

    page.locator("a.back").click()
    expect(page.get_by_role("searchbox")).to_have_value("walrus")
    expect(page.get_by_role("radio", name="Packs")).to_be_checked()


def test_long_conversation_comes_in_pages_that_outlast_a_failure_and_a_reload(page, site, tmp_path):
    prompts = [f"prompt {number}" for number in range(130)]
    pack = import_pack(tmp_path / "long.json", [{"kind": "user", "text": prompt} for prompt in prompts])
    open_page(page, site, f"conversations/{pack}")
    expect(page.locator(".item")).to_have_count(100)

    page.route("**/api/jobs", lambda route: route.abort(), times=1)
    button(page, "Show more").click()
    button(page, "Try again").click()

    expect(page.locator(".item .prose")).to_have_text(prompts)
    page.reload()
    expect(page.locator(".item .prose")).to_have_text(prompts)
    expect(button(page, "Show more")).to_have_count(0)


def test_export_is_redacted_and_can_be_imported_and_deleted(page, site, claude_log, tmp_path):
    open_claude_log(page, site)
    button(page, "Export").click()
    page.get_by_label("A note for whoever gets it").fill("See the second call.")
    pack = save_download(page, tmp_path, lambda: agree(page, "Export"))

    expect(activity(page, pack.name)).to_contain_text("hidden: 1. A secret can be missed")
    expect(activity(page, pack.name)).to_contain_text("Pictures left out: 1.")
    assert "Refused" in pack.read_text(encoding="utf-8")
    assert SECRET not in pack.read_text(encoding="utf-8")

    page.go_back()
    (tmp_path / "other.json").write_text("{}")
    page.locator("input[type=file]").set_input_files(tmp_path / "other.json")
    expect(page.get_by_role("alert")).to_contain_text("other.json")
    page.locator("input[type=file]").set_input_files(pack)
    expect(page.get_by_text("See the second call.")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    address = page.url
    button(page, "Delete").click()
    agree(page, "Delete")
    expect(page.locator(".session")).to_have_count(1)

    page.goto(address)
    expect(page.get_by_role("alert")).to_contain_text("That conversation is no longer there.")
    expect(page.locator("a.back")).to_be_visible()


def test_cancelled_export_downloads_nothing(page, site, claude_log, home):
    downloads = []
    page.on("download", downloads.append)

    def cancel_at_once(route):
        started = route.fetch()
        site.client.post(f"/api/activities/{started.json()['id']}/cancel")
        route.fulfill(response=started)

    page.route("**/conversations/export", cancel_at_once)
    open_claude_log(page, site)
    button(page, "Export").click()
    agree(page, "Export")

    expect(activity(page, "Fix")).to_contain_text("Cancelled.")
    assert not downloads


def test_rerun_runs_what_was_shown_outlives_reloads_and_keeps_finished_turns(page, site, monkeypatch, tmp_path):
    call = {"type": "tool_use", "id": "a", "name": "bash", "input": {"command": "echo one > config.txt"}}
    rows = [
        claude_row("user", "Leave a note"),
        claude_row("assistant", [call]),
        claude_row("user", [{"type": "tool_result", "tool_use_id": "a", "content": ""}]),
        claude_row("assistant", [{"type": "text", "text": "Done."}]),
        claude_row("user", "Now think for a long time"),
    ]
    log = Path(os.environ["CLAUDE_CONFIG_DIR"]) / "projects" / "-work" / "claude-1.jsonl"
    log.parent.mkdir(parents=True)
    log.write_bytes(jsonl(rows))
    monkeypatch.setenv("HOME", str(tmp_path))
    released = threading.Event()
    with scripted_model() as model:
        note = Use("bash", command="echo two > other.txt", description="Write a note")
        model.will(note, Say("Done."), lambda: released.wait(300) and Say("Too late."))
        open_page(page, site, "conversations")
        page.get_by_role("link", name="Leave a note").click()
        button(page, "Rerun").click()
        page.get_by_label("Folder to run in").fill("work")
        expect(page.get_by_text(f"It runs in {tmp_path / 'work'}")).to_be_visible()
        assert not (tmp_path / "work").exists()
        log.write_bytes(jsonl([*rows, claude_row("user", "A prompt that was never shown")]))
        agree(page, "Run these prompts")

        expect(page.locator(".comparison")).to_have_count(1, timeout=180_000)
        page.reload()
        expect(button(page, "Rerun")).to_be_disabled()
        assert is_worked_in(tmp_path / "work")
        button(page.get_by_role("region", name="Rerun"), "Cancel").click()
        expect(page.get_by_text("It stopped after 1 of 2 prompts.")).to_be_visible()
        wait_for(lambda: not is_worked_in(tmp_path / "work"))
        released.set()

    page.reload()
    differing_call = page.get_by_role("row", name="Call Differs").get_by_role("cell")
    expect(differing_call).to_contain_text(["config.txt", "other.txt"])
    expect(page.get_by_role("row", name="Answer Same")).to_be_visible()
    assert (tmp_path / "work" / "other.txt").exists()
    assert not find_serious_violations(page)
