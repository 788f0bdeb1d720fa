"""Choosing the entries of a timeline that a caller may see, by kind and by words in any case, width or script."""

import re
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from seehear.replay.arguments import split_arguments
from seehear.replay.conversation import Summary
from seehear.replay.entries import TimelineEntry, link_calls
from seehear.replay.summaries import read_timeline
from seehear.replay.timeline import Item
from seehear.text.redaction import hide_secrets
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


@dataclass(frozen=True)
class ItemSelection:
    """The entries of any of `kinds` that hold `query`.

    Attributes:
        query: The words to find.
        kinds: The kinds to keep, where `error` is any failed item. Injected context has an index only if it is named.
        paired: Whether a call and its result count as one entry.
        redacts: Whether secrets are hidden, from the query too.
    """

    query: TextQuery
    kinds: Sequence[str] = ()
    paired: bool = False
    redacts: bool = False

    @property
    def takes_all(self) -> bool:
        return not (self.query or self.kinds)

    def select(self, summary: Summary, known: Sequence[int] | None = None) -> Generator[TimelineEntry, None, None]:
        """Yield the entries that match, or those with the `known` indexes. Pass each shown one through `prepare`."""
        unmet = set(known or ())
        with closing(read_timeline(summary)) as items:
            counted = (item for item in items if item.kind != "context" or "context" in self.kinds)
            for entry in link_calls(counted):
                if known is None:
                    if not (self.paired and entry.call) and self._matches(entry):
                        yield entry
                elif not unmet:
                    return
                elif entry.index in unmet:
                    unmet.remove(entry.index)
                    yield entry

    def prepare(self, entry: TimelineEntry) -> TimelineEntry:
        """Return the entry as the caller may see it. Redaction is slow, so it waits until an entry is wanted."""
        return entry.map_texts(hide_secrets) if self.redacts else entry

    def list_items(self, entry: TimelineEntry) -> list[Item]:
        return [entry.item, entry.result.item] if self.paired and entry.result else [entry.item]

    def _matches(self, entry: TimelineEntry) -> bool:
        items = self.list_items(entry)
        if not (any(map(self._is_wanted_kind, items)) and self.query.is_in_items(items)):
            return False
        # A match inside a secret would let an agent spell the secret out.
        return not (self.redacts and self.query) or self.query.is_in_items(self.list_items(self.prepare(entry)))

    def _is_wanted_kind(self, item: Item) -> bool:
        return not self.kinds or item.kind in self.kinds or ("error" in self.kinds and item.failed)
