"""Whisper's input: a log-mel spectrogram with a hundred frames a second."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seehear.speech.audio import RATE, Floats

FRAMES_PER_SECOND = 100
_WINDOW, _HOP = 400, RATE // FRAMES_PER_SECOND
_RANGE_DECADES = 8.0


def log_mel(sound: Floats, bands: int, frames: int) -> Floats:
    """`(bands, frames)`, filled up with silence."""
    padded = np.pad(sound, (_WINDOW // 2, _WINDOW))
    windows = sliding_window_view(padded, _WINDOW)[::_HOP][:frames]
    spectrum = np.fft.rfft(windows * np.hanning(_WINDOW + 1)[:-1].astype(np.float32))
    power = np.ascontiguousarray((spectrum.real**2 + spectrum.imag**2).T)
    mel = np.zeros((bands, frames), np.float32)
    # A band covers few bins. A matrix product would do more work, and wake the threads of NumPy's BLAS.
    for band, (first, weights) in enumerate(_filters(bands)):
        mel[band, : len(windows)] = np.einsum("b,bf->f", weights, power[first : first + len(weights)])
    decades = np.log10(np.maximum(mel, 1e-10))
    return np.asarray((np.maximum(decades, decades.max() - _RANGE_DECADES) + 4) / 4, np.float32)


@cache
def _filters(bands: int) -> list[tuple[int, Floats]]:
    """Triangles of equal area on Slaney's scale, which is linear up to 1 kHz (15 mels) and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    bins = np.fft.rfftfreq(_WINDOW, 1 / RATE)
    filters = []
    for low, centre, high in sliding_window_view(edges, 3):
        triangle = np.interp(bins, [low, centre, high], [0, 2 / (high - low), 0]).astype(np.float32)
        filters.append((int(triangle.astype(bool).argmax()), triangle[triangle > 0]))
    return filters
