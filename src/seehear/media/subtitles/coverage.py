"""Whether subtitles fit their medium, and whether they can stand for what is said in it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from seehear.media.subtitles.cues import Cue
from seehear.timecode import Span, merge_spans

_HOUR = 3600
# A programme's first cue may come just before its timecode reaches the hour.
_LEAD_SECONDS = 10
_END_SLACK_SECONDS = 2

_PARTIAL_LABEL = re.compile(
    r"(?<![a-z])(?<!non-)(?<!non )(?:forced|foreign|signs?|songs|s&s|comment(?:ary)?|chapters|chat|descriptions"
    r"|thumbnails)(?![a-z])|强制|強制",
    re.IGNORECASE,
)
_FULL_LABEL = re.compile(r"full|dialog", re.IGNORECASE)
_NOT_SPEECH = re.compile(r"[\[(（【♪].*[\])）】♪]|[^a-z]*[A-Z]{2}[^a-z]*", re.DOTALL)
_MAX_SIGN_CHARACTERS = 200
_SIGN_SHARE = 0.9
# Dialogue is on screen for a third of a film or more.
_SPARSE_SHARE = 0.1
_SPARSE_SIGNS_SHARE = 0.5
_MIN_JUDGED_SECONDS = 15
_CHARACTERS_PER_SECOND = 15
_LONG_GAP_SECONDS = 120
_LONG_GAP_SHARE = 0.4


def find_hour_offset(cues: Sequence[Cue], duration: float) -> int:
    """Return the whole hours, in seconds, by which the cues must move back to fit. Editors start at 01:00:00."""
    last_start = cues[-1].start if cues else 0
    if last_start < duration + _END_SLACK_SECONDS:
        return 0
    possible = range(_HOUR, int(cues[0].start) + _LEAD_SECONDS + 1, _HOUR)
    return next((offset for offset in possible if last_start - offset < duration + _END_SLACK_SECONDS), 0)


def shift_cues(cues: Sequence[Cue], seconds: float) -> list[Cue]:
    def shift(time: float) -> float:
        return round(max(time + seconds, 0), 3)

    return [Cue(shift(cue.start), shift(cue.end), cue.text) for cue in cues]


def explain_label(label: str) -> str | None:
    """Say why a track with this title, these flags or these tags in its name holds only part of the speech."""
    found = _PARTIAL_LABEL.search(label)
    is_full = found and found[0].lower() != "forced" and _FULL_LABEL.search(label)
    return f'it is marked "{found[0].lower()}"' if found and not is_full else None


def explain_gaps(cues: Sequence[Cue], span: Span, *, is_set_as_signs: bool = False) -> str | None:
    """Say why cues cannot be all that is said in `span`.

    A wrong reason costs a transcription, and a missed one the speech, so doubt counts against the cues.
    """
    shown = merge_spans(
        [
            Span(cue.start, min(max(cue.end, cue.start + len(cue.text) / _CHARACTERS_PER_SECOND), span.end))
            for cue in cues
            if span.start <= cue.start < span.end
        ]
    )
    covered = sum(part.seconds for part in shown)
    if covered < _SPARSE_SIGNS_SHARE * span.seconds and (is_set_as_signs or _read_as_signs(cues)):
        return "it holds only signs or sounds"
    if span.seconds >= _MIN_JUDGED_SECONDS and covered < _SPARSE_SHARE * span.seconds:
        return f"its cues cover only {covered / span.seconds:.0%} of the time"
    edges = [Span(span.start, span.start), *shown, Span(span.end, span.end)]
    gap = max((Span(before.end, after.start) for before, after in pairwise(edges)), key=lambda gap: gap.seconds)
    return f"it has no cue in {gap}" if gap.seconds > max(_LONG_GAP_SECONDS, _LONG_GAP_SHARE * span.seconds) else None


def _read_as_signs(cues: Sequence[Cue]) -> bool:
    signs = sum(len(cue.text) < _MAX_SIGN_CHARACTERS and bool(_NOT_SPEECH.fullmatch(cue.text)) for cue in cues)
    return signs >= _SIGN_SHARE * len(cues)
