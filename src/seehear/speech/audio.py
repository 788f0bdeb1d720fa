"""The form of audio that every speech model takes, its level, and where it is quiet."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seehear.timecode import Span

RATE = 16000
Floats = NDArray[np.float32]
"""As audio: one channel at `RATE`."""
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
"""`map`, or a pool's version of it."""

LEVEL_SECONDS = 0.02
_PAUSE_SECONDS = 0.4
_FLOOR_DECIBELS = -90.0
_SPEECH_DECIBELS = -20.0
_SILENT_PEAK = 3e-4
# A fan or a hiss stays within this ratio of its usual power at every pitch, syllable by syllable.
_STEADY_RATIO = 6.0
_SYLLABLE_FRAMES = 6
_BAND_FRAME = 256
_NARROW_SHARE = 1e-3


def cut(audio: Floats, start: float, end: float) -> Floats:
    return audio[max(round(start * RATE), 0) : max(round(end * RATE), 0)]


def measure_levels(audio: Floats) -> Floats:
    """Return decibels below full scale, one for every `LEVEL_SECONDS`."""
    size = round(LEVEL_SECONDS * RATE)
    frames = audio[: len(audio) // size * size].reshape(-1, size)
    return np.asarray(10 * np.log10(frames.var(axis=1) + 10 ** (_FLOOR_DECIBELS / 10)), np.float32)


def measure_spectra(audio: Floats) -> NDArray[np.float64]:
    """Return the power of every `LEVEL_SECONDS` in bands of 100 Hz, up to 4 kHz."""
    size = round(LEVEL_SECONDS * RATE)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(audio, size), 2 * size)[size // 2 :: size]
    power = np.abs(np.fft.rfft(frames * np.hanning(2 * size))[:, 4:164]) ** 2
    return np.asarray(power.reshape(len(frames), -1, 4).sum(axis=2) + 1e-9)


def is_silent(audio: Floats) -> bool:
    return bool(np.abs(audio).max(initial=0) < _SILENT_PEAK)


def is_steady(audio: Floats, start: float = 0.0) -> bool:
    """Return whether nothing from `start` on stands out from the background, so that nobody can be speaking."""
    if is_silent(audio[round(start * RATE) :]) or len(audio) < _SYLLABLE_FRAMES * LEVEL_SECONDS * RATE:
        return True
    spectra = measure_spectra(audio)
    syllables = spectra[len(spectra) % _SYLLABLE_FRAMES :].reshape(-1, _SYLLABLE_FRAMES, spectra.shape[1]).mean(axis=1)
    new = syllables[int(start / LEVEL_SECONDS / _SYLLABLE_FRAMES) :]
    return bool((new <= _STEADY_RATIO * np.percentile(syllables, 30, axis=0)).all())


def normalize_level(audio: Floats) -> Floats:
    """Bring the loud parts to the level of close speech. Spectrograms have a floor that hides quiet talk."""
    levels = measure_levels(audio)
    gain = _SPEECH_DECIBELS - float(np.percentile(levels, 95)) if len(levels) else 0.0
    return audio * np.float32(10 ** (gain / 20))


def is_narrow_band(audio: Floats) -> bool:
    """Return whether `audio` has next to nothing above the 4 kHz at which a phone line ends."""
    frames = audio[: len(audio) // _BAND_FRAME * _BAND_FRAME].reshape(-1, _BAND_FRAME)
    power = np.square(np.abs(np.fft.rfft(frames * np.hanning(_BAND_FRAME).astype(np.float32)))).sum(axis=0)
    hertz = np.fft.rfftfreq(_BAND_FRAME, 1 / RATE)
    return bool(
        power[(hertz > 4600) & (hertz < 7000)].sum() < _NARROW_SHARE * power[(hertz > 1000) & (hertz < 3400)].sum()
    )


def find_pause(audio: Floats, start: float, end: float) -> float:
    """Return the best time between `start` and `end` to cut speech: the middle of its longest, deepest pause."""
    width = round(_PAUSE_SECONDS / LEVEL_SECONDS)
    levels = measure_levels(cut(audio, start, end))
    if len(levels) <= width:
        return (start + end) / 2
    window = np.hanning(width + 2)[1:-1]
    smoothed = np.convolve(levels, window / window.sum(), "valid")
    # Among equally quiet moments, the most central wins.
    smoothed += np.abs(np.linspace(-0.5, 0.5, len(smoothed)))
    return start + (int(smoothed.argmin()) + width / 2) * LEVEL_SECONDS


def split_at_pauses(audio: Floats, span: Span, max_seconds: float) -> list[Span]:
    """Cut `span` into few parts of similar length, none longer than `max_seconds`."""
    if span.seconds <= max_seconds:
        return [span]
    even = span.seconds / np.ceil(span.seconds / max_seconds)
    pause = find_pause(audio, span.start + 0.7 * even, span.start + min(1.3 * even, max_seconds))
    return [Span(span.start, float(pause)), *split_at_pauses(audio, Span(float(pause), span.end), max_seconds)]
