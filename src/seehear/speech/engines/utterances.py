"""Clips that mostly hold one voice, and so one language."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from seehear.speech.audio import Floats, split_at_pauses
from seehear.speech.engines.recognizer import Speech
from seehear.timecode import Span

SAME_VOICE_SIMILARITY = 0.3
"""The cosine above which two samples of a few seconds are taken for one voice."""
_MAX_PAUSE_SECONDS = 1.5
# Less speech than this is not understood by itself, so it joins the likelier neighbour.
_MIN_SECONDS = 1.3
# Soft consonants lie outside what the segmentation model calls speech.
_PADDING_SECONDS = 0.3


@dataclass(frozen=True)
class _Stretch:
    span: Span
    voice: Floats

    def join(self, following: "_Stretch") -> "_Stretch":
        return _Stretch(Span(self.span.start, max(self.span.end, following.span.end)), self.voice + following.voice)


def find_utterances(speech: Speech, max_seconds: float = 20.0, max_pause: float = _MAX_PAUSE_SECONDS) -> list[Span]:
    """Return clips that never overlap, cut at long pauses and at changes of voice."""
    stretches: list[_Stretch] = []
    for segment, voice in zip(speech.segments, _list_voices(speech), strict=True):
        for span in speech.clip([Span(segment.start, segment.end)]):
            # What is said wholly under another voice is part of that one's clip.
            if not stretches or span.end > stretches[-1].span.end:
                stretches.append(_Stretch(span, voice * np.float32(span.seconds)))
    while fits := {place: fit for place, pair in enumerate(pairwise(stretches)) if (fit := _rate(*pair, max_pause))}:
        best = max(fits, key=fits.__getitem__)
        stretches[best : best + 2] = [stretches[best].join(stretches[best + 1])]
    spans = [stretch.span for stretch in stretches]
    padded = [
        Span(max(span.start - _PADDING_SECONDS, share.start), min(span.end + _PADDING_SECONDS, share.end))
        for span, share in zip(spans, share_out(speech.span, spans), strict=False)
    ]
    return [clip for span in padded for clip in split_at_pauses(speech.audio, span, max_seconds)]


def share_out(whole: Span, spans: list[Span]) -> list[Span]:
    """Divide `whole` among `spans`, halfway between each and the next."""
    borders = [whole.start, *((one.end + other.start) / 2 for one, other in pairwise(spans)), whole.end]
    return [Span(*pair) for pair in pairwise(borders)]


def _list_voices(speech: Speech) -> list[Floats]:
    """Return each segment's embedding or, without any, a vector that names its local speaker."""
    numbers = [segment.local_speaker for segment in speech.segments]
    return list(speech.voices) or list(np.eye(max(numbers, default=0) + 1, dtype=np.float32)[numbers])


def _rate(first: _Stretch, second: _Stretch, max_pause: float) -> float:
    """Return how well two neighbours fit in one clip, or 0 if they do not."""
    pause = max(second.span.start - first.span.end, 0)
    similarity = float(first.voice @ second.voice / (np.linalg.norm(first.voice) * np.linalg.norm(second.voice) + 1e-9))
    is_short = min(first.span.seconds, second.span.seconds) < _MIN_SECONDS
    fits = pause <= _MAX_PAUSE_SECONDS if is_short else pause <= max_pause and similarity > SAME_VOICE_SIMILARITY
    return fits * (2 + similarity - pause / 4)
