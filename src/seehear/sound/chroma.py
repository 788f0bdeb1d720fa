"""Pitch classes and key."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seehear.sound.evidence import PITCH_CLASSES, FeatureEvidence, hz_to_midi, round_plain
from seehear.sound.frequencies import describe_tonal_stft
from seehear.sound.spectrum import Stft, choose_frequency_resolution
from seehear.sound.stream import Array, AudioFeed, find_vertex

_RANGE_HZ = 40, 5000
_STEPS_PER_SEMITONE = 20
_SURROUNDING_BINS = 16
# Noise seldom rises this far above the mean level of the bins around it.
_PROMINENCE_DB = 14
_FRAME_RANGE_DB = 50
_LEAST_TONAL_SHARE = 0.04
_KEYS_SHOWN = 5
# Partials above this are mostly overtones, which lean towards the fifth.
_OVERTONES_FROM_HZ = 1000

# How well each degree fits a key: the mean of Krumhansl and Kessler's (1982) and Temperley's (1999) profiles.
_PROFILES = {
    "major": (5.68, 2.12, 3.49, 2.17, 4.44, 4.05, 2.26, 4.85, 2.20, 3.58, 1.90, 3.44),
    "minor": (5.67, 2.34, 3.51, 4.94, 2.30, 3.77, 2.27, 4.63, 3.74, 2.35, 2.42, 3.59),
}


class Chroma:
    """The meter of pitch classes.

    Only peaks count, each at its refined frequency, so drums and noise add little and tuning can be measured.
    """

    def __init__(self, audio: AudioFeed) -> None:
        self._audio = audio
        self._resolution = choose_frequency_resolution(audio)
        self._bin_hz = audio.rate / self._resolution.size
        self._steps = np.zeros(12 * _STEPS_PER_SEMITONE)
        self._tonal_amplitude = self._amplitude = 0.0

    def add(self) -> None:
        power = self._audio.share_stage(Stft, self._resolution).mean[:, : int(_RANGE_HZ[1] / self._bin_hz) + 3]
        levels = 10 * np.log10(power + 1e-30)
        frames, bins = _find_prominent_peaks(levels)
        offsets, heights = find_vertex(levels[frames, bins - 1], levels[frames, bins], levels[frames, bins + 1])
        hz = (bins + offsets) * self._bin_hz
        amplitudes = np.where((hz >= _RANGE_HZ[0]) & (hz <= _RANGE_HZ[1]), 10 ** (heights / 20), 0)
        places = np.rint(hz_to_midi(hz) * _STEPS_PER_SEMITONE).astype(np.intp) % len(self._steps)
        self._steps += np.bincount(places, amplitudes / np.hypot(1, hz / _OVERTONES_FROM_HZ), len(self._steps))
        self._tonal_amplitude += np.sqrt(np.bincount(frames, np.square(amplitudes))).sum()
        self._amplitude += float(np.sqrt(self._audio.share_stage(Stft, self._resolution).mean.sum(axis=1)).sum())

    def report(self, limit: int) -> FeatureEvidence:
        semitones = np.arange(len(self._steps)) / _STEPS_PER_SEMITONE
        tuning = np.angle(self._steps @ np.exp(2j * np.pi * semitones)) / (2 * np.pi)
        classes = np.bincount(np.rint(semitones - tuning).astype(np.intp) % 12, self._steps, 12)
        tonal = classes.any() and self._tonal_amplitude > _LEAST_TONAL_SHARE * self._amplitude
        shares = classes / (classes.sum() or 1)
        values: dict[str, Any] = {
            "pitch_classes": {name: round_plain(share, 3) for name, share in zip(PITCH_CLASSES, shares, strict=True)},
            "tuning_cents": round(100 * tuning) if tonal else None,
            "keys": _rank_keys(shares) if tonal else [],
        }
        if not tonal:
            values["remark"] = "no key: the audio holds no steady tones"
        elif np.count_nonzero(shares > shares.max() / 5) < 4:
            values["remark"] = "Too few pitch classes sound to settle a key."
        return FeatureEvidence(
            "chroma-key-v1",
            values,
            {"pitch_classes": "shares", "score": "correlation with the key's profile, -1 to 1"},
            {"range_hz": [_RANGE_HZ[0], min(_RANGE_HZ[1], self._audio.nyquist)]},
            describe_tonal_stft(self._audio),
        )


def _find_prominent_peaks(levels: Array) -> tuple[Array, Array]:
    inner = levels[:, 1:-1]
    audible = inner > levels.max(axis=1, keepdims=True) - _FRAME_RANGE_DB
    frames, bins = np.nonzero((inner > levels[:, :-2]) & (inner >= levels[:, 2:]) & audible)
    padded = np.pad(levels, [(0, 0), (_SURROUNDING_BINS, _SURROUNDING_BINS)], "reflect")
    around = sliding_window_view(padded, 2 * _SURROUNDING_BINS + 1, axis=1)[frames, bins + 1]
    prominent = inner[frames, bins] > around.mean(axis=1) + _PROMINENCE_DB
    return frames[prominent], bins[prominent] + 1


def _rank_keys(shares: Array) -> list[dict[str, Any]]:
    def standard(values: Array) -> Array:
        centred: Array = values - values.mean()
        return centred / (float(np.linalg.norm(centred)) or 1)

    scores = {
        (name, mode): float(standard(shares) @ standard(np.roll(profile, tonic)))
        for mode, profile in _PROFILES.items()
        for tonic, name in enumerate(PITCH_CLASSES)
    }
    ranked = sorted(scores, key=lambda key: -scores[key])[:_KEYS_SHOWN]
    return [{"key": name, "mode": mode, "score": round_plain(scores[name, mode], 3)} for name, mode in ranked]
