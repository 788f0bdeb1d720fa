"""Decoding again where the voice detector heard talk and no words came. Every engine skips speech at times."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from seehear.speech.audio import Mapper, measure_levels
from seehear.speech.engines.recognizer import RecognizedPassage, Speech
from seehear.speech.transcript import Word
from seehear.text.writing import fold_letters
from seehear.timecode import Span, merge_spans

_WORD_REACH_SECONDS = 0.1
# Engines stretch a word over what they skip.
_LONGEST_WORD_SECONDS = 1.0
_JOIN_SECONDS = 0.5
_PADDING_SECONDS = 0.3
_SAME_WORD_SECONDS = 0.3
_FAINT_DECIBELS = 35.0


def fill_gaps(
    passages: Sequence[RecognizedPassage],
    speech: Speech,
    decode: Callable[[Span], list[RecognizedPassage]],
    run: Mapper,
    *,
    min_seconds: float,
) -> list[RecognizedPassage]:
    """Return `passages` with the words that `decode` finds in gaps of `min_seconds` or more."""
    filled = [passage for passage in passages if passage.words]
    known = [word for passage in filled for word in passage.words]
    gaps = [gap for gap in find_gaps(speech.voiced, known, min_seconds) if _is_audible(gap, speech)]
    for gap, heard in zip(gaps, run(decode, speech.clip(gaps, _PADDING_SECONDS)), strict=True):
        for passage in heard:
            if words := tuple(word for word in passage.words if _is_new(word, gap, known)):
                filled.append(replace(passage, words=words))
    return filled


def find_gaps(voiced: Sequence[Span], words: Sequence[Word], min_seconds: float) -> list[Span]:
    """Return the stretches that hold at least `min_seconds` of speech and no word."""
    spoken = [_find_reach(word) for word in words]
    edges = [-1.0, *(time for span in merge_spans(spoken) for time in (span.start, span.end)), float("inf")]
    gaps = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        parts = [
            Span(max(span.start, start), min(span.end, end)) for span in voiced if span.start < end and span.end > start
        ]
        gaps += [gap for gap in merge_spans(parts, _JOIN_SECONDS) if gap.seconds >= min_seconds]
    return gaps


def _find_reach(word: Word) -> Span:
    """Return the time that a word accounts for. One with digits may stand for several spoken ones."""
    start = word.start if any(map(str.isdigit, word.text)) else max(word.start, word.end - _LONGEST_WORD_SECONDS)
    return Span(start - _WORD_REACH_SECONDS, word.end + _WORD_REACH_SECONDS)


def _is_audible(gap: Span, speech: Speech) -> bool:
    """Return whether the gap is loud enough to be speech. An engine would raise it to full level, and invent words."""
    return bool(
        measure_levels(speech.read(gap)).max() > np.percentile(measure_levels(speech.audio), 95) - _FAINT_DECIBELS
    )


def _is_new(word: Word, gap: Span, known: Sequence[Word]) -> bool:
    """Return whether the word lies in the gap, and is not a neighbour that the padding let in."""
    middle = (word.start + word.end) / 2
    nearby = [old for old in known if old.start - _SAME_WORD_SECONDS < middle < old.end + _SAME_WORD_SECONDS]
    bordering = [
        old for old in known if gap.start - _SAME_WORD_SECONDS < old.end and old.start < gap.end + _SAME_WORD_SECONDS
    ]
    is_short = gap.seconds < _LONGEST_WORD_SECONDS
    if any(fold_letters(old.text) == fold_letters(word.text) for old in (bordering if is_short else []) + nearby):
        return False
    return gap.start <= middle <= gap.end or not any(old.start <= middle <= old.end for old in nearby)
