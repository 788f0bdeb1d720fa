"""Taking a stretch of time out of lines of speech."""

from collections.abc import Iterable
from dataclasses import replace

from seehear.speech.edits.phrases import locate_words
from seehear.speech.transcript import Line, Word
from seehear.timecode import Span

# A subtitle that merely touches a range belongs to the neighbouring one.
_TOUCH_SECONDS = 0.3


def middle_of(word: Word) -> float:
    return (word.start + word.end) / 2


def seconds_within(line: Line, span: Span) -> float:
    return min(line.end, span.end) - max(line.start, span.start)


def cut_lines(lines: Iterable[Line], span: Span) -> list[Line]:
    """Return the words that are mostly said within `span`, in their lines."""
    kept = []
    for line in lines:
        if seconds_within(line, span) < 0:
            continue
        located = locate_words(line)
        inside = [entry for entry in located if span.start <= middle_of(entry[2]) < span.end]
        if len(inside) == len(located):
            kept.append(line)
        elif inside:
            words = tuple(word for _, _, word in inside)
            text = line.text[inside[0][0] : inside[-1][1]]
            kept.append(replace(line, start=words[0].start, end=words[-1].end, text=text, words=words))
    return kept


def trim_subtitles(lines: Iterable[Line], span: Span) -> list[Line]:
    """Return the subtitles that show during `span`, whole, since the times of their words are not known."""
    return [
        replace(line, start=max(line.start, span.start), end=min(line.end, span.end))
        for line in lines
        if seconds_within(line, span) >= min(_TOUCH_SECONDS, (line.end - line.start) / 2, span.seconds / 2)
    ]
