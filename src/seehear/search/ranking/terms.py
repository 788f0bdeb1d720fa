"""Text as the terms that a search matches."""

import unicodedata
from functools import lru_cache

import regex
from Stemmer import Stemmer

from seehear.text.script import to_script

TERMS_VERSION = 1
"""Raise it when a text gives other terms than before, and libraries are indexed again."""

# Scripts that put no spaces between words, or join particles to them.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]"
_PIECE = regex.compile(rf"({_UNSPACED}+)|({_LETTER}+(?:['’]{_LETTER}+)?(?:(?:\+\+|#)(?!{_LETTER}))?)", regex.V1)
_PAIR = regex.compile(rf"{_UNSPACED}{{2}}")
_HAN = regex.compile(r"\p{Han}")
_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{Mn}+")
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
_CHINESE_FILLER = "的 了 吗 呢 吧 啊 是 在 和 与 怎 么 怎么 什 什么 如何 为什 哪"


def terms_of(text: str) -> list[str]:
    """Stems of words, and the single characters and pairs of unspaced scripts. Both Chinese scripts give the same."""
    text = unicodedata.normalize("NFKC", text).casefold()
    if _HAN.search(text):
        text = to_script(text, "simplified")
    terms = []
    for run, word in _PIECE.findall(text):
        if word:
            terms.append(_stem(word))
        else:
            terms += run
            terms += [run[index : index + 2] for index in range(len(run) - 1)]
    return terms


def query_terms(query: str) -> list[str]:
    """The distinct terms of a query, without filler unless it has nothing else."""
    terms = list(dict.fromkeys(terms_of(query)))
    filler = {*map(_stem, _FILLER.split()), *_CHINESE_FILLER.split()}
    return [term for term in terms if term not in filler] or terms


def is_pair(term: str) -> bool:
    return bool(_PAIR.fullmatch(term))


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    word = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word))).replace("’", "'")
    # The article that French and Italian join to a word.
    word = regex.sub(r"^(?:[cdjlmnst]|qu)'(?=...)", "", word)
    language = _STEMMER_FOR_SCRIPT.get(unicodedata.name(word[0], "").partition(" ")[0])
    # A stemmer may not be shared between threads.
    stem: str = Stemmer(language, 0).stemWord(word) if language else word
    return (stem or word).replace("'", "")
