"""Where a word really starts. Engines give the pause before it to the word."""

from dataclasses import replace

from seehear.speech.audio import LEVEL_SECONDS, Floats, cut, measure_levels
from seehear.speech.transcript import Word

_BELOW_PEAK_DECIBELS = 20.0
_SOFT_ONSET_SECONDS = 0.04


def trim_leading_silence(word: Word, audio: Floats) -> Word:
    """Return the word starting just before its audio first nears its full level."""
    levels = measure_levels(cut(audio, word.start, word.end))
    if not len(levels):
        return word
    onset = int((levels > levels.max() - _BELOW_PEAK_DECIBELS).argmax()) * LEVEL_SECONDS
    return replace(word, start=word.start + max(onset - _SOFT_ONSET_SECONDS, 0))
