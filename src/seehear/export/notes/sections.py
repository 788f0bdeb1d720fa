"""What notes hold, and which words go with which slide."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from seehear.export.excerpts import cut_lines, seconds_within
from seehear.speech.transcript import Line, Turn, merge_turns
from seehear.timecode import Span

# A sentence that runs only this far past a change of slide is not split.
_OVERHANG_SECONDS = 1.0
_MAX_HEADING_CHARACTERS = 80


@dataclass(frozen=True)
class Showing:
    """One stretch in which a slide is up, and what is said in it."""

    span: Span
    turns: Sequence[Turn]

    @property
    def link_time(self) -> float:
        """A whole second at which the slide is up, since links hold no fractions."""
        return math.ceil(self.span.start) if math.ceil(self.span.start) < self.span.end else self.span.start


@dataclass(frozen=True)
class NoteSection:
    """A slide or shot. Notes of audio alone have one section, with no picture."""

    picture: Path | None
    screen_text: str
    showings: Sequence[Showing]

    @property
    def heading(self) -> str:
        """The first line on screen that has a word in it."""
        rows = (row.strip() for row in self.screen_text.splitlines() if sum(map(str.isalpha, row)) > 1)
        return next(rows, "")[:_MAX_HEADING_CHARACTERS]


@dataclass(frozen=True)
class Notes:
    """A title and its sections. `location` is the source's path or URL."""

    title: str
    location: str
    sections: Sequence[NoteSection]
    shows_speakers: bool


def share_words(lines: Sequence[Line], spans: Sequence[Span]) -> dict[Span, Showing]:
    """Give each word to one of `spans`, which follow each other with no gap."""
    ordered = sorted(spans)
    starts = [span.start for span in ordered]
    shares: dict[Span, list[Line]] = {span: [] for span in ordered}
    for line in lines:
        first = max(bisect_right(starts, line.start) - 1, 0)
        touched = ordered[first : max(bisect_right(starts, line.end), first + 1)]
        main = max(touched, key=lambda span: seconds_within(line, span))
        if line.end - line.start - seconds_within(line, main) <= _OVERHANG_SECONDS:
            shares[main].append(line)
            continue
        borders = [-math.inf, *(span.start for span in touched[1:]), math.inf]
        for span, start, end in zip(touched, borders, borders[1:], strict=False):
            shares[span] += cut_lines([line], Span(start, end))
    return {span: Showing(span, merge_turns(share)) for span, share in shares.items()}
