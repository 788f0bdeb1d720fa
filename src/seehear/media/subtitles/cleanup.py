"""Turning cues that were made for the eye into lines that each say something once."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from statistics import median

from seehear.media.subtitles.cues import Cue, CueSheet, ParsedCues, StyledCue
from seehear.text.writing import ends_sentence, is_unspaced, join_text

_TOUCHING_SECONDS = 0.1
# Highlighting pauses when the speaker does.
_HIGHLIGHT_GAP_SECONDS = 2.0
_HIGHLIGHT_TAG = re.compile(r"</?(?:[biu]|c|font|span)(?:[\s.][^<>]{0,200})?>|\{\\[^{}]{0,400}\}", re.IGNORECASE)
_ROLLING_SHARE = 0.3
_GROWING_SHARE = 0.3
_MIN_GROWING_STEPS = 2
_SINGLE_WORD_SHARE = 0.9
_MIN_SINGLE_WORDS = 6
_WORD_SECONDS = 0.7
_LINE_CHARACTERS = 80
_MAX_UNSPACED_WORD = 4
_SIGN_SHARE = 0.9
_MAX_BAD_CUES_NAMED = 3


def build_cue_sheet(parsed: ParsedCues) -> CueSheet:
    """Clean what a parser found, and put what it could not read into words."""
    worded = [cue for cue in parsed.cues if cue.text.strip()]
    return CueSheet(
        cues=clean_cues(worded),
        fault=_describe_bad_cues(parsed.bad_cues) if parsed.bad_cues else None,
        note=parsed.note,
        is_set_as_signs=bool(worded) and sum(cue.is_sign for cue in worded) >= _SIGN_SHARE * len(worded),
    )


def clean_cues(cues: Iterable[StyledCue]) -> list[Cue]:
    """Return cues in order, without blank lines or the repeats that layers, highlighting and scrolling make."""
    ordered = sorted((cue for cue in map(_normalise, cues) if cue.text), key=lambda cue: cue.start)
    return _join_single_words(_unroll(_merge_growing(_merge_repeats(ordered))))


def _describe_bad_cues(places: list[str]) -> str:
    named = ", ".join(places[:_MAX_BAD_CUES_NAMED])
    if (more := len(places) - _MAX_BAD_CUES_NAMED) > 0:
        named += f" and {more} more"
    subject = "A cue was" if len(places) == 1 else "Cues were"
    return f"{subject} left out as unreadable: {named}. Correct the file and call again."


def _normalise(cue: StyledCue) -> StyledCue:
    return StyledCue(
        start=round(max(cue.start, 0), 3),
        end=round(max(cue.end, cue.start, 0), 3),
        text="\n".join(filter(None, (" ".join(line.split()) for line in cue.text.split("\n")))),
        markup=cue.markup,
    )


def _merge_repeats(cues: list[StyledCue]) -> list[Cue]:
    """Merge cues of one text that overlap, as layers do, or that follow on with another word highlighted."""
    kept: list[Cue] = []
    runs: dict[str, tuple[int, set[str]]] = {}
    for cue in cues:
        highlight = {cue.markup} if _is_highlighted(cue) else set()
        if cue.text in runs:
            place, highlights = runs[cue.text]
            gap = cue.start - kept[place].end
            # A highlight that comes round again means that the line is said again.
            moves_on = cue.markup not in highlights if highlight else highlights and gap <= _TOUCHING_SECONDS
            if gap < 0 or (moves_on and gap <= _HIGHLIGHT_GAP_SECONDS):
                kept[place] = replace(kept[place], end=max(kept[place].end, cue.end))
                highlights |= highlight
                continue
        runs[cue.text] = len(kept), highlight
        kept.append(Cue(cue.start, cue.end, cue.text))
    return kept


def _is_highlighted(cue: StyledCue) -> bool:
    """Tell whether a style sets a part of the cue's text off from the rest."""
    return sum(bool(part.strip()) for part in _HIGHLIGHT_TAG.split(cue.markup)) > 1


def _merge_growing(cues: list[Cue]) -> list[Cue]:
    """Keep the whole of a line that is revealed word by word. Once in a while, a speaker really starts again."""

    def grows(run: list[Cue], cue: Cue) -> bool:
        before = run[-1]
        added = cue.text.removeprefix(before.text)
        # A whole new line is scrolling.
        return cue.start - before.end <= _TOUCHING_SECONDS and added not in ("", cue.text) and added[0] != "\n"

    runs = _split_runs(cues, grows)
    steps = len(cues) - len(runs)
    if steps < max(_GROWING_SHARE * len(cues), _MIN_GROWING_STEPS):
        return cues
    return [Cue(run[0].start, max(cue.end for cue in run), run[-1].text) for run in runs]


def _unroll(cues: list[Cue]) -> list[Cue]:
    """Drop what each scrolling caption repeats of the one before. Elsewhere a repeat was really said."""
    repeats = [0, *(_count_repeated_lines(before, cue) for before, cue in pairwise(cues))]
    scrolled = sum(0 < count <= cue.text.count("\n") for cue, count in zip(cues, repeats, strict=False))
    if not scrolled or sum(map(bool, repeats)) < _ROLLING_SHARE * len(cues):
        return cues
    unrolled: list[Cue] = []
    for cue, count in zip(cues, repeats, strict=True):
        if fresh := cue.text.split("\n")[count:]:
            unrolled.append(replace(cue, text="\n".join(fresh)))
        else:
            unrolled[-1] = replace(unrolled[-1], end=max(unrolled[-1].end, cue.end))
    return unrolled


def _count_repeated_lines(before: Cue, cue: Cue) -> int:
    if cue.start - before.end > _TOUCHING_SECONDS:
        return 0
    old = before.text.split("\n")
    new = cue.text.split("\n")
    return next((count for count in (1, 2, 3) if len(new) >= count and old[-count:] == new[:count]), 0)


def _join_single_words(cues: list[Cue]) -> list[Cue]:
    """Make lines of a track that flashes one word at a time."""
    if len(cues) < _MIN_SINGLE_WORDS or median(cue.end - cue.start for cue in cues) > _WORD_SECONDS:
        return cues
    if sum(_is_single_word(cue.text) for cue in cues) < _SINGLE_WORD_SHARE * len(cues):
        return cues

    def continues(run: list[Cue], cue: Cue) -> bool:
        has_room = sum(len(word.text) + 1 for word in run) < _LINE_CHARACTERS
        return has_room and cue.start - run[-1].end < _WORD_SECONDS and not ends_sentence(run[-1].text)

    return [Cue(run[0].start, max(cue.end for cue in run), _join_words(run)) for run in _split_runs(cues, continues)]


def _is_single_word(text: str) -> bool:
    return len(text.split()) == 1 and sum(map(is_unspaced, text)) <= _MAX_UNSPACED_WORD


def _join_words(run: list[Cue]) -> str:
    return reduce(join_text, (cue.text for cue in run))


def _split_runs(cues: list[Cue], continues: Callable[[list[Cue], Cue], bool]) -> list[list[Cue]]:
    runs: list[list[Cue]] = []
    for cue in cues:
        if not (runs and continues(runs[-1], cue)):
            runs.append([])
        runs[-1].append(cue)
    return runs
