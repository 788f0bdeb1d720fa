"""Where two small grey samples of the screen differ, and whether that amounts to a change."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from seehear.geometry import Rect
from seehear.screen.capture.stills import as_video_frame
from seehear.screen.desktop import Screenshot

Cells = NDArray[np.bool_]
"""One flag for each square of `CELL` true pixels."""

CELL = 8
_TILE_CELLS = 16
_GREY_LEVELS = 10
_LARGEST_CURSOR = (48, 96)
_LARGEST_UNDERLINE = (24, 8)


@dataclass(frozen=True)
class Sample:
    """A shot in grey, reduced by `factor`."""

    grey: NDArray[np.uint8]
    full_size: tuple[int, int]
    factor: int

    @classmethod
    def of(cls, shot: Screenshot) -> "Sample":
        factor = 2 if max(shot.size) <= 2048 else 4
        width, height = (math.ceil(length / factor) for length in shot.size)
        small = as_video_frame(shot).reformat(width, height, "gray", interpolation="AREA", threads=1)
        return cls(small.to_ndarray().astype(np.uint8), shot.size, factor)

    def no_cells(self) -> Cells:
        return np.zeros([math.ceil(length / CELL) for length in reversed(self.full_size)], bool)


class SampleMask:
    """The place where something appeared between two samples of one size, which later ones can be made blind to."""

    def __init__(self, before: Sample, after: Sample) -> None:
        self._before = before
        self._hidden = _compare(before, after)

    def apply(self, sample: Sample) -> Sample:
        """Return `sample` with that place as it was before."""
        if sample.full_size != self._before.full_size:
            return sample
        return replace(sample, grey=np.where(self._hidden, self._before.grey, sample.grey))


def changed_cells(before: Sample, after: Sample) -> Cells:
    """Return where two samples differ, leaving out text cursors."""
    cells = after.no_cells()
    if before.full_size != after.full_size:
        return ~cells
    if before is after:
        return cells
    differs = _compare(before, after)
    if not differs.any() or _is_cursor(differs, after.factor):
        return cells
    # Imported here so that a watch starts at once, and an idle one stays small.
    import cv2

    step = CELL // after.factor
    differs = np.pad(differs, [(0, -length % step) for length in differs.shape])
    cells = np.asarray(differs.reshape(cells.shape[0], step, cells.shape[1], step).any(axis=(1, 3)))
    # Growing sideways joins letters into words, so that a lone upright stroke is not taken for a cursor.
    words = cv2.dilate(cells.astype(np.uint8), np.ones((1, 3), np.uint8))
    _, _, blobs, _ = cv2.connectedComponentsWithStats(words, connectivity=8)
    for x, y, width, height, _ in blobs[1:].tolist():
        if _is_cursor(differs[y * step : (y + height) * step, x * step : (x + width) * step], after.factor):
            cells[y : y + height, x : x + width] = False
    return cells


def fills_a_tile(cells: Cells, share: float) -> bool:
    """Tell whether some tile, wherever it is laid, has at least this share of its cells set."""
    if not cells.any():
        return False
    height, width = (min(length, _TILE_CELLS) for length in cells.shape)
    sums = np.pad(cells, (1, 0)).cumsum(axis=0).cumsum(axis=1)
    tiles = sums[height:, width:] - sums[:-height, width:] - sums[height:, :-width] + sums[:-height, :-width]
    return bool(tiles.max() >= share * height * width)


def find_bounds(flags: NDArray[np.bool_]) -> Rect:
    """Return the box around the flags that are set, of which there must be one."""
    rows = np.flatnonzero(flags.any(axis=1))
    columns = np.flatnonzero(flags.any(axis=0))
    return Rect.between(int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)


def _compare(before: Sample, after: Sample) -> NDArray[np.bool_]:
    return np.maximum(before.grey, after.grey) - np.minimum(before.grey, after.grey) > _GREY_LEVELS


def _is_cursor(differs: NDArray[np.bool_], factor: int) -> bool:
    """Tell whether a change is a small solid bar, block or underline."""
    box = find_bounds(differs)
    width = box.width * factor
    height = box.height * factor
    if width > _LARGEST_CURSOR[0] or height > _LARGEST_CURSOR[1]:
        return False
    is_underline = width <= _LARGEST_UNDERLINE[0] and height <= _LARGEST_UNDERLINE[1]
    return (width <= 0.8 * height or is_underline) and bool(np.count_nonzero(differs) >= 0.7 * box.pixels)
