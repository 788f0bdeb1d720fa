"""Whisper's aligned tokens as words."""

import re
from collections.abc import Sequence
from dataclasses import replace

from seehear.speech.engines.whisper_tokens import decode_tokens, group_characters, is_special
from seehear.speech.engines.words import group_words
from seehear.speech.transcript import Word
from seehear.text.writing import HAN
from seehear.timecode import Span

_FULL_WIDTH = str.maketrans(",?!;:.﹐﹑", "，？！；：。，、")
_MARKS_AFTER_HAN = re.compile(r"(?<=[\u3400-\u9fff])([,?!;:.﹐﹑])[,.，。]*")
_MIN_WORD_SECONDS = 0.04
_MAX_WORD_SECONDS = 1.5


def mark_phrases(tokens: Sequence[str]) -> list[str]:
    """Return the tokens with commas in place of timestamps, where a phrase ends without a mark of its own."""
    marked: list[str] = []
    for token in tokens:
        if not is_special(token):
            marked.append(token)
        elif decode_tokens(marked[-4:])[-1:].isalnum():
            marked.append(",")
    return marked


def spell_words(tokens: Sequence[str], aligned: Sequence[tuple[Span, float]], origin: float) -> list[Word]:
    """Join tokens into words, timed from `origin`."""
    characters: list[Word] = []
    for text, run in group_characters(tokens):
        confidence = min(aligned[place][1] for place in run)
        # Chinese has two scripts and many ways to split a word, which share the probability of a right answer.
        confidence = confidence**0.5 if HAN.search(text) else confidence
        # In a script without spaces, Whisper writes one for a comma.
        if characters and HAN.match(characters[-1].text[-1:]) and text[:1] == " " and not text[1:2].encode().isalnum():
            characters.append(replace(characters[-1], text=","))
        characters.append(Word(aligned[run[0]][0].start, aligned[run[-1]][0].end, text, confidence))
    return [
        replace(word, start=origin + _find_start(word), end=origin + max(word.end, word.start + _MIN_WORD_SECONDS))
        for word in group_words(characters)
    ]


def _find_start(word: Word) -> float:
    """Return a word's start. Alignment stretches a word over the skipped speech before it, but numbers are long."""
    return word.start if any(map(str.isdigit, word.text)) else max(word.start, word.end - _MAX_WORD_SECONDS)


def punctuate_chinese(words: Sequence[Word]) -> list[Word]:
    """Give Chinese its full-width marks, and an utterance its full stop."""
    marked = [
        replace(word, text=_MARKS_AFTER_HAN.sub(lambda match: match[1].translate(_FULL_WIDTH), word.text))
        for word in words
    ]
    if marked and (last := marked[-1].text.rstrip("，、,"))[-1:].isalnum():
        marked[-1] = replace(marked[-1], text=last + "。")
    return marked
