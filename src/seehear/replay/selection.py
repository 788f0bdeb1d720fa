"""Choosing the entries of a conversation that a caller asked for and may see."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass

from seehear.replay.conversation import Summary
from seehear.replay.entries import TimelineEntry, link_calls
from seehear.replay.search import TextQuery
from seehear.replay.summaries import read_timeline
from seehear.replay.timeline import Item
from seehear.text.redaction import hide_secrets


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

    def select(self, summary: Summary) -> Generator[TimelineEntry, None, None]:
        """Yield the entries that match. Pass each one that is shown through `prepare`."""
        with closing(read_timeline(summary)) as items:
            counted = (item for item in items if item.kind != "context" or "context" in self.kinds)
            for entry in link_calls(counted):
                if not (self.paired and entry.call) and self._matches(entry):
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
