import threading
import time

import psutil

import seehear
from seehear.replay import stored_comparisons
from tests.support.dsh import Refuse, Say, Use, scripted_model
from tests.support.interfaces import wait_for
from tests.support.logs import (
    claude_image,
    claude_log,
    claude_row,
    dsh_call,
    dsh_log,
    dsh_prompt,
    dsh_reply,
    dsh_result,
)
from tests.support.media import slide
from tests.support.page import agree, button, expect, find_serious_violations, open_page


def is_worked_in(folder):
    return any(process.info["cwd"] == str(folder) for process in psutil.process_iter(["cwd"]))


def row(page, name):
    return page.get_by_role("row").filter(has=page.get_by_role("rowheader", name=name))


def start_rerun(page, folder):
    button(page, "Rerun").click()
    page.get_by_label("Folder to run in").fill(str(folder))
    agree(page, "Run these prompts")


def test_rerun_runs_what_was_shown_outlives_reloads_and_keeps_finished_turns(page, site, monkeypatch, tmp_path):
    call = {"type": "tool_use", "id": "a", "name": "bash", "input": {"command": "echo one > config.txt"}}
    rows = [
        claude_row("user", "Leave a note"),
        claude_row("assistant", [call]),
        claude_row("user", [{"type": "tool_result", "tool_use_id": "a", "content": ""}]),
        claude_row("assistant", [{"type": "text", "text": "Done."}]),
        claude_row("user", "Now think for a long time"),
    ]
    claude_log("claude-1.jsonl", *rows)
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
        claude_log("claude-1.jsonl", *rows, claude_row("user", "A prompt that was never shown"))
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
    differing_call = row(page, "Call").get_by_role("cell")
    expect(differing_call).to_contain_text(["config.txt", "other.txt", "Differs"])
    expect(row(page, "Answer").locator(".verdict")).to_have_text("Same")
    assert (tmp_path / "work" / "other.txt").exists()
    assert not find_serious_violations(page)


def test_runs_agree_despite_a_plugins_turn_and_a_slow_model(page, site, configure, tmp_path):
    plugins_turn = [("turn/end", {}), ("turn/start", {}), dsh_prompt("Go on", source="plugin"), dsh_reply("Other.")]
    dsh_log("session-1", dsh_prompt("Export it"), dsh_reply("Exported."), *plugins_turn)
    stall_seconds = 10
    configure(stall_seconds=stall_seconds)
    with scripted_model() as model:
        model.will(lambda: time.sleep(stall_seconds + 1) or Say("Exported."))
        open_page(page, site, "conversations/session-1")
        start_rerun(page, tmp_path)

        expect(page.get_by_text("The two runs agree.")).to_be_visible(timeout=180_000)

    expect(page.get_by_text("their arguments and results, the errors and the answer")).to_be_visible()
    button(page, "Discard").click()
    agree(page, "Discard")
    expect(page.get_by_role("region", name="Rerun")).to_be_hidden()


def test_each_result_is_of_its_own_run_and_a_deleted_pack_stops_its_rerun(page, site, tmp_path):
    search = [dsh_prompt("Find two"), dsh_call("glob", pattern="two"), dsh_result("None"), dsh_reply("Done.")]
    exported = seehear.session_replay("export", dsh_log("session-1", *search), out=tmp_path).data["path"]
    pack = seehear.session_replay("import", exported).data["id"]
    panel = page.get_by_role("region", name="Rerun")
    work = tmp_path / "work"
    asked = threading.Semaphore(0)
    released = threading.Event()

    def hang():
        asked.release()
        released.wait(300)
        return Say("Too late.")

    with scripted_model() as model:
        model.will(Use("grep", pattern="two"), Refuse(), hang, hang)
        open_page(page, site, f"conversations/{pack}")
        start_rerun(page, work)
        expect(panel.get_by_role("alert")).to_contain_text("The model failed in 1 of 1 turns.", timeout=180_000)
        expect(panel.get_by_role("alert")).to_contain_text("The script refuses.")
        verdict = row(page, "Call").locator(".verdict")
        expect(verdict).to_have_text("Differs")
        # The list is as wide as this whenever it is open.
        assert verdict.bounding_box()["x"] > 27 * 16

        start_rerun(page, work)
        assert asked.acquire(timeout=180)
        button(panel, "Cancel").click()
        expect(panel).to_contain_text("This run was cancelled.")
        page.reload()
        expect(panel).to_contain_text("This run was cancelled.")
        expect(panel.locator(".notice, table")).to_have_count(1)

        start_rerun(page, work)
        assert asked.acquire(timeout=180)
        expect(button(page, "Rerun")).to_be_disabled()
        button(page, "Delete").click()
        expect(page.get_by_role("dialog")).to_contain_text("Its rerun is still going, and will be cancelled.")
        agree(page, "Delete")
        expect(page.get_by_role("heading", level=1)).to_have_text("Conversations")
        wait_for(lambda: not is_worked_in(work))
        released.set()

    assert stored_comparisons.load(pack) is None
    assert site.client.get("/api/activities").json()["activities"] == []


def test_prompt_that_is_only_a_picture_is_no_blank_row(page, site):
    claude_log("one.jsonl", claude_row("user", "Look"), claude_row("user", [claude_image(slide("hi"))]))
    open_page(page, site, "conversations/one")

    button(page, "Rerun").click()

    expect(page.locator(".prompts li")).to_have_text(["Look", "Pictures: 1"])
