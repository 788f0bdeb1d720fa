"""Finding a phrase in lines of speech, whatever its case, punctuation and Chinese script."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from heapq import nlargest
from itertools import accumulate

import regex

from seehear.speech.transcript import Line, Word, estimate_words
from seehear.text.writing import UNSPACED_LETTER, fold, join_text
from seehear.timecode import Span

# "C++" is not "C" and "don't" is not "Don", but "Istio's" holds "Istio".
_TERM = regex.compile(
    rf"(?V1i){UNSPACED_LETTER}\p{{M}}*|[\w--{UNSPACED_LETTER}]+(?:[+#]+(?!\w)|['’](?:t|ll|re|ve|d|m)\b)?"
)
_CLOSING_MARKS = regex.compile(r"[%.?!。？！…]+")
_CACHED_TEXTS = 2**14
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
    return tuple(PhraseTerm(_fold(term[0]), *term.span()) for term in _TERM.finditer(text))


@lru_cache(maxsize=_CACHED_TEXTS)
def fold_terms(text: str) -> tuple[str, ...]:
    return tuple(term.folded for term in split_terms(text))


_fold = lru_cache(maxsize=_CACHED_TEXTS)(fold)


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


def find_phrase(lines: Sequence[Line], phrase: str) -> list[Occurrence]:
    """Return each place where the terms of `phrase` follow each other, across lines too. None overlap."""
    wanted = list(fold_terms(phrase))
    terms = _TermList(lines)
    found = []
    position = 0
    while wanted and (position := terms.find(wanted[0], position)) >= 0:
        if terms.folded[position : position + len(wanted)] == wanted:
            found.append(terms.occurrence(position, position + len(wanted)))
            position += len(wanted)
        else:
            position += 1
    return found


def find_letters(lines: Sequence[Line], phrase: str) -> list[Occurrence]:
    """Return each run of whole terms with the letters of `phrase`, so that "e-mail" finds "email"."""
    wanted = "".join(fold_terms(phrase)).replace("'", "")
    terms = _TermList(lines)
    letters = [term.replace("'", "") for term in terms.folded]
    term_at = {offset: index for index, offset in enumerate(accumulate(map(len, letters), initial=0))}
    text = "".join(letters)
    found = []
    offset = 0
    while wanted and (offset := text.find(wanted, offset)) >= 0:
        if offset in term_at and offset + len(wanted) in term_at:
            found.append(terms.occurrence(term_at[offset], term_at[offset + len(wanted)]))
            offset += len(wanted)
        else:
            offset += 1
    return found


def find_similar(lines: Sequence[Line], phrase: str, limit: int) -> list[tuple[float, Occurrence]]:
    """Return the runs of terms that are most like `phrase`, best first, each after its likeness from 0 to 1."""
    wanted = fold_terms(phrase)
    terms = _TermList(lines)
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
    """The terms of several lines as one list."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines = lines
        self._line_starts = []
        self.folded: list[str] = []
        for line in lines:
            self._line_starts.append(len(self.folded))
            self.folded += fold_terms(line.text)

    def find(self, term: str, start: int) -> int:
        try:
            return self.folded.index(term, start)
        except ValueError:
            return -1

    def occurrence(self, start: int, stop: int) -> Occurrence:
        first_line, first = self._term_at(start)
        last_line, last = self._term_at(stop - 1)
        return Occurrence(first_line, first.start, last_line, last.end)

    def _term_at(self, position: int) -> tuple[int, PhraseTerm]:
        number = bisect_right(self._line_starts, position) - 1
        return number, split_terms(self._lines[number].text)[position - self._line_starts[number]]
