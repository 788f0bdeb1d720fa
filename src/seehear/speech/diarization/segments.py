"""Stretches of one voice, and what the segmentation model knows of which belong together."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from seehear.speech.audio import Floats, find_pause, is_narrow_band
from seehear.speech.diarization.activity import FRAME_SECONDS, ActivityWindow, VoiceActivity
from seehear.timecode import Span, merge_spans

_FLICKER_SECONDS = 0.1
_MIN_RUN_SECONDS = 0.12
_MAX_PAUSE_SECONDS = 0.5
# The model often misses a change between similar voices, which the embeddings of short segments then show.
_MAX_SECONDS = 2.4
_MIN_PART_SECONDS = 0.6
_MIN_ALONE_SECONDS = 0.2
_FULL_EVIDENCE_SECONDS = 1.0
_WINDOWS_PER_MOMENT = 4
_MIN_LINK_WEIGHT = 0.02


@dataclass(frozen=True)
class Segment:
    """A second or two of one voice. It may overlap other segments."""

    spans: tuple[Span, ...]
    """Where the voice is heard."""
    alone: tuple[Span, ...]
    """Where no other is."""
    local_speaker: int = 0
    """Neighbours with the same number seemed one voice to the segmentation model."""
    channel: str = ""
    """The audio track or channel that it was heard on, where those hold different people."""
    narrow_band: bool = False
    """Whether it came down a phone line."""

    @property
    def start(self) -> float:
        return self.spans[0].start

    @property
    def end(self) -> float:
        return self.spans[-1].end

    @property
    def seconds(self) -> float:
        return sum_seconds(self.spans)

    @property
    def clean_seconds(self) -> float:
        return sum_seconds(self.alone)


@dataclass(frozen=True)
class SegmentLink:
    """The segmentation model's evidence that two nearby segments have the same voice, and that they differ."""

    first: int
    second: int
    same: float
    different: float

    def shift(self, offset: int) -> "SegmentLink":
        """Return the link for a list that has `offset` more segments in front."""
        return SegmentLink(self.first + offset, self.second + offset, self.same, self.different)


def sum_seconds(spans: tuple[Span, ...]) -> float:
    return sum(span.seconds for span in spans)


def find_runs(frames: NDArray[np.bool_], max_gap: float = _FLICKER_SECONDS) -> list[Span]:
    """Return the spans in which `frames` is true."""
    edges = (np.flatnonzero(np.diff(frames, prepend=False, append=False)) * FRAME_SECONDS).round(2)
    return merge_spans([Span(*pair) for pair in edges.reshape(-1, 2).tolist()], max_gap)


def find_segments(activity: VoiceActivity, audio: Floats, channel: str = "") -> tuple[list[Segment], list[SegmentLink]]:
    """Return the segments in the order of their starts, and the links between them."""
    single = activity.local_speakers.sum(axis=0) == 1
    narrow_band = is_narrow_band(audio)
    segments = []
    for number, local_speaker in enumerate(activity.local_speakers):
        runs = [run for run in find_runs(local_speaker) if run.seconds >= _MIN_RUN_SECONDS]
        alone = find_runs(local_speaker & single)
        for stretch in merge_spans(runs, _MAX_PAUSE_SECONDS):
            for spans in _split_at_pauses(_clip(runs, stretch), audio):
                extent = Span(spans[0].start, spans[-1].end)
                segments.append(Segment(spans, _clip(alone, extent), number, channel, narrow_band))
    segments.sort(key=lambda segment: segment.start)
    return segments, _link(segments, activity.windows)


def _clip(spans: list[Span], within: Span) -> tuple[Span, ...]:
    clipped = (Span(max(span.start, within.start), min(span.end, within.end)) for span in spans)
    return tuple(span for span in clipped if span.seconds > 0)


def _split_at_pauses(runs: tuple[Span, ...], audio: Floats) -> list[tuple[Span, ...]]:
    """Cut at the clearest pauses, for as long as both parts are long enough to tell a voice by."""
    if sum_seconds(runs) <= _MAX_SECONDS:
        return [runs]
    start = runs[0].start
    end = runs[-1].end
    middle = round(find_pause(audio, start + _MIN_PART_SECONDS, end - _MIN_PART_SECONDS), 2)
    halves = _clip(list(runs), Span(start, middle)), _clip(list(runs), Span(middle, end))
    return [part for half in halves for part in _split_at_pauses(half, audio)]


def _link(segments: list[Segment], windows: tuple[ActivityWindow, ...]) -> list[SegmentLink]:
    evidence = np.zeros((len(segments), len(segments), 2))
    for window in windows:
        seen = [(number, *view) for number, segment in enumerate(segments) if (view := _identify(segment, window))]
        for (first, voice, weight), (second, other_voice, other_weight) in combinations(seen, 2):
            same = float(voice @ other_voice)
            evidence[first, second] += np.array([same, 1 - same]) * min(weight, other_weight) / _WINDOWS_PER_MOMENT
    pairs = np.argwhere(evidence.sum(axis=2) >= _MIN_LINK_WEIGHT).tolist()
    return [SegmentLink(first, second, *evidence[first, second].round(2).tolist()) for first, second in pairs]


def _identify(segment: Segment, window: ActivityWindow) -> tuple[Floats, float] | None:
    """Return the probability that the segment is each of the window's voices, and how much of it the window saw."""
    is_clean = segment.clean_seconds >= _MIN_ALONE_SECONDS
    heard = np.zeros(3, np.float32)
    for span in segment.alone if is_clean else segment.spans:
        first, last = (max(round(time / FRAME_SECONDS) - window.first_frame, 0) for time in (span.start, span.end))
        heard += window.voices[:, first:last].sum(axis=1) * FRAME_SECONDS
    if not is_clean:
        heard *= np.equal(window.local_speakers, segment.local_speaker)
    seconds = float(heard.sum())
    return (heard / seconds, min(seconds / _FULL_EVIDENCE_SECONDS, 1)) if seconds >= _MIN_RUN_SECONDS else None
