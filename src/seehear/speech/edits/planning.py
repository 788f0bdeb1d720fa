"""Planning corrections: finding the words to change in each of a medium's texts, and showing what would come of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.speech.edits.candidates import describe_nearest, describe_occurrences
from seehear.speech.edits.corrections import choose_nearest, describe_place, find_misheard, locate_correction
from seehear.speech.edits.phrases import Occurrence, fold_terms
from seehear.speech.edits.records import Correction
from seehear.speech.edits.rewriting import rewrite
from seehear.speech.transcript import Line, merge_turns
from seehear.text.quoting import one_line, quoted
from seehear.text.writing import join_text
from seehear.timecode import Span, precise_clock

_MAX_FAILURES = 5

Change = tuple[str, str, float | None]
"""The old words, the new ones, and their time, or None for everywhere."""


@dataclass(frozen=True)
class ChangedPlace:
    """When corrected words are said, and the line that holds them before and after."""

    span: Span
    before: str
    after: str


@dataclass(frozen=True)
class PlannedCorrection:
    """A correction, its places in the first text that has its words, and how many more it has in other tracks."""

    correction: Correction
    places: Sequence[ChangedPlace]
    in_other_tracks: int


@dataclass(frozen=True)
class CorrectableText:
    """A transcript, which was `heard`, a subtitle track, or the `translation` into a language."""

    lines: Sequence[Line]
    heard: bool = False
    translation: str = ""

    def locate(self, correction: Correction) -> list[Occurrence]:
        is_meant = correction.translation == self.translation
        return locate_correction(self.lines, correction, heard=self.heard) if is_meant else []


def plan_changes(texts: Sequence[CorrectableText], changes: Sequence[Change], location: str) -> list[PlannedCorrection]:
    """Find the places of each change in the words that those before it leave. Raise if any has none."""
    plans = []
    failures: dict[int, SeehearError] = {}
    for number, change in enumerate(changes, 1):
        try:
            correction = _anchor_change(texts, *change, location)
        except SeehearError as error:
            failures[number] = error
            if len(failures) == _MAX_FAILURES:
                break
            continue
        corrected, found = correct_texts(texts, correction)
        first = next(index for index, own in enumerate(found) if own)
        places = [_preview(texts[first].lines, each, correction) for each in found[first]]
        plans.append(PlannedCorrection(correction, places, sum(map(len, found)) - len(places)))
        texts = corrected
    if failures:
        failure = next(iter(failures.values()))
        listed = " ".join(f"Change {number}: {each.message}" for number, each in failures.items())
        raise type(failure)(failure.code, f"Nothing was changed. {listed}") if changes[1:] else failure
    return plans


def correct_texts(
    texts: Sequence[CorrectableText], correction: Correction
) -> tuple[list[CorrectableText], list[list[Occurrence]]]:
    """Return the texts after a correction, and its places in each."""
    found = [text.locate(correction) for text in texts]
    pairs = zip(texts, found, strict=True)
    return [replace(text, lines=rewrite(text.lines, own, correction.old, correction.new)) for text, own in pairs], found


def _preview(lines: Sequence[Line], occurrence: Occurrence, correction: Correction) -> ChangedPlace:
    before = lines[occurrence.first_line : occurrence.last_line + 1]
    within = replace(occurrence, first_line=0, last_line=len(before) - 1)
    after = rewrite(before, [within], correction.old, correction.new)
    texts = (reduce(join_text, (line.text for line in each), "") for each in (before, after))
    return ChangedPlace(occurrence.span(lines), *texts)


def _choose_at(lines: Sequence[Line], found: Sequence[Occurrence], at: float) -> list[Occurrence]:
    """Return the occurrence that a time means. A model is shown only the whole second at which a turn starts."""
    turn = next((turn for turn in merge_turns(lines) if at <= turn.start < at + 1 and at.is_integer()), None)
    in_turn = [each for each in found if turn and turn.start <= each.span(lines).start < turn.end]
    return in_turn[:1] or list(filter(None, [choose_nearest(lines, found, at)]))


def _anchor_change(texts: Sequence[CorrectableText], old: str, new: str, at: float | None, location: str) -> Correction:
    """Tie a change to its places in the first text that has its words."""
    old, new = one_line(old), one_line(new)
    if not fold_terms(old):
        raise UsageError(ErrorCode.BAD_ARGUMENT, f"old {quoted(old[:100])} holds no words.")
    for text in texts:
        lines = text.lines
        found = find_misheard(lines, old, everywhere=at is None)
        if found := found if at is None else _choose_at(lines, found, at):
            places = tuple(describe_place(lines, each) for each in found) if text.heard else ()
            time = None if at is None else found[0].span(lines).start
            correction = Correction(old, new, time, places, loose=True, whole=True, translation=text.translation)
            if text.locate(correction):
                return correction
            if at is not None:
                return replace(correction, repeats=True)
    raise _explain_absence([text.lines for text in texts], old, at, location)


def _explain_absence(texts: Sequence[Sequence[Line]], old: str, at: float | None, location: str) -> SeehearError:
    absent = f"{quoted(old[:200])} is not said in {location}"
    for lines in texts:
        if found := find_misheard(lines, old, everywhere=False):
            if at is not None:
                problem = f"{absent} at {precise_clock(at)}. It is said at"
            elif find_misheard(lines, old, everywhere=True):
                problem = f"{quoted(old[:200])} is a part of the new words wherever it is said. Give its time"
            else:
                problem = f"{absent} as whole words within one sentence. Give more words, or its time"
            return SeehearError(ErrorCode.WORDS_NOT_FOUND, f"{problem}: {describe_occurrences(lines, found)}.")
    nearest = describe_nearest(texts, old)
    return SeehearError(
        ErrorCode.WORDS_NOT_FOUND, f"{absent}. {f'Nearest: {nearest}.' if nearest else 'It has no words.'}"
    )
