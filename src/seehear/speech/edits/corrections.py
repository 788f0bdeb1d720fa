"""Deciding where in a transcript or in subtitles a correction applies."""

from bisect import bisect_left
from collections.abc import Sequence

import regex

from seehear.speech.edits.phrases import (
    Occurrence,
    drop_overlapping,
    find_phrase,
    fold_terms,
    split_terms,
    time_characters,
)
from seehear.speech.edits.records import Correction, MisheardPlace
from seehear.speech.edits.rewriting import rewrite
from seehear.speech.transcript import CROSSTALK, Line
from seehear.text.numbers import find_numbers
from seehear.text.writing import UNSPACED_LETTER, count_sentence_ends, fold, fold_in_place, has_cjk
from seehear.timecode import Span

NEARBY_SECONDS = 3.0
"""How far from the words a time may be that is typed, or estimated within a subtitle."""

# Models time one word differently: by up to the first figure, and mostly within the second.
_SAME_PLACE_SECONDS = 0.6
_SAME_EDGE_SECONDS = 0.12
_UNSPACED_PAIR = regex.compile(f"{UNSPACED_LETTER}{{2}}")


def apply_correction(lines: Sequence[Line], correction: Correction, *, heard: bool) -> tuple[list[Line], int]:
    """Return the corrected lines and the number of places changed. `heard` lines are a transcript, not subtitles."""
    found = locate_correction(lines, correction, heard=heard)
    return rewrite(lines, found, correction.old, correction.new), len(found)


def locate_correction(lines: Sequence[Line], correction: Correction, *, heard: bool) -> list[Occurrence]:
    """Return the places that a correction changes, in order."""
    everywhere = correction.at is None
    found = find_misheard(lines, correction.old, everywhere=everywhere, loose=correction.loose, whole=correction.whole)
    places = correction.places if heard else ()
    timed = sorted((occurrence.span(lines).start, occurrence) for occurrence in found) if places else []
    chosen = set(found) if everywhere else set()
    for place in places:
        later = bisect_left(timed, (place.span.start,))
        near = [(abs(start - place.span.start), each) for start, each in timed[max(later - 1, 0) : later + 1]]
        if near and min(near)[0] <= _SAME_PLACE_SECONDS:
            chosen.add(min(near)[1])
        elif correction.new and (other := _find_by_edges(lines, place)):
            chosen.add(other)
    if correction.at is not None and not places:
        chosen.update(filter(None, [choose_nearest(lines, found, correction.at)]))
    if not correction.repeats and len(fold_terms(correction.new)) > len(fold_terms(correction.old)):
        # Correcting "Ann" to "Ann Lee" must not give "Ann Lee Lee".
        right = find_phrase(lines, correction.new, loose=correction.loose)
        chosen = {each for each in chosen if not _lies_within(each, right)}
    return drop_overlapping(chosen)


def find_misheard(
    lines: Sequence[Line], old: str, *, everywhere: bool, loose: bool = True, whole: bool = True
) -> list[Occurrence]:
    """Return where `old` is said.

    A correction for everywhere does not take "hit. Rate" for "hit rate", nor with `whole` a fragment or a foreign word.
    """
    found = find_phrase(lines, old, loose=loose)
    if not everywhere:
        return found
    allowed = count_sentence_ends(old)
    found = [each for each in found if count_sentence_ends(each.text(lines)) <= allowed]
    return [each for each in found if not (whole and (_is_fragment(lines, each) or _is_foreign(lines, each, old)))]


def _is_foreign(lines: Sequence[Line], occurrence: Occurrence, old: str) -> bool:
    """Tell whether it is only the same number in another writing, as "eleven" and "11 people" are for 十一."""
    text = occurrence.text(lines)
    line = lines[occurrence.first_line].text
    written = text if any(map(str.isalpha, text)) else line.split("\n")[line.count("\n", 0, occurrence.start)]
    return any(map(str.isalpha, old)) and has_cjk(old) != has_cjk(written)


def _is_fragment(lines: Sequence[Line], occurrence: Occurrence) -> bool:
    """Tell whether, with no spaces to go by, it is one character among others, or a part of a number."""
    is_single = len(occurrence.text(lines)) == 1
    for number, edge in ((occurrence.first_line, occurrence.start), (occurrence.last_line, occurrence.end)):
        text = lines[number].text
        if edge and _UNSPACED_PAIR.match(text, edge - 1):
            numbers = find_numbers(fold_in_place(text))
            if is_single or any(each.start < edge < each.end for each in numbers):
                return True
    return False


def choose_nearest(lines: Sequence[Line], found: Sequence[Occurrence], at: float) -> Occurrence | None:
    """Return the occurrence nearest to a time, if it is nearby or in the line said then. Its own line goes first."""

    def is_said_then(occurrence: Occurrence) -> bool:
        return lines[occurrence.first_line].start <= at < lines[occurrence.last_line].end

    def distance(occurrence: Occurrence) -> tuple[float, float]:
        span = occurrence.span(lines)
        return max(span.start - at, at - span.end, 0), abs(span.start - at)

    nearby = [each for each in found if is_said_then(each)]
    return min(nearby or [each for each in found if distance(each)[0] <= NEARBY_SECONDS], key=distance, default=None)


def describe_place(lines: Sequence[Line], occurrence: Occurrence) -> MisheardPlace:
    before = fold_terms(lines[occurrence.first_line].text[: occurrence.start])[-1:]
    after = fold_terms(lines[occurrence.last_line].text[occurrence.end :])[:1]
    return MisheardPlace(occurrence.span(lines), "".join(before), "".join(after))


def _find_by_edges(lines: Sequence[Line], place: MisheardPlace) -> Occurrence | None:
    """Find what another model heard at a place. Each end needs the same neighbour, or the very same time."""
    reach = Span(place.span.start - _SAME_PLACE_SECONDS, place.span.end + _SAME_PLACE_SECONDS)
    # They were stored as the version of the day folded them.
    before, after = fold(place.before), fold(place.after)
    starts = []
    ends = []
    for number, line in enumerate(lines):
        if line.start > reach.end or line.end < reach.start or line.text == CROSSTALK:
            continue
        neighbours = ["", *fold_terms(line.text), ""]
        for index, term in enumerate(split_terms(line.text)):
            span = time_characters(line, term.start, term.end)
            starts.append((neighbours[index] != before, abs(span.start - place.span.start), number, term.start))
            ends.append((neighbours[index + 2] != after, abs(span.end - place.span.end), number, term.end))
    start = min(filter(_is_same_edge, starts), default=None)
    end = min(filter(_is_same_edge, ends), default=None)
    if start is None or end is None or (start[0] and end[0]) or start[2:] >= end[2:]:
        return None
    return Occurrence(*start[2:], *end[2:])


def _is_same_edge(edge: tuple[bool, float, int, int]) -> bool:
    has_other_neighbour, seconds_off, _, _ = edge
    return seconds_off <= (_SAME_EDGE_SECONDS if has_other_neighbour else _SAME_PLACE_SECONDS)


def _lies_within(occurrence: Occurrence, ordered: list[Occurrence]) -> bool:
    later = bisect_left(ordered, occurrence)
    return any(whole.holds(occurrence) and whole != occurrence for whole in ordered[max(later - 1, 0) : later + 1])
