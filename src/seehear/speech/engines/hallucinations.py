"""Flagging what an engine writes when it loses its place or hears no speech."""

import re
import zlib
from dataclasses import replace
from itertools import accumulate

from seehear.speech.engines.recognizer import RecognizedPassage
from seehear.speech.transcript import Word
from seehear.text.writing import fold_letters

# These three are Whisper's own limits.
_MAX_COMPRESSION_RATIO = 2.4
_MIN_LOG_PROBABILITY = -1.0
_MAX_NO_SPEECH_PROBABILITY = 0.6
# People do say a thing three times.
_REPEATS = re.compile(r"(.+?)\1{3,}")


def flag_invented(passage: RecognizedPassage) -> RecognizedPassage:
    """Flag all words as `noise` if the engine was guessing, and the repeats of a loop as `loop`."""
    noise = ("noise",) if _is_guess(passage) else ()
    looping = _find_loops(passage.words)
    words = (
        replace(word, flags=(*word.flags, *noise, *(("loop",) if place in looping else ())))
        for place, word in enumerate(passage.words)
    )
    return replace(passage, words=tuple(words)) if noise or looping else passage


def is_repetitive(text: str) -> bool:
    """Return whether `text` compresses better than speech does."""
    return len(text.encode()) > _MAX_COMPRESSION_RATIO * len(zlib.compress(text.encode()))


def _is_guess(passage: RecognizedPassage) -> bool:
    is_unsure = passage.log_probability is not None and passage.log_probability < _MIN_LOG_PROBABILITY
    no_speech = passage.no_speech_probability
    return is_unsure and (no_speech is None or no_speech > _MAX_NO_SPEECH_PROBABILITY)


def _find_loops(words: tuple[Word, ...]) -> set[int]:
    """Return the places of the words that repeat what came just before them, over and over."""
    if not is_repetitive(" ".join(word.text for word in words)):
        return set()
    spelt = [fold_letters(word.text) + " " for word in words]
    starts = [0, *accumulate(map(len, spelt))]
    return {
        place
        for loop in _REPEATS.finditer("".join(spelt))
        if is_repetitive(loop[0])
        for place in range(len(words))
        if loop.end(1) <= starts[place] < loop.end()
    }
