"""Reading numbers as digits, however English or Chinese text writes them. Engines write them either way."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from importlib import import_module
from types import ModuleType

import regex

from seehear.diagnostics import tolerate

_CHINESE_DIGITS = str.maketrans("〇零一二两三四五六七八九点", "001223456789.")
_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_DIGIT = "[〇零一二三四五六七八九]"
_NONZERO = "[一二两三四五六七八九]"
_GROUP = f"{_NONZERO}[十百千万亿]{{1,3}}"
_NUMBER = regex.compile(
    rf"""(?P<percent>百分之)?(?:
        (?<![a-z0-9])(?P<arabic>(?:[0-9]{{1,3}}(?:,[0-9]{{3}})+|[0-9]+)(?:\.[0-9]+)?+)(?![a-z0-9])
      | (?P<serial>{_DIGIT}{{3,}}+)(?![十百千万亿])
      | (?P<whole>(?:十[万亿]?|{_GROUP})(?:零?{_GROUP}){{0,12}}(?:零?{_NONZERO})?|{_NONZERO}|零|(?<=之)百)
        (?P<fraction>点{_DIGIT}++(?!十))?
    )(?P<scale>\ ?[百千]?[万亿]|[百千])?""",
    regex.VERBOSE,
)
_ENGLISH_TOKEN = regex.compile(r"oh\b|[a-z]+(?:['-][a-z]+)*|\S")
_PERCENT = regex.compile(r" ?%| per ?cent\b")
_SCALE = regex.compile(r"100|1(?:000)+")
# The two halves of "twenty seventeen" or "nineteen oh five". "Eleven thirty" is a time.
_SPOKEN_YEAR = regex.compile(r"(1[3-9]|20)(?:[ -]([1-9][0-9])|[ -]oh?[ -]([1-9]))")


@dataclass(frozen=True)
class Number:
    """A number from character `start` to `end` of a text. `digits` is as in `2017`, `1.5`, `60%` or `21st`."""

    start: int
    end: int
    digits: str


def find_numbers(folded: str) -> list[Number]:
    """Return the numbers of a text that `fold` gave, in order."""
    numbers: list[Number] = []
    found = [*map(_read_match, _NUMBER.finditer(folded)), *_find_english(folded)]
    for number in sorted(found, key=lambda number: number.start):
        if numbers and (joined := _join(folded, numbers[-1], number)):
            number = Number(numbers.pop().start, number.end, joined)
        if percent := _PERCENT.match(folded, number.end):
            number = replace(number, end=percent.end(), digits=number.digits.rstrip("%") + "%")
        numbers.append(number)
    return numbers


def _read_match(match: regex.Match[str]) -> Number:
    if whole := match["whole"]:
        digits = str(_read_chinese(whole)) + (match["fraction"] or "")
    else:
        digits = match["serial"] or match["arabic"].replace(",", "")
    digits = digits.translate(_CHINESE_DIGITS)
    if scale := match["scale"]:
        digits = _multiply(digits, str(_read_chinese(scale.strip())))
    return Number(*match.span(), digits + ("%" if match["percent"] else ""))


def _read_chinese(numeral: str) -> int:
    """Return the value of a whole number, by splitting it at its largest unit."""
    if not (units := _UNITS.keys() & set(numeral)):
        return int(numeral.translate(_CHINESE_DIGITS) or 0)
    unit = max(units, key=_UNITS.__getitem__)
    count, _, rest = numeral.rpartition(unit)
    # 一万五 is short for 一万五千.
    step = _UNITS[unit] // 10 if len(rest) == 1 and rest not in _UNITS else 1
    return _read_chinese(count or "一") * _UNITS[unit] + _read_chinese(rest) * step


def _join(text: str, first: Number, second: Number) -> str | None:
    """Return the digits of two numbers that are one: a spoken year, or "2.5 million"."""
    gap = text[first.end : second.start]
    if not text[second.start].isalpha() or not first.digits[-1].isdigit():
        return None
    if gap == " " and _SCALE.fullmatch(second.digits) and " " not in text[second.start : second.end]:
        return _multiply(first.digits, second.digits)
    year = _SPOKEN_YEAR.fullmatch(first.digits + gap + second.digits) if text[first.start].isalpha() else None
    return f"{year[1]}{year[2] or year[3]:0>2}" if year else None


def _multiply(digits: str, scale: str) -> str:
    return f"{(Decimal(digits) * Decimal(scale)).normalize():f}"


@dataclass(frozen=True)
class _Token:
    """A word or mark, as text2num takes it."""

    match: regex.Match[str]

    def text(self) -> str:
        return self.match[0]

    def not_a_number_part(self) -> bool:
        # "Hundreds" is not 100.
        return self.match[0].endswith("s")

    def nt_separated(self, previous: "_Token") -> bool:
        return False


def _find_english(text: str) -> Iterator[Number]:
    library = _load_text2num()
    # Few texts have a number in words, and this tells so far sooner than splitting them does.
    if library and library.alpha2digit(plain := text.encode("ascii", "replace").decode(), "en", 0) != plain:
        words = list(_ENGLISH_TOKEN.finditer(plain))
        for found in library.find_numbers(list(map(_Token, words)), "en", 0):
            first, last = words[found.start], words[found.end - 1]
            has_article = plain.endswith(" a ", 0, first.start()) or plain[: first.start()] == "a "
            # In "a hundred", the article is part of the number.
            start = first.start() - 2 if has_article and first[0].endswith(("dred", "sand", "llion")) else first.start()
            yield Number(start, last.end(), found.text)


@cache
def _load_text2num() -> ModuleType | None:
    # It has no build for Intel Macs.
    with tolerate(ModuleNotFoundError):
        return import_module("text_to_num")
    return None
