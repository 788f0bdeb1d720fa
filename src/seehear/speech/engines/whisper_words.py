"""Whisper's aligned tokens as words."""

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import geometric_mean

from seehear.speech.engines.whisper_tokens import group_characters
from seehear.speech.transcript import Word, is_unspaced
from seehear.timecode import Span

_FULL_WIDTH = str.maketrans(",?!;:.﹐﹑", "，？！；：。，、")
_MARKS_AFTER_HAN = re.compile(r"(?<=[\u3400-\u9fff])([,?!;:.﹐﹑])[,.，。]*")
_OPENING_MARKS = "“«¿¡（《「(["
_MIN_WORD_SECONDS = 0.04
_MAX_WORD_SECONDS = 1.5


def group_words(tokens: Sequence[str], aligned: Sequence[tuple[Span, float]], origin: float) -> list[Word]:
    """Join tokens into words, timed from `origin`. Punctuation joins a word, but adds nothing to its time."""
    texts: list[str] = []
    spoken: list[list[tuple[Span, float]]] = []
    for text, places in group_characters(tokens):
        has_letters = any(map(str.isalnum, text))
        if not texts or (spoken[-1] and _starts_word(text, texts[-1], has_letters=has_letters)):
            texts.append("")
            spoken.append([])
        texts[-1] += text.strip()
        if has_letters:
            spoken[-1] += [aligned[place] for place in places]
    return [
        Word(
            origin + _find_start(text, parts[0][0].start, parts[-1][0].end),
            origin + max(parts[-1][0].end, parts[0][0].start + _MIN_WORD_SECONDS),
            text,
            geometric_mean(max(probability, 1e-9) for _, probability in parts),
        )
        for text, parts in zip(texts, spoken, strict=True)
        if parts
    ]


def _find_start(text: str, start: float, end: float) -> float:
    """Return a word's start. Alignment stretches a word over the skipped speech before it, but numbers are long."""
    return start if any(map(str.isdigit, text)) else max(start, end - _MAX_WORD_SECONDS)


def _starts_word(text: str, before: str, *, has_letters: bool) -> bool:
    if text.startswith((" ", *_OPENING_MARKS)):
        return True
    return has_letters and (is_unspaced(text) or is_unspaced(before[-1:]))


def punctuate_chinese(words: Sequence[Word]) -> list[Word]:
    """Give Chinese its full-width marks, and an utterance its full stop."""
    marked = [
        replace(word, text=_MARKS_AFTER_HAN.sub(lambda match: match[1].translate(_FULL_WIDTH), word.text))
        for word in words
    ]
    if marked and (last := marked[-1].text.rstrip("，、"))[-1:].isalnum():
        marked[-1] = replace(marked[-1], text=last + "。")
    return marked
