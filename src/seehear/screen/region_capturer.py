"""Keeping a region in view while windows move and monitors come and go."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from seehear.errors import SeehearError
from seehear.screen.backends import open_desktop
from seehear.screen.desktop import Desktop, OutOfSightError, Shot, Window
from seehear.screen.geometry import Rect, scaled_size
from seehear.screen.pointer import draw_pointer
from seehear.screen.regions import MonitorNumber, Region, WindowName, find_window

_LAYOUT_SECONDS = 5
# Shadows and the borders of tiled windows overlap their neighbours a little.
_SLIVER = 0.01


class WindowClosedError(SeehearError):
    """The window being followed is gone for good."""


class RegionCapturer:
    """A window is found once by name and then followed by identity, so a new title does not lose it."""

    def __init__(self, desktop: Desktop, region: Region, *, mouse: bool = False, width: int = 0) -> None:
        self._desktop, self._region, self._mouse, self._width = desktop, region, mouse, width
        self._read_layout()
        self._window = find_window(region, desktop.windows()) if isinstance(region, WindowName) else None

    @property
    def subject(self) -> str:
        """What is shown, as a phrase."""
        if self._window:
            return f"window {self._window}"
        if isinstance(self._region, MonitorNumber):
            return f"monitor {self._region.number}"
        if isinstance(self._region, Rect):
            return f"the area {self._region}"
        return "the screen" if len(self._monitors) == 1 else f"all {len(self._monitors)} monitors"

    def grab(self) -> Shot:
        if time.monotonic() > self._layout_expires:
            self._read_layout()
        try:
            shot = self._desktop.grab(self._visible_area())
        except SeehearError as error:
            if error.code != "capture_failed":
                raise
            self._read_layout()
            shot = self._desktop.grab(self._visible_area())
        if self._mouse and (position := self._desktop.pointer()):
            draw_pointer(shot, position, zoom=shot.size[0] / scaled_size(shot.size, self._width)[0])
        return shot

    def obstruction(self) -> str:
        """What kept part of the region out of the last picture, or nothing. It costs more than a look."""
        wanted = self._wanted_area()
        visible = wanted.overlap(Rect.around(self._monitors)) or wanted
        remarks = []
        if visible.pixels < wanted.pixels * (1 - 2 * _SLIVER if self._window else 1):
            remarks.append("Part of it lies off the screen and is left out.")
        if covering := self._covering(visible):
            how = "Wholly" if any(visible.overlap(other.area) == visible for other in covering) else "Partly"
            remarks.append(f"{how} covered by {', '.join(map(str, covering[:3]))}, which the picture shows instead.")
        return " ".join(remarks)

    def _read_layout(self) -> None:
        self._monitors = self._desktop.monitors()
        self._layout_expires = time.monotonic() + _LAYOUT_SECONDS

    def _visible_area(self) -> Rect:
        if self._window:
            self._window = self._followed(self._window)
        wanted = self._wanted_area()
        if not any(wanted.overlap(monitor) for monitor in self._monitors):
            raise OutOfSightError("off_screen", f"Nothing of {self.subject} is on a screen. {self._layout()}")
        return wanted.overlap(Rect.around(self._monitors)) or wanted

    def _followed(self, window: Window) -> Window:
        now = self._desktop.window(window.id)
        if now is None:
            raise WindowClosedError("window_closed", f"The window {window} was closed.")
        if now.minimised:
            raise OutOfSightError(
                "window_minimised", f"The window {now} is minimised or on another desktop. Restore it to see it."
            )
        return now

    def _wanted_area(self) -> Rect:
        if self._window:
            return self._window.area
        if isinstance(self._region, MonitorNumber):
            if not 1 <= self._region.number <= len(self._monitors):
                raise OutOfSightError("no_monitor", f"There is no {self.subject}. {self._layout()}")
            return self._monitors[self._region.number - 1]
        return self._region if isinstance(self._region, Rect) else Rect.around(self._monitors)

    def _covering(self, visible: Rect) -> list[Window]:
        if not self._window:
            return []
        covering = []
        for other in self._desktop.windows():
            if other.id == self._window.id:
                break
            hidden = visible.overlap(other.area)
            if hidden and not other.minimised and hidden.pixels > visible.pixels * _SLIVER:
                covering.append(other)
        return covering

    def _layout(self) -> str:
        return "; ".join(f"Monitor {number} is {area}" for number, area in enumerate(self._monitors, 1)) + "."


@contextmanager
def open_viewfinder(region: Region, *, mouse: bool = False, width: int = 0) -> Iterator[RegionCapturer]:
    """`width` is what the pictures will be reduced to, so that the pointer keeps its size in them."""
    with closing(open_desktop()) as desktop:
        yield RegionCapturer(desktop, region, mouse=mouse, width=width)
