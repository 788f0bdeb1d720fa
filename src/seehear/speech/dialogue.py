"""From recognised passages and labelled segments to each speaker's lines."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from seehear.speech.diarization.attribution import attribute_words
from seehear.speech.diarization.segments import Segment
from seehear.speech.engines.recognizer import RecognizedPassage
from seehear.speech.lines import mark_crosstalk, split_into_lines, widen_lines
from seehear.speech.transcript import Line, Word
from seehear.timecode import Span, merge_spans

_MIN_WORDED_SHARE = 0.4


def build_lines(
    passages: Sequence[RecognizedPassage], labelled: Sequence[tuple[Segment, str]], unknown: str = "S1"
) -> list[Line]:
    """Return the lines in the order of their starts. Words with no segment on their channel go to `unknown`."""
    lines = []
    for channel in dict.fromkeys(passage.channel for passage in passages):
        activity: dict[str, list[Span]] = defaultdict(list)
        for segment, label in labelled:
            if segment.channel == channel:
                activity[label] = merge_spans([*activity[label], *segment.spans])
        said: dict[str, list[tuple[Word, str]]] = defaultdict(list)
        for passage in passages:
            if passage.channel == channel and (words := passage.words):
                speakers = attribute_words(words, activity) if activity else [unknown] * len(words)
                for word, speaker in zip(words, speakers, strict=True):
                    said[speaker].append((word, passage.language))
        spoken = [
            line
            for speaker, words_and_languages in said.items()
            for line in widen_lines(_write_down(speaker, words_and_languages), activity.get(speaker, []))
        ]
        lines += spoken + [line for speaker in activity for line in mark_crosstalk(speaker, activity[speaker], spoken)]
    return sorted(lines, key=lambda line: line.start)


def find_worded(segments: Sequence[Segment], passages: Sequence[RecognizedPassage]) -> list[bool]:
    """Return for each segment whether words fill a fair share of it."""
    said = [(word, passage.channel) for passage in passages for word in passage.words]
    starts, ends = np.array([(word.start, word.end) for word, _ in said]).reshape(-1, 2).T
    channels = np.array([channel for _, channel in said], str)

    def is_worded(segment: Segment) -> bool:
        shared = (np.minimum(ends, segment.end) - np.maximum(starts, segment.start)).clip(0)
        return bool(shared[channels == segment.channel].sum() >= _MIN_WORDED_SHARE * segment.seconds)

    return [is_worded(segment) for segment in segments]


def _write_down(speaker: str, said: list[tuple[Word, str]]) -> list[Line]:
    in_order = sorted(said, key=lambda pair: pair[0].start)
    return [
        line
        for language, pairs in groupby(in_order, key=lambda pair: pair[1])
        for line in split_into_lines([word for word, _ in pairs], speaker, language)
    ]
