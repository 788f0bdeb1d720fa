"""Finding a phrase in lines of speech, whatever its case, punctuation and Chinese script.

A `loose` search also finds a number in digits or in words, and a word that the two scripts write with other characters.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from heapq import nlargest
from itertools import accumulate

import regex

from seehear.speech.transcript import Line, Word, estimate_words
from seehear.text.numbers import find_numbers
from seehear.text.writing import HAN, UNSPACED_LETTER, fold_case, fold_characters, fold_in_place, join_text
from seehear.timecode import Span

# "C++" is not "C" and "don't" is not "Don", but "Istio's" holds "Istio".
_TERM = regex.compile(
    rf"(?V1i){UNSPACED_LETTER}\p{{M}}*|[\w--{UNSPACED_LETTER}]+(?:[+#]+(?!\w)|['’](?:t|ll|re|ve|d|m)\b)?"
)
_NOT_LETTERS = regex.compile(r"\W+")
_CLOSING_MARKS = regex.compile(r"[%.?!。？！…]+")
_CACHED_TEXTS = 2**12
_WINDOWS_COMPARED = 200


@dataclass(frozen=True, slots=True)
class PhraseTerm:
    """A word, or a character of a script with no spaces, in the form that is compared, and its place in the text."""

    folded: str
    start: int
    end: int


@dataclass(frozen=True, order=True)
class Occurrence:
    """A run of terms, from character `start` of line `first_line` to character `end` of line `last_line`."""

    first_line: int
    start: int
    last_line: int
    end: int

    def holds(self, other: "Occurrence") -> bool:
        starts_before = (self.first_line, self.start) <= (other.first_line, other.start)
        return starts_before and (self.last_line, self.end) >= (other.last_line, other.end)

    def ranges(self, lines: Sequence[Line]) -> list[tuple[int, int, int]]:
        """Return the number of each line that it touches, with its first and last character there."""
        return [
            (
                number,
                self.start if number == self.first_line else 0,
                self.end if number == self.last_line else len(lines[number].text),
            )
            for number in range(self.first_line, self.last_line + 1)
        ]

    def text(self, lines: Sequence[Line], *, with_marks: bool = False) -> str:
        """Return its words on one line, `with_marks` also the punctuation that closes them."""
        text = ""
        for number, start, end in self.ranges(lines):
            text = join_text(text, lines[number].text[start:end])
        marks = _CLOSING_MARKS.match(lines[self.last_line].text, self.end) if with_marks else None
        return " ".join(text.split()) + (marks[0] if marks else "")

    def span(self, lines: Sequence[Line]) -> Span:
        """Return when it is said."""
        spans = [time_characters(lines[number], start, end) for number, start, end in self.ranges(lines)]
        return Span(spans[0].start, max(span.end for span in spans))


@lru_cache(maxsize=_CACHED_TEXTS)
def split_terms(text: str) -> tuple[PhraseTerm, ...]:
    return tuple(_find_terms(text, 0, len(text)))


def fold_terms(text: str) -> tuple[str, ...]:
    return tuple(term.folded for term in split_terms(text))


@lru_cache(maxsize=_CACHED_TEXTS)
def _split_loosely(text: str) -> tuple[PhraseTerm, ...]:
    """Return the terms of a text with its Chinese folded by whole words, and each number as one term in digits."""
    folded = fold_in_place(text)
    terms: list[PhraseTerm] = []
    start = 0
    for number in find_numbers(folded):
        terms += [*_find_terms(folded, start, number.start), PhraseTerm(number.digits, number.start, number.end)]
        start = number.end
    return (*terms, *_find_terms(folded, start, len(folded)))


def _find_terms(text: str, start: int, end: int) -> list[PhraseTerm]:
    return [PhraseTerm(fold_characters(fold_case(term[0])), *term.span()) for term in _TERM.finditer(text, start, end)]


def _spell(text: str, loose: bool) -> str:
    """Return the letters of a text's terms, far sooner than splitting it would."""
    if loose:
        text = fold_in_place(text)
        for number in reversed(find_numbers(text)):
            text = text[: number.start] + number.digits + text[number.end :]
    return fold_characters(fold_case(_NOT_LETTERS.sub("", text)))


def locate_words(line: Line) -> list[tuple[int, int, Word]]:
    """Return each word of a line after its first and last character. Words that do not spell it are estimated."""
    located = _find_words(line.text, line.words)
    return located or _find_words(line.text, estimate_words(line.text, line.start, line.end))


def _find_words(text: str, words: Sequence[Word]) -> list[tuple[int, int, Word]]:
    located = []
    end = 0
    for word in words:
        if (start := text.find(word.text, end)) < 0:
            return []
        end = start + len(word.text)
        located.append((start, end, word))
    return located


def time_characters(line: Line, start: int, end: int) -> Span:
    """Return the time of the words that hold these characters of a line."""
    words = [word for first, last, word in locate_words(line) if first < end and last > start]
    return Span(words[0].start, words[-1].end) if words else Span(line.start, line.end)


def find_phrase(
    lines: Sequence[Line], phrase: str, *, loose: bool = False, any_spacing: bool = False
) -> list[Occurrence]:
    """Return each place where the terms of `phrase` follow each other, across lines too. None overlap.

    With `any_spacing` their letters are enough, so that "e-mail" finds "email".
    """
    ways = [False, True] if loose and (HAN.search(phrase) or find_numbers(fold_in_place(phrase))) else [False]
    found = [
        occurrence
        for way in ways
        for numbers in _find_runs(lines, _spell(phrase, way), way)
        for occurrence in _TermList(lines, numbers, _split_loosely if way else split_terms).find(phrase, any_spacing)
    ]
    return drop_overlapping(found)


def drop_overlapping(occurrences: Iterable[Occurrence]) -> list[Occurrence]:
    """Return the occurrences in order. Of two that overlap, the earlier or else the longer stays."""
    kept: list[Occurrence] = []
    for each in sorted(occurrences, key=lambda each: (each.first_line, each.start, -each.last_line, -each.end)):
        if not kept or (each.first_line, each.start) >= (kept[-1].last_line, kept[-1].end):
            kept.append(each)
    return kept


def _find_runs(lines: Sequence[Line], letters: str, loose: bool) -> list[range]:
    """Return the runs of lines that hold `letters`. Only these need to be split into terms."""
    for line in lines:
        if loose not in line.spellings:
            line.spellings[loose] = _spell(line.text, loose)
    spellings = [line.spellings[loose] for line in lines]
    ends = list(accumulate(map(len, spellings)))
    text = "".join(spellings)
    runs: list[range] = []
    offset = -1
    while letters and (offset := text.find(letters, offset + 1)) >= 0:
        first, last = bisect_right(ends, offset), bisect_right(ends, offset + len(letters) - 1)
        runs.append(range(runs.pop().start if runs and first in runs[-1] else first, last + 1))
    return runs


def find_similar(lines: Sequence[Line], phrase: str, limit: int) -> list[tuple[float, Occurrence]]:
    """Return the runs of terms that are most like `phrase`, best first, each after its likeness from 0 to 1."""
    wanted = fold_terms(phrase)
    terms = _TermList(lines, range(len(lines)), split_terms)
    size = min(len(wanted), len(terms.folded))
    if not size:
        return []
    # Comparing is slow, so it is kept for the runs that share most pairs of letters with the phrase.
    pairs = Counter(pair for term in wanted for pair in _letter_pairs(term))
    shared = {term: sum(1 if pair in pairs else -1 for pair in _letter_pairs(term)) for term in set(terms.folded)}
    totals = list(accumulate((shared[term] for term in terms.folded), initial=0))
    starts = nlargest(_WINDOWS_COMPARED, range(len(totals) - size), lambda start: totals[start + size] - totals[start])
    matcher = SequenceMatcher(b="".join(wanted), autojunk=False)

    def compare(start: int, stop: int) -> tuple[float, int, int]:
        matcher.set_seq1("".join(terms.folded[start:stop]))
        return matcher.ratio(), start, stop

    best: list[tuple[float, int, int]] = []
    for _, start, stop in sorted((compare(start, start + size) for start in starts), reverse=True):
        if len(best) < limit and all(stop <= first or start >= last for _, first, last in best):
            firsts = range(max(start - 1, 0), min(start + 2, stop))
            lasts = range(stop - 1, min(stop + 2, len(totals)))
            best.append(max(compare(first, last) for first in firsts for last in lasts if first < last))
    return [(likeness, terms.occurrence(start, stop)) for likeness, start, stop in sorted(best, key=_best_first)]


def _best_first(run: tuple[float, int, int]) -> tuple[float, int]:
    return -run[0], run[1]


def _letter_pairs(term: str) -> list[str]:
    padded = f" {term} "
    return [padded[index : index + 2] for index in range(len(padded) - 1)]


class _TermList:
    """The terms of a run of lines as one list."""

    def __init__(self, lines: Sequence[Line], numbers: range, split: Callable[[str], Sequence[PhraseTerm]]) -> None:
        self._lines = lines
        self._numbers = numbers
        self._split = split
        self._line_starts = []
        self.folded: list[str] = []
        for number in numbers:
            self._line_starts.append(len(self.folded))
            self.folded += [term.folded for term in split(lines[number].text)]

    def find(self, phrase: str, any_spacing: bool) -> Iterator[Occurrence]:
        """Yield each run of whole terms that are those of `phrase`, or that have its letters."""

        def write(terms: Iterable[str]) -> list[str]:
            return [term.replace("'", "") if any_spacing else f"{term} " for term in terms]

        wanted = "".join(write(term.folded for term in self._split(phrase)))
        written = write(self.folded)
        term_at = {offset: index for index, offset in enumerate(accumulate(map(len, written), initial=0))}
        text = "".join(written)
        offset = -1
        while wanted and (offset := text.find(wanted, offset + 1)) >= 0:
            if offset in term_at and offset + len(wanted) in term_at:
                yield self.occurrence(term_at[offset], term_at[offset + len(wanted)])

    def occurrence(self, start: int, stop: int) -> Occurrence:
        first_line, first = self._term_at(start)
        last_line, last = self._term_at(stop - 1)
        return Occurrence(first_line, first.start, last_line, last.end)

    def _term_at(self, position: int) -> tuple[int, PhraseTerm]:
        index = bisect_right(self._line_starts, position) - 1
        number = self._numbers[index]
        return number, self._split(self._lines[number].text)[position - self._line_starts[index]]
