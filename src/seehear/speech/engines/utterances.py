"""Clips that mostly hold one voice, and so one language."""

from itertools import pairwise

from seehear.speech.audio import split_at_pauses
from seehear.speech.engines.recognizer import Speech
from seehear.timecode import Span

_MAX_PAUSE_SECONDS = 1.5
# A cut between two voices needs a pause to fall in, and enough speech on both sides to be understood.
_MIN_PAUSE_SECONDS = 0.2
_MIN_SECONDS = 1.5
# Soft consonants lie outside what the segmentation model calls speech.
_PADDING_SECONDS = 0.3


def find_utterances(speech: Speech, max_seconds: float = 20.0) -> list[Span]:
    """Return clips that never overlap, cut at long pauses and at clear changes of voice."""
    stretches: list[Span] = []
    last_local_speaker = -1
    for segment in speech.segments:
        for span in speech.clip([Span(segment.start, segment.end)]):
            last = stretches[-1] if stretches else None
            if last and _belong_together(last, span, same_voice=segment.local_speaker == last_local_speaker):
                stretches[-1] = Span(last.start, max(last.end, span.end))
            else:
                stretches.append(span)
            if span.end == stretches[-1].end:
                last_local_speaker = segment.local_speaker
    borders = [speech.span.start, *((one.end + other.start) / 2 for one, other in pairwise(stretches)), speech.span.end]
    padded = [
        Span(max(stretch.start - _PADDING_SECONDS, before), min(stretch.end + _PADDING_SECONDS, after))
        for stretch, before, after in zip(stretches, borders, borders[1:], strict=False)
    ]
    return [clip for stretch in padded for clip in split_at_pauses(speech.audio, stretch, max_seconds)]


def _belong_together(first: Span, second: Span, *, same_voice: bool) -> bool:
    pause = second.start - first.end
    is_short = min(first.seconds, second.seconds) < _MIN_SECONDS
    return pause < _MIN_PAUSE_SECONDS or (pause <= _MAX_PAUSE_SECONDS and (same_voice or is_short))
