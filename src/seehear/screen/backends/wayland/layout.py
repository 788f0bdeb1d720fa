"""Placing shared monitors on one desktop of true pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from seehear.geometry import Rect


@dataclass(frozen=True)
class MonitorGeometry:
    """Where the compositor puts a monitor, in its scaled units, and how many pixels the monitor's frames have."""

    logical: Rect
    pixels: tuple[int, int]

    @property
    def scale(self) -> float:
        return max(self.pixels) / max(self.logical.size)


def arrange_monitors(monitors: Sequence[MonitorGeometry]) -> list[Rect]:
    """Return each monitor's area in true pixels, with the first at the origin and none over another."""
    # Distances grow by the largest scale, so that the densest monitor keeps all its pixels.
    scale = max(monitor.scale for monitor in monitors)
    origin = monitors[0].logical
    areas = [
        Rect(round((each.logical.x - origin.x) * scale), round((each.logical.y - origin.y) * scale), *each.pixels)
        for each in monitors
    ]
    if not any(_is_stacked(one, other) for one, other in combinations(areas, 2)):
        return areas
    # wlroots puts every monitor at 0,0. They go side by side, in the order in which they were shared.
    return [Rect(sum(before.width for before in areas[:index]), 0, *area.size) for index, area in enumerate(areas)]


def _is_stacked(one: Rect, other: Rect) -> bool:
    """Tell a true overlap from the pixel or two that a fractional scale rounds to."""
    common = one.overlap(other)
    return common is not None and min(common.size) > 2
