"""Trying a pattern only where one of the words stands that it can open with.

`re` tries a pattern at every character, unless it opens with one literal. Looking for a word is about a hundred times
as fast. The words are read off the pattern itself, so they cannot fall out of step with it.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

_OPENING_CHARS = 4


class PrefilteredPattern:
    """A regular expression that cannot match an empty text. It finds just what `compiled` does."""

    def __init__(self, source: str, flags: int = 0) -> None:
        self.compiled = re.compile(source, flags)
        self._openings = _list_openings(re._parser.parse(source, flags), _OPENING_CHARS)  # type: ignore[attr-defined]

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        search = self.prepare_search(text)
        position = 0
        while found := search(position):
            yield found
            position = found.end()

    def prepare_search(self, text: str) -> Callable[[int], re.Match[str] | None]:
        """Return a function that gives the first match in `text` from a position on."""
        if len(self._openings) == 1 or "" in self._openings:
            return partial(self.compiled.search, text)
        folded = _fold(text)
        starts = sorted(start for word in self._openings if word in folded for start in _find_all(folded, word))

        def search(position: int) -> re.Match[str] | None:
            later = range(bisect_left(starts, position), len(starts))
            return next(filter(None, (self.compiled.match(text, starts[index]) for index in later)), None)

        return search


def _list_openings(items: Sequence[tuple[Any, Any]], length: int) -> set[str]:
    """Return words of up to `length` characters, with one of which each match of the parsed pattern opens."""
    if not (items and length):
        return {""}
    (operator, value), *rest = items
    match operator.name:
        case "LITERAL":
            return {_fold(chr(value)) + word for word in _list_openings(rest, length - 1)}
        case "AT" | "ASSERT" | "ASSERT_NOT":
            choices = [rest]
        case "SUBPATTERN":
            choices = [[*value[-1], *rest]]
        case "BRANCH":
            choices = [[*branch, *rest] for branch in value[1]]
        case "IN" if all(member.name == "LITERAL" for member, _ in value):
            choices = [[member, *rest] for member in value]
        case "MAX_REPEAT" if value[:2] == (0, 1):
            choices = [[*value[-1], *rest], rest]
        case _:
            return {""}
    return {word for choice in choices for word in _list_openings(choice, length)}


def _find_all(text: str, word: str) -> Iterator[int]:
    start = -1
    while (start := text.find(word, start + 1)) >= 0:
        yield start


@lru_cache(maxsize=1)
def _fold(text: str) -> str:
    """Return a text of the same length in lower case. To `re`, the Turkish i's and the long s are cases of i and s."""
    return text.replace("\u0130", "i").replace("\u0131", "i").replace("\u017f", "s").lower()
