"""Finding words in a timeline, whatever their case, width or Chinese script."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from seehear.replay.arguments import split_arguments
from seehear.replay.timeline import Item
from seehear.text.writing import fold_characters

_MAX_MATCHES_PER_TEXT = 200
_TERM = re.compile(r'(?<!\S)["“]([^"“”]*[^\s"“”][^"“”]*)["”](?!\S)|(\S+)')


@dataclass(frozen=True)
class TextMatch:
    """Where a term stands in one of an item's texts, counted in code points, and how it is written there."""

    field: str
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class TextQuery:
    """Words that must all occur. Words in double quotes must follow one another."""

    text: str = ""

    def __bool__(self) -> bool:
        return bool(self._terms)

    def is_in(self, *texts: str) -> bool:
        folded = [fold_characters(text) for text in texts if text]
        return all(any(term.search(text) for text in folded) for term in self._terms)

    def is_in_items(self, items: Sequence[Item]) -> bool:
        return not self or self.is_in(*(text for item in items for text in list_texts(item).values()))

    def find(self, text: str, field: str = "text") -> list[TextMatch]:
        """Return the places of the terms in `text`, in order."""
        folded = fold_characters(text) if self else ""
        spans = {found.span() for term in self._terms for found in islice(term.finditer(folded), _MAX_MATCHES_PER_TEXT)}
        return [TextMatch(field, start, end, text[start:end]) for start, end in sorted(spans)]

    def find_in_item(self, item: Item) -> list[TextMatch]:
        return [match for field, text in list_texts(item).items() for match in self.find(text, field)]

    @cached_property
    def _terms(self) -> list[re.Pattern[str]]:
        terms = [fold_characters(found[1] or found[2]).split() for found in _TERM.finditer(self.text)]
        return [re.compile(r"\s+".join(map(re.escape, words))) for words in terms if words]


def list_texts(item: Item) -> dict[str, str]:
    """Return the texts of an item that a reader sees, by field. A call's arguments are unescaped."""
    if item.kind != "tool":
        return {"text": item.text, "reasoning": item.reasoning, "error": item.error}
    fields = split_arguments(item.text)
    values = {f"fields.{number}": field.value for number, field in enumerate(fields)}
    return values | {"name": item.name, "field_names": " ".join(field.name for field in fields)}
