"""Finding the pauses of speech, and moving a cut from the edge of a word into the pause beside it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from seehear.export.excerpts import middle_of
from seehear.sound.quiet import active_level, is_steady, quiet_threshold, to_levels
from seehear.sound.stream import Array
from seehear.sound.summaries import find_runs
from seehear.speech.transcript import Word
from seehear.timecode import Span, merge_spans

STEP_SECONDS = 0.01
CONTEXT_SECONDS = 2.0
"""How much sound on either side of a cut tells what is quiet there."""


@dataclass(frozen=True)
class _CutOptions:
    reach: float = 0.8
    """How many seconds from a word's edge a cut may go."""
    max_inside: float = 0.4
    """How far it may go into the words' own time, however long they are said to last."""
    breath: float = 0.2
    """How much of a pause stays beside a word."""
    long_pause: float = 0.3
    """A longer pause is no better a place for a cut."""
    min_saved: float = 0.2
    """A shorter cut in a pause would jolt the picture and save no time."""
    max_click: float = 0.08
    """A sound as short as this does not end a pause."""
    lead: float = 0.04
    """Engines time a word's start a little late, and a clipped onset is worse than a trace of the word before."""
    dip_db_per_second: float = 100
    """Between words that run together, how much deeper a dip must be for lying further off."""
    vowel_db: float = 8
    soft_vowel_db: float = 14
    """How far below the level of the speech around it a vowel is, as a rule and at most."""
    filler_error: float = 0.1
    """How much too early an engine may time a filler."""
    min_filler: float = 0.2
    max_filler: float = 1.0
    """A shorter or longer sound with no word is not taken for a filler."""


_OPTIONS = _CutOptions()


@dataclass(frozen=True)
class Envelope:
    """The mean square of a sound in each `STEP_SECONDS` from `start` on."""

    start: float
    powers: Array

    def within(self, span: Span) -> "Envelope":
        first, last = (max(round((time - self.start) / STEP_SECONDS), 0) for time in (span.start, span.end))
        return Envelope(self.start + first * STEP_SECONDS, self.powers[first:last])

    def around(self, time: float) -> "Envelope":
        return self.within(Span(time - CONTEXT_SECONDS, time + CONTEXT_SECONDS))

    def find_vowels(self, span: Span, below_db: float = _OPTIONS.vowel_db) -> Array:
        """Tell for each step of `span` whether it is about as loud as the speech around it."""
        powers = self.within(span).powers
        floor = active_level(self.around(span.start).powers) - below_db if powers.size else 0
        return to_levels(powers) > floor

    def find_quiet(self, threshold: float) -> list[Span]:
        runs = find_runs(to_levels(self.powers) < threshold) * STEP_SECONDS + self.start
        return [Span(*run) for run in runs.tolist()]


def find_cut(sound: Envelope, edge: float, inside: Span, middles: Sequence[float], *, is_start: bool) -> float:
    """Return where the sound that is kept should start or end, near the `edge` of the words that are said `inside`.

    The cut passes the middle of no word.
    """
    depth = min(_OPTIONS.max_inside, inside.seconds / 3)
    before, after = (_OPTIONS.reach, depth) if edge == inside.start else (depth, _OPTIONS.reach)
    first = max([edge - before, *(middle for middle in middles if middle < edge)])
    last = min([edge + after, *(middle for middle in middles if middle > edge)])
    return _choose_cut(sound, edge, Span(first, last), is_start=is_start)


def find_resumption(sound: Envelope, struck: Word, following: Word) -> float:
    """Return where the sound goes on after a word that is cut, of which engines know the end least well.

    The cut goes up to the following word, as a filler is given the same short time however long it is drawn out.
    """
    if following.start - struck.end > _OPTIONS.reach:
        return find_cut(sound, struck.end, Span(struck.start, struck.end), [middle_of(following)], is_start=True)
    edge = following.start
    allowed = Span(middle_of(struck), middle_of(following))
    own = Span(struck.start, following.start - _OPTIONS.lead)
    is_silent = not sound.find_vowels(own, _OPTIONS.soft_vowel_db).any()
    is_vowel = sound.find_vowels(Span(own.start, following.start + _OPTIONS.filler_error) if is_silent else own)
    if "filler" in struck.flags and is_vowel.any():
        # A filler may be timed in the breath before its vowel, and the following word on that vowel.
        onset = struck.start + int(is_vowel.argmax()) * STEP_SECONDS
        edge = max(edge, onset + _OPTIONS.min_filler + _OPTIONS.lead)
        allowed = Span(onset + _OPTIONS.min_filler / 2, max(allowed.end, edge + _OPTIONS.filler_error))
    return _choose_cut(sound, edge, allowed, is_start=True)


def find_filler_start(sound: Envelope, filler: Span) -> float:
    """Return when a filler starts. One that grows out of a word may be timed where its vowel is about to end."""
    is_vowel = sound.find_vowels(Span(filler.start - _OPTIONS.lead, filler.end + _OPTIONS.filler_error))
    match find_runs(is_vowel).tolist():
        case [[0, steps]] if steps < len(is_vowel):
            return min(filler.start, filler.start - _OPTIONS.lead + steps * STEP_SECONDS - _OPTIONS.min_filler)
    return filler.start


def cut_unwritten_fillers(sound: Envelope, words: Sequence[Word]) -> Iterator[Span]:
    """Yield a cut for each lone vowel between two words of fluent speech. Engines write no word for many fillers."""
    for last, following in pairwise(words):
        if not _OPTIONS.min_filler < following.start - last.end < CONTEXT_SECONDS:
            continue
        # A word that has no sound in its own time may be the lone sound.
        if not all(sound.find_vowels(Span(word.start, word.end)).any() for word in (last, following)):
            continue
        between = sound.within(Span(middle_of(last), middle_of(following)))
        for before, after in pairwise(between.find_quiet(quiet_threshold(sound.around(last.end).powers))):
            lone = Span(before.end, after.start)
            is_wordless = lone.start > last.end - _OPTIONS.lead and lone.end < following.start + _OPTIONS.lead
            vowel_seconds = sound.find_vowels(lone).sum() * STEP_SECONDS
            if is_wordless and vowel_seconds >= _OPTIONS.min_filler and lone.seconds <= _OPTIONS.max_filler:
                yield Span(_cut_in(before, is_start=False), _cut_in(after, is_start=True))


def shorten_pauses(sound: Envelope, words: Iterable[Word]) -> list[Span]:
    """Return the cuts that leave of each long pause a breath on either side. A word that is said softly is no pause."""
    if not sound.powers.size:
        return []
    quiet = merge_spans(sound.find_quiet(quiet_threshold(sound.powers)), _OPTIONS.max_click)
    said = sorted(Span(word.start, word.end) for word in words)
    cuts = []
    for run in quiet:
        starting = said[bisect_left(said, Span(run.start, run.start)) : bisect_left(said, Span(run.end, run.end))]
        for pause in run.without(merge_spans(starting)):
            cuts.append(Span(pause.start + _OPTIONS.breath, pause.end - _OPTIONS.breath))
    return [cut for cut in cuts if cut.seconds >= _OPTIONS.min_saved]


def _choose_cut(sound: Envelope, edge: float, allowed: Span, *, is_start: bool) -> float:
    around = sound.around(edge)
    near = around.within(allowed)
    if not near.powers.size or is_steady(around.powers):
        return edge
    edge -= _OPTIONS.lead if is_start else 0
    pause = max(near.find_quiet(quiet_threshold(around.powers)), key=lambda run: _rate_pause(run, edge), default=None)
    if pause and _rate_pause(pause, edge) > 0:
        return _cut_in(pause, is_start=is_start)
    # The words run into each other.
    times = near.start + (np.arange(len(near.powers)) + 0.5) * STEP_SECONDS
    return float(times[(to_levels(near.powers) + np.abs(times - edge) * _OPTIONS.dip_db_per_second).argmin()])


def _cut_in(pause: Span, *, is_start: bool) -> float:
    breath = min(_OPTIONS.breath, pause.seconds / 2)
    return pause.end - breath if is_start else pause.start + breath


def _rate_pause(pause: Span, edge: float) -> float:
    """Favour long and near pauses: a short one some way off is the closure of a "t" or "p" within a word."""
    distance = max(pause.start - edge, edge - pause.end, 0)
    return min(pause.seconds, _OPTIONS.long_pause) - distance / 2
