"""Text as the terms that a search matches."""

import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

import regex
from Stemmer import Stemmer

from seehear.text.numbers import find_numbers
from seehear.text.writing import UNSPACED_LETTER, fold

TERMS_VERSION = 2
"""Raise it when a text gives other terms than before, and libraries are indexed again."""

# Scripts that put no spaces between words, or join particles to them.
_UNSPACED = rf"[{UNSPACED_LETTER}\p{{Hangul}}]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]"
_TOKEN = regex.compile(rf"({_UNSPACED}+)|({_LETTER}+(?:'{_LETTER}+)?(?:(?:\+\+|#)(?!{_LETTER}))?)", regex.V1)
_PAIR = regex.compile(rf"{_UNSPACED}{{2}}", regex.V1)
_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{Mn}+")
_LONE_NUMERALS = {numeral: str(value) for value, numeral in enumerate("零一二三四五六七八九十")} | {"两": "2"}
_STEMMER_FOR_SCRIPT = {
    "LATIN": "english",
    "CYRILLIC": "russian",
    "ARABIC": "arabic",
    "GREEK": "greek",
    "DEVANAGARI": "hindi",
}
# What a question is made of, apart from its subject.
_FILLER = """
    a about an and any are as at be been by can could did do does for from had has have how i if in into is it its
    me my of on or our should so that the their them then there these they this those to us was we were what when
    where which who why will with would you your
"""
_ENGLISH_FILLER = frozenset(_FILLER.split())
_LEAST_FILLER_SHARE = 0.2
_CHINESE_FILLER = "的 了 吗 呢 吧 啊 是 在 和 与 怎 么 怎么 什 什么 如何 为什 哪"


def extract_terms(text: str) -> list[str]:
    """Return a text's terms as a query has them, and then those that its numbers are written with.

    The latter find the words in what only seems a number, as in 统一十个.
    """
    folded = fold(text)
    terms = _split_with_digits(folded)
    known = set(terms)
    return terms + [term for term in _split(folded) if term not in known]


def extract_query_terms(query: str) -> list[str]:
    """Return the distinct terms of a query, without filler unless it has nothing else."""
    terms = list(dict.fromkeys(_split_with_digits(fold(query))))
    return drop_filler(terms) or terms


def drop_filler(terms: Iterable[str]) -> list[str]:
    filler = _list_filler_terms()
    return [term for term in terms if term not in filler]


def may_be_english(text: str) -> bool:
    """Tell whether a text has letters, all of them English ones."""
    letters = "".join(filter(str.isalpha, text))
    return bool(letters) and letters.isascii()


def is_english_prose(text: str) -> bool:
    """Tell English sentences from other languages and from lists of words, by their share of function words."""
    words = regex.findall(r"\p{L}+", text.lower())
    return sum(word in _ENGLISH_FILLER for word in words) > len(words) * _LEAST_FILLER_SHARE


def is_pair(term: str) -> bool:
    """Tell whether a term is two characters of an unspaced script."""
    return bool(_PAIR.fullmatch(term))


def _split_with_digits(folded: str) -> list[str]:
    """Return the terms of a text, with each number in digits."""
    terms = []
    start = 0
    for number in find_numbers(folded):
        # A lone Chinese numeral is as often part of a word, so it keeps its pairs.
        if folded[number.start : number.end] not in _LONE_NUMERALS:
            # The index would split a term at its full stop.
            digits = number.digits.replace(".", "·").replace("%", " percent")
            terms += [*_split(folded[start : number.start]), *digits.split()]
            start = number.end
    return [_LONE_NUMERALS.get(term, term) for term in [*terms, *_split(folded[start:])]]


def _split(folded: str) -> list[str]:
    """Return the stems of words, and the single characters and pairs of unspaced scripts."""
    terms = []
    for run, word in _TOKEN.findall(folded):
        if word:
            terms.append(_stem(word))
        else:
            terms += run
            terms += [run[index : index + 2] for index in range(len(run) - 1)]
    return terms


@cache
def _list_filler_terms() -> frozenset[str]:
    return frozenset((*map(_stem, _ENGLISH_FILLER), *fold(_CHINESE_FILLER).split()))


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    word = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))
    # The article that French and Italian join to a word.
    word = regex.sub(r"^(?:[cdjlmnst]|qu)'(?=...)", "", word)
    language = _STEMMER_FOR_SCRIPT.get(unicodedata.name(word[0], "").partition(" ")[0])
    # A stemmer may not be shared between threads.
    stem: str = Stemmer(language, 0).stemWord(word) if language else word
    return (stem or word).replace("'", "")
