"""Flagging what an engine writes when it loses its place or hears no speech."""

import re
import zlib
from dataclasses import replace
from itertools import accumulate

from seehear.speech.engines.recognizer import RecognizedPassage
from seehear.speech.transcript import Word
from seehear.text.writing import fold_letters

# These three are Whisper's own limits. The surer it is that someone speaks, the lower the second lies.
_MAX_COMPRESSION_RATIO = 2.4
_MIN_LOG_PROBABILITY = -1.0
_USUAL_NO_SPEECH_PROBABILITY = 0.6
# A cry or a sneeze comes out as a word or two, so the different words of a passage share this much more doubt.
_LONE_WORD_DOUBT = 0.5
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
    if passage.log_probability is None or not passage.words:
        return False
    no_speech = passage.no_speech_probability
    limit = _MIN_LOG_PROBABILITY + (0 if no_speech is None else no_speech - _USUAL_NO_SPEECH_PROBABILITY)
    different = {fold_letters(word.text) for word in passage.words}
    return passage.log_probability - _LONE_WORD_DOUBT / len(different) < limit


def _find_loops(words: tuple[Word, ...]) -> set[int]:
    """Return the places of the words that repeat what came before, over and over. A bare loop has no true start."""
    if not is_repetitive(" ".join(word.text for word in words)):
        return set()
    spelt = [fold_letters(word.text) + " " for word in words]
    starts = [0, *accumulate(map(len, spelt))]
    return {
        place
        for loop in _REPEATS.finditer("".join(spelt))
        if is_repetitive(loop[0])
        for place in range(len(words))
        if (loop.end(1) if len(loop[0]) < starts[-1] else 0) <= starts[place] < loop.end()
    }
