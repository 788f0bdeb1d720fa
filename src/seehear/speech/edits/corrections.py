"""Deciding where in a transcript or in subtitles a correction applies."""

from collections.abc import Sequence

from seehear.speech.edits.phrases import Occurrence, find_phrase, fold_terms, split_terms, time_characters
from seehear.speech.edits.records import Correction, MisheardPlace
from seehear.speech.edits.rewriting import rewrite
from seehear.speech.transcript import CROSSTALK, Line
from seehear.text.writing import count_sentence_ends, fold
from seehear.timecode import Span

NEARBY_SECONDS = 3.0
"""How far from the words a time may be that is typed, or estimated within a subtitle."""

# Models time one word differently: by up to the first figure, and mostly within the second.
_SAME_PLACE_SECONDS = 0.6
_SAME_EDGE_SECONDS = 0.12


def apply_correction(lines: Sequence[Line], correction: Correction, *, heard: bool) -> tuple[list[Line], int]:
    """Return the corrected lines and the number of places changed. `heard` lines are a transcript, not subtitles."""
    found = find_misheard(lines, correction.old, everywhere=correction.at is None)
    places = correction.places if heard else ()
    spans = [occurrence.span(lines) for occurrence in found] if places else []
    chosen = set(found) if correction.at is None else set()
    for place in places:
        distances = [abs(span.start - place.span.start) for span in spans]
        if distances and min(distances) <= _SAME_PLACE_SECONDS:
            chosen.add(found[distances.index(min(distances))])
        elif correction.new and (other := _find_by_edges(lines, place)):
            chosen.add(other)
    if correction.at is not None and not places:
        chosen.update(filter(None, [choose_nearest(lines, found, correction.at)]))
    if len(fold_terms(correction.new)) > len(fold_terms(correction.old)):
        # Correcting "Ann" to "Ann Lee" must not give "Ann Lee Lee".
        right = find_phrase(lines, correction.new)
        chosen = {each for each in chosen if not any(whole.holds(each) and whole != each for whole in right)}
    apart = _drop_overlapping(sorted(chosen))
    return rewrite(lines, apart, correction.old, correction.new), len(apart)


def find_misheard(lines: Sequence[Line], old: str, *, everywhere: bool) -> list[Occurrence]:
    """Return where `old` is said. A correction for everywhere does not take "hit. Rate" for "hit rate"."""
    found = find_phrase(lines, old)
    if not everywhere:
        return found
    allowed = count_sentence_ends(old)
    return [each for each in found if count_sentence_ends(each.text(lines)) <= allowed]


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


def _drop_overlapping(ordered: list[Occurrence]) -> list[Occurrence]:
    kept: list[Occurrence] = []
    for occurrence in ordered:
        if not kept or (occurrence.first_line, occurrence.start) >= (kept[-1].last_line, kept[-1].end):
            kept.append(occurrence)
    return kept
