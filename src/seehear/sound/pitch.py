"""What is reported of the pitch track: a summary with notes, and the windows themselves."""

import math
from statistics import median
from typing import Any

import numpy as np

from seehear.sound.evidence import (
    MAX_ITEMS,
    FeatureEvidence,
    cents_off,
    describe_omission,
    hz_to_midi,
    midi_to_hz,
    name_note,
    round_plain,
)
from seehear.sound.pitch_tracking import HIGHEST_HZ, HOP_SECONDS, LOWEST_HZ, PARAMETERS, PitchTracker
from seehear.sound.stream import Array, AudioFeed
from seehear.sound.summaries import Best, Histogram

_NO_PITCH = f"no pitch: nothing repeats steadily between {LOWEST_HZ} and {HIGHEST_HZ} Hz"
_SHORTEST_NOTE_WINDOWS = 6
_LONGEST_NOTE_MEMORY = 200
# Wider than half a semitone, so that vibrato stays one note.
_NOTE_WIDTH_SEMITONES = 0.7
_COMMONEST_NOTES = 8
_LEAST_CONFIDENCE = 0.3
_CANDIDATES_SHOWN = 3


class _NoteSplitter:
    """Splits the pitch track into notes. One ends where the voicing stops, or the pitch moves away for long enough."""

    def __init__(self) -> None:
        self.notes = Best(3)
        self._start = self._next = 0
        self._held: list[float] = []
        self._sum = 0.0
        self._strayed: list[float] = []

    def add(self, midis: list[float], *, last: bool) -> None:
        """Take in note numbers, with 0 for an unvoiced window."""
        finished = [note for midi in [*midis, *[0.0] * last] if (note := self._step(midi))]
        rows = np.array(finished).reshape(-1, 3)
        self.notes.add(rows, rows[:, 1] - rows[:, 0])

    def _step(self, midi: float) -> tuple[int, int, float] | None:
        self._next += 1
        if not midi:
            return self._restart(self._next - 1, self._next, [])
        if self._held and abs(midi - self._sum / len(self._held)) > _NOTE_WIDTH_SEMITONES:
            self._strayed.append(midi)
            # A note that has only just begun may have been a glide into this one.
            if len(self._strayed) < min(_SHORTEST_NOTE_WINDOWS, len(self._held)):
                return None
            change = self._next - len(self._strayed)
            return self._restart(change, change, self._strayed[len(self._strayed) // 2 :])
        self._strayed = []
        if len(self._held) < _LONGEST_NOTE_MEMORY:
            self._held.append(midi)
            self._sum += midi
        return None

    def _restart(self, end: int, start: int, held: list[float]) -> tuple[int, int, float] | None:
        note = (self._start, end, median(self._held)) if len(self._held) >= _SHORTEST_NOTE_WINDOWS else None
        self._start = start
        self._held = held
        self._sum = sum(held)
        self._strayed = []
        return note


class Pitch:
    def __init__(self, audio: AudioFeed) -> None:
        self._audio = audio
        self._windows = 0
        self._midis = Histogram(30, 90, 0.001)
        self._splitter = _NoteSplitter()

    def add(self) -> None:
        hz = self._audio.share_stage(PitchTracker).hz
        midis = np.where(hz > 0, hz_to_midi(hz.clip(min=1)), 0)
        self._windows += len(hz)
        self._midis.add(midis[hz > 0])
        self._splitter.add(midis.tolist(), last=self._audio.ended)

    def report(self, limit: int) -> FeatureEvidence:
        voiced = self._midis.count()
        values: dict[str, Any] = {"median_hz": None, "voiced_share": 0.0, "notes": [], "remark": _NO_PITCH}
        if voiced:
            middle = self._midis.quantile(0.5)
            notes = self._splitter.notes.list_by_time(limit)
            values = {
                "median_hz": midi_to_hz(middle),
                "median_note": name_note(middle),
                "median_cents": cents_off(middle),
                "quantiles_hz": {
                    f"p{share}": midi_to_hz(self._midis.quantile(share / 100)) for share in (5, 25, 75, 95)
                },
                "voiced_share": round_plain(voiced / self._windows, 3),
                "note_shares": self._share_out_notes(),
                "notes": [self._describe_note(*note) for note in notes.tolist()],
                "remark": describe_omission(len(notes), self._splitter.notes.total, "longest notes"),
            }
        units = {"voiced_share": "of the time", "note_shares": "of the voiced time"}
        return FeatureEvidence("yin-viterbi-v1", values, units, {"voices": 1}, PARAMETERS)

    def _share_out_notes(self) -> dict[str, float]:
        shares = np.bincount(np.rint(self._midis.values).astype(np.intp), self._midis.counts) / self._midis.count()
        commonest = np.argsort(-shares)[:_COMMONEST_NOTES].tolist()
        return {name_note(midi): round_plain(shares[midi], 2) for midi in commonest if shares[midi] >= 0.01}

    def _describe_note(self, first: float, last: float, midi: float) -> dict[str, Any]:
        start, end = (self._audio.start + min(window * HOP_SECONDS, self._audio.seconds) for window in (first, last))
        return {
            "from": round_plain(start, 2),
            "to": round_plain(end, 2),
            "note": name_note(midi),
            "hz": midi_to_hz(midi),
        }


class PitchFrames:
    def __init__(self, audio: AudioFeed) -> None:
        self._audio = audio
        self._stride = math.ceil(audio.expected_seconds / HOP_SECONDS / MAX_ITEMS) or 1
        self._windows: list[tuple[float, list[float], list[float]]] = []

    def add(self) -> None:
        track = self._audio.share_stage(PitchTracker)
        kept = slice(-track.first % self._stride, None, self._stride)
        columns: tuple[Array, ...] = (
            track.hz.round(2),
            track.candidates.round(2),
            track.confidences.astype(float).round(2),
        )
        self._windows += zip(*(column[kept].tolist() for column in columns), strict=True)

    def report(self, limit: int) -> FeatureEvidence:
        stride = math.ceil(len(self._windows) / limit) or 1
        step = stride * self._stride * HOP_SECONDS
        frames = [
            {
                "time": round(self._audio.start + index * step, 3),
                "hz": hz or None,
                "candidates": _list_candidates(hz, *rest),
            }
            for index, (hz, *rest) in enumerate(self._windows[::stride])
        ]
        remark = ""
        if step > HOP_SECONDS:
            remark = f"One window in {stride * self._stride} is shown, to fit. Narrow from and to for all."
        elif not any(hz for hz, *_ in self._windows):
            remark = _NO_PITCH
        return FeatureEvidence(
            "yin-viterbi-v1",
            {"step_seconds": round_plain(step, 2), "frames": frames, "remark": remark},
            {"hz": "the candidate on the smoothest path, null if unvoiced", "confidence": "periodicity, 0-1"},
            {},
            PARAMETERS,
        )


def _list_candidates(chosen: float, candidates: list[float], confidences: list[float]) -> list[dict[str, float]]:
    """Return the chosen candidate, then its rivals.

    Any multiple of a period repeats too, and is no rival unless better.
    """
    ranked = sorted(zip(candidates, confidences, strict=True), key=lambda pair: (pair[0] != chosen, -pair[1], -pair[0]))
    listed: list[dict[str, float]] = []
    for hz, confidence in ranked:
        if hz and (confidence >= _LEAST_CONFIDENCE or hz == chosen):
            is_multiple = any(
                abs(other["hz"] / hz - round(other["hz"] / hz)) < 0.05 and confidence < other["confidence"] + 0.05
                for other in listed
            )
            listed += [] if is_multiple else [{"hz": hz, "confidence": confidence}]
    return listed[:_CANDIDATES_SHOWN]
