"""Sentence-sized lines, timed within their utterance."""

import re
from itertools import accumulate

import numpy as np

from seehear.speech.audio import LEVEL_SECONDS, Floats, quietest_moment, sounding_seconds
from seehear.speech.diarization.utterances import Utterance
from seehear.speech.engines.hallucinations import letters
from seehear.speech.engines.whisper_decoder import Words
from seehear.speech.languages import is_chinese
from seehear.speech.transcript import Line

_FULL_WIDTH = str.maketrans(",?!;:.﹐﹑", "，？！；：。，、")
_AFTER_HAN = re.compile(r"(?<=[\u3400-\u9fff])\s*([,?!;:.﹐﹑])[\s,.，。]*")
# A full stop after a short capitalised word, as in "Mr." or "U.S.", ends no sentence.
_SENTENCE_END = re.compile(r"""(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\bMrs)[.?!।؟]["'”»]?\s|[。？！]”?""")
_CLAUSE_END = re.compile(r"[,;:]\s|[，；、]")
_MIN_LINE_BYTES, _MAX_LINE_BYTES = 15, 100
_REACH_SECONDS = 0.8
_MIN_LINE_SECONDS = 0.2


def lines_of(utterance: Utterance, clip: Floats, words: Words) -> list[Line]:
    """Each line gets a share of the speech by its length, and starts in the deepest pause near there."""
    if not words.text:
        return []
    texts = _split(_punctuated(words.text) if is_chinese(words.language) else words.text)
    sizes = np.cumsum([len(letters(text).encode()) + 1 for text in texts])
    sounding = sounding_seconds(clip)
    guesses = np.searchsorted(sounding, sizes[:-1] / sizes[-1] * sounding[-1]) * LEVEL_SECONDS
    pauses = [quietest_moment(clip, max(guess - _REACH_SECONDS, 0), guess + _REACH_SECONDS) for guess in guesses]
    starts = [utterance.start, *(utterance.clip.start + float(pause) for pause in pauses)]
    starts = list(accumulate(starts, lambda last, start: min(max(start, last + _MIN_LINE_SECONDS), utterance.end)))
    return [
        Line(start, end, text.strip(), language=words.language)
        for text, start, end in zip(texts, starts, [*starts[1:], utterance.end], strict=True)
    ]


def _split(text: str) -> list[str]:
    """At the ends of sentences, and of clauses where a sentence is too long for a subtitle."""
    for pattern in (_SENTENCE_END, _CLAUSE_END) if len(text.encode()) > _MAX_LINE_BYTES else (_SENTENCE_END,):
        places = [
            match.end()
            for match in pattern.finditer(text)
            if min(len(text[: match.end()].encode()), len(text[match.end() :].encode())) >= _MIN_LINE_BYTES
        ]
        if places:
            middle = min(places, key=lambda place: abs(2 * place - len(text)))
            return _split(text[:middle]) + _split(text[middle:])
    return [text]


def _punctuated(text: str) -> str:
    text = _AFTER_HAN.sub(lambda match: match[1].translate(_FULL_WIDTH), text).rstrip("，、")
    return text + "。" if text[-1:].isalnum() else text
