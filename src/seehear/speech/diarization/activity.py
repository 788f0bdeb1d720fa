"""When each voice is heard, from pyannote's segmentation model or, without it, from loudness."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from seehear.models.sessions import open_session
from seehear.speech.audio import LEVEL_SECONDS, RATE, Floats, Mapper, measure_levels

_FRAME_SAMPLES = 270
FRAME_SECONDS = _FRAME_SAMPLES / RATE
# A frame sees 991 samples. This much padding on each side centres it on its own 270.
_MARGIN_SAMPLES = 361
_WINDOW_FRAMES = 589
# Each moment is judged in about four windows, whose errors differ.
_HOP_FRAMES = 148
_MIN_LINK_FRAMES = 12
_BATCH = 2
# The model's seven classes are the sets of at most two of three voices.
_VOICES_OF_CLASS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)
_SPEECH_PROBABILITY = 0.5
# Windows disagree on where a second voice is, so their average understates it.
_OVERLAP_PROBABILITY = 0.3


@dataclass(frozen=True)
class ActivityWindow:
    """The model's view of ten seconds, in which it numbers up to three voices."""

    first_frame: int
    voices: Floats
    """`(3, frames)`: the probability that each is speaking."""
    local_speakers: list[int]
    """The local speaker that each voice belongs to."""


@dataclass(frozen=True)
class VoiceActivity:
    """Who speaks in each frame. A local speaker is one voice for as long as it could be followed."""

    local_speakers: NDArray[np.bool_]
    """`(local_speakers, frames)`."""
    speech: Floats
    """The probability that anyone speaks in each frame."""
    windows: tuple[ActivityWindow, ...] = ()


class Segmenter:
    """pyannote's segmentation model."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        self._session = open_session(path, threads)
        self._input = self._session.get_inputs()[0].name

    def detect_activity(self, audio: Floats, run: Mapper = map) -> VoiceActivity:
        frames = max(-(-len(audio) // _FRAME_SAMPLES), _WINDOW_FRAMES)
        padded = np.pad(audio, (_MARGIN_SAMPLES, frames * _FRAME_SAMPLES - len(audio) + _MARGIN_SAMPLES))
        count = 1 + -(-(frames - _WINDOW_FRAMES) // _HOP_FRAMES)
        starts = np.linspace(0, frames - _WINDOW_FRAMES, count).round().astype(int).tolist()
        size = _WINDOW_FRAMES * _FRAME_SAMPLES + 2 * _MARGIN_SAMPLES

        def classify(batch: list[int]) -> Floats:
            windows = np.stack([padded[start * _FRAME_SAMPLES :][:size] for start in batch])
            return np.asarray(np.exp(self._session.run(None, {self._input: windows[:, None]})[0]))

        batches = run(classify, [starts[first : first + _BATCH] for first in range(0, count, _BATCH)])
        return _stitch([window for batch in batches for window in batch], starts, len(audio) // _FRAME_SAMPLES)


def _stitch(classified: list[Floats], starts: list[int], frames: int) -> VoiceActivity:
    """Average the windows. Voices that speak at the same moments in two of them are one local speaker."""
    local_speakers = np.zeros((3 * len(classified), starts[-1] + _WINDOW_FRAMES), np.float32)
    speech, overlap, weight = np.zeros((3, local_speakers.shape[1]), np.float32)
    fade = np.minimum(np.arange(1, _WINDOW_FRAMES + 1), np.arange(_WINDOW_FRAMES, 0, -1))
    windows = []
    for number, (classes, start) in enumerate(zip(classified, starts, strict=True)):
        here = slice(start, start + _WINDOW_FRAMES)
        voices = np.einsum("fc,cv->vf", classes, _VOICES_OF_CLASS)
        together = np.einsum("tf,vf->tv", local_speakers[:, here] / np.maximum(weight[here], 1), voices)
        rows = [3 * number, 3 * number + 1, 3 * number + 2]
        while together.max() >= _MIN_LINK_FRAMES:
            row, voice = divmod(int(together.argmax()), 3)
            rows[voice] = row
            together[row] = together[:, voice] = 0
        local_speakers[rows, here] += voices * fade
        speech[here] += (1 - classes[:, 0]) * fade
        overlap[here] += classes[:, 4:].sum(axis=1) * fade
        weight[here] += fade
        windows.append(ActivityWindow(start, voices, rows))
    talking = (speech > _SPEECH_PROBABILITY * weight).astype(int) + (overlap > _OVERLAP_PROBABILITY * weight)
    rank = (-local_speakers).argsort(axis=0).argsort(axis=0)
    return VoiceActivity((rank < talking)[:, :frames], (speech / weight)[:frames], tuple(windows))


def detect_activity_by_loudness(audio: Floats) -> VoiceActivity:
    """Take whatever stands out from the background for one voice. Recognition must then tell speech from noise."""
    levels = measure_levels(audio)
    times = np.arange(len(audio) // _FRAME_SAMPLES) * FRAME_SECONDS
    loud = np.zeros(len(times), bool)
    if len(levels):
        floor, peak = np.percentile(levels, [5, 98])
        nearest = np.minimum((times / LEVEL_SECONDS).astype(int), len(levels) - 1)
        loud = levels[nearest] > max(floor + max((peak - floor) / 4, 4), -70)
    return VoiceActivity(loud[None], loud.astype(np.float32))
