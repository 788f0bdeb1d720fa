"""macOS 14 and later, through Core Graphics.

The system places things in points. Here a point is as many pixels as it is on the densest monitor.
"""

import fcntl
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import mss.darwin
import objc
import psutil
import Quartz

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.geometry import Rect
from seehear.screen.backends.grabber import Grabber
from seehear.screen.desktop import OutOfSightError, Screenshot, Window

assert sys.platform != "win32"

_MAX_DISPLAYS = 32
_APPLICATION_LAYER = 0
_CURSOR_LAYER = 2_147_483_630


class MacDesktop:
    def __init__(self) -> None:
        if Quartz.CGSessionCopyCurrentDictionary() is None:
            raise SeehearError(
                ErrorCode.NO_DISPLAY, "There is no desktop to capture. Run seehear in a signed-in session."
            )
        # Without permission a capture succeeds, and shows only the wallpaper.
        if not Quartz.CGPreflightScreenCaptureAccess() and not Quartz.CGRequestScreenCaptureAccess():
            host = _host_application()
            raise SeehearError(
                ErrorCode.NO_PERMISSION,
                f"macOS does not let {host} see the screen. Turn it on in System Settings > Privacy & Security > "
                f"Screen Recording, then quit and reopen {host}.",
            )
        # By default mss halves a Retina screen.
        mss.darwin.IMAGE_OPTIONS &= ~mss.darwin.kCGWindowImageNominalResolution
        self._grabber = Grabber()
        self._scales: dict[Rect, float] = {}
        self._pixels_per_point = 1.0
        self.monitors()

    def monitors(self) -> list[Rect]:
        _, displays, count = Quartz.CGGetActiveDisplayList(_MAX_DISPLAYS, None, None)
        if not count:
            raise OutOfSightError(ErrorCode.SCREEN_LOCKED, "Every display is asleep. Wake the Mac.")
        scales = {display: _scale(display) for display in displays[:count]}
        self._pixels_per_point = max(scales.values())
        self._scales = {}
        for display in sorted(scales, key=lambda display: not Quartz.CGDisplayIsMain(display)):
            bounds = Quartz.CGDisplayBounds(display)
            area = self._to_pixels(bounds.origin.x, bounds.origin.y, bounds.size.width, bounds.size.height)
            self._scales[area] = scales[display]
        return list(self._scales)

    def scale_of(self, monitor: Rect) -> float:
        return self._scales.get(monitor, 1.0)

    def windows(self) -> list[Window]:
        # Only the list of what is on screen comes front to back.
        shown = self._list_windows(Quartz.kCGWindowListOptionOnScreenOnly)
        everything = self._list_windows(Quartz.kCGWindowListOptionAll)
        return shown + [window for window in everything if window.minimised and window.title]

    def windows_above(self, window_id: int) -> list[Window]:
        own = self.window(window_id)
        with objc.autorelease_pool():
            listed = Quartz.CGWindowListCopyWindowInfo(Quartz.kCGWindowListOptionOnScreenAboveWindow, window_id) or ()
            return [self._build_window(facts) for facts in listed if _may_cover(facts, own)]

    def window(self, window_id: int) -> Window | None:
        # Asking for the one window is quick, but may find nothing while it is off screen.
        found = self._list_windows(Quartz.kCGWindowListOptionIncludingWindow, window_id) or self.windows()
        return next((window for window in found if window.id == window_id), None)

    def pointer(self) -> tuple[int, int] | None:
        point = Quartz.CGEventGetLocation(Quartz.CGEventCreate(None))
        return self._to_pixels(point.x, point.y, 0, 0)[:2]

    def grab(self, area: Rect) -> Screenshot:
        with _take_turn(), objc.autorelease_pool():
            if (Quartz.CGSessionCopyCurrentDictionary() or {}).get("CGSSessionScreenIsLocked"):
                raise OutOfSightError(ErrorCode.SCREEN_LOCKED, "The screen is locked. Unlock it.")
            x, y, width, height = (round(length / self._pixels_per_point) for length in area)
            return replace(self._grabber.grab(Rect(x, y, max(width, 1), max(height, 1))), area=area)

    def close(self) -> None:
        self._grabber.close()

    def _list_windows(self, option: int, window_id: int = 0) -> list[Window]:
        # No event loop runs here to empty the pool, and a recording asks for hours.
        with objc.autorelease_pool():
            return [
                self._build_window(facts)
                for facts in Quartz.CGWindowListCopyWindowInfo(option, window_id) or ()
                if facts[Quartz.kCGWindowLayer] == _APPLICATION_LAYER and facts[Quartz.kCGWindowAlpha] > 0
            ]

    def _build_window(self, facts: Mapping[str, Any]) -> Window:
        bounds = facts[Quartz.kCGWindowBounds]
        return Window(
            id=int(facts[Quartz.kCGWindowNumber]),
            title=str(facts.get(Quartz.kCGWindowName) or ""),
            process=str(facts.get(Quartz.kCGWindowOwnerName) or ""),
            area=self._to_pixels(bounds["X"], bounds["Y"], bounds["Width"], bounds["Height"]),
            minimised=not facts.get(Quartz.kCGWindowIsOnscreen),
            pid=int(facts[Quartz.kCGWindowOwnerPID]),
        )

    def _to_pixels(self, *points: float) -> Rect:
        return Rect(*(round(length * self._pixels_per_point) for length in points))


@contextmanager
def _take_turn() -> Iterator[None]:
    """Wait until no other process of this Python is grabbing.

    macOS tells its clients apart by executable, and grabs that overlap have been reported to stall for 30 s. The lock
    is on the executable itself, so that it holds across homes and needs no file of its own.
    """
    with Path(sys.executable).open("rb") as executable:
        fcntl.flock(executable, fcntl.LOCK_EX)
        yield


def _may_cover(facts: Mapping[str, Any], window: Window | None) -> bool:
    """Tell whether a surface could hide `window`. Its own menus do not, nor the Dock's clear, screen-sized sheet."""
    layer = facts[Quartz.kCGWindowLayer]
    is_own_menu = window and layer != _APPLICATION_LAYER and facts[Quartz.kCGWindowOwnerPID] == window.pid
    is_clear = facts[Quartz.kCGWindowAlpha] == 0 or layer in (Quartz.kCGDockWindowLevel, _CURSOR_LAYER)
    return not is_clear and not is_own_menu


def _scale(display: int) -> float:
    mode = Quartz.CGDisplayCopyDisplayMode(display)
    return float(Quartz.CGDisplayModeGetPixelWidth(mode) / Quartz.CGDisplayModeGetWidth(mode)) if mode else 1.0


def _host_application() -> str:
    """Name the application at the top of the process tree. The permission belongs to it, not to Python."""
    for process in reversed(psutil.Process().parents()):
        with tolerate(psutil.Error):
            if bundle := re.search(r"([^/]+)\.app/", process.exe()):
                return bundle[1]
    return "the application that runs seehear"
