"""Where the power lies in the spectrum of the whole range: its peaks, and the share of a band."""

from typing import Any

import numpy as np

from seehear.sound.evidence import (
    FeatureEvidence,
    ParameterSet,
    cents_off,
    hz_to_midi,
    name_note,
    round_plain,
    to_decibels,
)
from seehear.sound.spectrum import Stft, choose_frequency_resolution
from seehear.sound.stream import Array, AudioFeed, find_vertex

_PEAKS = 12
# Further below the strongest peak, there is only rounding noise.
_PEAK_RANGE_DB = 100
_MAIN_LOBE_BINS = 2
_SURROUNDING_BINS = 24
_TONE_PROMINENCE_DB = 10


def describe_tonal_stft(audio: AudioFeed) -> ParameterSet:
    return choose_frequency_resolution(audio).describe("tonal_spectrum", audio.rate)


class _MeanSpectrum:
    def __init__(self, audio: AudioFeed) -> None:
        self._audio = audio
        self._resolution = choose_frequency_resolution(audio)
        self._bin_hz = audio.rate / self._resolution.size
        self._total = np.zeros(self._resolution.size // 2 + 1)

    def add(self) -> None:
        self._total += self._audio.share_stage(Stft, self._resolution).mean.sum(axis=0)

    def _compute_power(self) -> Array:
        """Return bins that add up to the mean square of the audio."""
        return self._total * self._resolution.hop / max(self._audio.count, 1)


class SpectralPeaks(_MeanSpectrum):
    def report(self, limit: int) -> FeatureEvidence:
        power = self._compute_power()
        levels = 10 * np.log10(power + 1e-40)
        bins = 1 + np.flatnonzero((levels[1:-1] > levels[:-2]) & (levels[1:-1] >= levels[2:]))
        offsets, heights = find_vertex(levels[bins - 1], levels[bins], levels[bins + 1])
        ranked = [index for index in np.argsort(-heights)[:_PEAKS] if heights[index] > levels.max() - _PEAK_RANGE_DB]
        peaks = [self._describe_peak(power, levels, bins[index], offsets[index], heights[index]) for index in ranked]
        remark = ""
        if not peaks:
            remark = "no peaks: the audio is silent or its spectrum is smooth"
        elif all(peak["prominence_db"] < _TONE_PROMINENCE_DB for peak in peaks):
            remark = "No peak stands out: this is noise or changing sound, not a steady tone."
        return FeatureEvidence(
            "spectral-peaks-v1",
            {"peaks": peaks, "remark": remark},
            {"prominence_db": "above the median of the bins around", "cents": "from the note, A4 = 440 Hz"},
            {"refinement": "parabola on log power"},
            describe_tonal_stft(self._audio),
        )

    def _describe_peak(self, power: Array, levels: Array, index: int, offset: Array, height: Array) -> dict[str, Any]:
        def within(reach: int) -> slice:
            return slice(max(index - reach, 0), index + reach + 1)

        hz = (index + offset) * self._bin_hz
        midi = float(hz_to_midi(hz))
        return {
            "hz": round_plain(float(hz), 2),
            "rms_dbfs": to_decibels(power[within(_MAIN_LOBE_BINS)].sum()),
            "prominence_db": round(float(height - np.median(levels[within(_SURROUNDING_BINS)]))),
            "note": name_note(midi),
            "cents": cents_off(midi),
        }


class BandEnergy(_MeanSpectrum):
    def __init__(self, audio: AudioFeed, band: tuple[float, float]) -> None:
        super().__init__(audio)
        self._band = band

    def report(self, limit: int) -> FeatureEvidence:
        power = self._compute_power()
        # A bin that an edge of the band runs through counts in part.
        edges = ((np.arange(len(power) + 1) - 0.5) * self._bin_hz).clip(0, self._audio.nyquist)
        inside = float(power @ (np.diff(edges.clip(*self._band)) / np.diff(edges)))
        total = float(power.sum())
        values = {
            "share": round_plain(inside / total, 6) if total else None,
            "band_rms_dbfs": to_decibels(inside),
            "total_rms_dbfs": to_decibels(total),
            "remark": "" if total else "The sound is silent, so no band has a share.",
        }
        return FeatureEvidence(
            "band-energy-v1",
            values,
            {"share": "of all power, 0-1"},
            {"band_hz": list(self._band)},
            describe_tonal_stft(self._audio),
        )
