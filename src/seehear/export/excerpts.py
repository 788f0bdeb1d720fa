"""Taking a stretch of time out of lines of speech, and timing them to an edit."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from seehear.export.edit import Part
from seehear.speech.edits.phrases import locate_words
from seehear.speech.fillers import hide_flagged
from seehear.speech.transcript import Line, Word, join_words
from seehear.timecode import Span

# A subtitle that merely touches a range belongs to the neighbouring one.
_TOUCH_SECONDS = 0.3
# A subtitle of which a cut leaves less than half stays if it can still be read.
_READABLE_SECONDS = 1.0


def middle_of(word: Word) -> float:
    return (word.start + word.end) / 2


def lies_in(word: Word, spans: Sequence[Span]) -> bool:
    """Tell whether a word is mostly said in one of `spans`, which are separate and in order."""
    place = bisect_right(spans, middle_of(word), key=lambda span: span.start)
    return place > 0 and middle_of(word) <= spans[place - 1].end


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


def strike_words(lines: Iterable[Line], struck: Sequence[Span]) -> Iterator[Line]:
    """Yield a transcript's lines without the words that are said in `struck`."""

    def flag_struck(word: Word) -> Word:
        return replace(word, flags=("cut",)) if lies_in(word, struck) else word

    for line in lines:
        said = [word for _, _, word in locate_words(line)]
        if len(words := hide_flagged(list(map(flag_struck, said)))) == len(said):
            yield line
        elif words:
            yield replace(line, start=words[0].start, end=words[-1].end, text=join_words(words), words=tuple(words))


def retime_speech(lines: Iterable[Line], part: Part) -> Iterator[Line]:
    """Return the lines of a part without the words that were cut, on the edit's timeline."""
    return (_retime(line, part) for line in strike_words(lines, part.struck))


def retime_subtitles(lines: Iterable[Line], part: Part) -> Iterator[Line]:
    """Yield the subtitles of a part that its cuts leave time for, whole, on the edit's timeline."""
    for line in lines:
        moved = _retime(line, part)
        if moved.end - moved.start >= min(_READABLE_SECONDS, (line.end - line.start) / 2):
            yield moved


def find_cut_into(lines: Iterable[Line], part: Part) -> list[float]:
    """Return when, in the edit, each subtitle shows that stays although words of its time were cut."""
    touched = (line for line in lines if any(seconds_within(line, span) > _TOUCH_SECONDS for span in part.struck))
    return sorted({line.start for line in retime_subtitles(touched, part)})


def _retime(line: Line, part: Part) -> Line:
    words = tuple(replace(word, start=part.place(word.start), end=part.place(word.end)) for word in line.words)
    return replace(line, start=part.place(line.start), end=part.place(line.end), words=words)
