"""The form of sound that every speech model takes, and where it is quiet."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

RATE = 16000
Floats = NDArray[np.float32]
"""As sound: one channel at `RATE`."""
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
"""`map`, or a pool's version of it."""

LEVEL_SECONDS = 0.02
_PAUSE_SECONDS = 0.4
_FLOOR_DECIBELS = -90.0
_PAUSE_DECIBELS = -25.0


def cut(sound: Floats, start: float, end: float) -> Floats:
    return sound[max(round(start * RATE), 0) : max(round(end * RATE), 0)]


def levels(sound: Floats) -> Floats:
    """Decibels below full scale, one for every `LEVEL_SECONDS`."""
    size = round(LEVEL_SECONDS * RATE)
    frames = sound[: len(sound) // size * size].reshape(-1, size)
    return np.asarray(10 * np.log10(frames.var(axis=1) + 10 ** (_FLOOR_DECIBELS / 10)), np.float32)


def sounding_seconds(sound: Floats) -> NDArray[np.float64]:
    """For every `LEVEL_SECONDS` from 0 on, how much of the sound before it is no pause."""
    loudness = levels(sound)
    loudest = np.percentile(loudness, 95) if len(loudness) else 0
    return np.asarray(np.cumsum([0, *(loudness > loudest + _PAUSE_DECIBELS)]) * LEVEL_SECONDS)


def quietest_moment(sound: Floats, start: float, end: float) -> float:
    """The best time between `start` and `end` to cut speech: the middle of its longest, deepest pause."""
    width = round(_PAUSE_SECONDS / LEVEL_SECONDS)
    loudness = levels(cut(sound, start, end))
    if len(loudness) <= width:
        return (start + end) / 2
    window = np.hanning(width + 2)[1:-1]
    smoothed = np.convolve(loudness, window / window.sum(), "valid")
    # Among equally quiet moments, the most central wins.
    smoothed += np.abs(np.linspace(-0.5, 0.5, len(smoothed)))
    return start + (int(smoothed.argmin()) + width / 2) * LEVEL_SECONDS
