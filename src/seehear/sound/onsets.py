"""Where sounds begin: peaks in the rise of a log spectrum, after Böck and Widmer's SuperFlux."""

import math
from dataclasses import dataclass

import numpy as np

from seehear.sound.evidence import FeatureEvidence, ParameterSet, describe_omission, round_plain
from seehear.sound.spectrum import Stft, build_triangular_bands, choose_time_resolution
from seehear.sound.stream import Array, AudioFeed, Framer, find_vertex
from seehear.sound.summaries import Best

_RANGE_HZ = 30, 16000
_BANDS_PER_OCTAVE = 24
_REGISTER_EDGES_HZ = 200, 800, 3200
_LAG = 2
# Levels are taken against the loudest band of late, so that the gain of a recording does not matter.
_DEPTH_DB = 55
_FORGETTING_DB_PER_SECOND = 1.0
_QUIETEST_AMPLITUDE = 1e-5

# These count frames of 10 ms.
_CONTEXT = 20
_PEAK_REACH = 3
_RELEASE_REACH = 4
# The rise is steepest while the audio is still entering the window.
_EARLY_BY_SECONDS = 0.008
# Noise always rises somewhere, and the mean of its rises wavers less the more bands there are.
_ABOVE_BACKGROUND = 2.2
_LEAST_RISE_DB = 2.8


@dataclass(frozen=True)
class Novelty:
    """Each frame's mean rise in dB, split as `(registers, frames)`, and the onsets as rows of time and strength."""

    rises: Array
    onsets: Array


def describe_rhythm_stft(audio: AudioFeed) -> ParameterSet:
    return choose_time_resolution(audio).describe("transient_spectrum", audio.rate)


class OnsetDetector:
    def __init__(self, audio: AudioFeed) -> None:
        self._audio = audio
        self._resolution = choose_time_resolution(audio)
        frequencies = self._resolution.frequencies(audio.rate)
        steps = np.arange(_BANDS_PER_OCTAVE * math.log2(_RANGE_HZ[1] / _RANGE_HZ[0]))
        places = np.rint(_RANGE_HZ[0] * 2 ** (steps / _BANDS_PER_OCTAVE) / frequencies[1])
        edges = frequencies[np.unique(places.clip(0, len(frequencies) - 1).astype(np.intp))]
        self._bands = build_triangular_bands(edges, frequencies[frequencies <= edges[-1]])
        registers = np.searchsorted(_REGISTER_EDGES_HZ, edges[1:-1])
        self._registers = np.eye(len(_REGISTER_EDGES_HZ) + 1, dtype=np.float32)[registers] / len(registers)
        self._recent = np.zeros((_LAG, len(registers)), np.float32)
        self._loudest = 0.0
        self._framer = Framer(2 * _CONTEXT + 1, 1, lead=_CONTEXT)

    def process(self) -> Novelty:
        audio = self._audio
        spectra = audio.share_stage(Stft, self._resolution)
        # The cut at the end of the range splashes across the spectrum like a click.
        whole = spectra.centres + self._resolution.size // 2 <= audio.count
        power = spectra.mean[whole, : len(self._bands)]
        centres = spectra.centres[whole]
        rises = self._measure_rises(np.sqrt(power) @ self._bands)
        curves = np.stack([rises.sum(axis=0), power.sum(axis=1), centres / audio.rate])
        return Novelty(rises, self._pick_peaks(*self._framer.cut(curves, _CONTEXT if audio.ended else 0)))

    def _measure_rises(self, amplitudes: Array) -> Array:
        seconds = self._audio.samples.shape[1] / self._audio.rate
        faded = self._loudest * 10 ** (-_FORGETTING_DB_PER_SECOND * seconds / 20)
        self._loudest = max(faded, float(amplitudes.max(initial=0)))
        joined = np.concatenate([self._recent, amplitudes])
        self._recent = joined[-_LAG:]
        levels = 20 * np.log10(joined + max(self._loudest * 10 ** (-_DEPTH_DB / 20), _QUIETEST_AMPLITUDE))
        # Comparing with the neighbouring bands too keeps vibrato from counting.
        before = np.pad(levels[:-_LAG], [(0, 0), (1, 1)], "edge")
        before = np.maximum(np.maximum(before[:, :-2], before[:, 2:]), before[:, 1:-1])
        rises: Array = ((levels[_LAG:] - before).clip(min=0) @ self._registers).T
        return rises

    def _pick_peaks(self, rises: Array, powers: Array, times: Array) -> Array:
        """Return the onsets among some frames. Each row holds the frames around one of them."""
        at = _CONTEXT
        earlier = rises[:, at - _PEAK_REACH : at]
        later = rises[:, at + 1 : at + _PEAK_REACH + 1]
        highest = (rises[:, at] > earlier.max(axis=1)) & (rises[:, at] >= later.max(axis=1))
        rises = rises[highest]
        powers = powers[highest]
        times = times[highest, at]
        background = np.maximum(np.median(rises[:, :at], axis=1), np.median(rises[:, at + 1 :], axis=1))
        clear = rises[:, at] > _ABOVE_BACKGROUND * background + _LEAST_RISE_DB / math.sqrt(len(self._registers))
        # A sound that is cut off splashes too, but leaves nothing behind.
        before = powers[:, at - _RELEASE_REACH]
        released = (powers[:, at + _RELEASE_REACH] < 0.05 * before) & (powers[:, at : at + 3].max(axis=1) < before)
        offsets, _ = find_vertex(rises[:, at - 1], rises[:, at], rises[:, at + 1])
        times = times + offsets * self._resolution.hop / self._audio.rate + _EARLY_BY_SECONDS
        # A range that starts in mid-sound rises out of nothing.
        at_cut = (times < self._resolution.size / self._audio.rate / 2) & (self._audio.start > 0)
        onsets: Array = np.column_stack([self._audio.start + times.clip(min=0), rises[:, at]])
        return np.asarray(onsets[clear & ~released & ~at_cut])


class Onsets:
    def __init__(self, audio: AudioFeed) -> None:
        self._audio = audio
        self._onsets = Best(2)

    def add(self) -> None:
        onsets = self._audio.share_stage(OnsetDetector).onsets
        self._onsets.add(onsets, onsets[:, 1])

    def report(self, limit: int) -> FeatureEvidence:
        shown = self._onsets.list_by_time(limit)
        total = self._onsets.total
        values = {
            "count": total,
            "per_second": round_plain(total / (self._audio.seconds or 1), 2),
            "onsets": [
                {"time": round_plain(time, 3), "strength": round_plain(rise, 1)} for time, rise in shown.tolist()
            ],
            "remark": describe_omission(len(shown), total, "strongest onsets") if total else "no onsets",
        }
        units = {"strength": "dB, the mean rise of the bands"}
        return FeatureEvidence("superflux-v1", values, units, {}, describe_rhythm_stft(self._audio))
