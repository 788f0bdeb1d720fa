"""What seehear knows of written language: scripts without spaces, sentence ends, hesitations and folding."""

import unicodedata

import regex

from seehear.text.script import to_script

UNSPACED_LETTER = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
"""A pattern for a letter of a script that puts no spaces between words."""
HAN = regex.compile(r"\p{Han}")
KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
CJK = regex.compile(r"(?V1)[\p{ea=Wide}\p{ea=Fullwidth}\p{ea=Halfwidth}\p{Hangul}--\p{Emoji}]")
"""A letter or mark of Chinese, Japanese or Korean."""

# Korean has spaces between words, and Thai between phrases. Chinese and Japanese have none at all.
_SOLID = rf"[{CJK.pattern.removeprefix('(?V1)')}--\p{{Hangul}}]"
_SOLID_LETTER = regex.compile(_SOLID, regex.V1)
_WORD = regex.compile(rf"[^\w\s]*(?:(?=\w){_SOLID}[^\w\s“（《「]*|[^\s{_SOLID}]+[，。、？！；：）》」]*)|\S+", regex.V1)

_CLOSERS = r"[\p{Pe}\p{Pf}\"']*"
_ABBREVIATION = r"\b(?:Mrs?|Ms|Dr|Prof|St|Jr|Sr|vs|[A-HJ-Z]|(?:\p{L}\.)+\p{L})\."
_SENTENCE_END = regex.compile(rf"(?:[。？！]|\p{{STerm}}(?<!{_ABBREVIATION})(?={_CLOSERS}(?:\s|$))){_CLOSERS}")
_FINAL_MARK = regex.compile(rf"(?r)(?:([\p{{STerm}}…])(?<!{_ABBREVIATION})|([,;:–—،，；：、])){_CLOSERS}$")

_HESITATIONS = frozenset(("uh", "uhh", "uhm", "erm", "äh", "ähm", "euh", "呃", "嗯"))
# These are words in other languages: "um" in German and Portuguese, "er" in German and Dutch.
_LOCAL_HESITATIONS = {"en": ("um", "er"), "zh": ("um",), "yue": ("um",), "nl": ("eh", "ehm")}


def has_cjk(text: str) -> bool:
    return not text.isascii() and CJK.search(text) is not None


def is_unspaced(text: str) -> bool:
    """Return whether `text` starts in Chinese or Japanese, which have no spaces."""
    return not text.isascii() and _SOLID_LETTER.match(text) is not None


def join_text(first: str, second: str) -> str:
    """Join two texts with a space, unless their script has none."""
    last = first[-1:]
    is_solid = is_unspaced(last) or (is_unspaced(second) and (last.isalnum() or last in ("%", "”")))
    return first + second if is_solid else f"{first} {second}".strip()


def split_words(text: str) -> list[str]:
    """Return the words of a text with their punctuation. In Chinese and Japanese each character is one."""
    return _WORD.findall(text)


def ends_sentence(text: str) -> bool:
    """Return whether a text ends as a sentence does. The full stop of "Mr." or "U.S." ends none."""
    return bool((mark := _match_final_mark(text)) and mark[1])


def ends_clause(text: str) -> bool:
    """Return whether a text ends in a comma or its like."""
    return bool((mark := _match_final_mark(text)) and mark[2])


def _match_final_mark(text: str) -> regex.Match[str] | None:
    # Each word of a transcript is asked about several times, and most end in a letter.
    return None if text[-1:].isalnum() else _FINAL_MARK.match(text)


def count_sentence_ends(text: str) -> int:
    """Count the places at which one sentence ends and more text follows."""
    return sum(end.end() < len(text) for end in _SENTENCE_END.finditer(text))


def is_hesitation(spelling: str, language: str) -> bool:
    """Return whether a word without its punctuation is spelt as a hesitation. "ER" and "UM" are names."""
    lower = spelling.lower()
    return not spelling.isupper() and (lower in _HESITATIONS or lower in _LOCAL_HESITATIONS.get(language, ()))


def fold_case(text: str) -> str:
    """Remove the differences of case, of width and of Unicode form."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())


def fold(text: str) -> str:
    """Return the form in which texts are compared: that of `fold_case`, with one apostrophe and one Chinese script."""
    return fold_in_place(fold_case(text))


def fold_in_place(text: str) -> str:
    """Fold as far as each character can keep its place."""
    if not text.isascii() and HAN.search(text):
        # Whole words go first, since 計畫 is 计划 while 畫 alone is 画.
        simplified = to_script(text.encode(errors="replace").decode(), "simplified")
        text = simplified if len(simplified) == len(text) else text
    return fold_characters(text)


def fold_characters(text: str) -> str:
    """Fold each character to one, whatever its neighbours. A part of a text then folds as it does within it."""
    return text.lower() if text.isascii() else text.translate(_FOLDED_CHARACTERS)


def fold_letters(text: str) -> str:
    """Return the letters and digits of `text` without case, so that spellings can be compared."""
    return "".join(filter(str.isalnum, fold_case(text)))


class _FoldedCharacters(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        folded = fold_case(chr(code)).replace("’", "'")
        if HAN.match(folded):
            # The way there and back also joins the characters that Taiwan writes alike, such as 着 and 著.
            folded = to_script(to_script(to_script(folded, "simplified"), "traditional"), "simplified")
        self[code] = folded if len(folded) == 1 else chr(code).lower()[0]
        return self[code]


_FOLDED_CHARACTERS = _FoldedCharacters()
