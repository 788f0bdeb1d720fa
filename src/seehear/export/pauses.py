"""Finding the pauses of speech, and moving a cut from the edge of a word into the pause beside it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from seehear.sound.quiet import quiet_threshold, to_levels
from seehear.sound.stream import Array
from seehear.sound.summaries import find_runs
from seehear.timecode import Span

STEP_SECONDS = 0.01
CONTEXT_SECONDS = 2.0
"""How much sound on either side of a cut tells what is quiet there."""

_REACH_SECONDS = 0.8
# A cut stays at least this near the word's edge on the inner side, however long the word is said to last.
_MAX_INSIDE_SECONDS = 0.4
_BREATH_SECONDS = 0.2
_LONG_PAUSE_SECONDS = 0.3
# A shorter cut would jolt the picture and save no time.
_MIN_SAVED_SECONDS = 0.2
_DIP_REACH_SECONDS = 0.02
# Engines time a word's start a little late, and a clipped onset is worse than a trace of the word before.
_LEAD_SECONDS = 0.04


@dataclass(frozen=True)
class Envelope:
    """The mean square of a sound in each `STEP_SECONDS` from `start` on."""

    start: float
    powers: Array

    def within(self, span: Span) -> "Envelope":
        first, last = (max(round((time - self.start) / STEP_SECONDS), 0) for time in (span.start, span.end))
        return Envelope(self.start + first * STEP_SECONDS, self.powers[first:last])

    def find_quiet(self, threshold: float) -> list[Span]:
        runs = find_runs(to_levels(self.powers) < threshold) * STEP_SECONDS + self.start
        return [Span(*run) for run in runs.tolist()]


def find_cut(sound: Envelope, edge: float, inside: Span, middles: Sequence[float], *, is_start: bool) -> float:
    """Return where the sound that is kept should start or end, near the `edge` of the words that are said `inside`.

    The cut passes the middle of no word.
    """
    depth = min(_MAX_INSIDE_SECONDS, inside.seconds / 3)
    before, after = (_REACH_SECONDS, depth) if edge == inside.start else (depth, _REACH_SECONDS)
    allowed = Span(
        max([edge - before, *(middle for middle in middles if middle < edge)]),
        min([edge + after, *(middle for middle in middles if middle > edge)]),
    )
    around = sound.within(Span(edge - CONTEXT_SECONDS, edge + CONTEXT_SECONDS))
    if not around.within(allowed).powers.size or np.ptp(to_levels(around.powers)) < 10:
        return edge
    edge -= _LEAD_SECONDS if is_start else 0
    pauses = around.within(allowed).find_quiet(quiet_threshold(around.powers))
    pause = max(pauses, key=lambda run: _rate_pause(run, edge), default=None)
    if pause and _rate_pause(pause, edge) > 0:
        breath = min(_BREATH_SECONDS, pause.seconds / 2)
        return pause.end - breath if is_start else pause.start + breath
    # The words run into each other.
    near = around.within(allowed).within(Span(edge - _DIP_REACH_SECONDS, edge + _DIP_REACH_SECONDS))
    return near.start + (float(near.powers.argmin()) + 0.5) * STEP_SECONDS if near.powers.size else edge


def shorten_pauses(sound: Envelope, words: Iterable[Span]) -> list[Span]:
    """Return the cuts that leave of each long pause a breath on either side. A word that is said softly is no pause."""
    if not sound.powers.size:
        return []
    threshold = quiet_threshold(sound.powers)
    guarded = Envelope(sound.start, sound.powers.copy())
    for word in words:
        if (to_levels(sound.within(word).powers) < threshold).all():
            guarded.within(word).powers[:] = 1
    cuts = (Span(run.start + _BREATH_SECONDS, run.end - _BREATH_SECONDS) for run in guarded.find_quiet(threshold))
    return [cut for cut in cuts if cut.seconds >= _MIN_SAVED_SECONDS]


def _rate_pause(pause: Span, edge: float) -> float:
    """Favour long and near pauses: a short one some way off is the closure of a "t" or "p" within a word."""
    distance = max(pause.start - edge, edge - pause.end, 0)
    return min(pause.seconds, _LONG_PAUSE_SECONDS) - distance / 2
