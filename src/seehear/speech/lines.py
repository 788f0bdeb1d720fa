"""One speaker's words as sentence-sized lines."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from seehear.speech.transcript import CROSSTALK, Line, Word, join_words
from seehear.text.writing import ends_clause, ends_sentence
from seehear.timecode import Span, merge_spans

_MIN_LINE_BYTES = 15
_MAX_LINE_BYTES = 100
_MAX_UNBROKEN_BYTES = 200
_MAX_PAUSE_SECONDS = 1.5
_BREATH_SECONDS = 0.5
_MAX_WIDENING_SECONDS = 3.0
_MIN_CROSSTALK_SECONDS = 0.8


def split_into_lines(words: Sequence[Word], speaker: str, language: str) -> list[Line]:
    """Cut at long pauses and the ends of sentences, and at clauses where a sentence is too long for a subtitle."""
    ends = [
        place
        for place, (word, following) in enumerate(pairwise(words), 1)
        if following.start - word.end > _MAX_PAUSE_SECONDS or ends_sentence(word.text)
    ]
    sentences = [tuple(words[first:last]) for first, last in pairwise([0, *ends, len(words)])]
    return [
        Line(part[0].start, max(word.end for word in part), join_words(part), speaker, language, part)
        for sentence in sentences
        for part in _split_sentence(sentence)
    ]


def _split_sentence(words: tuple[Word, ...]) -> list[tuple[Word, ...]]:
    # In UTF-8 a sentence is about as long in every script.
    before = [0, *accumulate(len(word.text.encode()) + word.text.isascii() for word in words)]
    size = before[-1]
    if size <= _MAX_LINE_BYTES:
        return [words]
    places = [place for place in range(1, len(words)) if _MIN_LINE_BYTES <= before[place] <= size - _MIN_LINE_BYTES]
    if clauses := [place for place in places if ends_clause(words[place - 1].text)]:
        best = min(clauses, key=lambda place: abs(2 * before[place] - size))
    elif places and size > _MAX_UNBROKEN_BYTES:
        best = max(
            places, key=lambda place: words[place].start - words[place - 1].end - abs(before[place] / size - 0.5)
        )
    else:
        return [words]
    return _split_sentence(words[:best]) + _split_sentence(words[best:])


def mark_crosstalk(speaker: str, activity: list[Span], lines: Sequence[Line]) -> list[Line]:
    """Return a line for each stretch in which `speaker` talks under someone else, and no words could be made out."""
    others = merge_spans([Span(line.start, line.end) for line in lines if line.speaker != speaker], _BREATH_SECONDS)
    own = [Span(line.start, line.end) for line in lines if line.speaker == speaker]
    marks = []
    for stretch in merge_spans(activity, _BREATH_SECONDS):
        if stretch.seconds >= _MIN_CROSSTALK_SECONDS and not _share(stretch, own) and _share(stretch, others) > 0.5:
            word = Word(stretch.start, stretch.end, CROSSTALK)
            marks.append(Line(word.start, word.end, word.text, speaker, words=(word,)))
    return marks


def _share(span: Span, others: list[Span]) -> float:
    """Return how much of `span` the `others` cover."""
    return sum(max(min(span.end, other.end) - max(span.start, other.start), 0) for other in others) / span.seconds


def widen_lines(lines: Sequence[Line], activity: list[Span]) -> list[Line]:
    """Stretch one speaker's lines over the hesitations and laughter around them, in which that speaker is heard."""
    widened = list(lines)
    for stretch in merge_spans(activity, _BREATH_SECONDS):
        if inside := [
            place for place, line in enumerate(lines) if line.start < stretch.end and line.end > stretch.start
        ]:
            first = widened[inside[0]]
            earliest = max(stretch.start, first.start - _MAX_WIDENING_SECONDS)
            widened[inside[0]] = replace(first, start=min(first.start, earliest))
            last = widened[inside[-1]]
            latest = min(stretch.end, last.end + _MAX_WIDENING_SECONDS)
            widened[inside[-1]] = replace(last, end=max(last.end, latest))
    return widened
