"""Stretches of one voice, sized for recognition."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from seehear.speech.audio import RATE, Floats, quietest_moment
from seehear.speech.diarization.activity import FRAME_SECONDS, Activity
from seehear.timecode import Span, merge_spans

_MAX_PAUSE_SECONDS = 1.5
_MAX_SECONDS = 20.0
_MIN_SECONDS = 0.2
_FLICKER_SECONDS = 0.1
# Soft consonants lie outside what the segmentation model calls speech.
_PADDING_SECONDS = 0.3
_PHRASE_PAUSE_SECONDS = 0.3
_MIN_PHRASE_SECONDS = 1.5
_MIN_ALONE_SECONDS = 0.5

Phrase = tuple[Span, ...]
"""Speech between two clear pauses: the spans in which its voice is heard, and no other."""


@dataclass(frozen=True)
class Utterance:
    """One voice from `start` to `end`. It may overlap its neighbours, but its `clip` never overlaps theirs."""

    start: float
    end: float
    clip: Span
    """The sound to recognise."""
    phrases: tuple[Phrase, ...]
    """At least one. After a pause the segmentation model can take another voice for the same, so each is checked."""


def seconds_of(phrase: Phrase) -> float:
    return sum(span.seconds for span in phrase)


def find_utterances(activity: Activity, sound: Floats) -> list[Utterance]:
    """Whisper skips speech after a change of voice, so each gets an utterance of its own."""
    stretches = [(part, track) for span, track in _stretches(activity) for part in _split(span, sound)]
    if not stretches:
        return []
    spans = [span for span, _ in stretches]
    borders = [0.0, *((one.end + other.start) / 2 for one, other in pairwise(spans))]
    borders = np.maximum.accumulate([*borders, len(sound) / RATE]).tolist()
    alone = activity & (activity.sum(axis=0) == 1)
    return [
        Utterance(
            span.start,
            span.end,
            Span(max(span.start - _PADDING_SECONDS, before), min(span.end + _PADDING_SECONDS, after)),
            _phrases(span, _runs(alone[track])),
        )
        for (span, track), before, after in zip(stretches, borders, borders[1:], strict=False)
    ]


def _phrases(span: Span, alone: list[Span]) -> tuple[Phrase, ...]:
    within = (Span(max(run.start, span.start), min(run.end, span.end)) for run in alone)
    runs = tuple(run for run in within if run.end > run.start)
    return _at_pauses(runs) if seconds_of(runs) >= _MIN_ALONE_SECONDS else ((span,),)


def _at_pauses(runs: Phrase) -> tuple[Phrase, ...]:
    """Cut at the longest pauses first, for as long as both sides are long enough to tell a voice by."""
    pause, place = max(
        (
            (runs[place].start - runs[place - 1].end, place)
            for place in range(1, len(runs))
            if min(seconds_of(runs[:place]), seconds_of(runs[place:])) >= _MIN_PHRASE_SECONDS
        ),
        default=(0.0, 0),
    )
    return _at_pauses(runs[:place]) + _at_pauses(runs[place:]) if pause >= _PHRASE_PAUSE_SECONDS else (runs,)


def _runs(track: Activity) -> list[Span]:
    edges = np.flatnonzero(np.diff(track, prepend=False, append=False)) * FRAME_SECONDS
    return merge_spans([Span(*pair) for pair in edges.reshape(-1, 2).tolist()], _FLICKER_SECONDS)


def _stretches(activity: Activity) -> list[tuple[Span, int]]:
    """Runs joined across pauses in which nobody else takes over."""
    runs = [(run, number) for number, track in enumerate(activity) for run in _runs(track)]
    stretches: list[tuple[Span, int]] = []
    for run, track in sorted(runs):
        last, last_track = stretches[-1] if stretches else (Span(0, 0), -1)
        if track == last_track and run.start - last.end <= _MAX_PAUSE_SECONDS:
            stretches[-1] = Span(last.start, run.end), track
        # What is said wholly under another voice cannot be recognised apart from it.
        elif run.end - max(run.start, last.end) >= _MIN_SECONDS:
            stretches.append((run, track))
    return stretches


def _split(span: Span, sound: Floats) -> list[Span]:
    if span.seconds <= _MAX_SECONDS:
        return [span]
    margin = _MAX_SECONDS / 4
    pause = quietest_moment(sound, span.start + margin, min(span.start + _MAX_SECONDS, span.end - margin))
    return [Span(span.start, pause), *_split(Span(pause, span.end), sound)]
