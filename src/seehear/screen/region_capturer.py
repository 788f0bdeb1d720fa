"""Keeping a region in view while windows move and monitors come and go, and nothing else with it."""

import logging
import time
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from seehear.errors import ErrorCode, SeehearError, advise
from seehear.geometry import Rect, scaled_size
from seehear.regions import MonitorNumber, Region, WholeDesktop, WindowName, find_window
from seehear.screen.backends import is_wayland
from seehear.screen.desktop import Desktop, OutOfSightError, Screenshot, Window

_LAYOUT_SECONDS = 5
# Shadows and the borders of tiled windows overlap their neighbours a little, which is not worth a remark.
_SLIVER = 0.01
_COVERS_NAMED = 3

# No system includes the pointer in a plain capture, so it is drawn.
_ARROW = ((0, 0), (0, 17), (4, 13), (7, 20), (10, 19), (7, 12), (12, 12))
_ARROW_BOX = (13, 21)
_SMOOTHING = 4


class WindowClosedError(SeehearError):
    """The window being followed is gone for good."""


class RegionCapturer:
    """Takes pictures of a region, within a ceiling if there is one.

    A window is found once by name and then followed by identity, so a new title does not lose it. Whatever covers it
    is blanked.
    """

    def __init__(
        self, desktop: Desktop, region: Region, *, ceiling: Region | None = None, mouse: bool = False, width: int = 0
    ) -> None:
        self.obstruction = ""
        """What kept part of the region out of the last picture, if anything did."""
        self.is_covered = False
        """Whether other windows hid part of the last picture."""
        self._desktop = desktop
        self._region = ceiling if ceiling and region == WholeDesktop() else region
        self._ceiling = ceiling
        self._exceeds_ceiling = self._region != region
        self._mouse = mouse
        self._width = width
        self._read_layout()
        self._window = self._find_window()

    @property
    def subject(self) -> str:
        """What is shown, as a phrase."""
        if self._window and isinstance(self._region, WindowName):
            return f"window {self._window}"
        if isinstance(self._region, MonitorNumber):
            return f"monitor {self._region.number}"
        if isinstance(self._region, Rect):
            return f"the area {self._region}"
        return "the screen" if len(self._monitors) == 1 else f"all {len(self._monitors)} monitors"

    def grab(self) -> Screenshot:
        if time.monotonic() > self._layout_expires:
            self._read_layout()
        try:
            shot = self._grab_visible()
        except SeehearError as error:
            if error.code != ErrorCode.CAPTURE_FAILED:
                raise
            logging.getLogger(__name__).debug("Reading the monitors' layout again after: %s", error)
            self._read_layout()
            shot = self._grab_visible()
        if self._mouse and (position := self._desktop.pointer()):
            draw_pointer(shot, position, zoom=shot.size[0] / scaled_size(shot.size, self._width)[0])
        return shot

    def _read_layout(self) -> None:
        self._monitors = self._desktop.monitors()
        # On Wayland a picked window is its own monitor, and asking costs nothing.
        self._layout_expires = time.monotonic() + (0 if is_wayland() else _LAYOUT_SECONDS)

    def _find_window(self) -> Window | None:
        names = [region for region in (self._ceiling, self._region) if isinstance(region, WindowName)]
        if not names:
            return None
        candidates = self._desktop.windows()
        if not self._ceiling:
            return find_window(names[0], candidates)
        # The plain refusal lists the open windows, whose titles lie beyond the ceiling too.
        if isinstance(self._ceiling, WindowName):
            candidates = [find_window(self._ceiling, candidates, list_others=False)]
            if self._region == self._ceiling or not isinstance(self._region, WindowName):
                return candidates[0]
        else:
            candidates = [window for window in candidates if window.area.overlap(self._area_of(self._ceiling))]
        try:
            return find_window(names[-1], candidates)
        except SeehearError:
            raise _beyond_ceiling() from None

    def _grab_visible(self) -> Screenshot:
        self._window = self._window and self._follow(self._window)
        area, remarks = self._clip(self._area_of(self._region))
        shot = self._grab_window(self._window, area, remarks) if self._window else self._desktop.grab(area)
        self.obstruction = " ".join(remarks)
        return shot

    def _clip(self, wanted: Rect) -> tuple[Rect, list[str]]:
        """Cut an area to the ceiling and the screen, and return it with a remark on each cut."""
        allowed = wanted.overlap(self._area_of(self._ceiling)) if self._ceiling else wanted
        if not allowed:
            raise _beyond_ceiling()
        if not any(allowed.overlap(monitor) for monitor in self._monitors):
            raise OutOfSightError(
                ErrorCode.OFF_SCREEN, f"Nothing of {self.subject} is on a screen. {self._describe_layout()}"
            )
        visible = allowed.overlap(Rect.around(self._monitors)) or allowed
        remarks = []
        if self._exceeds_ceiling or allowed != wanted:
            remarks.append("It is limited to the region that the user lets agents see.")
        if visible.pixels < allowed.pixels * (1 - 2 * _SLIVER if self._window else 1):
            remarks.append("Part of it lies off the screen and is left out.")
        return visible, remarks

    def _grab_window(self, window: Window, area: Rect, remarks: list[str]) -> Screenshot:
        # Windows move while the picture is taken, so what is in the way before it or after it is blanked.
        above = self._desktop.windows_above(window.id)
        shot = self._desktop.grab(area, window)
        above += self._desktop.windows_above(window.id)
        covers = list(dict.fromkeys(other for other in above if other.area.overlap(area)))
        vacated = area.minus(self._follow(window).area)
        uncovered = [area]
        for cover in covers:
            uncovered = [rest for part in uncovered for rest in part.minus(cover.area)]
        if not uncovered:
            raise OutOfSightError(
                ErrorCode.WINDOW_COVERED,
                f"The window {window} is wholly covered by {self._name(covers)}. Raise it to see it.",
            )
        for hidden in [*vacated, *(area.overlap(cover.area) or area for cover in covers)]:
            shot.pixels[hidden.slices_in(area, density=shot.size[0] / area.width)] = 0
        self.is_covered = sum(part.pixels for part in uncovered) < area.pixels * (1 - _SLIVER)
        if self.is_covered:
            remarks.append(f"Partly covered by {self._name(covers)}. That part is blanked.")
        return shot

    def _follow(self, window: Window) -> Window:
        now = self._desktop.window(window.id)
        # X11 gives a closed window's id to the next program that starts.
        if now is None or now.pid != window.pid:
            raise WindowClosedError(ErrorCode.WINDOW_CLOSED, f"The window {window} was closed.")
        if now.minimised:
            raise OutOfSightError(
                ErrorCode.WINDOW_MINIMISED,
                f"The window {now} is minimised or on another desktop. Restore it to see it.",
            )
        return now

    def _area_of(self, region: Region) -> Rect:
        if self._window and isinstance(region, WindowName):
            return self._window.area
        if isinstance(region, MonitorNumber):
            if not 1 <= region.number <= len(self._monitors):
                raise OutOfSightError(
                    ErrorCode.NO_MONITOR, f"There is no monitor {region.number}. {self._describe_layout()}"
                )
            return self._monitors[region.number - 1]
        return region if isinstance(region, Rect) else Rect.around(self._monitors)

    def _name(self, covers: Sequence[Window]) -> str:
        titled = [] if self._ceiling else list(dict.fromkeys(str(cover) for cover in covers if cover.title))
        return ", ".join(titled[:_COVERS_NAMED]) or "another window"

    def _describe_layout(self) -> str:
        layout = "; ".join(f"Monitor {number} is {area}" for number, area in enumerate(self._monitors, 1))
        return f"{layout}." + (
            advise("The user can share another with `seehear screen share --add`.") if is_wayland() else ""
        )


def _beyond_ceiling() -> OutOfSightError:
    return OutOfSightError(
        ErrorCode.OUTSIDE_REGION,
        "That lies outside the region that the user lets agents see. Leave region out, or ask the user to change the "
        "setting screen_region.",
    )


def draw_pointer(shot: Screenshot, position: tuple[int, int], zoom: float = 1.0) -> None:
    """Paint an arrow with its tip at a desktop position. `zoom` offsets a later reduction."""
    density = shot.size[0] / shot.area.width
    x = round((position[0] - shot.area.x) * density)
    y = round((position[1] - shot.area.y) * density)
    if not (0 <= x < shot.size[0] and 0 <= y < shot.size[1]):
        return
    arrow = _render_arrow(min(round(zoom * 2) / 2, 8))
    under = shot.pixels[y : y + arrow.shape[0], x : x + arrow.shape[1], :3]
    arrow = arrow[: under.shape[0], : under.shape[1]]
    grey = arrow[..., :1]
    cover = arrow[..., 1:] / 255
    under[:] = grey * cover + under * (1 - cover)


@cache
def _render_arrow(zoom: float) -> NDArray[np.uint8]:
    """Draw the arrow as grey and opacity: white with a black edge shows on any background."""
    unit = round(zoom * _SMOOTHING)
    image = Image.new("LA", (_ARROW_BOX[0] * unit, _ARROW_BOX[1] * unit))
    corners = [(x * unit, y * unit) for x, y in _ARROW]
    ImageDraw.Draw(image).polygon(corners, fill=(255, 255), outline=(0, 255), width=unit)
    return np.asarray(image.reduce(_SMOOTHING))
