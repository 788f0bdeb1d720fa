"""Naming sounds with YAMNet, which knows 521 of AudioSet's classes."""

import math
import zipfile
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seehear.errors import ErrorCode, SeehearError, advise
from seehear.models import EVENTS, ensure_model
from seehear.models.install import install_model
from seehear.models.sessions import open_session
from seehear.settings.folders import cache_dir
from seehear.sound.evidence import FeatureEvidence, describe_omission, round_plain
from seehear.sound.mono import MONO_RATE, Mono
from seehear.sound.stream import Array, AudioFeed, Framer, compute_spectra
from seehear.sound.summaries import Best

_WINDOW = 15600
_HOP = 7680
# The spectra that the model was trained on: 25 ms under a periodic Hann window, every 10 ms.
_HANN = np.hanning(401)[:-1].astype(np.float32)
_FRAME_HOP = 160
_FFT_SIZE = 512
_LABELS_SHOWN = 10
_LEAST_SCORE = 0.01
# An interval opens at the higher score and lasts until the score falls under the lower.
_OPENING_SCORE = 0.4
_CLOSING_SCORE = 0.15
_OPENINGS_PER_WINDOW = 3
_SILENCE = "Silence"
# YAMNet's answer depends on the level, which says little about the source. So it hears three, one of them the true one.
_LEVELS = 3
_LEVEL_STEP_DB = 12
_LOUD_DBFS = -15


class Yamnet:
    """The model, whose TFLite file is fetched and converted to ONNX on first use."""

    def __init__(self) -> None:
        path = ensure_model(EVENTS)
        try:
            with zipfile.ZipFile(path) as archive:
                self.labels = archive.read("yamnet_label_list.txt").decode().splitlines()
        except (zipfile.BadZipFile, KeyError, ValueError):
            raise SeehearError(
                ErrorCode.MODEL_DAMAGED,
                f"{path} is not the YAMNet model." + advise("Delete it, and run `seehear setup install`."),
            ) from None
        self._session = _open_fastest(_convert(path))

    def score(self, windows: Array) -> Array:
        """Return a row of the labels' scores for each row of samples."""
        scores: Array = self._session.run(None, _compute_inputs(windows))[0]
        return scores


def _convert(tflite: Path) -> Path:
    model = replace(EVENTS, local_name="yamnet", own_path=str(tflite), converter="yamnet")
    try:
        return ensure_model(model)
    except OSError:
        # The folder of models may be read-only, as where an administrator has filled it.
        return install_model(model, "off", retry=False, folder=cache_dir() / "models")


@lru_cache(maxsize=1)
def _open_fastest(folder: Path) -> Any:
    """Open the model with signed weights, which take half the time, unless they give other scores on this processor.

    Without VNNI their sums saturate. Cutting them to 7 bits, as for the other models, would change the labels.
    """
    signed, unsigned = (open_session(folder / f"{name}.onnx", threads=1) for name in ("signed", "unsigned"))
    sweeps = _compute_inputs(np.sin(np.arange(2 * _WINDOW, dtype=np.float32) ** 1.5).reshape(2, -1))
    return signed if np.array_equal(signed.run(None, sweeps), unsigned.run(None, sweeps)) else unsigned


def _compute_inputs(windows: Array) -> dict[str, Array]:
    frames = sliding_window_view(windows.clip(-1, 1), len(_HANN), axis=1)[:, ::_FRAME_HOP]
    return {"spectra": np.abs(compute_spectra(frames * _HANN, _FFT_SIZE)) * math.sqrt(_FFT_SIZE)}


class Events:
    def __init__(self, audio: AudioFeed, model: Yamnet) -> None:
        self._audio = audio
        self._model = model
        self._framer = Framer(_WINDOW, _HOP, lead=(_WINDOW - _HOP) // 2)
        self._silence = model.labels.index(_SILENCE)
        self._sums, self._peaks = np.zeros((2, len(model.labels)))
        self._windows = self._sounding_windows = 0
        self._loudest_power = 1e-12
        self._open: dict[int, tuple[int, float]] = {}
        """For each label that is sounding, its first window and its best score."""
        self._intervals = Best(4)

    def add(self) -> None:
        # The padding completes the window of a last hop that is at least a quarter full, or of the only one.
        padding = (_WINDOW + _HOP) // 2 - (_HOP // 4 if self._framer.count else 0) if self._audio.ended else 0
        for window in self._framer.cut(self._audio.share_stage(Mono), padding):
            scores = self._model.score(window[None])[0]
            self._follow(scores)
            self._windows += 1
            self._peaks = np.maximum(self._peaks, scores)
            if scores.argmax() != self._silence:
                others = self._model.score(np.stack([window * gain for gain in self._choose_other_gains(window)]))
                self._sums += np.mean([scores, *others], axis=0)
                self._sounding_windows += 1
        if self._audio.ended:
            self._follow(np.zeros_like(self._sums))

    def _choose_other_gains(self, window: Array) -> list[float]:
        """Return lower gains for a loud recording, and higher ones for a faint one."""
        self._loudest_power = max(self._loudest_power, float(np.square(window).mean()))
        headroom = round((_LOUD_DBFS - 10 * math.log10(self._loudest_power)) / _LEVEL_STEP_DB)
        top = min(max(headroom, 0), _LEVELS - 1)
        return [10 ** (step * _LEVEL_STEP_DB / 20) for step in range(top, top - _LEVELS, -1) if step]

    def _follow(self, scores: Array) -> None:
        for label in np.argsort(-scores)[:_OPENINGS_PER_WINDOW].tolist():
            if scores[label] >= _OPENING_SCORE:
                self._open.setdefault(label, (self._windows, 0.0))
        for label, (first, best) in list(self._open.items()):
            self._open[label] = first, max(best, scores[label])
            if scores[label] < _CLOSING_SCORE:
                del self._open[label]
                # A long interval of a weak label must not crowd out a short and certain one.
                rank = best * (self._windows - first) ** 0.25
                self._intervals.add(np.array([[first, self._windows, label, best]]), np.array([rank]))

    def report(self, limit: int) -> FeatureEvidence:
        means = self._peaks
        if self._sounding_windows:
            means = self._sums / self._sounding_windows
            means[self._silence] = 0
        labels = [
            {
                "label": self._model.labels[label],
                "score": round_plain(means[label], 3),
                "peak": round_plain(max(self._peaks[label], means[label]), 2),
            }
            for label in np.argsort(-means, kind="stable")[:_LABELS_SHOWN].tolist()
            if means[label] >= _LEAST_SCORE
        ]
        intervals = [self._describe_interval(*row) for row in self._intervals.list_by_time(limit).tolist()]
        values = {
            "labels": labels,
            "silent_share": round_plain(1 - self._sounding_windows / max(self._windows, 1), 2),
            "intervals": intervals,
            "remark": describe_omission(len(intervals), self._intervals.total, "clearest intervals"),
        }
        return FeatureEvidence(
            "yamnet-v1",
            values,
            {"score": "0-1, not a probability: a label's mean outside silence, an interval's best"},
            {"window_seconds": _WINDOW / MONO_RATE, "hop_seconds": _HOP / MONO_RATE, "threshold": _OPENING_SCORE},
        )

    def _describe_interval(self, first: float, last: float, label: float, score: float) -> dict[str, Any]:
        start, end = (self._audio.start + min(n * _HOP / MONO_RATE, self._audio.seconds) for n in (first, last))
        return {
            "from": round_plain(start, 2),
            "to": round_plain(end, 2),
            "label": self._model.labels[int(label)],
            "score": round_plain(score, 2),
        }
