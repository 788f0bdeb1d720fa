"""When each voice is heard, from pyannote's segmentation model or, without it, from loudness."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from seehear.speech.audio import LEVEL_SECONDS, RATE, Floats, Mapper, levels
from seehear.speech.onnx import open_session

Activity = NDArray[np.bool_]
"""`(tracks, frames)`. A track is one voice for as long as it could be followed; a speaker may have several."""

_FRAME_SAMPLES = 270
FRAME_SECONDS = _FRAME_SAMPLES / RATE
# A frame sees 991 samples. This much padding on each side centres it on its own 270.
_MARGIN_SAMPLES = 361
_WINDOW_FRAMES = 589
_MIN_OVERLAP_FRAMES = 90
_MIN_LINK_FRAMES = 12
_BATCH = 4
# The model's seven classes are the sets of at most two of three voices.
_VOICES_OF_CLASS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)
_SPEECH_ODDS = 0.5
_SECOND_VOICE_ODDS = 0.5


class Segmenter:
    def __init__(self, path: Path, threads: int = 1) -> None:
        self._session = open_session(path, threads)
        self._input = self._session.get_inputs()[0].name

    def activity(self, sound: Floats, run: Mapper = map) -> Activity:
        frames = max(-(-len(sound) // _FRAME_SAMPLES), _WINDOW_FRAMES)
        padded = np.pad(sound, (_MARGIN_SAMPLES, frames * _FRAME_SAMPLES - len(sound) + _MARGIN_SAMPLES))
        count = 1 + -(-(frames - _WINDOW_FRAMES) // (_WINDOW_FRAMES - _MIN_OVERLAP_FRAMES))
        starts = np.linspace(0, frames - _WINDOW_FRAMES, count).round().astype(int).tolist()
        size = _WINDOW_FRAMES * _FRAME_SAMPLES + 2 * _MARGIN_SAMPLES
        windows = np.stack([padded[start * _FRAME_SAMPLES :][:size] for start in starts])
        batches = run(self._classes, np.array_split(windows, -(-count // _BATCH)))
        classes = [window for batch in batches for window in batch]
        return _stitched(classes, starts, frames)[:, : len(sound) // _FRAME_SAMPLES]

    def _classes(self, windows: Floats) -> Floats:
        return np.asarray(np.exp(self._session.run(None, {self._input: windows[:, None]})[0]))


def _stitched(windows: list[Floats], starts: list[int], frames: int) -> Activity:
    """The model numbers voices anew in each window. Those that speak together where two overlap are one track."""
    tracks = np.zeros((3 * len(windows), frames), np.float32)
    speech, overlap, weight = np.zeros((3, frames), np.float32)
    fade = np.minimum(np.arange(1, _WINDOW_FRAMES + 1), np.arange(_WINDOW_FRAMES, 0, -1))
    for number, (classes, start) in enumerate(zip(windows, starts, strict=True)):
        here = slice(start, start + _WINDOW_FRAMES)
        voices = np.einsum("fc,cv->vf", classes, _VOICES_OF_CLASS)
        known = tracks[:, here] > weight[here] / 2
        together = (known[:, None] & (voices > 0.5)).sum(axis=2)
        rows = [3 * number, 3 * number + 1, 3 * number + 2]
        while together.max() >= _MIN_LINK_FRAMES:
            row, voice = divmod(int(together.argmax()), 3)
            rows[voice] = row
            together[row] = together[:, voice] = 0
        tracks[rows, here] += voices * fade
        speech[here] += (1 - classes[:, 0]) * fade
        overlap[here] += classes[:, 4:].sum(axis=1) * fade
        weight[here] += fade
    talking = (speech > _SPEECH_ODDS * weight).astype(int) + (overlap > _SECOND_VOICE_ODDS * weight)
    rank = (-tracks).argsort(axis=0).argsort(axis=0)
    return np.asarray(rank < talking)


def activity_by_loudness(sound: Floats) -> Activity:
    """One track of whatever stands out from the background. Recognition must then tell speech from noise."""
    loudness = levels(sound)
    frames = np.arange(len(sound) // _FRAME_SAMPLES) * FRAME_SECONDS
    if not len(loudness):
        return np.zeros((1, len(frames)), bool)
    floor, peak = np.percentile(loudness, [5, 98])
    loud = loudness > max(floor + max((peak - floor) / 4, 4), -70)
    return np.asarray(loud[None, np.minimum((frames / LEVEL_SECONDS).astype(int), len(loud) - 1)])
