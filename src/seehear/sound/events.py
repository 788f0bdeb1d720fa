"""Naming sounds with YAMNet, which knows 521 of AudioSet's classes."""

import math
import os
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError, advise
from seehear.runtimes import import_runtime
from seehear.sound.evidence import FeatureEvidence, describe_omission, round_plain
from seehear.sound.mono import MONO_RATE, Mono
from seehear.sound.stream import Array, AudioFeed, Framer
from seehear.sound.summaries import Best

_WINDOW = 15600
_HOP = 7680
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


@contextmanager
def _mute_stderr() -> Iterator[None]:
    """Mute stderr. LiteRT announces its accelerator from C++, in the middle of the progress bar, with no switch."""
    with ExitStack() as stack:
        # A process without a console has no stderr.
        with tolerate(OSError):
            kept = os.dup(2)
            stack.callback(os.close, kept)
            stack.callback(os.dup2, kept, 2)
            os.dup2(stack.enter_context(Path(os.devnull).open("wb")).fileno(), 2)
        yield


class Yamnet:
    def __init__(self, path: Path) -> None:
        litert = import_runtime("ai_edge_litert.interpreter")
        try:
            with zipfile.ZipFile(path) as archive:
                self.labels = archive.read("yamnet_label_list.txt").decode().splitlines()
            # LiteRT cannot open a path outside the code page on Windows.
            self._interpreter = litert.Interpreter(model_content=path.read_bytes(), num_threads=1)
            with _mute_stderr():
                self._interpreter.allocate_tensors()
        except (zipfile.BadZipFile, KeyError, ValueError, RuntimeError):
            raise SeehearError(
                ErrorCode.MODEL_DAMAGED,
                f"{path} is not the YAMNet model." + advise("Delete it, and run `seehear setup install`."),
            ) from None
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._output = self._interpreter.get_output_details()[0]["index"]

    def scores(self, window: Array) -> Array:
        self._interpreter.set_tensor(self._input, window.clip(-1, 1))
        self._interpreter.invoke()
        scores: Array = self._interpreter.get_tensor(self._output)[0]
        return scores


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
            scores = self._model.scores(window)
            self._follow(scores)
            self._windows += 1
            self._peaks = np.maximum(self._peaks, scores)
            if scores.argmax() != self._silence:
                others = [self._model.scores(window * gain) for gain in self._choose_other_gains(window)]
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
