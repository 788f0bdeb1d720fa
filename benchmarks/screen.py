"""The live screen at 2560×1600 under Xvfb, beside ffmpeg's x11grab.

A terminal fills the screen with source code. For the screenshot and the watch it stands still, but for a blinking
cursor. For the burst and the recording it scrolls by 20 lines a second, so that most frames differ.

- Screenshot: a whole `screen_capture` call in a warm process, beside one run of ffmpeg. Both save a JPEG 1,280 px wide.
- Burst: frames saved in 4 s at 30 fps. ffmpeg is told not to fill gaps with copies.
- Watch: the CPU time of a default watch's process over 20 s, beside ffmpeg sampling and comparing at the same rate.
  Neither figure includes the X server's share.
- Recording: 20 s with the defaults, scaled to an hour, beside libx264 at the same width, rate, preset and CRF.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest.mock import patch

import av
import psutil

import seehear
from benchmarks.harness import Row, cold_home, timed
from seehear.jobs.journal import Started
from seehear.screen.watch.watches import get_watch
from tests.support.display import Display, virtual_display

_SIZE = (2560, 1600)
_BURST_SECONDS = 4
_WATCH_SECONDS = 20
_RECORD_SECONDS = 20
_SCALED = ("-vf", "scale=1280:-2")
_PRINTER = """
import itertools, sys, time
lines = itertools.cycle(open(sys.argv[1], encoding="utf-8"))
print("".join(itertools.islice(lines, 200)), end="", flush=True)
while not time.sleep(float(sys.argv[2])):
    print(next(lines), end="", flush=True)
"""


def run(repeats: int) -> Iterator[Row]:
    with (
        cold_home() as env,
        patch.dict(os.environ, env),
        virtual_display(_SIZE) as display,
        tempfile.TemporaryDirectory() as scratch,
    ):
        _show_code(display, seconds_a_line=3600)
        yield _screenshot(repeats * 5, Path(scratch))
        yield _idle_watch()
        _show_code(display, seconds_a_line=0.05)
        yield _burst(repeats)
        yield _recording(Path(scratch))


def _show_code(display: Display, seconds_a_line: float) -> None:
    printer = (sys.executable, "-c", _PRINTER, argparse.__file__, seconds_a_line)
    display.xterm("code", "-fullscreen", "-bc", command=printer)
    time.sleep(1)


def _x11grab(fps: float, *output: object) -> list[str]:
    grab = ["-f", "x11grab", "-framerate", fps, "-probesize", 32, "-i", os.environ["DISPLAY"]]
    return ["ffmpeg", "-nostdin", "-loglevel", "error", "-y", *map(str, [*grab, *output])]


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _screenshot(repeats: int, scratch: Path) -> Row:
    seehear.screen_capture()
    command = _x11grab(30, *_SCALED, "-frames:v", 1, scratch / "shot.jpg")
    pairs = [(_seconds(seehear.screen_capture), timed(command).seconds) for _ in range(repeats)]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    return Row(
        "Warm screenshot of 2560×1600",
        f"{ours * 1000:.0f} ms",
        f"ffmpeg {theirs * 1000:.0f} ms",
        f"{theirs / ours:.1f}× as fast",
        "at least 4×",
        theirs >= 4 * ours,
    )


def _burst(repeats: int) -> Row:
    def ffmpeg_frames() -> int:
        with tempfile.TemporaryDirectory() as folder:
            timed(_x11grab(30, *_SCALED, "-t", _BURST_SECONDS, "-fps_mode", "vfr", f"{folder}/%04d.jpg"))
            return len(list(Path(folder).iterdir()))

    pairs = [
        (seehear.screen_capture(seconds=_BURST_SECONDS, fps=30).data["total_frames"], ffmpeg_frames())
        for _ in range(repeats)
    ]
    ours, theirs = (statistics.median(counts) / _BURST_SECONDS for counts in zip(*pairs, strict=True))
    return Row("Burst at 30 fps", f"{ours:.1f} fps", f"ffmpeg {theirs:.1f} fps", target="at least 28", met=ours >= 28)


def _idle_watch() -> Row:
    watch = get_watch(seehear.screen_watch(action="start", max_minutes=2).data["id"])
    with subprocess.Popen(_x11grab(0.5, "-vf", "scale=640:-2,format=gray,scdet", "-f", "null", "-")) as peer:
        time.sleep(3)
        processes = [psutil.Process(watch.job.last(Started).pid), psutil.Process(peer.pid)]
        for process in processes:
            process.cpu_percent()
        time.sleep(_WATCH_SECONDS)
        ours, theirs = (process.cpu_percent() for process in processes)
        peer.terminate()
    events = seehear.screen_watch(action="stop", id=watch.id).data["events"]
    return Row(
        "Idle watch",
        f"{ours:.1f}% of a core",
        f"ffmpeg {theirs:.1f}%",
        f"{len(events)} events",
        "under 1%",
        ours < 1 and not events,
    )


def _recording(scratch: Path) -> Row:
    recording = seehear.screen_record(action="start", seconds=_RECORD_SECONDS).data
    time.sleep(_RECORD_SECONDS)
    seehear.screen_record(action="stop", id=recording["id"])
    encoding = ("-c:v", "libx264", "-preset", "veryfast", "-crf", 30, "-pix_fmt", "yuv420p")
    timed(_x11grab(30, *_SCALED, "-t", _RECORD_SECONDS, *encoding, peers := scratch / "peer.mkv"))
    paths = (Path(recording["path"]), peers)
    ours, theirs = (path.stat().st_size / 1e6 * 3600 / _RECORD_SECONDS for path in paths)
    return Row(
        "Recording scrolling text",
        f"{ours:.0f} MB an hour",
        f"ffmpeg {theirs:.0f} MB",
        # A recorder that lost frames would look thrifty.
        f"{_frame_count(paths[0]) / _RECORD_SECONDS:.0f} frames a second kept, for 20 new lines",
        "at most 350 MB",
        ours <= 350,
    )


def _frame_count(path: Path) -> int:
    with av.open(path) as video:
        return sum(1 for packet in video.demux(video=0) if packet.size)
