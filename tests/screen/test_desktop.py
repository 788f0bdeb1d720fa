"""The contract of every back end: X11 and Wayland on Linux, and the system's own desktop on Windows and macOS."""

import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from seehear import SeehearError
from seehear.geometry import Rect
from seehear.screen.backends import open_desktop
from tests.support.display import virtual_display
from tests.support.interfaces import wait_for
from tests.support.shared import need_package
from tests.support.wayland import wayland_display

SYSTEMS = ["native"] if sys.platform in ("win32", "darwin") else ["x11", "wayland"]
# Wayland tells no program about the windows of others.
on_systems_that_list_windows = pytest.mark.parametrize("system", SYSTEMS[:1], indirect=True)

TITLE = "会议 notes"
RED, GREEN = "ff0000", "00ff00"
# Each line of its input is a Tk command.
APPLICATION = """
import queue, sys, threading, tkinter
root, commands = tkinter.Tk(), queue.Queue()
root.title(sys.argv[1]), root.geometry("300x200+100+100"), root.configure(background="#" + sys.argv[2])
root.attributes("-topmost", True)
threading.Thread(target=lambda: [commands.put(line) for line in sys.stdin], daemon=True).start()
def obey():
    root.after(20, obey)
    if not commands.empty():
        root.eval(commands.get())
obey()
root.mainloop()
"""
INSIDE_THE_WINDOW = Rect(201, 181, 33, 21)


class System:
    """A desktop, and a way to show a window of one colour over INSIDE_THE_WINDOW."""

    def __init__(self, name, cleanup):
        self._cleanup = cleanup
        self._wayland = cleanup.enter_context(wayland_display()) if name == "wayland" else None
        if name == "x11":
            cleanup.enter_context(virtual_display())
        try:
            self.desktop = cleanup.enter_context(closing(open_desktop()))
        except SeehearError as error:
            pytest.skip(error.message)

    def show_window(self, title, colour):
        if self._wayland:
            return self._wayland.terminal(title, colour=colour)
        need_package("tkinter")
        command = [sys.executable, "-c", APPLICATION, title, colour]
        process = self._cleanup.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0))
        self._cleanup.callback(process.kill)
        return process

    def find(self, title):
        return wait_for(lambda: next((w for w in self.desktop.windows() if w.title == title and not w.minimised), None))


@pytest.fixture(params=SYSTEMS)
def system(request):
    with ExitStack() as cleanup:
        yield System(request.param, cleanup)


def colour_of(shot):
    blue, green, red, _ = shot.pixels[shot.size[1] // 2, shot.size[0] // 2]
    return bytes(255 * (int(level) > 127) for level in (red, green, blue)).hex()


def test_primary_monitor_comes_first_and_is_grabbed_at_its_true_size(system):
    desktop = system.desktop
    primary = desktop.monitors()[0]
    shot = desktop.grab(primary)

    assert primary[:2] == (0, 0)
    assert shot.pixels.shape == (primary.height, primary.width, 4)
    assert desktop.scale_of(primary) >= 1
    assert Rect.around(desktop.monitors()).contains(Rect(*desktop.pointer() or (0, 0), 1, 1))
    assert desktop.window(0x7FFFFF0) is None


def test_an_area_shows_the_screen_as_it_is_now_and_earlier_shots_stay_as_they_were(system):
    def await_colour(colour):
        return wait_for(lambda: colour_of(shot := system.desktop.grab(INSIDE_THE_WINDOW)) == colour and shot)

    window = system.show_window(TITLE, GREEN)
    first = await_colour(GREEN)
    window.kill()
    window.wait()
    system.show_window("Other", RED)
    second = await_colour(RED)

    assert (second.area, second.size) == (INSIDE_THE_WINDOW, INSIDE_THE_WINDOW.size)
    assert colour_of(first) == GREEN
    assert system.desktop.grab(INSIDE_THE_WINDOW).equals(second)


@on_systems_that_list_windows
def test_window_is_seen_through_its_whole_life(system):
    desktop = system.desktop
    application = system.show_window(TITLE, RED)
    window = system.find(TITLE)
    assert "python" in window.process.lower()
    assert window.pid
    wait_for(lambda: colour_of(desktop.grab(desktop.window(window.id).area)) == RED)

    application.stdin.write(b"wm title . renamed; wm geometry . +420+150\n")
    wait_for(lambda: (now := desktop.window(window.id)).title == "renamed" and now.area.x >= 400)
    wait_for(lambda: colour_of(desktop.grab(desktop.window(window.id).area)) == RED)

    application.stdin.write(b"wm iconify .\n")
    wait_for(lambda: desktop.window(window.id).minimised)
    assert window.id in [other.id for other in desktop.windows()]

    application.stdin.write(b"destroy .\n")
    wait_for(lambda: desktop.window(window.id) is None)


@on_systems_that_list_windows
def test_only_what_lies_over_a_window_is_above_it_unless_it_is_drawn_alone(system):
    system.show_window(TITLE, RED)
    back = system.find(TITLE)
    system.show_window("Vault", GREEN)
    front = system.find("Vault")
    if sys.platform == "darwin":
        wait_for(lambda: system.desktop.grab(back.area, back).pixels[-40, 40, 1:3].argmax() == 1)
        return

    [cover] = wait_for(lambda: [other for other in system.desktop.windows_above(back.id) if other.title == "Vault"])

    assert cover.area.contains(system.desktop.window(front.id).area)
    assert TITLE not in [other.title for other in system.desktop.windows_above(front.id)]
