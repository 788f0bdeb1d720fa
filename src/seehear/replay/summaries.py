"""Caching each log's summary until the log changes, and reading its timeline by that summary."""

import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Self

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.replay.conversation import Conversation, Summary
from seehear.replay.formats import read_stamp
from seehear.replay.timeline import Item
from seehear.store.cache import CacheEntry

_READER_VERSION = 4
"""It rises whenever a reader changes what it makes of a log."""
_SAVE_SECONDS = 5


@dataclass(frozen=True)
class _StampedSummary:
    stamp: tuple[int, int]
    summary: Summary


def read_timeline(summary: Summary) -> Generator[Item, None, None]:
    """Yield the items that a summary counted, with the withdrawn ones marked.

    What the agent has added since is left for the next summary, as it may withdraw more.
    """
    with closing(_open_conversation(summary.path).scan()) as items:
        for item in islice(items, summary.items + summary.context_items):
            yield replace(item, withdrawn=True) if item.record in summary.withdrawn_records else item


def find_cached_matches(summary: Summary, *search: object) -> CacheEntry[list[int]]:
    """Return the cache's entry for the indexes of the items that a search finds in a log as it is now."""
    log = str(summary.path), read_stamp(summary.path), summary.items, summary.context_items
    return CacheEntry("conversations", list[int], "matches", *log, *search, version=_READER_VERSION)


class SummaryCache:
    """The summaries of all logs in one entry, so that listing opens one file and a deleted log's words go."""

    def __init__(self) -> None:
        self._entry = CacheEntry("conversations", dict[str, _StampedSummary], version=_READER_VERSION)
        self._stored = self._entry.load() or {}
        self._unsaved_since: float | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._unsaved_since is not None:
            self.save()

    def summarise(self, path: Path) -> Summary:
        """Return a file's summary, reading the file only if it has changed."""
        stamp = read_stamp(path)
        if (stored := self._stored.get(str(path))) and stored.stamp == stamp:
            return stored.summary
        self._unsaved_since = self._unsaved_since or time.monotonic()
        conversation = _open_conversation(path)
        summary = conversation.summarise()
        if not conversation.damage.lacks_file:
            self._stored[str(path)] = _StampedSummary(stamp, summary)
        if time.monotonic() - self._unsaved_since > _SAVE_SECONDS:
            self.save()
        return summary

    def save(self) -> None:
        """Store the summaries of the logs that still exist."""
        self._unsaved_since = None
        self._entry.save({path: stored for path, stored in self._stored.items() if _exists(Path(path))})


def _exists(log: Path) -> bool:
    with tolerate(OSError):
        return bool(read_stamp(log))
    return False


def _open_conversation(path: Path) -> Conversation:
    call = current_call()
    size, _ = read_stamp(path)
    return Conversation(path, lambda done: call.progress("Reading the log", done, size))
