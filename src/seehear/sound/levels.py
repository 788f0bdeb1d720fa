"""How loud each channel is, and whether it clips."""

import math
from typing import Any

import numpy as np

from seehear.sound.evidence import FeatureEvidence, round_plain, to_decibels
from seehear.sound.loudness import OVERSAMPLING, Loudness, TruePeak
from seehear.sound.stream import AudioFeed


class Levels:
    def __init__(self, audio: AudioFeed) -> None:
        self._audio = audio
        self._sums, self._squares, self._peaks = np.zeros((3, audio.channels))
        self._product = 0.0
        self._clipped = np.zeros(audio.channels, np.int64)
        self._first_clips: dict[int, float] = {}
        self._loudness = Loudness(audio)
        self._true_peak = TruePeak(audio.channels)

    def add(self) -> None:
        samples = self._audio.samples
        magnitudes = np.abs(samples)
        exact = samples.astype(np.float64)
        self._sums += exact.sum(axis=1)
        self._squares += np.einsum("cs,cs->c", exact, exact)
        self._product += np.einsum("s,s->", exact[0], exact[-1])
        peaks = magnitudes.max(axis=1, initial=0)
        self._peaks = np.maximum(self._peaks, peaks)
        for channel in np.flatnonzero(peaks >= self._audio.clip_level).tolist():
            clipped = magnitudes[channel] >= self._audio.clip_level
            self._clipped[channel] += np.count_nonzero(clipped)
            index = self._audio.count - len(clipped) + clipped.argmax()
            self._first_clips.setdefault(channel, self._audio.start + index / self._audio.rate)
        self._loudness.add()
        self._true_peak.add(samples, magnitudes)

    def report(self, limit: int) -> FeatureEvidence:
        loudness = self._loudness.report()
        values: dict[str, Any] = {
            "channels": [self._describe_channel(index) for index in range(self._audio.channels)],
            "loudness": loudness,
            "true_peak_dbtp": to_decibels(self._true_peak.peaks.max() ** 2),
        }
        if self._audio.channels == 2 and self._squares.all():
            values["stereo_correlation"] = round_plain(self._product / math.sqrt(self._squares.prod()), 3)
        if not self._peaks.all():
            values["remark"] = "A null level is digital silence."
        elif loudness["integrated_lufs"] is None:
            values["remark"] = "Loudness needs 0.4 s of audio above -70 LUFS."
        return FeatureEvidence(
            "signal-levels-v1",
            values,
            {"dbfs": "a full-scale sine has peak 0 and RMS -3.01", "dc_offset": "share of full scale"},
            {"clip_threshold": round(self._audio.clip_level, 4), "loudness": "EBU R128", "oversampling": OVERSAMPLING},
        )

    def _describe_channel(self, index: int) -> dict[str, Any]:
        count = max(self._audio.count, 1)
        first_clip = self._first_clips.get(index)
        return {
            "name": self._audio.channel_names[index],
            "rms_dbfs": to_decibels(self._squares[index] / count),
            "peak_dbfs": to_decibels(self._peaks[index] ** 2),
            "true_peak_dbtp": to_decibels(self._true_peak.peaks[index] ** 2),
            "dc_offset": round_plain(self._sums[index] / count, 6),
            "clipped_samples": int(self._clipped[index]),
        } | ({} if first_clip is None else {"first_clip_time": round_plain(first_clip, 3)})
