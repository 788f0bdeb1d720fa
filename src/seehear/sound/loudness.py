"""Loudness and true peak, after ITU-R BS.1770 and EBU R128."""

import math

import numpy as np

from seehear.sound.evidence import round_plain
from seehear.sound.stream import Array, AudioFeed, Framer, StreamingFilter
from seehear.sound.summaries import Histogram

_ABSOLUTE_GATE = -70.0
_STEPS_PER_SECOND = 10
_MOMENTARY_STEPS = 4
_SHORT_TERM_STEPS = 30
_OFFSET = -0.691

# The standard gives K-weighting as two biquads at 48 kHz.
_STANDARD_RATE = 48000
_SHELF = (1.53512485958697, -2.69169618940638, 1.19839281085285), (1.0, -1.69065929318241, 0.73248077421585)
_HIGH_PASS = (1.0, -2.0, 1.0), (1.0, -1.99004745483398, 0.99007225036621)


def _k_weighting(hz: Array) -> Array:
    """Return the same response at any sample rate. It is level from long before 24 kHz."""
    z = np.exp(2j * np.pi * np.minimum(hz / _STANDARD_RATE, 0.5))
    response: Array = np.prod([np.polyval(b, z) / np.polyval(a, z) for b, a in (_SHELF, _HIGH_PASS)], axis=0)
    return response


def _weigh_channel(name: str) -> float:
    return 0.0 if name.startswith("LFE") else 1.41 if name in ("BL", "BC", "BR", "SL", "SR") else 1.0


class _Windows:
    """The loudness of windows that slide by one step."""

    def __init__(self, steps: int) -> None:
        self._framer = Framer(steps, 1)
        self.levels = Histogram(_ABSOLUTE_GATE, 130, 0.01)

    def add(self, step_powers: Array) -> None:
        self.levels.add(_OFFSET + 10 * np.log10(self._framer.cut(step_powers).mean(axis=1) + 1e-20))

    @property
    def audible(self) -> bool:
        return self.levels.count(_ABSOLUTE_GATE) > 0

    def mean_above(self, gate: float) -> float:
        kept = self.levels.values > max(gate, _ABSOLUTE_GATE)
        return 10 * math.log10(np.average(10 ** (self.levels.values[kept] / 10), weights=self.levels.counts[kept]))

    def gate(self, below_mean: float) -> float:
        return max(self.mean_above(_ABSOLUTE_GATE) - below_mean, _ABSOLUTE_GATE)

    def loudest(self) -> float | None:
        return round_plain(self.levels.quantile(1), 2) if self.audible else None


class Loudness:
    def __init__(self, audio: AudioFeed) -> None:
        self._audio = audio
        step = max(round(audio.rate / _STEPS_PER_SECOND), 1)
        self._filter = StreamingFilter(_k_weighting, audio.rate, memory=step // 2 + 1)
        self._steps = Framer(step, step)
        self._weights = np.array([_weigh_channel(name) for name in audio.channel_names]) / step
        self._momentary = _Windows(_MOMENTARY_STEPS)
        self._short_term = _Windows(_SHORT_TERM_STEPS)

    def add(self) -> None:
        steps = self._steps.cut(self._filter.apply(self._audio.samples, last=self._audio.ended))
        powers = self._weights @ np.einsum("csn,csn->cs", steps, steps)
        self._momentary.add(powers)
        self._short_term.add(powers)

    def report(self) -> dict[str, float | None]:
        """Return a figure is None where the audio is below -70 LUFS, or shorter than its window of 0.4 or 3 s."""
        momentary = self._momentary
        short_term = self._short_term
        spread = None
        if short_term.audible:
            low, high = (short_term.levels.quantile(share, short_term.gate(20)) for share in (0.1, 0.95))
            spread = round_plain(high - low, 2)
        return {
            "integrated_lufs": round_plain(momentary.mean_above(momentary.gate(10)), 2) if momentary.audible else None,
            "range_lu": spread,
            "max_momentary_lufs": momentary.loudest(),
            "max_short_term_lufs": short_term.loudest(),
        }


OVERSAMPLING = 4
_ROW = 32
_REACH = 12
# The interpolated wave stays under about twice the samples around it, so quieter rows cannot hold the peak.
_WORTH_A_LOOK = 0.45


def _build_interpolator() -> Array:
    """Return a matrix that gives the points between a row's samples, from the row and `_REACH` more on each side."""
    between = (np.arange(_ROW)[:, None] + np.arange(1, OVERSAMPLING) / OVERSAMPLING).ravel()
    distance = np.arange(-_REACH, _ROW + _REACH)[:, None] - between
    kaiser = np.i0(6 * np.sqrt((1 - np.square(distance / _REACH)).clip(min=0)))
    taps = np.sinc(distance) * kaiser * (np.abs(distance) < _REACH)
    return np.asarray(taps / taps.sum(axis=0), np.float32)


class TruePeak:
    """The highest point of each channel's wave, between its samples too. The cut at either end does not ring."""

    def __init__(self, channels: int) -> None:
        self._framer = Framer(_ROW + 2 * _REACH, _ROW)
        self._build_interpolator = _build_interpolator()
        self.peaks = np.zeros(channels)

    def add(self, samples: Array, magnitudes: Array) -> None:
        self.peaks = np.maximum(self.peaks, magnitudes.max(axis=1, initial=0))
        for channel, rows in enumerate(self._framer.cut(samples)):
            loud = rows[(np.abs(rows) > float(_WORTH_A_LOOK * self.peaks[channel])).any(axis=1)]
            self.peaks[channel] = max(self.peaks[channel], np.abs(loud @ self._build_interpolator).max(initial=0))
