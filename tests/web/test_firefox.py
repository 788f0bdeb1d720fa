import os
from pathlib import Path

from seehear.media.probe import probe
from seehear.screen.record import recordings
from seehear.settings import load_settings
from tests.support.display import virtual_display
from tests.support.firefox import firefox
from tests.support.interfaces import wait_for
from tests.support.logs import claude_row, jsonl, saved
from tests.web.films import CUES, make_film_with_sidecars

ENTER = "\ue007"
SELECT_LAST_LINE = "getSelection().selectAllChildren(document.querySelector('.line:last-child .prose'))"


def test_main_paths_work_in_firefox(site, words_only, tmp_path):
    film = make_film_with_sidecars(tmp_path / "coast.webm", {".srt": CUES})
    log = Path(os.environ["CLAUDE_CONFIG_DIR"]) / "projects" / "-work" / "claude-1.jsonl"
    saved(log, jsonl([claude_row("user", "Hello"), claude_row("user", "Feed the walrus")]))
    with virtual_display((1400, 1000)), firefox(tmp_path) as tab:
        video = lambda name: tab.evaluate(f"document.querySelector('video').{name}")  # noqa: E731
        tab.open(site.address())
        tab.press("Add a file or URL")
        tab.type("dialog input[type=file]", f"{film}\n{film.with_suffix('.srt')}")
        tab.find(".medium canvas")

        tab.type("input[type=search]", f"bicycle{ENTER}")
        tab.click(".clip .title-link")
        tab.find(".line[aria-current]")
        wait_for(lambda: video("currentTime") > 4.1)
        tab.click(".line .time")
        tab.type(".line .time", " ")
        assert video("paused")
        tab.type(".line .time", "l")
        wait_for(lambda: video("currentTime") >= 10 and not video("seeking"))
        tab.send("WebDriver:Refresh")
        tab.find("video")
        wait_for(lambda: video("currentTime") >= 10 and video("readyState") >= 2 and not video("seeking"))

        tab.evaluate(SELECT_LAST_LINE)
        tab.press("Save as a clip")
        tab.click("dialog .primary")
        clip = tmp_path / "downloads" / "coast 1-10.mp4"
        wait_for(lambda: clip.exists() and clip.stat().st_size and not list(clip.parent.glob("*.part")))
        assert 3.9 < probe(clip).duration < 6

        tab.press("Conversations")
        tab.find(".session")
        tab.type("input[type=search]", "walrus")
        tab.click(".hit")
        tab.find(".item[aria-current] mark")

        tab.press("Recordings")
        tab.press("Record")
        wait_for(lambda: any(recording.bytes for recording in recordings.list_recordings()))
        tab.press("Stop")
        tab.find(".recording-row")
        assert probe(recordings.list_recordings()[0].path).video

        tab.press("Settings")
        tab.click("#setting-live_enabled")
        wait_for(lambda: load_settings().live_enabled)
