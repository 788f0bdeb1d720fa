"""A real X server with a window manager, and real windows on it."""

import os
import subprocess
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cached_property

import av
import numpy as np
import pytest
from PIL import Image

from seehear.jobs import control
from seehear.jobs.journal import Job, Started
from seehear.screen.folders import recordings_root, watches_root
from tests.support.interfaces import wait_for
from tests.support.session import end_process
from tests.support.shared import need_programs

BLACK, WHITE, RED, GREEN, BLUE = 0x000000, 0xFFFFFF, 0xFF0000, 0x00FF00, 0x0000FF

_QUIET = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class Display:
    def __init__(self, name, size, cleanup):
        self.name, self.size, self._cleanup = name, size, cleanup

    def spawn(self, *command, **options):
        """Start a program on this display. It ends with the display."""
        process = subprocess.Popen([str(word) for word in command], env=self._environment, **_QUIET | options)
        self._cleanup.callback(end_process, process)
        return process

    def xdotool(self, *words):
        """Such as `xdotool("type", "ls\\n")`. Gives the output."""
        command = ["xdotool", *map(str, words)]
        done = subprocess.run(command, env=self._environment, capture_output=True, encoding="utf-8", check=False)
        return done.stdout.strip()

    def xterm(self, title, *options, command=("sh",), geometry="80x24+40+40", font_size=14):
        """Open a terminal, which takes the keyboard, and give its window id."""
        font = ("-fa", "DejaVu Sans Mono", "-fs", font_size)
        process = self.spawn("xterm", "-T", title, "-geometry", geometry, *font, *options, "-e", *command)
        window = wait_for(lambda: self.xdotool("search", "--onlyvisible", "--pid", process.pid))
        wait_for(lambda: self.xdotool("getactivewindow") == window)
        return int(window)

    def paint(self, x, y, width, height, colour=WHITE):
        """Show a bare patch of colour above everything, as a toast is shown, and give its window id."""
        from xcffib import xproto

        window = self._connection.generate_id()
        options = xproto.CW.BackPixel | xproto.CW.OverrideRedirect, [colour, 1]
        self._connection.core.CreateWindow(0, window, self._root, x, y, width, height, 0, 0, 0, *options)
        self._connection.core.MapWindowChecked(window).check()
        return window

    def add_monitor(self, x, y, width, height, primary=False):
        """Declare part of the screen a monitor, as `xrandr --setmonitor` does."""
        from xcffib import randr

        extension, name = self._connection(randr.key), f"monitor-{x}-{y}"
        atom = self._connection.core.InternAtom(False, len(name), name).reply().atom
        # The monitor that takes the only output replaces the one that spans the screen.
        outputs = list(extension.GetScreenResources(self._root).reply().outputs) if primary else []
        monitor = randr.MonitorInfo.synthetic(atom, primary, False, len(outputs), x, y, width, height, 1, 1, outputs)
        extension.SetMonitorChecked(self._root, monitor).check()

    @cached_property
    def _connection(self):
        import xcffib.xproto

        connection = xcffib.connect(self.name)
        self._cleanup.callback(connection.disconnect)
        return connection

    @property
    def _root(self):
        return self._connection.setup.roots[0].root

    @property
    def _environment(self):
        return os.environ | {"DISPLAY": self.name, "LC_ALL": "C.UTF-8"}


@contextmanager
def virtual_display(size=(1280, 800), window_manager=True):
    """Run Xvfb and openbox, with DISPLAY set for the length of the block."""
    need_programs("Xvfb", "openbox", "xterm", "xdotool")
    with ExitStack() as cleanup:
        patch = cleanup.enter_context(pytest.MonkeyPatch.context())
        screen = f"{size[0]}x{size[1]}x24"
        # Without -r, a key repeats whenever xdotool is held up between pressing and releasing it.
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp", "-noreset", "-r"]
        server = cleanup.enter_context(subprocess.Popen(command, **_QUIET | {"stdout": subprocess.PIPE}))
        cleanup.callback(end_process, server)
        display = Display(f":{int(server.stdout.readline())}", size, cleanup)
        patch.setenv("DISPLAY", display.name)
        for name in ("WAYLAND_DISPLAY", "XDG_SESSION_TYPE"):
            patch.delenv(name, raising=False)
        # No notification and no recording of sound may reach the desktop of whoever runs the tests.
        patch.setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=/nonexistent")
        patch.setenv("PULSE_SERVER", "unix:/nonexistent")
        if window_manager:
            # openbox misses windows that open while it starts, and runs this command once it is ready.
            manager = display.spawn("openbox", "--sm-disable", "--startup", "echo ready", stdout=subprocess.PIPE)
            with manager.stdout:
                wait_for(lambda: b"ready" in manager.stdout.readline())
        cleanup.callback(stop_jobs)
        yield display


def stop_jobs():
    """No watch or recording may outlive its display, whose number the next server takes."""
    for job in [*Job.all_in(watches_root()), *Job.all_in(recordings_root())]:
        if job.last(Started):
            control.stop(job)


def await_rest(recording):
    """Wait until a running recording has gained three repeats of one picture, so that the screen counts as settled.

    The recorder repeats a still picture every half second. A sleep would not see that it had fallen behind.
    """

    def list_times():
        with av.open(recording["path"]) as video:
            return [float(packet.pts * packet.time_base) for packet in video.demux(video=0) if packet.size]

    def is_at_rest():
        gaps = np.diff(list_times()[before - 1 :])
        return len(gaps) >= 3 and min(gaps[-3:]) > 0.49

    before = len(list_times())
    wait_for(is_at_rest)


def colour_at(picture, x, y):
    """The nearest of the eight pure colours, as 0xRRGGBB, in an image or an image file."""
    with nullcontext(picture) if isinstance(picture, Image.Image) else Image.open(picture) as image:
        return int.from_bytes(bytes(255 * (level > 127) for level in image.convert("RGB").getpixel((x, y))))
