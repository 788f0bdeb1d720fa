"""The screen tools on real windows, through win32.py."""

import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest
from PIL import Image

import seehear
from tests.support.display import BLUE, GREEN, RED, colour_at
from tests.support.interfaces import cli_json, wait_for

WINDOW = """
import sys, threading, tkinter
title, geometry, colour = sys.argv[1:]
window = tkinter.Tk()
window.title(title)
window.geometry(geometry)
window.configure(background=colour)
window.attributes("-topmost", True)
window.wait_visibility()
window.update()

def obey():
    print(flush=True)
    for line in sys.stdin:
        window.after(0, exec, line, globals())

window.after(0, threading.Thread(target=obey, daemon=True).start)
window.mainloop()
"""


@contextmanager
def window(title, colour, geometry="400x300+100+100"):
    """Show a window, and give a function that runs a line of Python in its process."""
    command = [sys.executable, "-c", WINDOW, title, geometry, f"#{colour:06x}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline()
            yield lambda line: print(line, file=process.stdin, flush=True)
        finally:
            process.kill()


def colour_within(path, across=0.5, down=0.5):
    with Image.open(path) as image:
        return colour_at(image, int(image.width * across), int(image.height * down))


def capture(region):
    return seehear.screen_capture(region=region).data["frames"][0]["path"]


def test_a_window_is_listed_and_captured_by_its_chinese_title():
    with window("构建 日志", RED):
        (listed,) = [each for each in cli_json("screen", "windows")["windows"] if each["title"] == "构建 日志"]

        assert listed["process"].lower() == "python.exe"
        assert wait_for(lambda: colour_within(capture("window:构建")) == RED)


def test_what_covers_a_window_is_never_sent():
    with window("Build", RED), window("Vault", BLUE, "400x500+300+50"):
        wait_for(lambda: colour_within(capture("window:Vault")) == BLUE)

        shot = capture("window:Build")

        assert colour_within(shot, 0.2) == RED
        assert colour_within(shot, 0.8) != BLUE


def test_a_minimised_window_is_named_as_such():
    def refusal():
        try:
            capture("window:Build")
        except seehear.SeehearError as error:
            return error.message
        return None

    with window("Build", RED) as run:
        run("window.iconify()")
        assert "minimised" in wait_for(refusal)


def test_a_watch_reports_a_change():
    with window("Build", RED) as run:
        wait_for(lambda: colour_within(capture("window:Build")) == RED)
        watch = seehear.screen_watch("start", region="window:Build").data["id"]
        try:
            run("window.configure(background='#00ff00')")
            events = wait_for(lambda: seehear.screen_watch("wait", watch).data["events"])
        finally:
            seehear.screen_watch("stop", watch)

    assert colour_within(events[-1]["path"]) == GREEN


@pytest.mark.parametrize("ending", ["stopped", "killed"])
def test_a_recording_plays_however_it_ends(ending):
    def recorded():
        return seehear.screen_record("status", recording).data

    with window("Build", BLUE):
        wait_for(lambda: colour_within(capture("window:Build")) == BLUE)
        recording = seehear.screen_record("start", region="window:Build").data["id"]
        wait_for(lambda: recorded()["seconds"] > 4)
        if ending == "killed":
            for process in psutil.process_iter(["cmdline"]):
                if any(recording in word for word in process.info["cmdline"] or ()):
                    process.kill()
        path = seehear.screen_record("stop", recording).data["path"]

    assert colour_within(seehear.video_frames(path, at=0).data["frames"][0]["path"]) == BLUE
