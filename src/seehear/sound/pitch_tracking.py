"""The fundamental frequency of each window: YIN's candidates, and the smoothest path through them."""

from dataclasses import dataclass

import numpy as np

from seehear.sound.evidence import ParameterSet
from seehear.sound.mono import MONO_RATE, Mono
from seehear.sound.stream import (
    Array,
    AudioFeed,
    Framer,
    StreamingFilter,
    compute_power,
    compute_spectra,
    find_vertex,
    split_batches,
)

LOWEST_HZ = 60
HIGHEST_HZ = 1000
HOP_SECONDS = 0.01

_WINDOW = 720
_HOP = 160
_FFT = 1024
# A note on the edge of the range must not be lost to rounding.
_MARGIN = 1.02
_LONGEST_LAG = int(_MARGIN * MONO_RATE / LOWEST_HZ) + 2
_CANDIDATES = 4
_PASS_BAND_HZ = 50, 1500
_SILENT_POWER = 1e-9

# Costs on the path, in the units of aperiodicity: 0 for a perfect repeat and 1 for none.
_UNVOICED_COST = 0.4
_VOICING_CHANGE_COST = 0.5
_JUMP_COST_PER_OCTAVE = 1.0
_LOWER_OCTAVE_COST = 0.02
_QUIET_FROM_DB = 30
_QUIET_COST_PER_DB = 0.02

PARAMETERS = ParameterSet(
    "pitch_tracker",
    {"range_hz": [LOWEST_HZ, HIGHEST_HZ], "window_seconds": _WINDOW / MONO_RATE, "hop_seconds": HOP_SECONDS},
)


@dataclass(frozen=True)
class PitchTrack:
    """Windows from number `first` on. In `hz` and `candidates`, 0 stands for no pitch."""

    first: int
    hz: Array
    candidates: Array
    confidences: Array


def _band_pass(hz: Array) -> Array:
    """Return a band's response, with second-order Butterworth edges.

    Rumble hides the period, and high partials make its dip too narrow to place.
    """
    low, high = (1j * hz / edge for edge in _PASS_BAND_HZ)
    response: Array = low**2 / ((low**2 + 2**0.5 * low + 1) * (high**2 + 2**0.5 * high + 1))
    return response


class PitchTracker:
    def __init__(self, audio: AudioFeed) -> None:
        self._audio = audio
        self._filter = StreamingFilter(_band_pass, MONO_RATE, memory=1000)
        self._framer = Framer(_WINDOW, _HOP, lead=_WINDOW // 2)
        self._last_octaves = np.zeros(_CANDIDATES)
        self._last_costs = np.append(np.full(_CANDIDATES, np.inf), 0)

    def process(self) -> PitchTrack:
        first = self._framer.count
        ended = self._audio.ended
        filtered = self._filter.apply(self._audio.share_stage(Mono), last=ended)
        frames = self._framer.cut(filtered, _WINDOW // 2 - 1 if ended else 0)
        if not len(frames):
            return PitchTrack(first, np.zeros(0), *np.zeros((2, 0, _CANDIDATES)))
        parts = [_compute_difference(frames[rows]) for rows in split_batches(len(frames), _FFT)]
        difference, powers = (np.concatenate(column) for column in zip(*parts, strict=True))
        hz, aperiodicity, costs = _list_candidates(difference)
        below_loudest = 10 * np.log10((powers.max() + _SILENT_POWER) / (powers + _SILENT_POWER))
        costs += _QUIET_COST_PER_DB * (below_loudest - _QUIET_FROM_DB).clip(min=0)[:, None]
        costs[powers < _SILENT_POWER] = np.inf
        path = self._find_cheapest_path(np.log2(hz), costs)
        # Tones above the range are followed too, or else their subharmonics would pass for pitches.
        hz = np.where((hz <= HIGHEST_HZ * _MARGIN) & np.isfinite(costs), hz, 0)
        chosen = np.pad(hz, [(0, 0), (0, 1)])[np.arange(len(path)), path]
        return PitchTrack(first, chosen, hz, (1 - aperiodicity).clip(0, 1))

    def _find_cheapest_path(self, octaves: Array, costs: Array) -> Array:
        """Return Viterbi's path through one block, going on from the last. State `_CANDIDATES` is unvoiced."""
        previous = np.vstack([self._last_octaves, octaves[:-1]])
        steps = np.full((len(costs), _CANDIDATES + 1, _CANDIDATES + 1), _VOICING_CHANGE_COST)
        steps[:, :-1, :-1] = _JUMP_COST_PER_OCTAVE * np.abs(octaves[:, :, None] - previous[:, None, :])
        steps[:, -1, -1] = 0
        steps += np.pad(costs, [(0, 0), (0, 1)], constant_values=_UNVOICED_COST)[:, :, None]
        totals = self._last_costs
        for step in steps:
            step += totals
            totals = np.minimum.reduce(step, axis=1)
        self._last_octaves = octaves[-1]
        self._last_costs = totals - totals.min()
        path = [int(totals.argmin())]
        for origins in steps[:0:-1].argmin(axis=2).tolist():
            path.append(origins[path[-1]])
        return np.array(path[::-1])


def _compute_difference(frames: Array) -> tuple[Array, Array]:
    """Return how unlike itself each frame is at each lag, from 0 for the same to 2 for the opposite; and its power."""
    padded = np.zeros((len(frames), _FFT), np.float32)
    padded[:, :_WINDOW] = frames
    spectra = compute_power(compute_spectra(padded)).astype(np.complex64)
    products = np.fft.irfft(spectra, norm="ortho")[:, : _LONGEST_LAG + 1] * _FFT**0.5
    # At each lag, one more sample at either end has no partner.
    unpaired = np.square(frames[:, :_LONGEST_LAG]) + np.square(frames[:, : -_LONGEST_LAG - 1 : -1])
    energies = 2 * products[:, :1] - np.pad(unpaired.cumsum(axis=1), [(0, 0), (1, 0)])
    return 1 - 2 * products / np.maximum(energies, 1e-4 * products[:, :1] + 1e-20), products[:, 0] / _WINDOW


def _list_candidates(difference: Array) -> tuple[Array, Array, Array]:
    """Return the frequency, the aperiodicity and the cost of each frame's best dips. A missing one costs infinity."""
    inner = difference[:, 1:-1]
    rows, lags = np.nonzero((inner < difference[:, :-2]) & (inner <= difference[:, 2:]))
    lags = lags + 1
    offsets, depths = find_vertex(difference[rows, lags - 1], difference[rows, lags], difference[rows, lags + 1])
    # YIN's division by the running mean keeps slow sound from looking periodic at short lags.
    means = difference.cumsum(axis=1)[rows, lags] / lags
    periods = np.ones_like(difference)
    aperiodicity = np.full_like(difference, np.inf)
    periods[rows, lags] = np.maximum(lags + offsets, 1)
    aperiodicity[rows, lags] = depths.clip(min=0) / means.clip(1e-6, 1)
    costs = aperiodicity + _LOWER_OCTAVE_COST * np.log2(periods * HIGHEST_HZ / MONO_RATE)
    best = np.argpartition(costs, _CANDIDATES, axis=1)[:, :_CANDIDATES]
    periods, aperiodicity, costs = (np.take_along_axis(table, best, 1) for table in (periods, aperiodicity, costs))
    return MONO_RATE / periods.astype(np.float64), aperiodicity, costs
