"""An engine's timed tokens as words."""

import re
from collections.abc import Sequence
from dataclasses import replace

from seehear.speech.transcript import Word
from seehear.text.writing import is_unspaced

# Letters, digits, and the signs that stand for a word.
_SPOKEN = re.compile(r"[^\W_]|[%‰&+=@#§°$¢£¥\u20a0-\u20bf]")
_OPENING_MARKS = tuple("„«¿¡（《「([")


def group_words(tokens: Sequence[Word]) -> list[Word]:
    """Join tokens, of which one that starts a word begins with a space. A word is as sure as its least sure token.

    Punctuation joins a word, but adds nothing to its end or its doubt.
    """
    groups: list[list[Word]] = []
    for token in tokens:
        if not groups or _starts_word(token.text, "".join(one.text for one in groups[-1])):
            groups.append([])
        groups[-1].append(token)
    words: list[Word] = []
    for group in groups:
        text = "".join(token.text.strip() for token in group)
        if spoken := [token for token in group if _SPOKEN.search(token.text)]:
            confidence = min(token.confidence or 0 for token in spoken)
            words.append(Word(group[0].start, spoken[-1].end, text, confidence))
        elif words:
            words[-1] = replace(words[-1], text=words[-1].text + text)
    return words


def _starts_word(text: str, before: str) -> bool:
    if before.endswith(_OPENING_MARKS):
        return False
    is_joint = is_unspaced(text) or is_unspaced(before[-1:])
    return text.startswith((" ", *_OPENING_MARKS)) or (is_joint and bool(_SPOKEN.search(text)))
