"""Where two small grey samples of the screen differ, and whether that amounts to a change."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seehear.screen.capture.stills import as_video_frame
from seehear.screen.desktop import Shot
from seehear.screen.geometry import Rect

Cells = NDArray[np.bool_]
"""One flag for each square of `CELL` true pixels."""

CELL = 8
_TILE_CELLS = 16
_GREY_LEVELS = 10
_LARGEST_CURSOR = (48, 96)
_LARGEST_UNDERLINE = (24, 8)


@dataclass(frozen=True)
class Sample:
    grey: NDArray[np.uint8]
    full_size: tuple[int, int]
    factor: int

    @classmethod
    def of(cls, shot: Shot) -> "Sample":
        factor = 2 if max(shot.size) <= 2048 else 4
        width, height = (math.ceil(length / factor) for length in shot.size)
        small = as_video_frame(shot).reformat(width, height, "gray", interpolation="AREA", threads=1)
        return cls(small.to_ndarray().astype(np.uint8), shot.size, factor)

    def no_cells(self) -> Cells:
        return np.zeros([math.ceil(length / CELL) for length in reversed(self.full_size)], bool)


def changed_cells(before: Sample, after: Sample) -> Cells:
    """Where they differ, leaving out text cursors."""
    cells = after.no_cells()
    if before.full_size != after.full_size:
        return ~cells
    if before is after:
        return cells
    differs = np.maximum(before.grey, after.grey) - np.minimum(before.grey, after.grey) > _GREY_LEVELS
    if not differs.any() or _is_cursor(differs, after.factor):
        return cells
    # Imported here so that a watch starts at once, and an idle one stays small.
    from scipy import ndimage

    step = CELL // after.factor
    differs = np.pad(differs, [(0, -length % step) for length in differs.shape])
    cells = np.asarray(differs.reshape(cells.shape[0], step, cells.shape[1], step).any(axis=(1, 3)))
    # Growing sideways joins letters into words, so that a lone upright stroke is not taken for a cursor.
    blobs, _ = ndimage.label(ndimage.binary_dilation(cells, np.ones((1, 3))), np.ones((3, 3)))
    for down, across in ndimage.find_objects(blobs):
        part = differs[down.start * step : down.stop * step, across.start * step : across.stop * step]
        if _is_cursor(part, after.factor):
            cells[down, across] = False
    return cells


def fills_a_tile(cells: Cells, share: float) -> bool:
    """Whether some tile, wherever it is laid, has at least this share of its cells set."""
    if not cells.any():
        return False
    height, width = (min(length, _TILE_CELLS) for length in cells.shape)
    sums = np.pad(cells, (1, 0)).cumsum(axis=0).cumsum(axis=1)
    tiles = sums[height:, width:] - sums[:-height, width:] - sums[height:, :-width] + sums[:-height, :-width]
    return bool(tiles.max() >= share * height * width)


def bounds(flags: NDArray[np.bool_]) -> Rect:
    """The box around the flags that are set, of which there must be one."""
    rows, columns = np.flatnonzero(flags.any(axis=1)), np.flatnonzero(flags.any(axis=0))
    return Rect.between(int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)


def _is_cursor(differs: NDArray[np.bool_], factor: int) -> bool:
    """A small solid bar, block or underline."""
    box = bounds(differs)
    width, height = box.width * factor, box.height * factor
    if width > _LARGEST_CURSOR[0] or height > _LARGEST_CURSOR[1]:
        return False
    is_underline = width <= _LARGEST_UNDERLINE[0] and height <= _LARGEST_UNDERLINE[1]
    return (width <= 0.8 * height or is_underline) and bool(np.count_nonzero(differs) >= 0.7 * box.pixels)
