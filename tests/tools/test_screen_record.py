import os
import signal
import stat
import time
from pathlib import Path

import av
import pytest

import seehear
from seehear.jobs.journal import Job, Started
from seehear.screen.record.recordings import delete_recording
from seehear.search.library import forget
from seehear.settings import save_settings
from tests.support.display import BLACK, GREEN, RED, colour_at, virtual_display
from tests.support.interfaces import cli_json, wait_for

NOISE = ("sh", "-c", "while sleep 0.03; do head -c 900 /dev/urandom | base64; done")


@pytest.fixture
def display():
    with virtual_display((640, 400)) as display:
        yield display


def start(**arguments):
    return seehear.screen_record(action="start", **arguments).data


def status(recording):
    return seehear.screen_record(action="status", id=recording["id"]).data


def ending(recording):
    wait_for(lambda: status(recording)["state"] != "running")
    return status(recording)


def started(recording):
    return Job(Path(recording["path"]).parent).last(Started)


def colours(recording, x=100, y=100):
    """The time of each frame so far, and its colour at one place."""
    with av.open(recording["path"]) as video:
        return [(frame.time, colour_at(frame.to_image(), x, y)) for frame in video.decode(video=0)]


def await_colour(recording, colour):
    wait_for(lambda: colours(recording)[-1][1] == colour)


def test_recording_is_read_while_it_grows_and_stopped_from_another_process(display):
    recording = start(width=320)
    assert seehear.video_read(recording["path"], frames=1).data["source"]["width"] == 320
    display.paint(0, 0, 640, 400, RED)
    await_colour(recording, RED)
    assert RED in [colour_at(frame["path"], 9, 9) for frame in wait_for(lambda: red_ending(recording))]

    stopped = cli_json("screen", "record", "stop")

    path = Path(stopped["path"])
    assert (stopped["id"], stopped["state"], path.suffix) == (recording["id"], "finished", ".mkv")
    assert stopped["seconds"] == pytest.approx(colours(recording)[-1][0], abs=0.1)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    with av.open(path) as video:
        assert video.streams.video[0].codec_context.name == "h264"


def test_deleting_leaves_no_frame_even_of_a_recording_that_was_read_while_it_grew(display, home):
    recording = start(fps=5)
    for colour in (RED, GREEN):
        display.paint(0, 0, 640, 400, colour)
        await_colour(recording, colour)
        seehear.video_read(recording["path"], frames=2)
    assert list(home.rglob("*.jpg"))

    delete_recording(recording["id"], forget=lambda path: forget([path]))

    assert [*home.rglob("*.jpg"), *home.rglob("*.mkv")] == []


def red_ending(recording):
    frames = seehear.video_read(recording["path"], frames=4).data["frames"]
    return frames if colour_at(frames[-1]["path"], 9, 9) == RED else None


def test_killed_recording_plays_to_within_three_seconds_of_the_kill(display):
    display.xterm("Noise", command=NOISE)
    recording = start(fps=10)
    process = started(recording)
    wait_for(lambda: time.time() - process.at > 4)

    os.kill(process.pid, signal.SIGKILL)
    lived = time.time() - process.at

    assert ending(recording)["state"] == "interrupted"
    assert colours(recording)[-1][0] > lived - 3
    read = seehear.video_read(recording["path"], frames=2).data
    assert lived - 3 < read["source"]["duration_seconds"] < lived + 1
    assert read["frames"]
    assert start(seconds=0.1)["id"] != recording["id"]


def test_video_time_is_wall_time_though_the_recorder_stalls(display):
    recording = start()
    process = started(recording)

    os.kill(process.pid, signal.SIGSTOP)
    time.sleep(1.5)
    painted = time.time() - process.at
    display.paint(0, 0, 640, 400, GREEN)
    os.kill(process.pid, signal.SIGCONT)
    await_colour(recording, GREEN)
    wait_for(lambda: colours(recording)[-1][0] > painted)

    assert colours(recording)[-1][0] <= time.time() - process.at
    assert {colour for at, colour in colours(recording) if at < painted - 0.01} == {BLACK}


def test_recording_stops_itself_at_either_limit(display):
    display.xterm("Noise", command=NOISE)
    timed, sized = start(seconds=1), start(max_mb=0.1)

    assert (ending(timed)["reason"], ending(sized)["reason"]) == (
        "it reached its time limit",
        "it reached its size limit",
    )
    assert status(timed)["seconds"] == pytest.approx(1, abs=0.05)
    assert 50_000 < Path(sized["path"]).stat().st_size <= 100_000


def test_recording_of_a_window_notes_minimising_and_ends_with_it(display):
    window = display.xterm("Editor", "-bg", "red", geometry="30x8+100+100")
    recording = start(region="window:Editor")
    await_colour(recording, RED)

    display.xdotool("windowminimize", "--sync", window)
    wait_for(lambda: "minimised" in "".join(status(recording)["notes"]))
    display.xdotool("windowkill", window)

    assert ending(recording)["reason"] == "its window was closed"


def test_turning_capture_off_ends_a_recording_in_good_order(display):
    recording = start()
    save_settings({"screen_enabled": False})

    ended = ending(recording)

    assert (ended["state"], ended["reason"]) == ("finished", "screen capture was turned off")
    assert ended["seconds"] > 0
