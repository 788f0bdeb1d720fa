"""Laying a device's audio along the recording's clock.

No two clocks agree: a sound card that is off by 100 parts in a million is 360 ms away from the picture after an hour.
"""

from collections import deque
from collections.abc import Sequence

import numpy as np

from seehear.devices.messages import SAMPLE_RATE, Samples

# Below this, an error is the jitter of delivery.
_TOLERANCE_SECONDS = 0.008
# Above this, audio was lost, or the device has changed.
_GAP_SECONDS = 0.06
# A twelfth of a semitone, which nobody hears.
_MAX_STRETCH = 0.005


def estimate_end(blocks: Sequence[tuple[float, int]]) -> float:
    """Return when the last sample of consecutive blocks sounded, from each block's arrival time and length.

    A block can arrive late but never early, so the earliest estimate is the best.
    """
    following = sum(length for _, length in blocks)
    estimates = []
    for arrival, length in blocks:
        following -= length
        estimates.append(arrival + following / SAMPLE_RATE)
    return min(estimates)


class AudioTimeline:
    """One source's audio, stretched a little where its clock drifts, with silence where none came."""

    def __init__(self) -> None:
        self._chunks: deque[tuple[int, Samples]] = deque()
        self._filled: int | None = None
        self._read = 0

    @property
    def end(self) -> float:
        """The time up to which audio has come."""
        return (self._filled or 0) / SAMPLE_RATE

    def add(self, samples: Samples, end: float) -> None:
        """Append samples of which the last sounded at `end` on the recording's clock."""
        true_start = round(end * SAMPLE_RATE) - len(samples)
        start = true_start if self._filled is None else self._filled
        error = true_start - start
        if abs(error) > _GAP_SECONDS * SAMPLE_RATE:
            start = true_start
        elif abs(error) > _TOLERANCE_SECONDS * SAMPLE_RATE:
            samples = _stretch(samples, int(np.sign(error) * len(samples) * _MAX_STRETCH))
        self._chunks.append((start, samples))
        self._filled = start + len(samples)

    def read(self, count: int) -> Samples:
        """Return the next `count` samples. Audio that comes for that time afterwards is dropped."""
        first = self._read
        self._read += count
        output = np.zeros(count, np.float32)
        for start, samples in self._chunks:
            low = max(start, first)
            high = min(start + len(samples), self._read)
            if low < high:
                output[low - first : high - first] = samples[low - start : high - start]
        while self._chunks and self._chunks[0][0] + len(self._chunks[0][1]) <= self._read:
            self._chunks.popleft()
        return output


def _stretch(samples: Samples, extra: int) -> Samples:
    if not extra:
        return samples
    positions = np.linspace(0, len(samples) - 1, len(samples) + extra)
    return np.asarray(np.interp(positions, np.arange(len(samples)), samples), np.float32)
