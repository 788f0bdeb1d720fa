"""The numbers behind the signal image, pooled into columns as the audio passes."""

from dataclasses import dataclass

import numpy as np

from seehear.sound.evidence import FeatureEvidence, round_plain
from seehear.sound.spectrum import Resolution, Stft, choose_time_resolution
from seehear.sound.stream import Array, AudioFeed
from seehear.sound.summaries import pool_into

COLUMNS = 1000
MEL_BANDS = 128


@dataclass(frozen=True)
class Trace:
    """One channel, or all of them as one. Each array has a row per column of the picture."""

    name: str
    lows: Array
    highs: Array
    rms: Array
    power: Array


@dataclass(frozen=True)
class ChartOptions:
    fft_size: int
    range_hz: tuple[float, float]
    separate_channels: bool


class Traces:
    def __init__(self, audio: AudioFeed, view: ChartOptions) -> None:
        self.audio = audio
        self.view = view
        self._columns = min(COLUMNS, audio.expected_count)
        # Every column gets a frame, and every sample lies in one.
        hop = min(choose_time_resolution(audio).hop, view.fft_size // 2, audio.expected_count // self._columns)
        self._resolution = Resolution(view.fft_size, hop)
        self._names = audio.channel_names if view.separate_channels or audio.channels == 1 else ("all channels",)
        self._lows, self._highs = (np.full((self._columns, audio.channels), edge) for edge in (np.inf, -np.inf))
        self._squares = np.zeros((self._columns, audio.channels))
        self._power = np.zeros((len(self._names), self._columns, view.fft_size // 2 + 1), np.float32)
        self._sample_counts, self._frame_counts = np.zeros((2, self._columns))

    def _find_columns(self, samples: Array) -> Array:
        columns: Array = (samples * self._columns // self.audio.expected_count).clip(max=self._columns - 1)
        return columns

    def add(self) -> None:
        audio = self.audio
        samples = audio.samples.T
        places = self._find_columns(np.arange(audio.count - audio.samples.shape[1], audio.count))
        pool_into(self._lows, samples, places, np.minimum)
        pool_into(self._highs, samples, places, np.maximum)
        pool_into(self._squares, np.square(samples), places)
        self._sample_counts += np.bincount(places, minlength=self._columns)
        spectra = audio.share_stage(Stft, self._resolution)
        inside = slice(*np.searchsorted(spectra.centres, [0, audio.count]))
        places = self._find_columns(spectra.centres[inside])
        for total, power in zip(self._power, spectra.power if len(self._names) > 1 else [spectra.mean], strict=True):
            pool_into(total, power[inside], places)
        self._frame_counts += np.bincount(places, minlength=self._columns)

    def collect(self) -> list[Trace]:
        """Return a trace of what has passed so far, for each channel or for all as one."""
        covered = max(int(np.count_nonzero(self._sample_counts)), 1)
        # The frames trail the samples by half a window until the audio ends.
        framed = np.arange(covered).clip(max=max(int(np.count_nonzero(self._frame_counts)) - 1, 0))
        groups = [slice(n, n + 1) for n in range(len(self._names))] if len(self._names) > 1 else [slice(None)]
        return [
            Trace(
                name,
                self._lows[:covered, group].min(axis=1),
                self._highs[:covered, group].max(axis=1),
                np.sqrt(self._squares[:covered, group].mean(axis=1) / self._sample_counts[:covered]),
                power[framed] / self._frame_counts[framed, None].clip(min=1).astype(np.float32),
            )
            for name, group, power in zip(self._names, groups, self._power, strict=True)
        ]

    def report(self, limit: int) -> FeatureEvidence:
        resolution = self._resolution
        view = self.view
        return FeatureEvidence(
            "signal-image-v1",
            {
                "panels": ["waveform", "stft_db", f"mel_{MEL_BANDS}_db"],
                "seconds_per_column": round_plain(self.audio.expected_seconds / self._columns, 6),
            },
            {"x": "seconds", "y": "amplitude or Hz", "colour": "dBFS per FFT bin"},
            {
                **resolution.describe("", self.audio.rate).values,
                "frequency_range_hz": list(view.range_hz),
                "channel_view": "separate" if view.separate_channels else "power_mean",
            },
        )
