"""The autocorrelation of the onset curve, and what it says about any tempo."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seehear.sound.stream import Array, compute_power

RANGE_BPM = 30, 300

_LONGEST_LAG_SECONDS = 8.2
_STRETCH_SECONDS = 32
_TREND_SECONDS = 2.0
_BLUR_FRAMES = 7
_FAINT_RISE_DB = 0.05
_LEAST_OVERLAP = 0.3
_BEATS_COMPARED = 4
_BEATS_TESTED = 8
_ONSET_WIDTH_FRAMES = 15
_PULSATION_SECONDS = 6
_GRID_POINTS = 4000
_PEAK_REACH = 60


@dataclass(frozen=True)
class Pulse:
    """For each lag in frames, the correlation and the number of pairs of frames behind it."""

    correlation: Array
    pairs: Array
    frame_rate: float

    def _read_after(self, beats: Array, bpms: Array, values: Array) -> Array:
        """Return `values` at each number of beats, for each tempo. It is 0 past the longest lag."""
        lags = 60 * self.frame_rate / bpms[:, None] * beats
        return np.interp(lags, np.arange(len(values)), values, right=0)

    def regularity(self, bpms: Array) -> Array:
        """Return the mean correlation over the next few beats."""
        beats = np.arange(1, _BEATS_COMPARED + 1)
        known = np.count_nonzero(self._read_after(beats, bpms, self.pairs), axis=1)
        mean: Array = self._read_after(beats, bpms, self.correlation).sum(axis=1) / known.clip(min=1)
        return mean

    def peaks(self) -> Array:
        """Return the tempos, rising, that are more regular than their neighbours and whose beat comes round twice."""
        bpms = np.geomspace(RANGE_BPM[0] / 1.02, RANGE_BPM[1] * 1.02, _GRID_POINTS)
        values = self.regularity(bpms)
        highest = values == sliding_window_view(np.pad(values, _PEAK_REACH, "edge"), 2 * _PEAK_REACH + 1).max(axis=1)
        repeats = (self._read_after(np.array([1, 2]), bpms, self.correlation) > 0).all(axis=1)
        peaks: Array = bpms[1:-1][(highest & repeats & (values > 0))[1:-1]]
        return peaks

    def significance(self, bpms: Array) -> Array:
        """Return the correlation on the beats in standard deviations of chance, by Bartlett's formula."""
        beats = np.arange(1, _BEATS_TESTED + 1)
        pairs = self._read_after(beats, bpms, self.pairs)
        frames_per_sample = 2 * np.square(self.correlation[:_ONSET_WIDTH_FRAMES]).sum() - 1
        total = (pairs * self._read_after(beats, bpms, self.correlation)).sum(axis=1)
        deviations: Array = total / np.sqrt(pairs.sum(axis=1) * frames_per_sample)
        return deviations

    def pulsation(self, bpms: Array) -> Array:
        """Return the amplitude of each tempo in the curve's spectrum: the cosine transform of its correlation."""
        count = min(len(self.correlation), round(_PULSATION_SECONDS * self.frame_rate))
        tapered = self.correlation[:count] * np.hanning(2 * count)[count:]
        power = np.cos(2 * np.pi * bpms[:, None] / 60 / self.frame_rate * np.arange(count)) @ tapered - tapered[0] / 2
        amplitudes: Array = np.sqrt(power.clip(min=1e-6))
        return amplitudes

    def is_bare(self, bpms: Array) -> Array:
        """Tell whether each beat is like the last with nothing between.

        Running notes are, so a fast one must be exact.
        """
        on_beat = self._read_after(np.ones(1), bpms, self.correlation)[:, 0]
        between = self._read_after(np.linspace(0.2, 0.8, 60), bpms, self.correlation).max(axis=1)
        least = np.maximum(np.where(bpms < 205, 0.6, 0.85), 0.9 * self.regularity(bpms).max())
        bare: Array = (on_beat > least) & (between < 0.05)
        return bare


class Repetition:
    """Autocorrelations summed over stretches of the curve. Each register has its own, to keep different drums apart."""

    def __init__(self, frame_rate: float) -> None:
        self._frame_rate = frame_rate
        self._lags = round(_LONGEST_LAG_SECONDS * frame_rate)
        self._pending: list[Array] = []
        self._products, self._pairs = np.zeros((2, self._lags))

    def add(self, rises: Array) -> None:
        self._pending.append(rises)
        if sum(part.shape[1] for part in self._pending) >= _STRETCH_SECONDS * self._frame_rate:
            self._products, self._pairs = self._sum_stretches()
            self._pending = []

    def pulse(self) -> Pulse:
        products, pairs = self._sum_stretches()
        usable = pairs >= _LEAST_OVERLAP * pairs[0]
        means = products[usable] / pairs[usable]
        return Pulse(means / means[0], pairs[usable], self._frame_rate)

    def _sum_stretches(self) -> tuple[Array, Array]:
        if not any(part.size for part in self._pending):
            return self._products, self._pairs
        curves = np.concatenate(self._pending, axis=1).astype(np.float64)
        # The root keeps a few loud onsets from deciding, and the blur forgives human timing.
        curves = _smooth(np.sqrt(curves + _FAINT_RISE_DB), _BLUR_FRAMES)
        curves -= _smooth(curves, round(_TREND_SECONDS * self._frame_rate) | 1)
        count = curves.shape[1]
        products = np.fft.irfft(compute_power(np.fft.rfft(curves, 2 ** (count + self._lags).bit_length())).sum(axis=0))
        return self._products + products[: self._lags], self._pairs + (count - np.arange(self._lags)).clip(min=0)


def _smooth(curves: Array, width: int) -> Array:
    def blur(curve: Array) -> Array:
        return np.convolve(curve, np.hanning(width))[width // 2 :][: len(curve)]

    smooth: Array = np.array([blur(curve) for curve in curves]) / blur(np.ones(curves.shape[1]))
    return smooth
