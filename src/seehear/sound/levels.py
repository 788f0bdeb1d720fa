"""How loud each channel is, after ITU-R BS.1770 and EBU R128 too, and whether it clips."""

import math
from contextlib import suppress
from typing import Any

import av
import numpy as np

from seehear.sound.evidence import FeatureEvidence, round_plain, to_decibels
from seehear.sound.stream import Array, AudioFeed, Framer

_ABSOLUTE_GATE = -70.0
# At lower rates the filter's weighting strays from the standard's.
_MIN_RATE = 44100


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


class Loudness:
    """FFmpeg's `ebur128` filter, which attaches its figures so far to every tenth of a second."""

    def __init__(self, audio: AudioFeed) -> None:
        self._audio = audio
        self._layout = "+".join(audio.channel_names)
        self._graph = graph = av.filter.Graph()
        source = graph.add_abuffer(sample_rate=audio.rate, format="fltp", layout=self._layout)
        resampler = graph.add("aresample", str(max(audio.rate, _MIN_RATE)))
        graph.link_nodes(source, resampler, graph.add("ebur128", "metadata=1"), graph.add("abuffersink")).configure()
        self._integrated = self._max_momentary = self._max_short_term = _ABSOLUTE_GATE
        self._range = 0.0

    def add(self) -> None:
        if not self._audio.samples.size:
            return
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(self._audio.samples), "fltp", self._layout)
        frame.sample_rate = self._audio.rate
        self._graph.push(frame)
        with suppress(av.BlockingIOError):
            while True:
                figures = self._graph.pull().metadata
                self._integrated = float(figures["lavfi.r128.I"])
                self._range = float(figures["lavfi.r128.LRA"])
                self._max_momentary = max(self._max_momentary, float(figures["lavfi.r128.M"]))
                self._max_short_term = max(self._max_short_term, float(figures["lavfi.r128.S"]))

    def report(self) -> dict[str, float | None]:
        """Return the figures. One is None where the audio is below -70 LUFS, or shorter than its 0.4 or 3 s."""
        return {
            "integrated_lufs": _if_audible(self._integrated),
            "range_lu": round_plain(self._range, 2) if self._max_short_term > _ABSOLUTE_GATE else None,
            "max_momentary_lufs": _if_audible(self._max_momentary),
            "max_short_term_lufs": _if_audible(self._max_short_term),
        }


def _if_audible(lufs: float) -> float | None:
    return round_plain(lufs, 2) if lufs > _ABSOLUTE_GATE else None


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
    """The highest point of each channel's wave, between its samples too. The cut at either end does not ring.

    FFmpeg's filter gives the same figure, in eight times the time.
    """

    def __init__(self, channels: int) -> None:
        self._framer = Framer(_ROW + 2 * _REACH, _ROW)
        self._interpolator = _build_interpolator()
        self.peaks = np.zeros(channels)

    def add(self, samples: Array, magnitudes: Array) -> None:
        self.peaks = np.maximum(self.peaks, magnitudes.max(axis=1, initial=0))
        for channel, rows in enumerate(self._framer.cut(samples)):
            loud = rows[(np.abs(rows) > float(_WORTH_A_LOOK * self.peaks[channel])).any(axis=1)]
            self.peaks[channel] = max(self.peaks[channel], np.abs(loud @ self._interpolator).max(initial=0))
