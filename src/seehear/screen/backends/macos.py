"""macOS 14 and later, through Core Graphics.

The system places things in points. Here a point is as many pixels as it is on the densest monitor.
"""

import ctypes
import fcntl
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import mss.darwin
import numpy as np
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


class MacDesktop:
    def __init__(self) -> None:
        if Quartz.CGSessionCopyCurrentDictionary() is None:
            raise SeehearError(
                ErrorCode.NO_DISPLAY, "There is no desktop to capture. Run seehear in a signed-in session."
            )
        # Without permission a capture succeeds, and shows only the wallpaper.
        if not Quartz.CGPreflightScreenCaptureAccess() and not Quartz.CGRequestScreenCaptureAccess():
            raise SeehearError(ErrorCode.NO_PERMISSION, _explain_permission())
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
        """Return nothing: a window is drawn by itself, since the list does not tell clear overlays from covers."""
        return []

    def window(self, window_id: int) -> Window | None:
        # Asking for the one window is quick, but may find nothing while it is off screen.
        found = self._list_windows(Quartz.kCGWindowListOptionIncludingWindow, window_id) or self.windows()
        return next((window for window in found if window.id == window_id), None)

    def pointer(self) -> tuple[int, int] | None:
        point = Quartz.CGEventGetLocation(Quartz.CGEventCreate(None))
        return self._to_pixels(point.x, point.y, 0, 0)[:2]

    def grab(self, area: Rect, window: Window | None = None) -> Screenshot:
        with _take_turn(), objc.autorelease_pool():
            if (Quartz.CGSessionCopyCurrentDictionary() or {}).get("CGSSessionScreenIsLocked"):
                raise OutOfSightError(ErrorCode.SCREEN_LOCKED, "The screen is locked. Unlock it.")
            x, y, width, height = (round(length / self._pixels_per_point) for length in area)
            points = Rect(x, y, max(width, 1), max(height, 1))
            return replace(_draw_window(window, points) if window else self._grabber.grab(points), area=area)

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


def _draw_window(window: Window, points: Rect) -> Screenshot:
    """Draw a window and its own menus, with no pixel of anything else."""
    above = Quartz.CGWindowListCopyWindowInfo(Quartz.kCGWindowListOptionOnScreenAboveWindow, window.id) or ()
    menus = [
        facts[Quartz.kCGWindowNumber]
        for facts in above
        if facts[Quartz.kCGWindowOwnerPID] == window.pid and facts[Quartz.kCGWindowLayer] != _APPLICATION_LAYER
    ]
    options = Quartz.kCGWindowImageBoundsIgnoreFraming | Quartz.kCGWindowImageShouldBeOpaque
    image = Quartz.CGWindowListCreateImageFromArray((points[:2], points.size), [*menus, window.id], options)
    if image is None or not (width := Quartz.CGImageGetWidth(image)):
        raise OutOfSightError(ErrorCode.OFF_SCREEN, f"macOS gives no picture of the window {window}.")
    height = Quartz.CGImageGetHeight(image)
    data = bytes(Quartz.CGDataProviderCopyData(Quartz.CGImageGetDataProvider(image)))
    rows = np.ndarray((height, width * 4), np.uint8, data, strides=(Quartz.CGImageGetBytesPerRow(image), 1))
    return Screenshot(points, (width, height), bytearray(rows.tobytes()))


def _scale(display: int) -> float:
    mode = Quartz.CGDisplayCopyDisplayMode(display)
    return float(Quartz.CGDisplayModeGetPixelWidth(mode) / Quartz.CGDisplayModeGetWidth(mode)) if mode else 1.0


def _explain_permission() -> str:
    """Name the program that macOS holds responsible for this one. The permission belongs to it, not to Python."""
    host, remark = "the application that runs seehear", ""
    # The function is private to the system, and is the only way to ask.
    with tolerate(AttributeError, ValueError, psutil.Error):
        program = psutil.Process(ctypes.CDLL(None).responsibility_get_pid_responsible_for_pid(os.getpid())).exe()
        if bundle := re.search(r"([^/]+)\.app/", program):
            host = bundle[1]
        else:
            host = program
            remark = f' It is listed as "{Path(program).name}", and an update that moves it loses the permission.'
    return (
        f"macOS does not let {host} see the screen. Turn it on in System Settings > Privacy & Security > "
        f"Screen Recording, then quit and reopen it.{remark}"
    )
