import os
import re
from pathlib import Path

import av
import pytest

import seehear
from seehear.access import is_handed_over
from seehear.context import Call, Caller, calling
from seehear.media.probe import probe
from seehear.screen.record import recordings
from seehear.search import library
from seehear.settings import load_settings, save_settings, settings_path
from seehear.skills.task_video import open_task_video
from tests.support.display import await_rest, virtual_display
from tests.support.interfaces import wait_for
from tests.support.media import make_video, slide
from tests.support.page import (
    HOSTILE,
    agree,
    button,
    expect,
    find_serious_violations,
    open_page,
    video_fact,
    warns_before_leaving,
)


def record(page, *, allow_sound=False):
    """Start recording, and wait until the server has taken a few seconds of it."""
    button(page, "Record").click()
    if allow_sound:
        agree(page, "Allow")
    expect(page.get_by_role("region", name="Running now")).to_contain_text("Recording of ")
    sizes = {0}
    wait_for(lambda: page.wait_for_timeout(50) or sizes.add(only_recording().bytes) or len(sizes) > 3)


def only_recording():
    (recording,) = recordings.list_recordings()
    return recording


def upload_video(tmp_path, title="", **options):
    recording = recordings.create_upload(title=title)
    recordings.append_upload(recording.id, 0, make_video(tmp_path / "task.webm", **options).read_bytes())
    return recordings.stop_recording(recording.id)


def open_draft(page, site, recording):
    """Show a recording with a draft, and return its editor."""
    site.client.put(f"/api/recordings/{recording.id}/draft", json={"draft": {"skill": "first", "steps": []}})
    open_page(page, site, f"recordings/{recording.id}")
    return page.get_by_label("SKILL.md")


def await_stored(page, site, recording, text):
    route = f"/api/recordings/{recording.id}"
    wait_for(lambda: page.wait_for_timeout(50) or (site.client.get(route).json()["draft"] or {}).get("edited") == text)
    wait_for(lambda: not warns_before_leaving(page))


def test_recording_is_handed_over_to_agents_and_taken_back(page, site, tmp_path):
    recording = upload_video(tmp_path)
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
    page.get_by_role("link", name="Recording of ").click()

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


def test_turning_sound_off_silences_a_browser_recording_whose_picture_goes_on(page, site):
    open_page(page, site, "recordings")
    page.get_by_label("Sound to record").select_option("Microphone")
    record(page, allow_sound=True)

    save_settings({"screen_audio_enabled": False})

    expect(page.get_by_text("The recording goes on without it.")).to_be_visible()
    silent_from = only_recording().seconds + 2
    wait_for(lambda: page.wait_for_timeout(200) or probe(only_recording().path).duration > silent_from + 2)
    button(page, "Stop").click()
    expect(page.locator(".recording-row")).to_contain_text("Incomplete")
    with av.open(str(only_recording().path)) as container:
        peaks = [(frame.time, abs(frame.to_ndarray()).max()) for frame in container.decode(audio=0)]
    assert max(peak for _, peak in peaks) > 0.01
    assert max(peak for time, peak in peaks if time > silent_from) < 0.001


def test_list_shows_nothing_as_running_once_the_server_is_gone(page, site):
    open_page(page, site, "recordings")
    record(page)

    page.route("**/api/recordings", lambda route: route.abort())

    expect(page.get_by_role("alert")).to_contain_text("seehear is not running")
    expect(page.get_by_role("region", name="Running now")).to_be_hidden()
    page.unroute("**/api/recordings")
    expect(button(page, "Stop")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_recordings_are_renamed_with_their_library_items_and_several_are_deleted_at_once(
    page, site, tmp_path, words_only
):
    kept = upload_video(tmp_path)
    for title in ("One", HOSTILE):
        upload_video(tmp_path, title, seconds=1)
    kept.path.with_suffix(".srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nOpen the form\n", encoding="utf-8")
    seehear.video_index([str(kept.path)])
    assert re.fullmatch(r"Recording \d{4}-\d\d-\d\d \d\d:\d\d", library.known_media()[0].title)
    open_page(page, site, "recordings")
    rows = page.locator(".recording-row")

    button(rows.filter(has_text="Browser recording"), "Rename").click()
    page.get_by_role("dialog").get_by_label("Name").fill("报销 expenses")
    agree(page, "Save")

    expect(rows.last).to_contain_text("报销 expenses")
    assert [medium.title for medium in library.known_media()] == ["报销 expenses"]
    assert open_task_video(kept.id).title == "报销 expenses"
    page.get_by_label("Select all").check()
    page.get_by_label("Select “报销 expenses”").uncheck()
    assert not find_serious_violations(page)
    button(page, "Delete the selected").click()
    expect(page.get_by_role("dialog")).to_contain_text("Delete these 2 recordings?")
    agree(page, "Delete")
    expect(rows).to_have_count(1)
    library.set_title(library.known_media()[0], "Named in the library")
    expect(rows).to_contain_text("Named in the library")
    assert only_recording().id == kept.id


def test_edit_that_could_not_be_saved_outlives_its_view_and_is_saved_unasked(page, site, tmp_path):
    recording = upload_video(tmp_path)
    editor = open_draft(page, site, recording)
    page.route("**/draft", lambda route: route.abort())

    editor.fill("typed with no network")

    expect(page.get_by_role("alert")).to_contain_text("Your edits are not saved yet.")
    page.get_by_role("link", name="Settings").click()
    expect(page.get_by_role("heading", name="Settings", level=1)).to_be_visible()
    assert warns_before_leaving(page)
    page.go_back()
    expect(editor).to_have_value("typed with no network")
    page.unroute("**/draft")
    await_stored(page, site, recording, "typed with no network")
    expect(page.get_by_text("Your edits are not saved yet.")).to_have_count(0)


def test_second_tab_overwrites_a_draft_only_when_told(page, site, tmp_path):
    recording = upload_video(tmp_path)
    other = page.context.new_page()
    editor, other_editor = (open_draft(tab, site, recording) for tab in (page, other))
    expect(other_editor).to_have_value("first")
    editor.fill("from A")
    await_stored(page, site, recording, "from A")

    other_editor.fill("from B")
    expect(other.get_by_role("alert")).to_contain_text("changed or discarded in another tab")
    await_stored(page, site, recording, "from A")
    button(other, "Keep this text").click()
    await_stored(other, site, recording, "from B")

    button(other, "Start over").click()
    agree(other, "Discard")
    expect(button(other, "Make a skill")).to_be_visible()
    editor.fill("into a discarded draft")
    expect(page.get_by_role("alert")).to_contain_text("changed or discarded in another tab")
    site.client.put(f"/api/recordings/{recording.id}/draft", json={"draft": {"skill": "second", "steps": []}})
    button(page, "Take the other tab's").click()
    expect(editor).to_have_value("second")
    assert not warns_before_leaving(page)


def test_watch_and_recording_of_an_agent_are_stopped_though_a_setting_is_bad(page, site):
    with virtual_display((640, 480)):
        save_settings({"screen_enabled": True})
        with calling(Call(Caller("mcp"))):
            watch = seehear.screen_watch("start", max_minutes=3, until_text="FAILED").data["id"]
        seehear.screen_record("start", fps=2, seconds=180)
        settings_path().write_text("screen_enabled = true\ncolumns = 0\n", encoding="utf-8")
        open_page(page, site, "recordings")
        running = page.get_by_role("region", name="Running now").get_by_role("listitem")
        expect(running.locator("strong")).to_have_text(["Full screen", "Waiting for “FAILED”"])

        button(running.filter(has_text="Started by an agent"), "Stop").click()
        expect(running).to_have_count(1)
        expect(page.get_by_text("Stopped: Waiting for “FAILED”")).to_be_visible()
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
    editor.fill(edited)
    await_stored(page, site, upload, edited)
    page.reload()
    expect(editor).to_have_value(edited)
    button(page, "Copy a prompt").click()
    assert edited.strip() in page.evaluate("navigator.clipboard.readText()")
    page.get_by_label("Agent to install it for").select_option("Claude Code")
    button(page, "Install").click()
    expect(page.get_by_text(f"Installed at {installed}")).to_be_in_viewport(ratio=1)

    editor.fill(f"{edited}2. Post it\n")
    expect(page.get_by_text("Installed at")).to_have_count(0)
    button(page, "Install").click()
    expect(page.get_by_role("dialog")).to_contain_text("Replace the skill of this name?")
    assert installed.read_text(encoding="utf-8").endswith("1. 写信\n")
    agree(page, "Replace")
    wait_for(lambda: page.wait_for_timeout(50) or "Post it" in installed.read_text(encoding="utf-8"))
    wait_for(lambda: not warns_before_leaving(page))
    page.reload()
    expect(page.get_by_label("Agent to install it for")).to_have_value("claude")


def test_steps_of_a_terminal_show_each_command_once(page, site, tmp_path):
    shell = ("env", "-i", "-C", tmp_path, "PATH=/usr/bin:/bin", "PS1=ada@laptop:~$ ", "sh")
    with virtual_display((800, 300)) as display:
        display.xterm("Terminal", command=shell, geometry="60x8+10+10")
        recording = seehear.screen_record("start", fps=10, mouse=False).data
        for command in ("ls -l", "expr 20 + 22", ""):
            await_rest(recording)
            display.xdotool("type", "--delay", 30, command and f"{command}\n")
        seehear.screen_record("stop", recording["id"])

    open_page(page, site, f"recordings/{recording['id']}?skill=1")

    expect(page.locator(".steps pre")).to_have_text(["ls -l", "total 0", "expr 20 + 22", "42"])
