"""Marks for what was read in doubt, and for what could not be read."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypedDict

UNREAD = "[unread]"
"""Stands where there is text that gave no characters."""

_MAX_LISTED = 12
# A name or a number, or else one character with its neighbours.
_WORD = re.compile(r"\w+", re.ASCII)
_CONTEXT = 2


class DoubtData(TypedDict):
    word: str
    alternatives: list[str]


@dataclass(frozen=True)
class Doubt:
    """A word as it stands in the text, and what else it may be. Each alternative differs in one character."""

    word: str
    alternatives: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.word} (or {', '.join(self.alternatives)})"

    def as_data(self) -> DoubtData:
        return {"word": self.word, "alternatives": list(self.alternatives)}


@dataclass(frozen=True)
class PictureText:
    """The text of a picture, with the words that may be misread."""

    text: str
    doubts: tuple[Doubt, ...] = ()

    def __str__(self) -> str:
        return f"{self.text}\n{describe_doubts(self.doubts)}" if self.doubts else self.text


def build_doubts(text: str, rivals: Mapping[int, str]) -> tuple[Doubt, ...]:
    """Return the words of `text` in which a character has a rival. `rivals` goes by index."""
    words = [match.span() for match in _WORD.finditer(text)]
    alternatives: dict[str, list[str]] = {}
    for index, rival in sorted(rivals.items()):
        around = max(index - _CONTEXT, 0), index + _CONTEXT + 1
        start, end = next((span for span in words if span[0] <= index < span[1]), around)
        other = text[start:index] + rival + text[index + 1 : end]
        alternatives.setdefault(text[start:end].strip(), []).append(other.strip())
    return tuple(Doubt(word, tuple(dict.fromkeys(others))) for word, others in alternatives.items())


def without_marks(text: str) -> str:
    """Return only the words that were read, for searching."""
    return re.sub(rf" ?{re.escape(UNREAD)}", "", text)


def describe_doubts(doubts: Iterable[Doubt]) -> str:
    """Write the line that follows a picture's text."""
    return f"[may be misread: {list_doubts(doubts)}]"


def list_doubts(doubts: Iterable[Doubt]) -> str:
    """Write the first doubts on one line."""
    distinct = list(dict.fromkeys(doubts))
    more = f"; and {len(distinct) - _MAX_LISTED} more" if distinct[_MAX_LISTED:] else ""
    return "; ".join(map(str, distinct[:_MAX_LISTED])) + more
