"""Fitting words into cues whose times are settled: those that have numbers, or those of another language."""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby
from operator import itemgetter

from seehear.export.subtitles.breaks import CueWord, Words, rate_break
from seehear.export.subtitles.cues import DraftCue, draft_cue
from seehear.speech.edits.records import CueSlot
from seehear.timecode import Span

# Models time one word differently, mostly by less than this.
_REACH_SECONDS = 0.3


def digest_text(text: str) -> int:
    """Return a checksum of a cue's text, whatever its line breaks."""
    return zlib.crc32("".join(text.split()).encode(errors="replace"))


def number_cues(cues: Sequence[DraftCue], slots: Sequence[CueSlot], *, heard: bool) -> list[tuple[CueSlot, DraftCue]]:
    """Give each cue its earlier slot or else a new one, in order of time. No number is used twice.

    `heard` words are fitted into the slots, which never move. Subtitles stay whole, and their slots move with them.
    """
    own = [slot for slot in slots if slot.heard == heard]
    found, others = fit_cues(cues, [Span(each.start, each.end) for each in own]) if heard else _match_cues(cues, own)
    numbered = [(replace(own[index], start=cue.start, end=cue.end), cue) for index, cue in found.items()]
    numbered += [
        (CueSlot(number, cue.start, cue.end, heard, None if heard else digest_text(cue.text)), cue)
        for number, cue in enumerate(others, len(slots) + 1)
    ]
    return sorted(numbered, key=lambda pair: pair[0].start)


def pair_cues(frame: Sequence[DraftCue], other: Sequence[DraftCue]) -> list[tuple[DraftCue | None, DraftCue | None]]:
    """Give each cue of `frame` what `other` says in its time. What is said outside them keeps its own cue."""
    found, others = fit_cues(other, [Span(cue.start, cue.end) for cue in frame])
    return [*((None, cue) for cue in others), *((cue, found.get(index)) for index, cue in enumerate(frame))]


def fit_cues(cues: Sequence[DraftCue], spans: Sequence[Span]) -> tuple[dict[int, DraftCue], list[DraftCue]]:
    """Return what is said in each span, by its index, and the cues that are left. A subtitle is never split."""
    free = {span: index for index, span in enumerate(spans)}
    found: dict[int, DraftCue] = {}
    changed = []
    for cue in cues:
        if (index := free.pop(Span(cue.start, cue.end), None)) is None:
            changed.append(cue)
        else:
            found[index] = cue
    ordered = sorted(free)
    starts = [span.start for span in ordered]
    longest = max((span.seconds for span in ordered), default=0) + _REACH_SECONDS
    parts: dict[Span, list[DraftCue]] = {}
    others: list[DraftCue] = []
    for cue in changed:
        near = ordered[bisect_left(starts, cue.start - longest) : bisect_right(starts, cue.end + _REACH_SECONDS)]
        for span, run in groupby(zip(_place_words(cue, near), cue.words, strict=True), itemgetter(0)):
            words = [word for _, word in run]
            part = cue if len(words) == len(cue.words) else draft_cue(words, cue.speaker)
            (parts.setdefault(span, []) if span else others).append(part)
    return found | {free[span]: _join_parts(own, span) for span, own in parts.items()}, others


def _place_words(cue: DraftCue, spans: Sequence[Span]) -> list[Span | None]:
    """Return the span in which each of a cue's words is said, if there is one."""
    # Where people speak at once, the span that is most like the cue goes first.
    spans = sorted(spans, key=lambda span: abs(span.start - cue.start) + abs(span.end - cue.end))
    words = cue.words

    def place(word: CueWord) -> Span | None:
        reached = (span for span in spans if _distance(word, span) <= _REACH_SECONDS)
        return min(reached, key=lambda span: _distance(word, span), default=None)

    places = list(map(place, words))
    for border in range(1, len(words)):
        before, after = places[border - 1 : border + 1]
        # A span that starts exactly with its word was cut from these very words.
        if before and after and before != after and round(words[border].start, 3) != after.start:
            first, last = sorted((border, better := _choose_border(words, border, after.start)))
            places[first:last] = [after if better < border else before] * (last - first)
    return places


def _choose_border(words: Words, border: int, time: float) -> int:
    """Return the number of words before the best break near `time`, since another model times them otherwise."""
    near = [index for index, word in enumerate(words) if _distance(word, Span(time, time)) <= _REACH_SECONDS]
    return min(
        sorted({border, *near, *(index + 1 for index in near)}, key=lambda each: abs(each - border)),
        key=lambda each: rate_break(words[each - 1], words[each]) if 0 < each < len(words) else 0,
    )


def _distance(word: CueWord, span: Span) -> float:
    middle = (word.start + word.end) / 2
    return max(span.start - middle, middle - span.end, 0)


def _join_parts(parts: Sequence[DraftCue], span: Span) -> DraftCue:
    joined = draft_cue([word for part in parts for word in part.words], parts[0].speaker)
    rows = joined.lines if joined.speaker else [row for part in parts for row in part.lines]
    return replace(joined, start=span.start, end=span.end, lines=rows)


def _match_cues(cues: Sequence[DraftCue], slots: Sequence[CueSlot]) -> tuple[dict[int, DraftCue], list[DraftCue]]:
    """Find the slots of subtitles: by their times and text, else by the order of their texts, else by their times."""
    found: dict[int, DraftCue] = {}
    others = list(cues)
    for by_times, by_text in ((True, True), (False, True), (True, False)):
        free = sorted(set(range(len(slots))) - found.keys(), key=lambda index: slots[index].start)
        old = [(by_times and (slots[n].start, slots[n].end), by_text and slots[n].digest) for n in free]
        new = [(by_times and (cue.start, cue.end), by_text and digest_text(cue.text)) for cue in others]
        blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
        taken = {second + step: free[first + step] for first, second, size in blocks for step in range(size)}
        found |= {index: others[place] for place, index in taken.items()}
        others = [cue for place, cue in enumerate(others) if place not in taken]
    return found, others
