"""Finding the parts of a picture that move without meaning anything: a webcam, a clock, a spinner."""

import math

import numpy as np

from seehear.frames.cells import CELL, Grey, Mask, dilate, find_blobs, reduce_cells, subtract
from seehear.geometry import Rect, Size

RESTLESS_SECONDS = 2.2
"""What moves for this long is no transition between slides."""

_PAUSE_SECONDS = 0.7
_CLOCK_PAUSE_SECONDS = 1.3
_CLOCK_SECONDS = 1.9
# A speaker may sit still for this long.
_MEMORY_SECONDS = 60.0
_REACH = 2
_GROUND_LEVELS = 3
_MAX_GROUND_SHARE = 0.25
# All as shares of the picture's area, width or height.
_MIN_INSET = 0.008
_MAX_INSET = 0.2
_MAX_SPINNER = 0.015
_MAX_FILLED = 0.45
_CORNER_MARGIN = 0.12
_SIDE = 0.4
_CLOCK_BAND = 0.2
_MAX_CLOCK_WIDTH = 0.15


class InsetFinder:
    """Feed it small grey pictures in order of time. `boxes` holds the webcams and clocks that it knows of, in cells.

    A webcam is known at its first move where it is a filled shape in a corner of a plain slide. Any other is known
    once it has kept moving at one side of the picture. Text that scrolls is none.
    """

    def __init__(self, size: Size) -> None:
        self._size = size
        self._seen_at: dict[Rect, float] = {}
        self._restless = _MotionTimer(size, _PAUSE_SECONDS, RESTLESS_SECONDS)
        self._ticking = _MotionTimer(size, _CLOCK_PAUSE_SECONDS, _CLOCK_SECONDS)

    @property
    def boxes(self) -> list[Rect]:
        return list(self._seen_at)

    def feed(self, time: float, before: Grey, grey: Grey, moved: Mask) -> Mask:
        """Take a picture with the cells that `moved` since the one `before`, and return the cells to disregard."""
        self._seen_at = {
            box: time if moved[box.slices].any() else seen
            for box, seen in self._seen_at.items()
            if time - seen < _MEMORY_SECONDS
        }
        if 0 < (outside := moved & ~self._cover(self.boxes)).mean() <= _MAX_INSET:
            self._add_neighbours(time, outside)
            self._add_corners(time, before, grey, outside)
        near = dilate(moved, _REACH) if moved.any() else moved
        restless = self._restless.feed(time, near)
        if restless.mean() > _MAX_INSET:
            self._seen_at.clear()
            return self._cover([])
        for box in find_blobs(self._ticking.feed(time, near)):
            if self._is_clock(box):
                # Its slower digits lie to the left.
                self._remember(box.padded(box.height, 0, self._size), time)
        # A spinner or a scrolling log is disregarded only while it moves. What it ends with counts.
        passing = []
        for box in find_blobs(restless):
            is_small = self._share(box) <= _MAX_SPINNER
            if is_small or self._is_at_a_side(box):
                passing.append(box)
                if not is_small and _is_filmed(grey, box.padded(-_REACH, -_REACH)):
                    self._remember(box, time)
        return self._cover(self.boxes + passing)

    def _add_neighbours(self, time: float, moved: Mask) -> None:
        """Widen an inset over what alone moves right beside it: a hand, or the next digit of a timecode."""
        if self._seen_at:
            box = Rect.around(find_blobs(moved))
            reach = box.padded(_REACH, _REACH, self._size)
            if self._share(box) <= _MAX_SPINNER and any(reach.overlap(known) for known in self._seen_at):
                self._remember(reach, time)

    def _add_corners(self, time: float, before: Grey, grey: Grey, moved: Mask) -> None:
        if not self._is_at_a_side(max(find_blobs(moved), key=self._share)):
            return
        # A toast or a picture that comes or goes is filled in only one of the two.
        filled = _find_filled_cells(before) & _find_filled_cells(grey)
        if filled.mean() > _MAX_FILLED:
            return
        for blob in find_blobs(moved & filled):
            if any(known.contains(blob) for known in self._seen_at):
                continue
            box = _grow_over(blob, filled)
            is_solid = filled[box.slices].mean() > 0.7 and 0.4 < box.width / box.height < 2.5 and _is_filmed(grey, box)
            if is_solid and _MIN_INSET <= self._share(box) <= _MAX_INSET and self._is_in_a_corner(box):
                self._remember(box.padded(1, 1, self._size), time)

    def _remember(self, box: Rect, time: float) -> None:
        for known in self.boxes:
            if known.overlap(box):
                if self._share(Rect.around([known, box])) > _MAX_INSET:
                    return
                box = Rect.around([known, box])
                del self._seen_at[known]
        if self._share(box) <= _MAX_INSET:
            self._seen_at[box] = time

    def _cover(self, boxes: list[Rect]) -> Mask:
        cells = np.zeros(self._size[::-1], bool)
        for box in boxes:
            cells[box.slices] = True
        return cells

    def _share(self, box: Rect) -> float:
        return box.pixels / math.prod(self._size)

    def _is_clock(self, box: Rect) -> bool:
        _, y, width, height = box
        across, down = self._size
        return width <= _MAX_CLOCK_WIDTH * across and min(y + height, down - y) <= _CLOCK_BAND * down

    def _is_in_a_corner(self, box: Rect) -> bool:
        x, y, width, height = box
        across, down = self._size
        is_at_top_or_bottom = min(y, down - y - height) <= _CORNER_MARGIN * down
        return is_at_top_or_bottom and min(x, across - x - width) <= _CORNER_MARGIN * across and self._is_at_a_side(box)

    def _is_at_a_side(self, box: Rect) -> bool:
        x, y, width, height = box
        across, down = self._size
        if down > across:
            return y + height <= _SIDE * down or y >= (1 - _SIDE) * down
        return x + width <= _SIDE * across or x >= (1 - _SIDE) * across


class _MotionTimer:
    """Knows which cells have kept moving for `seconds`, with no pause longer than `pause`."""

    def __init__(self, size: Size, pause: float, seconds: float) -> None:
        self._pause = pause
        self._seconds = seconds
        self._moving_since = np.zeros(size[::-1])
        self._moved_at = np.full(size[::-1], -math.inf)

    def feed(self, time: float, moved: Mask) -> Mask:
        self._moving_since[moved & (time - self._moved_at > self._pause)] = time
        self._moved_at[moved] = time
        return (time - self._moved_at <= self._pause) & (self._moved_at - self._moving_since >= self._seconds)


def _find_filled_cells(grey: Grey) -> Mask:
    """Mark the cells that are nearly all unlike the ground of their row and column, as those of text are not."""
    across = np.median(grey[:, ::CELL], axis=1, keepdims=True).astype(np.uint8)
    down = np.median(grey[::CELL], axis=0, keepdims=True).astype(np.uint8)
    is_ink = np.minimum(subtract(grey, across), subtract(grey, down)) > _GROUND_LEVELS
    return reduce_cells(np.add, is_ink.view(np.uint8)) > 0.75 * CELL**2


def _is_filmed(grey: Grey, box: Rect) -> bool:
    """Return whether a box of cells has no one ground, as text has."""
    pixels = grey[Rect(*(side * CELL for side in box)).slices]
    return bool(np.bincount(pixels.ravel(), minlength=1).max() < _MAX_GROUND_SHARE * pixels.size)


def _grow_over(box: Rect, filled: Mask) -> Rect:
    """Push each side of a box outwards while the cells beyond it are mostly filled."""
    left, top, right, bottom = box.x, box.y, box.right, box.bottom
    while True:
        before = left, top, right, bottom
        left -= bool(left > 0 and filled[top:bottom, left - 1].mean() > 0.5)
        top -= bool(top > 0 and filled[top - 1, left:right].mean() > 0.5)
        right += bool(right < filled.shape[1] and filled[top:bottom, right].mean() > 0.5)
        bottom += bool(bottom < filled.shape[0] and filled[bottom, left:right].mean() > 0.5)
        if (left, top, right, bottom) == before:
            return Rect.between(left, top, right, bottom)
