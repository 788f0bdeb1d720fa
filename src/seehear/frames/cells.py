"""Comparing small grey pictures in square cells, above the noise of compression."""

from collections.abc import Iterator
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from seehear.geometry import Rect

Grey = NDArray[np.uint8]
Mask = NDArray[np.bool_]

CELL = 4
# On a plain ground, compression noise stays under this many grey levels once a picture is scaled down.
_NOISE_LEVELS = 14
_EDGE_NOISE_DIVISOR = 4


def subtract(one: Grey, other: Grey) -> Grey:
    """Return the absolute difference of each pixel."""
    return np.maximum(one, other) - np.minimum(one, other)


def find_differing_cells(one: Grey, other: Grey) -> Mask:
    gap = reduce_cells(np.maximum, subtract(one, other))
    differs: Mask = gap > _NOISE_LEVELS
    if differs.any():
        # Compression rings around edges, the more the sharper they are.
        differs &= gap > _NOISE_LEVELS + np.minimum(_contrast(one), _contrast(other)) // _EDGE_NOISE_DIVISOR
    return differs


def _contrast(grey: Grey) -> Grey:
    return reduce_cells(np.maximum, grey) - reduce_cells(np.minimum, grey)


def reduce_cells(combine: np.ufunc, grey: Grey) -> Grey:
    """Combine the pixels of each cell into one value."""
    height, width = grey.shape
    if height % CELL or width % CELL:
        grey = np.pad(grey, ((0, -height % CELL), (0, -width % CELL)), mode="edge")
    rows = reduce(combine, (grey[offset::CELL] for offset in range(CELL)))
    return reduce(combine, (rows[:, offset::CELL] for offset in range(CELL)))


def expand_cells(cells: Mask, pixels_each: int = CELL) -> Mask:
    """Turn a mask of cells into one of pixels."""
    return cells.repeat(pixels_each, axis=0).repeat(pixels_each, axis=1)


def dilate(mask: Mask, reach: int) -> Mask:
    height, width = mask.shape
    padded = np.zeros((height + 2 * reach, width + 2 * reach), bool)
    padded[reach : reach + height, reach : reach + width] = mask
    shifts = range(2 * reach + 1)
    rows = reduce(np.logical_or, (padded[shift : shift + height] for shift in shifts))
    return reduce(np.logical_or, (rows[:, shift : shift + width] for shift in shifts))


def find_blobs(mask: Mask) -> Iterator[Rect]:
    """Yield the boxes around the groups of a mask that empty rows and columns set apart."""
    if not mask.any():
        return
    for top, bottom in find_runs(mask.any(axis=1)):
        for left, right in find_runs(mask[top:bottom].any(axis=0)):
            rows = np.flatnonzero(mask[top:bottom, left:right].any(axis=1))
            yield Rect.between(left, top + int(rows[0]), right, top + int(rows[-1]) + 1)


def find_runs(flags: Mask | np.bool_) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each run of true flags."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return zip(edges[::2], edges[1::2], strict=True)
