import os
import re
import time
from pathlib import Path

import av
import pytest
from playwright.sync_api import expect

import seehear
from seehear.access import is_handed_over
from seehear.media.probe import probe
from seehear.screen.record import recordings
from seehear.settings import load_settings, save_settings, settings_path
from tests.support.display import virtual_display
from tests.support.interfaces import wait_for
from tests.support.media import make_video, slide
from tests.support.page import agree, button, find_serious_violations, open_page, video_fact


def record(page, *, allow_sound=False):
    """Start recording, and wait until the server has taken a few seconds of it."""
    button(page, "Record").click()
    if allow_sound:
        agree(page, "Allow")
    expect(page.get_by_role("region", name="Running now")).to_contain_text("Browser recording")
    sizes = {0}
    wait_for(lambda: page.wait_for_timeout(50) or sizes.add(only_recording().bytes) or len(sizes) > 3)


def only_recording():
    (recording,) = recordings.list_recordings()
    return recording


def test_recording_is_handed_over_to_agents_and_taken_back(page, site, tmp_path):
    recording = recordings.create_upload()
    recordings.append_upload(recording.id, 0, make_video(tmp_path / "task.webm").read_bytes())
    recordings.stop_recording(recording.id)
    open_page(page, site, f"recordings/{recording.id}")

    for wanted in (True, False):
        with page.expect_response(lambda response: response.request.method == "PATCH"):
            page.get_by_label("Hand over to agents").click()
        assert is_handed_over(recording.path.parent) == wanted
        page.reload()
        expect(page.get_by_label("Hand over to agents")).to_be_checked(checked=wanted)


def test_browser_recording_with_both_sounds_asks_first_plays_and_is_deleted(page, site):
    open_page(page, site, "recordings")
    page.get_by_label("Sound to record").select_option("Microphone and system sound")
    record(page, allow_sound=True)
    assert load_settings().screen_audio_enabled

    page.get_by_role("link", name="Library").click()
    page.get_by_role("link", name="Recordings").click()
    button(page, "Stop").click()
    page.get_by_role("link", name="Browser recording").click()

    facts = probe(only_recording().path)
    assert facts.video
    assert only_recording().audio == "both"
    with av.open(str(only_recording().path)) as container:
        assert len(container.streams.audio) == 3
    assert facts.duration > 1
    wait_for(lambda: video_fact(page, "readyState") > 0)
    assert video_fact(page, "duration") == pytest.approx(facts.duration, abs=0.2)
    button(page, "Delete").click()
    agree(page, "Delete")
    expect(page.get_by_text("No recordings yet")).to_be_visible()
    assert not recordings.list_recordings()


def test_closed_tab_keeps_what_it_had_recorded(page, site):
    open_page(page, site, "recordings")
    record(page)
    wait_for(lambda: page.wait_for_timeout(200) or probe(only_recording().path).duration > 1)

    page.close()

    assert probe(only_recording().path).duration > 1
    wait_for(lambda: only_recording().state == "finished")


def test_crashed_tabs_recording_soon_ends_and_gets_its_length(page, site, tmp_path):
    upload = recordings.create_upload()
    recordings.append_upload(
        upload.id, 0, make_video(tmp_path / "sent.webm", seconds=3, format_options={"live": "1"}).read_bytes()
    )
    open_page(page, site, "recordings")
    page.route("**/api/recordings", lambda route: route.abort(), times=1)

    expect(page.locator(".recording-row")).to_contain_text("Interrupted")
    expect(page.locator(".recording-row")).to_contain_text(re.compile("0:0[23]"))
    expect(page.get_by_role("region", name="Running now")).to_be_hidden()


def test_refused_picker_is_forgotten_once_a_recording_starts(page, site):
    open_page(page, site, "recordings")
    page.evaluate("navigator.mediaDevices.getDisplayMedia = () => Promise.reject(new Error()); null")
    button(page, "Record").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was shared.")

    page.evaluate("delete navigator.mediaDevices.getDisplayMedia")
    record(page)

    expect(page.get_by_role("alert")).to_have_count(0)


def test_turning_capture_off_ends_a_browser_recording_and_keeps_it(page, site):
    open_page(page, site, "recordings")
    record(page)

    save_settings({"screen_enabled": False})

    expect(page.get_by_role("alert")).to_contain_text("Screen capture is turned off")
    expect(page.get_by_role("link", name="Allow it in Settings")).to_be_visible()
    expect(button(page, "Record")).to_be_disabled()
    assert only_recording().state == "finished"


def test_watch_and_recording_of_an_agent_are_stopped_though_a_setting_is_bad(page, site):
    with virtual_display((640, 480)):
        watch = seehear.screen_watch("start", max_minutes=3).data["id"]
        seehear.screen_record("start", fps=2, seconds=180)
        settings_path().write_text("columns = 0\n", encoding="utf-8")
        open_page(page, site, "recordings")
        running = page.get_by_role("region", name="Running now").get_by_role("listitem")
        expect(running.locator("strong")).to_have_text(["Full screen", "Full screen"])

        button(running.filter(has_text="Watching for changes"), "Stop").click()
        expect(running).to_have_count(1)
        expect(page.get_by_text("“Full screen” is stopped.")).to_be_visible()
        expect(button(running, "Stop")).to_be_focused()
        button(running, "Stop").click()

        expect(running).to_have_count(0)
        settings_path().unlink()
        assert seehear.screen_watch("status", id=watch).data["state"] == "finished"
        assert only_recording().state == "finished"


def test_skill_is_reviewed_edited_and_installed(page, site, tmp_path):
    screens = [slide("Inbox"), slide("Write a letter"), slide("Letter sent")]
    film = make_video(tmp_path / "task.webm", seconds=9, fps=4, draw=lambda time: screens[int(time / 3)])
    upload = recordings.create_upload()
    recordings.append_upload(upload.id, 0, film.read_bytes())
    recordings.stop_recording(upload.id)
    installed = Path(os.environ["CLAUDE_CONFIG_DIR"]) / "skills" / "send-a-letter" / "SKILL.md"
    open_page(page, site, "recordings")

    page.get_by_role("link", name="Make a skill").click()
    expect(page.locator(".steps li").last).to_contain_text("Letter sent")
    editor = page.get_by_label("SKILL.md")
    assert "Write a letter" in editor.input_value()

    editor.fill("no frontmatter")
    button(page, "Install").click()
    expect(page.get_by_role("alert")).to_contain_text("frontmatter")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)

    assert not find_serious_violations(page)

    edited = "---\nname: send-a-letter\ndescription: Sends a letter.\n---\n\n1. 写信\n"
    with page.expect_response("**/draft"):
        editor.fill(edited)
    page.reload()
    expect(editor).to_have_value(edited)
    button(page, "Copy a prompt").click()
    assert edited.strip() in page.evaluate("navigator.clipboard.readText()")
    page.get_by_label("Agent to install it for").select_option("Claude Code")
    button(page, "Install").click()
    expect(page.get_by_text(f"Installed at {installed}")).to_be_in_viewport(ratio=1)

    editor.fill(f"{edited}2. Post it\n")
    button(page, "Install").click()
    expect(page.get_by_role("dialog")).to_contain_text("Replace the skill of this name?")
    assert installed.read_text(encoding="utf-8").endswith("1. 写信\n")
    agree(page, "Replace")
    wait_for(lambda: page.wait_for_timeout(50) or "Post it" in installed.read_text(encoding="utf-8"))


def test_steps_of_a_terminal_show_each_command_once(page, site, tmp_path):
    shell = ("env", "-i", "-C", tmp_path, "PATH=/usr/bin:/bin", "PS1=ada@laptop:~$ ", "sh")
    with virtual_display((800, 300)) as display:
        display.xterm("Terminal", command=shell, geometry="60x8+10+10")
        recording = seehear.screen_record("start", fps=10, mouse=False).data["id"]
        for command in ("ls -l", "expr 20 + 22", ""):
            # Longer than a screen takes to count as settled.
            time.sleep(1.5)
            display.xdotool("type", "--delay", 30, command and f"{command}\n")
        seehear.screen_record("stop", recording)

    open_page(page, site, f"recordings/{recording}?skill=1")

    expect(page.locator(".steps pre")).to_have_text(["ls -l", "total 0", "expr 20 + 22", "42"])
