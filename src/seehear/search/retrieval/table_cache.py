"""Keeping the embeddings of the media that were last searched in memory, as one table."""

import threading
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from seehear.search.db.rows import Medium

T = TypeVar("T")


class TableCache(Generic[T]):
    """The value for one list of media. A medium's id and time of storing never stand for other content."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._marks: list[tuple[int, float]] = []
        self._value: T | None = None

    def get(self, media: Sequence[Medium], load: Callable[[], T]) -> T:
        """Return the value for `media`, calling `load` unless they are the same as last time."""
        marks = [(medium.id, medium.stored_at) for medium in media]
        with self._lock:
            if self._value is None or marks != self._marks:
                # The old table goes first, since it may take hundreds of megabytes.
                self._value = None
                self._value = load()
                self._marks = marks
            return self._value
