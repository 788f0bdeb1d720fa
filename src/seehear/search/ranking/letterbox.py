"""Cutting off the black bars with which a picture was fitted into a frame of another shape."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_BLACK = 20
_LEAST_BAR_SHARE = 0.02
_MOST_BAR_SHARE = 0.36


def trim_bars(image: Image.Image) -> Image.Image:
    """Return a picture without its bars, which would leave a model fewer pixels for what it shows."""
    is_lit = np.asarray(image.convert("L")) > _BLACK
    left, right = _find_content(is_lit.any(axis=0))
    top, bottom = _find_content(is_lit.any(axis=1))
    return image.crop((left, top, right, bottom))


def _find_content(is_lit: NDArray[np.bool_] | np.bool_) -> tuple[int, int]:
    """Return the range between two equal bars. A night sky or a terminal is dark on one side, and is kept whole."""
    size = is_lit.size
    before = int(np.argmax(is_lit))
    after = int(np.argmax(np.flip(is_lit)))
    are_bars = abs(before - after) <= size * _LEAST_BAR_SHARE <= before <= size * _MOST_BAR_SHARE
    return (before, size - after) if are_bars else (0, size)
