"""Log-mel spectrograms with a hundred frames a second, as Whisper and Parakeet take them."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seehear.speech.audio import RATE, Floats

FRAMES_PER_SECOND = 100
_WINDOW = 400
_HOP = RATE // FRAMES_PER_SECOND
_WHISPER_RANGE_DECADES = 8.0
_PARAKEET_BANDS = 128
_PARAKEET_FFT = 512
_PREEMPHASIS = 0.97


def compute_whisper_mels(audio: Floats, bands: int, frames: int) -> Floats:
    """Return `(bands, frames)`, filled up with silence."""
    windows = sliding_window_view(np.pad(audio, (_WINDOW // 2, _WINDOW)), _WINDOW)[::_HOP][:frames]
    power = _sum_bands(windows * np.hanning(_WINDOW + 1)[:-1].astype(np.float32), bands)
    decades = np.log10(np.maximum(np.pad(power, ((0, 0), (0, frames - len(windows)))), 1e-10))
    return np.asarray((np.maximum(decades, decades.max() - _WHISPER_RANGE_DECADES) + 4) / 4, np.float32)


def compute_parakeet_mels(audio: Floats) -> Floats:
    """Return `(frames, bands)`, with each band scaled to a mean of 0 and a deviation of 1."""
    emphasised = np.append(audio[:1], audio[1:] - np.float32(_PREEMPHASIS) * audio[:-1])
    windows = sliding_window_view(np.pad(emphasised, _PARAKEET_FFT // 2), _PARAKEET_FFT)[::_HOP][:-1]
    taper = np.pad(np.hanning(_WINDOW), (_PARAKEET_FFT - _WINDOW) // 2).astype(np.float32)
    mels = np.log(_sum_bands(windows * taper, _PARAKEET_BANDS) + 2**-24).T
    return np.ascontiguousarray((mels - mels.mean(axis=0)) / (mels.std(axis=0, ddof=1) + 1e-5), np.float32)


def _sum_bands(windows: Floats, bands: int) -> Floats:
    """Return the power of each band in each window."""
    spectrum = np.fft.rfft(windows)
    power = np.ascontiguousarray((spectrum.real**2 + spectrum.imag**2).T)
    # A band covers few bins. A matrix product would do more work, and wake the threads of NumPy's BLAS.
    return np.stack(
        [
            np.einsum("b,bf->f", weights, power[first : first + len(weights)])
            for first, weights in _build_filters(bands, windows.shape[1])
        ]
    )


@cache
def _build_filters(bands: int, window: int) -> list[tuple[int, Floats]]:
    """Return triangles of equal area on Slaney's scale, which is linear up to 1 kHz and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    bins = np.fft.rfftfreq(window, 1 / RATE)
    filters = []
    for low, centre, high in sliding_window_view(edges, 3):
        triangle = np.interp(bins, [low, centre, high], [0, 2 / (high - low), 0]).astype(np.float32)
        filters.append((int(triangle.astype(bool).argmax()), triangle[triangle > 0]))
    return filters
