"""What a watch costs on a still screen, and how soon it tells of awaited words. Both desktops are 1920×1080.

- Still screen: the CPU time of a default watch over 30 s, on Xvfb and on headless sway. The desktop's share is what
  its own processes take beyond their idle 30 s before: the X server, or the compositor, the portal and PipeWire.
- Words: a terminal of 80×24 prints 20 lines of source code, slowly or quickly, and then the words. The delay runs
  from their printing to the return of `wait`.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import psutil

import seehear
from benchmarks.harness import Row, cold_home
from seehear.jobs.journal import Started
from seehear.screen.watch.watches import get_watch
from tests.support.display import Display, virtual_display
from tests.support.interfaces import wait_for
from tests.support.wayland import wayland_display

_SIZE = (1920, 1080)
_STILL_SECONDS = 30
_LINES_A_SECOND = (5, 50)
_STILL_TEXT = ("sh", "-c", "ls -l /usr; sleep 600")
_BUILD = """
import pathlib, sys, time
lines = [line for line in open(sys.argv[1], encoding="utf-8") if 20 < len(line) < 80]
print("".join(lines[:24]), end="", flush=True)
input()
for line in lines[24:44]:
    print(line, end="", flush=True)
    time.sleep(1 / float(sys.argv[3]))
print("BUILD FAILED in 4 s", flush=True)
pathlib.Path(sys.argv[2]).write_text(str(time.time()))
input()
"""


def run(repeats: int) -> Iterator[Row]:
    with cold_home() as env, patch.dict(os.environ, env):
        with virtual_display(_SIZE) as display:
            display.xterm("Still", command=_STILL_TEXT)
            x11, x11_desktop = _measure_still_watch()
            delays = {rate: [_measure_word_delay(display, rate) for _ in range(repeats)] for rate in _LINES_A_SECOND}
        with wayland_display(_SIZE) as wayland:
            wayland.terminal("Still", *_STILL_TEXT)
            ours, desktop = _measure_still_watch()
    yield Row(
        "Watch on a still Wayland screen",
        f"{ours:.2f}% of a core, and the desktop {desktop:.2f}%",
        f"on X11 {x11:.2f}%, and the desktop {x11_desktop:.2f}%",
        target="no more than on X11",
        met=ours + desktop <= x11 + x11_desktop,
    )
    for rate, seconds in delays.items():
        yield Row(
            f"Awaited words after {rate} lines a second",
            f"{statistics.median(seconds):.2f} s",
            result=f"at most {max(seconds):.2f} s",
            target="within 2 s",
            met=max(seconds) <= 2,
        )


def _measure_still_watch() -> tuple[float, float]:
    """Return the percent of a core that a watch takes, and that the desktop takes."""
    servers = psutil.Process().children(recursive=True)
    idle = _measure_cpu(servers)
    watch = get_watch(seehear.screen_watch("start", max_minutes=2).data["id"])
    ours, *desktop = _measure_cpu([psutil.Process(watch.job.last(Started).pid), *servers])
    seehear.screen_watch("stop", watch.id)
    return ours, max(sum(desktop) - sum(idle), 0)


def _measure_cpu(processes: list[psutil.Process]) -> list[float]:
    """Return each process's percent of a core, from the scheduler's nanoseconds: clock ticks are too coarse."""

    def count_nanoseconds(process: psutil.Process) -> int:
        return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{process.pid}/task").glob("*/schedstat"))

    time.sleep(3)
    before = list(map(count_nanoseconds, processes))
    time.sleep(_STILL_SECONDS)
    after = map(count_nanoseconds, processes)
    return [(end - start) / 1e7 / _STILL_SECONDS for start, end in zip(before, after, strict=True)]


def _measure_word_delay(display: Display, rate: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        printed_at = Path(folder, "time")
        window = display.xterm("Build", command=(sys.executable, "-c", _BUILD, argparse.__file__, printed_at, rate))
        time.sleep(1)
        watch = seehear.screen_watch("start", region="window:Build", until_text="build failed").data["id"]
        display.xdotool("key", "Return")
        wait_for(lambda: seehear.screen_watch("wait", watch).data["events"])
        delay = time.time() - float(printed_at.read_text())
    display.xdotool("windowkill", window)
    return delay
