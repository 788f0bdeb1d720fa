"""What notes hold, and which words go with which slide and chapter."""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from seehear.export.excerpts import cut_lines, seconds_within
from seehear.speech.edits.records import OutlineChapter
from seehear.speech.transcript import Line, Turn, merge_turns
from seehear.text.quoting import one_line
from seehear.timecode import Span, clock

# A sentence that runs only this far past a change of slide is not split.
_OVERHANG_SECONDS = 1.0
_MAX_HEADING_CHARACTERS = 80
_BULLET = re.compile(r"^(?:[-*] |[•·] ?)")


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
class Slide:
    """A slide or shot, and the stretches in which it is up."""

    picture: Path | None
    screen_text: str
    spans: Sequence[Span]

    @property
    def heading(self) -> str:
        """The first line on screen that has a word in it."""
        rows = (row.strip() for row in self.screen_text.splitlines() if sum(map(str.isalpha, row)) > 1)
        return next(rows, "")[:_MAX_HEADING_CHARACTERS]


@dataclass(frozen=True)
class NoteSection:
    """A chapter's opening, or a slide. `level` is 2 for a slide in a chapter. Words with neither have no heading."""

    heading: str
    showings: Sequence[Showing]
    level: int = 1
    summary: str = ""
    picture: Path | None = None
    screen_text: str = ""

    @property
    def turns(self) -> list[Turn]:
        return [turn for showing in self.showings for turn in showing.turns]


@dataclass(frozen=True)
class Notes:
    """A title and its sections. `location` is the source's path or URL, and `facts` a line about it."""

    title: str
    location: str
    facts: str = ""
    summary: str = ""
    sections: Sequence[NoteSection] = ()
    shows_speakers: bool = False

    @property
    def contents(self) -> dict[int, NoteSection]:
        """The chapters, or else the slides, by their numbers among the sections. A single one needs no list."""
        listed = {number: each for number, each in enumerate(self.sections, 1) if each.heading and each.level == 1}
        return listed if len(listed) > 1 else {}


def split_paragraphs(summary: str) -> list[tuple[bool, str]]:
    """Return each line of a summary, after whether it is an item of a list."""
    lines = filter(None, map(one_line, summary.splitlines()))
    return [(bool(_BULLET.match(line)), _BULLET.sub("", line)) for line in lines]


def arrange_sections(
    lines: Sequence[Line], slides: Sequence[Slide], chapters: Sequence[OutlineChapter], whole: Span
) -> list[NoteSection]:
    """Put the words under their slides, and the slides under their chapters.

    A slide is in the chapter in which it is up longest, and without its text in any other that talks over it.
    """
    parts = _divide(whole, chapters)
    borders = [span.start for span in parts][1:]
    # No sentence is split between chapters.
    spoken: list[list[Line]] = [[] for _ in parts]
    for line in lines:
        spoken[bisect_right(borders, (line.start + line.end) / 2)].append(line)
    pieces = [[_overlap(slide.spans, span) for span in parts] for slide in slides]
    sections = []
    for index, (span, part) in enumerate(parts.items()):
        shown = sorted((own[index], number) for number, own in enumerate(pieces) if own[index])
        showings = share_words(spoken[index], [piece for within, _ in shown for piece in within] or [span])
        opening = NoteSection(part.title, [Showing(span, []) if shown else showings[span]], 1, part.summary)
        if opening.heading or opening.turns:
            sections.append(opening)
        for within, number in shown:
            slide = slides[number]
            own = [showings[piece] for piece in within]
            is_main = within is max(pieces[number], key=lambda each: sum(piece.seconds for piece in each))
            if is_main or any(showing.turns for showing in own):
                heading = f"{number + 1}. {slide.heading or clock(own[0].link_time)}"
                text = slide.screen_text if is_main else ""
                sections.append(NoteSection(heading, own, 2 if part.title else 1, "", slide.picture, text))
    return sections


def _divide(whole: Span, chapters: Sequence[OutlineChapter]) -> dict[Span, OutlineChapter]:
    """Return the chapters by their stretches of `whole`. What comes before the first is one with no title."""
    parts = [OutlineChapter(0, ""), *chapters]
    ends = [*(chapter.start for chapter in chapters), whole.end]
    return {
        span: part for part, end in zip(parts, ends, strict=True) for span in _overlap([Span(part.start, end)], whole)
    }


def _overlap(spans: Sequence[Span], bounds: Span) -> list[Span]:
    """Return what lies within `bounds`. A still picture has no length, and is kept."""
    parts = (Span(max(span.start, bounds.start), min(span.end, bounds.end)) for span in spans)
    return [part for part in parts if part.seconds > 0 or part == bounds]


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
