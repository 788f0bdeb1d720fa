"""What Whisper writes when it loses its place or hears no speech."""

import re
from collections.abc import Sequence

from seehear.speech.engines.whisper_model import Attempt
from seehear.speech.transcript import fold_letters

# People do say "no, no, no", so a short unit must come more often than a long one.
_LOOP = re.compile(r"(.{1,3}?)\1{7,}|(.{4,11}?)\2{4,}|(.{12,}?)\3{2,}")
_ECHO = re.compile(r"(.{6,})\1$")
_DRONE = re.compile(r"(.{1,2})\1{4,}")
_MIN_LETTER_SHARE = 0.2
_MIN_CONFIDENCE = -1.0
_DOUBTFUL = 0.5
_DOUBT_WEIGHT = 1.2
# Cries and sneezes come out as a few letters, once or over and over.
_CRY_LETTERS = 4
_CRY_NO_SPEECH = 0.2
_CRY_CONFIDENCE = -0.6
_MOST_LENIENT = -0.2


def is_broken(attempt: Attempt) -> bool:
    """Return whether it is empty or loops, and so is worth another try."""
    spelt = fold_letters(attempt.text)
    return not spelt or not attempt.finished or bool(_LOOP.search(spelt))


def has_echo(attempt: Attempt) -> bool:
    """Return whether its last words come twice. People do that, and so does Whisper when a short input ends."""
    return bool(_ECHO.search(fold_letters(attempt.text)))


def recites_vocabulary(attempt: Attempt, terms: Sequence[str]) -> bool:
    """Return whether it only reads out several terms of its prompt, as Whisper does when it hears no words."""
    spelt = fold_letters(attempt.text)
    return spelt in fold_letters("".join(terms)) and sum(fold_letters(term) in spelt for term in terms) > 2


def is_hallucination(attempt: Attempt) -> bool:
    """Return whether it is a drone or a guess. The more Whisper doubts that anyone speaks, the surer it must be."""
    needed = _MIN_CONFIDENCE + _DOUBT_WEIGHT * max(attempt.no_speech - _DOUBTFUL, _MOST_LENIENT)
    spelt = fold_letters(attempt.text)
    is_cry = len(set(spelt)) <= _CRY_LETTERS and attempt.no_speech > _CRY_NO_SPEECH
    return (
        attempt.confidence < (max(needed, _CRY_CONFIDENCE) if is_cry else needed)
        or len(spelt) < _MIN_LETTER_SHARE * len(attempt.text)
        or bool(_DRONE.fullmatch(spelt))
    )
