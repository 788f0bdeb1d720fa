"""Listing, in an error's message, the places that a phrase may have meant."""

from collections.abc import Sequence
from dataclasses import replace

from seehear.speech.edits.phrases import Occurrence, find_similar, split_terms
from seehear.speech.transcript import Line
from seehear.text.quoting import quoted
from seehear.timecode import precise_clock

_MAX_OCCURRENCES = 8
_MAX_NEAREST = 3
# A candidate that is this much less like the phrase than the best one is noise.
_MAX_LAG = 0.25
_CONTEXT_CHARACTERS = 30
_MAX_CHARACTERS = 400


def describe_occurrences(lines: Sequence[Line], occurrences: Sequence[Occurrence]) -> str:
    """List the first few occurrences of one phrase, each with its times and the words around it."""
    entries = [_describe(lines, each, _widen(lines, each)) for each in occurrences[:_MAX_OCCURRENCES]]
    more = len(occurrences) - len(entries)
    return "; ".join(entries) + (f"; and {more} more" if more else "")


def describe_nearest(texts: Sequence[Sequence[Line]], phrase: str) -> str:
    """List the words in `texts` that are most like a phrase that none has. Empty if they have no words."""
    near = [
        (likeness, _describe(lines, occurrence, occurrence))
        for lines in texts
        for likeness, occurrence in find_similar(lines, phrase, _MAX_NEAREST)
    ]
    near.sort(key=lambda entry: -entry[0])
    entries = dict.fromkeys(entry for likeness, entry in near if likeness >= near[0][0] - _MAX_LAG)
    return "; ".join(list(entries)[:_MAX_NEAREST])


def _widen(lines: Sequence[Line], occurrence: Occurrence) -> Occurrence:
    starts = [term.start for term in split_terms(lines[occurrence.first_line].text)]
    ends = [term.end for term in split_terms(lines[occurrence.last_line].text)]
    return replace(
        occurrence,
        start=min(start for start in starts if start >= occurrence.start - _CONTEXT_CHARACTERS),
        end=max(end for end in ends if end <= occurrence.end + _CONTEXT_CHARACTERS),
    )


def _describe(lines: Sequence[Line], timed: Occurrence, shown: Occurrence) -> str:
    span = timed.span(lines)
    text = shown.text(lines, with_marks=True)[:_MAX_CHARACTERS]
    return f"{precise_clock(span.start, 1)}-{precise_clock(span.end, 1)} {quoted(text)}"
