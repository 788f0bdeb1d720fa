"""Tempo, from the autocorrelation of the onset curve."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seehear.sound.evidence import FeatureEvidence, round_plain
from seehear.sound.onsets import OnsetDetector, describe_rhythm_stft
from seehear.sound.spectrum import choose_time_resolution
from seehear.sound.stream import Array, AudioFeed, compute_power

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

_FEWEST_ONSETS = 4
# Speech and random clicks stay under about 4.5 standard deviations.
_LEAST_SIGNIFICANCE = 5.5
# Listeners tap near this tempo when the music leaves them a choice.
_PREFERRED_BPM = 110
_PREFERENCE_OCTAVES = 0.8
_BARE_PULSE_LEAD = 1.25
_CANDIDATES = 5
_SAME_TEMPO = 0.03
_RELATIONS = {"half": 1 / 2, "double": 2, "third": 1 / 3, "triple": 3, "two thirds": 2 / 3, "three halves": 3 / 2}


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


class Tempo:
    def __init__(self, audio: AudioFeed) -> None:
        self._audio = audio
        self._repetition = Repetition(audio.rate / choose_time_resolution(audio).hop)
        self._onsets = 0

    def add(self) -> None:
        novelty = self._audio.share_stage(OnsetDetector)
        self._onsets += len(novelty.onsets)
        self._repetition.add(novelty.rises)

    def report(self, limit: int) -> FeatureEvidence:
        candidates = _list_candidates(self._repetition.pulse()) if self._onsets >= _FEWEST_ONSETS else []
        return FeatureEvidence(
            "onset-autocorrelation-v1",
            {"candidates": candidates, "remark": "" if candidates else "no tempo: the audio has no regular beat"},
            {"score": "against the best", "regularity": "how well the onsets repeat at this tempo, 0-1"},
            {"range_bpm": list(RANGE_BPM)},
            describe_rhythm_stft(self._audio),
        )


def _score_tempos(pulse: Pulse, bpms: Array) -> Array:
    """Score each tempo by its regularity and its pulsation.

    Three or five fast notes repeat as well as four do. Only the beat, its halves and its quarters also pulsate.
    """
    pulsation = sum(pulse.pulsation(division * bpms) for division in (1, 2, 4))
    preference = np.exp(-0.5 * np.square(np.log2(bpms / _PREFERRED_BPM) / _PREFERENCE_OCTAVES))
    scores: Array = pulse.regularity(bpms).clip(min=0) * pulsation * preference
    return scores


def _list_candidates(pulse: Pulse) -> list[dict[str, Any]]:
    bpms = pulse.peaks()
    if not len(bpms) or pulse.significance(bpms).max() < _LEAST_SIGNIFICANCE:
        return []
    scores = _score_tempos(pulse, bpms)
    # A metronome leaves no choice, however fast or slow it is.
    bare = np.flatnonzero(pulse.is_bare(bpms))
    best = bpms[bare[-1] if len(bare) else scores.argmax()]
    top_score = scores.max() * (_BARE_PULSE_LEAD if len(bare) else 1)
    chosen = [best]
    for bpm in [best / 2, best * 2, *bpms[np.argsort(-scores)]]:
        if RANGE_BPM[0] <= round(bpm) <= RANGE_BPM[1] and all(abs(bpm / other - 1) > _SAME_TEMPO for other in chosen):
            chosen.append(bpm)
    bpms = np.array(chosen[:_CANDIDATES])
    shares = np.append(1, _score_tempos(pulse, bpms[1:]) / top_score).clip(max=1)
    regularities = pulse.regularity(bpms).clip(0, 1)
    return [
        {
            "bpm": round_plain(bpms[n], 1),
            "score": round_plain(shares[n], 2),
            "regularity": round_plain(regularities[n], 2),
        }
        | _name_relation(bpms[n] / best)
        for n in np.argsort(-shares, kind="stable")
    ]


def _name_relation(ratio: float) -> dict[str, str]:
    return next(({"relation": name} for name, exact in _RELATIONS.items() if abs(ratio / exact - 1) < _SAME_TEMPO), {})
