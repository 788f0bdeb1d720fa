"""Comparing thumbnails: whether two show the same slide, a later stage of it, or another."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from seehear.frames.cells import CELL, Grey, Mask, dilate, expand_cells, find_blobs, find_differing_cells, subtract
from seehear.geometry import Rect, Size

_PIXELS = 320 * 180
_CHANGED_LEVELS = 20
# A text cursor, and the pointer in its old place and its new one.
_MAX_SPECKS = 3
_POINTER_PIXELS = 24
_SPECK_RANGE = (6, 10)
_MAX_LOST_SHARE = 0.1
_MAX_ADDED_SHARE = 0.5
# Slides and screens are mostly a few flat colours. A camera's picture never is.
_FLAT_COLOURS = 3
_FLAT_SHARE = 0.5
_BLACK_MEAN = 8
_BLACK_PEAK = 24
_COLOUR_LEVELS = 40
# Clocks and slide numbers sit in the two corners on the right. As shares of the width and the height.
_COUNTER_LEFT = 0.7
_COUNTER_ROWS = (0.08, 0.86)

Colour = tuple[int, int, int]


class Relation(Enum):
    SAME = auto()
    GREW = auto()
    """All that the first picture shows is still there, with more."""
    DIFFERS = auto()


def thumbnail_size(size: Size) -> Size:
    """Return the size, in whole cells, at which to compare pictures. A changed word of a slide still shows."""
    scale = min(math.sqrt(_PIXELS / (size[0] * size[1])), 1) / CELL
    return max(round(size[0] * scale), 1) * CELL, max(round(size[1] * scale), 1) * CELL


def speck_size(size: Size) -> int:
    """Return how large a pointer or cursor can be in the thumbnail of a picture of `size`."""
    return min(max(round(_POINTER_PIXELS * thumbnail_size(size)[1] / size[1]), _SPECK_RANGE[0]), _SPECK_RANGE[1])


@dataclass(frozen=True, eq=False)
class Thumbnail:
    """A small grey copy of a frame, for comparing it with others.

    Attributes:
        grey: The picture at `thumbnail_size`.
        colour: Its median red, green and blue, since two colours can be the same grey.
        live: The cells whose changes mean nothing, such as a webcam's.
        speck: Its `speck_size`.
    """

    grey: Grey
    colour: Colour
    live: Mask
    speck: int

    def differs_in_colour(self, other: "Thumbnail") -> bool:
        """Return whether two flat pictures have other grounds. The median of a busy one tips too easily to tell."""
        gap = max(abs(own - theirs) for own, theirs in zip(self.colour, other.colour, strict=True))
        return gap > _COLOUR_LEVELS and self.is_graphic and other.is_graphic

    @cached_property
    def is_black(self) -> bool:
        return max(self.colour) <= _BLACK_PEAK and bool(
            self.grey.max() <= _BLACK_PEAK and self.grey.mean() <= _BLACK_MEAN
        )

    @cached_property
    def is_graphic(self) -> bool:
        """Whether it is a slide or a screen, and not a camera's picture."""
        pixels = self.grey[::2, ::2]
        flat = pixels[(pixels == self.grey[1::2, ::2]) & (pixels == self.grey[::2, 1::2])]
        return bool(np.sort(np.bincount(flat))[-_FLAT_COLOURS:].sum() >= _FLAT_SHARE * pixels.size)

    @cached_property
    def sharpness(self) -> float:
        """The mean step between neighbouring pixels. Fades, dissolves and motion blur all lower it."""
        return float(subtract(self.grey[::2, 1:], self.grey[::2, :-1]).mean())


def compare_thumbnails(before: Thumbnail, after: Thumbnail) -> Relation:
    """Return whether `after` shows the same as `before`, more, or something else.

    Live cells, counters, a pointer and a cursor do not count.
    """
    cells = find_differing_cells(before.grey, after.grey) & ~(before.live | after.live)
    rows, columns = cells.shape
    for corner in (slice(round(_COUNTER_ROWS[0] * rows)), slice(round(_COUNTER_ROWS[1] * rows), None)):
        cells[corner, round(_COUNTER_LEFT * columns) :] = False
    if cells.mean() > _MAX_ADDED_SHARE or before.differs_in_colour(after):
        return Relation.DIFFERS
    if not cells.any():
        return Relation.SAME
    changed = expand_cells(cells) & (subtract(before.grey, after.grey) > _CHANGED_LEVELS)
    if is_only_specks(changed, before.speck):
        return Relation.SAME
    return Relation.GREW if _only_adds(before, after, changed) else Relation.DIFFERS


def differing_share(one: Thumbnail, other: Thumbnail) -> float:
    """Return the share of the picture that differs outside live cells."""
    return float((find_differing_cells(one.grey, other.grey) & ~(one.live | other.live)).mean())


def is_only_specks(pixels: Mask, speck: int) -> bool:
    """Return whether a mask holds no more than a pointer and a cursor would change."""
    count = int(np.count_nonzero(pixels))
    if count == 0 or count > _MAX_SPECKS * speck * speck:
        return count == 0
    blobs = _find_marks(pixels)
    return len(blobs) <= _MAX_SPECKS and all(max(blob.size) <= speck + 2 for blob in blobs)


def _find_marks(pixels: Mask) -> list[Rect]:
    """Box the groups of a mask, with the letters of a word as one and a margin of a pixel."""
    return list(find_blobs(dilate(pixels, 1)))


def _only_adds(before: Thumbnail, after: Thumbnail, changed: Mask) -> bool:
    """Return whether the changes put ink on the ground and took none away."""
    ground = np.median(before.grey[dilate(changed, 2 * CELL)])
    old_ink = before.grey - ground
    new_ink = after.grey - ground
    lost = changed & (np.abs(old_ink) > _CHANGED_LEVELS) & (new_ink * np.sign(old_ink) < np.abs(old_ink))
    if not is_only_specks(lost, before.speck):
        return False
    # A large digit that turns into another loses no more than a cursor does, but it gains little too.
    tall = (blob.slices for blob in _find_marks(changed) if blob.height > before.speck + 2)
    return all(lost[window].sum() <= _MAX_LOST_SHARE * changed[window].sum() for window in tall)
