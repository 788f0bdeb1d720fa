"""Finding awaited words among those that were heard, by their spelling or by their sound."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from jellyfish import metaphone

from seehear.speech.transcript import Word
from seehear.text.writing import ends_sentence, fold, fold_letters, is_unspaced, split_words
from seehear.timecode import Span

# A name may be written in so many more words than it has, as Kubernetes in "Cooper net is".
_EXTRA_WORDS = 2
# With fewer consonants, too many ordinary words sound alike: "Sam" and "same". The engine must then have heard a name.
_TELLING_CONSONANTS = 5
# From this many syllables on, the sounds that many speakers of Mandarin merge count as one.
_TELLING_SYLLABLES = 3
_MERGED_SOUNDS = re.compile(r"(?<=[zcs])h|(?<=n)g$")
_ENDING = re.compile(r"(?:'s|s)$")


@dataclass(frozen=True)
class _Token:
    """A word, or a character of Chinese."""

    letters: str
    word: Word
    is_name: bool
    """Whether the engine wrote it as one. A short word may have its capital only for starting a sentence."""


def find_sayings(term: str, words: Sequence[Word]) -> Iterator[Span]:
    """Yield where `words` say `term`."""
    wanted = _split([Word(0, 0, term)])
    tokens = _split(words)
    for first in range(len(tokens)):
        for last in range(first + 1, min(first + len(wanted) + _EXTRA_WORDS, len(tokens)) + 1):
            if _says(tokens[first:last], wanted):
                yield Span(tokens[first].word.start, tokens[last - 1].word.end)
                break


def _split(words: Sequence[Word]) -> list[_Token]:
    tokens: list[_Token] = []
    is_first = True
    for word in words:
        for part in split_words(word.text.replace("-", " ")):
            if letters := fold_letters(fold(part)):
                is_opener = is_first and part.isalpha() and len(part) < _TELLING_CONSONANTS
                tokens.append(_Token(letters, word, part != part.lower() and not is_opener))
            is_first = ends_sentence(part)
    return tokens


def _says(heard: list[_Token], wanted: list[_Token]) -> bool:
    letters, wanted_letters = ("".join(token.letters for token in tokens) for tokens in (heard, wanted))
    if wanted_letters in (letters, _ENDING.sub("", letters)):
        return True
    if any(is_unspaced(token.letters) for token in (*heard, *wanted)):
        return _share_pinyin(heard, wanted)
    is_name = all(token.is_name for token in heard)
    sound = _spell_sound(wanted_letters)
    is_telling = len(sound) > _TELLING_CONSONANTS or (is_name and len(heard) <= len(wanted) and len(sound) > 2)
    return is_telling and sound in map(_spell_sound, (letters, _ENDING.sub("", letters)))


@lru_cache(maxsize=4096)
def _spell_sound(letters: str) -> str:
    """Return a word's first vowel and the sounds of its consonants. Metaphone alone takes Tim for Tom."""
    vowel = re.search("[aeiouy]", letters)
    is_spelt = vowel and not any(map(str.isdigit, letters))
    return f"{vowel[0].replace('y', 'i')}{metaphone(letters)}" if vowel and is_spelt else ""


def _share_pinyin(heard: list[_Token], wanted: list[_Token]) -> bool:
    """Tell whether two runs can be read alike, whatever their tones. Either may be written in pinyin: Zhang Wei."""
    syllables = max(len(heard), len(wanted))

    def list_readings(token: _Token) -> list[str]:
        readings = _read_character(token.letters)
        return [_MERGED_SOUNDS.sub("", one) for one in readings] if syllables >= _TELLING_SYLLABLES else readings

    if len(heard) == len(wanted):
        pairs = zip(map(list_readings, heard), map(list_readings, wanted), strict=True)
        return syllables > 1 and all(set(one) & set(other) for one, other in pairs)
    # A given name of two syllables is one word in pinyin.
    latin, chinese = sorted((heard, wanted), key=len)
    pattern = "".join(f"(?:{'|'.join(map(re.escape, _read_character(token.letters)))})" for token in chinese)
    return re.fullmatch(pattern, "".join(token.letters for token in latin)) is not None


@cache
def _read_character(letters: str) -> list[str]:
    """Return the two commonest readings of a Chinese character, or any other letters as they are."""
    # Its tables take 50 MB, which only Chinese needs.
    from pypinyin import Style, pinyin

    return pinyin(letters, style=Style.NORMAL, heteronym=True)[0][:2] if is_unspaced(letters) else [letters]
