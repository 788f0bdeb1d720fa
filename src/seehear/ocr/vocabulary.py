"""The names and jargon in on-screen text, which a speech engine would otherwise mishear."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache

from seehear.ocr.doubts import without_marks

MAX_TERMS = 50

# Shares of all English words: about the 9,500 and the 200 most frequent.
_COMMON = 2e-6
_FUNCTION_WORD = 5e-4
_ENDINGS = ("s", "es", "ed", "ing", "ly")
_MAX_LINE_WORDS = 25

_WORD = re.compile(r"[A-Za-zÀ-ÖØ-öø-ɏ][A-Za-zÀ-ÖØ-öø-ɏ\d]{1,23}")
# Nobody says a path, an address or an identifier as it is written.
_UNSPOKEN = re.compile(r"[!-~]*(?:[/\\@=_]|\w\.\w)[!-~]*|\b(?:[A-Za-z]*\d){4}\w*")
_PHRASE = re.compile(r"[\W\d]*([A-Za-z]+(?: [A-Za-z]+){1,2})\W*")
_HAN_PHRASE = re.compile(r"(?<![\u4e00-\u9fff])[\u4e00-\u9fff]{3,8}(?![\u4e00-\u9fff])")


def pick_terms(texts: Iterable[str]) -> list[str]:
    """Return the terms of several screens that are worth teaching, the likeliest first.

    Uncommon words come first, and of those the ones written as names. Short headings follow as whole phrases.
    """
    lines = dict.fromkeys(line for text in texts for line in without_marks(text).splitlines())
    words = Counter[str]()
    phrases: list[str] = []
    for line in lines:
        spoken = _UNSPOKEN.sub(" ", line)
        words.update(word for word in _WORD.findall(spoken)[:_MAX_LINE_WORDS] if _is_term(word))
        phrases += _HAN_PHRASE.findall(line)
        if (heading := _PHRASE.fullmatch(line)) and _is_heading(heading[1]):
            phrases.append(heading[1])
    ranked = sorted(words, key=lambda word: (word.islower(), -words[word]))
    spellings: dict[str, str] = {}
    for term in ranked + phrases:
        spellings.setdefault(term.casefold(), term)
    return list(spellings.values())[:MAX_TERMS]


def _is_term(word: str) -> bool:
    # Short words in small letters are mostly commands and misread icons.
    if len(word) < (4 if word.islower() else 3):
        return False
    lower = word.lower()
    stems = [lower, *(lower.removesuffix(ending) for ending in _ENDINGS)]
    return max(map(_load_frequencies(), stems)) < _COMMON


def is_english(word: str) -> bool:
    return _load_frequencies()(word.lower()) > 0


def _is_heading(phrase: str) -> bool:
    return phrase[0].isupper() and all(_load_frequencies()(word) < _FUNCTION_WORD for word in phrase.lower().split())


@cache
def _load_frequencies() -> Callable[[str], float]:
    from spellchecker import SpellChecker

    return SpellChecker("en").word_usage_frequency
