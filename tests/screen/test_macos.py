"""What the macOS back end makes of Core Graphics' answers, which are stood in for."""

import os
import re
import runpy
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from seehear import SeehearError
from seehear.geometry import Rect
from seehear.regions import WindowName
from seehear.screen.backends.grabber import Grabber
from seehear.screen.desktop import Screenshot
from seehear.screen.region_capturer import RegionCapturer
from tests.support.quartz import Quartz

BACK_END = "seehear.screen.backends.macos"
EXTERNAL, RETINA = 5, 7

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the back end needs fcntl")


def bounds(x, y, width, height):
    return SimpleNamespace(origin=SimpleNamespace(x=x, y=y), size=SimpleNamespace(width=width, height=height))


@pytest.fixture
def quartz(monkeypatch):
    """A signed-in Mac with a Retina screen, and a plain monitor to its left."""
    quartz = Quartz()
    quartz.CGSessionCopyCurrentDictionary = dict
    quartz.CGPreflightScreenCaptureAccess = lambda: True
    quartz.CGGetActiveDisplayList = lambda *_: (0, (EXTERNAL, RETINA), 2)
    quartz.CGDisplayIsMain = lambda display: display == RETINA
    quartz.CGDisplayBounds = {EXTERNAL: bounds(-1920, 0, 1920, 1080), RETINA: bounds(0, 0, 1440, 900)}.get
    quartz.CGDisplayCopyDisplayMode = lambda display: display
    quartz.CGDisplayModeGetWidth = {EXTERNAL: 1920, RETINA: 1440}.get
    quartz.CGDisplayModeGetPixelWidth = {EXTERNAL: 1920, RETINA: 2880}.get
    monkeypatch.setitem(sys.modules, "Quartz", quartz)
    monkeypatch.setitem(sys.modules, "objc", SimpleNamespace(autorelease_pool=nullcontext))
    monkeypatch.delitem(sys.modules, BACK_END, raising=False)
    return quartz


def mac_desktop():
    return runpy.run_module(BACK_END)["MacDesktop"]()


def window(quartz, number, title, *, on_screen=True, layer=0, pid=100):
    facts = {
        quartz.kCGWindowNumber: number,
        quartz.kCGWindowName: title,
        quartz.kCGWindowOwnerName: "Terminal",
        quartz.kCGWindowOwnerPID: pid,
        quartz.kCGWindowLayer: layer,
        quartz.kCGWindowAlpha: 1.0,
        quartz.kCGWindowBounds: {"X": 10, "Y": 20, "Width": 300, "Height": 200},
    }
    return facts | ({quartz.kCGWindowIsOnscreen: True} if on_screen else {})


def test_every_name_that_the_back_end_uses_is_in_pyobjc(quartz):
    names = set(re.findall(r"Quartz\.(\w+)", Path(find_spec(BACK_END).origin).read_text(encoding="utf-8")))
    assert len(names) > 15
    assert [name for name in names if not quartz.knows(name)] == []
    assert not quartz.knows("CGDisplayIsPrimary")


@pytest.mark.parametrize(
    ("program", "named"),
    [
        ("/Applications/Cursor.app/Contents/Frameworks/Helper.app/Helper", "let Cursor see the screen"),
        ("/Users/ann/.local/share/claude/versions/2.1.224", 'listed as "2.1.224", and an update'),
        (None, "let the application that runs seehear see"),
    ],
)
def test_missing_permission_names_the_program_that_macos_holds_responsible(quartz, monkeypatch, program, named):
    quartz.CGPreflightScreenCaptureAccess = quartz.CGRequestScreenCaptureAccess = lambda: False
    back_end = runpy.run_module(BACK_END)
    system = SimpleNamespace(responsibility_get_pid_responsible_for_pid=lambda _: os.getppid() if program else -1)
    monkeypatch.setattr("ctypes.CDLL", lambda _: system)
    monkeypatch.setattr(psutil.Process, "exe", lambda process: {os.getppid(): program}[process.pid])

    with pytest.raises(SeehearError, match=named):
        back_end["MacDesktop"]()


def test_retina_and_plain_monitors_share_one_grid_of_pixels(quartz):
    quartz.CGEventCreate = lambda _: "event"
    quartz.CGEventGetLocation = lambda _: SimpleNamespace(x=-100.0, y=50.0)
    desktop = mac_desktop()

    monitors = desktop.monitors()

    assert monitors == [(0, 0, 2880, 1800), (-3840, 0, 3840, 2160)]
    assert list(map(desktop.scale_of, monitors)) == [2, 1]
    assert desktop.pointer() == (-200, 100)


def test_windows_come_front_to_back_without_the_menu_bar_and_then_the_minimised(quartz):
    shown = [window(quartz, 1, "Menu", layer=25), window(quartz, 2, "Front"), window(quartz, 3, "Back")]
    everything = [window(quartz, 4, "In the Dock", on_screen=False), *reversed(shown)]
    lists = {quartz.kCGWindowListOptionOnScreenOnly: shown, quartz.kCGWindowListOptionAll: everything}
    quartz.CGWindowListCopyWindowInfo = lambda option, _: lists.get(option)
    desktop = mac_desktop()

    listed = [(each.title, each.minimised) for each in desktop.windows()]

    assert listed == [("Front", False), ("Back", False), ("In the Dock", True)]
    assert desktop.window(4).area == (20, 40, 600, 400)
    assert desktop.window(9) is None


def test_window_is_drawn_with_its_own_menu_alone_whatever_lies_over_it(quartz):
    build = window(quartz, 5, "Build")
    above = [
        window(quartz, 1, "Screenshot", layer=24, pid=7),
        window(quartz, 2, "Own menu", layer=101),
        window(quartz, 3, "Second terminal"),
    ]
    lists = {quartz.kCGWindowListOptionOnScreenAboveWindow: above}
    quartz.CGWindowListCopyWindowInfo = lambda option, _: lists.get(option, [build])
    asked = []
    quartz.CGWindowListCreateImageFromArray = lambda *request: asked.append(request[:2]) or "image"
    quartz.CGImageGetWidth, quartz.CGImageGetHeight = lambda _: 600, lambda _: 400
    quartz.CGImageGetBytesPerRow = lambda _: 608 * 4
    quartz.CGImageGetDataProvider = lambda _: "provider"
    quartz.CGDataProviderCopyData = lambda _: (b"\0\0\xff\xff" * 600 + b"\x01" * 32) * 400
    view = RegionCapturer(mac_desktop(), WindowName("Build"))

    shot = view.grab()

    assert asked == [(((10, 20), (300, 200)), [2, 5])]
    assert (shot.area, view.obstruction) == ((20, 40, 600, 400), "")
    assert (shot.pixels == (0, 0, 255, 255)).all()


def test_a_locked_screen_is_named(quartz):
    desktop = mac_desktop()
    quartz.CGSessionCopyCurrentDictionary = lambda: {"CGSSessionScreenIsLocked": True}

    with pytest.raises(SeehearError, match="locked"):
        desktop.grab(Rect(0, 0, 10, 10))


def test_two_captures_never_grab_at_once(quartz, monkeypatch):
    together = threading.Barrier(2)

    def grab(_, area):
        with pytest.raises(threading.BrokenBarrierError):
            together.wait(0.3)
        return Screenshot(area, (1, 1), bytearray(4))

    monkeypatch.setattr(Grabber, "grab", grab)
    area = Rect(0, 0, 10, 10)
    with ThreadPoolExecutor(2) as pool:
        shots = list(pool.map(lambda desktop: desktop.grab(area), [mac_desktop(), mac_desktop()]))

    assert [shot.area for shot in shots] == [area, area]
