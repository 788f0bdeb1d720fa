"""The short-time spectrum. One resolution serves the features about frequency, and one those about time."""

import math
from dataclasses import dataclass

import numpy as np

from seehear.sound.evidence import ParameterSet
from seehear.sound.stream import Array, AudioFeed, Framer, compute_power, compute_spectra, split_batches

_SMALLEST_SIZE = 16


@dataclass(frozen=True)
class Resolution:
    size: int
    hop: int

    def frequencies(self, rate: int) -> Array:
        return np.fft.rfftfreq(self.size, 1 / rate)

    def describe(self, name: str, rate: int) -> ParameterSet:
        return ParameterSet(
            name, {"window": "hann", "fft_size": self.size, "hop": self.hop, "bin_hz": round(rate / self.size, 2)}
        )


def _choose_size(samples: float) -> int:
    return max(1 << round(math.log2(max(samples, 1))), _SMALLEST_SIZE)


def choose_frequency_resolution(audio: AudioFeed) -> Resolution:
    """Choose bins of about 3 Hz, which part the semitones of the bass. Too long a window would invent peaks."""
    size = min(_choose_size(0.35 * audio.rate), _choose_size(audio.expected_count / math.sqrt(2)))
    return Resolution(size, size // 4)


def choose_time_resolution(audio: AudioFeed) -> Resolution:
    """Choose about 45 ms every 10 ms: FFT 2048 at 44.1 and 48 kHz."""
    return Resolution(_choose_size(0.045 * audio.rate), max(round(audio.rate / 100), 1))


@dataclass(frozen=True)
class Spectra:
    """Power as `(channels, frames, bins)`, scaled so that a frame's bins add up to its mean square."""

    power: Array
    mean: Array
    """The channels' mean power. Unlike a mix, it does not cancel where they are in opposite phase."""
    centres: Array
    """The sample in the middle of each frame."""


class Stft:
    """The short-time Fourier transform.

    Frames are centred on multiples of the hop, and run over both ends so that every sample weighs the same.
    """

    def __init__(self, audio: AudioFeed, resolution: Resolution) -> None:
        self._audio = audio
        self._size = resolution.size
        self._hop = resolution.hop
        window = np.hanning(self._size + 1)[:-1]
        self._window = (window * math.sqrt(2 / np.square(window).sum())).astype(np.float32)
        self._early = (self._size // 2 - 1) // self._hop
        self._framer = Framer(self._size, self._hop, lead=self._size // 2 + self._early * self._hop)

    def process(self) -> Spectra:
        first = self._framer.count - self._early
        frames = self._framer.cut(self._audio.samples, self._size - 1 if self._audio.ended else 0)
        power = np.empty((*frames.shape[:-1], self._size // 2 + 1), np.float32)
        for channel, own_power in zip(frames, power, strict=True):
            for rows in split_batches(len(channel), self._size):
                own_power[rows] = compute_power(compute_spectra(channel[rows] * self._window))
        # The two outer bins have no mirror image among the negative frequencies.
        power[..., [0, -1]] /= 2
        mean = power[0] if len(power) == 1 else power.mean(axis=0)
        return Spectra(power, mean, (first + np.arange(len(mean))) * self._hop)


def build_triangular_bands(edges: Array, frequencies: Array) -> Array:
    """Return weights as `(bins, bands)` that average the bins around each inner edge.

    No band is narrower than a bin.
    """
    centres = edges[1:-1]
    bin_hz = frequencies[1]
    distance = frequencies[:, None] - centres
    reach = np.where(distance < 0, centres - edges[:-2], edges[2:] - centres).clip(min=bin_hz)
    weights = (1 - np.abs(distance) / reach).clip(min=0)
    return np.asarray(weights / weights.sum(axis=0), np.float32)
