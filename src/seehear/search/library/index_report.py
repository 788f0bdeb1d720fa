"""How an indexing run stands, and its progress over all of its sources."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from seehear.context import Call, Progress, calling, current_call
from seehear.errors import ErrorCode
from seehear.locations import is_url
from seehear.search.db.rows import Medium
from seehear.search.library.catalogue import is_wordless
from seehear.text.quoting import one_line

# A partial result costs time in proportion to the sources so far, so it gets a fixed share of the time.
_PARTIAL_SHARE = 0.03
_MAX_NAME_CHARACTERS = 60


@dataclass(frozen=True)
class SourceFailure:
    source: str
    code: ErrorCode
    reason: str


@dataclass(frozen=True)
class SourceNote:
    """What is wrong with a source that was indexed all the same."""

    source: str
    state: Literal["damaged", "incomplete", "wordless"]
    reason: str


@dataclass
class IndexReport:
    """What a run has done so far.

    Attributes:
        gone: The media whose files are no longer there, by id.
        passed_over: The files in the folders that are no sources, counted by suffix.
        waiting: How many sources are not done yet.
        current: The source that is being worked on.
        words_only: Why the sentences were not embedded, if they were not.
    """

    indexed: list[Medium] = field(default_factory=list)
    unchanged: list[Medium] = field(default_factory=list)
    gone: dict[int, Medium] = field(default_factory=dict)
    failed: list[SourceFailure] = field(default_factory=list)
    notes: list[SourceNote] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)
    waiting: int = 0
    current: str | None = None
    words_only: str = ""

    @property
    def locations(self) -> set[str]:
        return {medium.location for medium in (*self.indexed, *self.unchanged, *self.gone.values())}

    def add(self, medium: Medium, *, is_new: bool, failures: tuple[str, ...] = ()) -> None:
        (self.indexed if is_new else self.unchanged).append(medium)
        if medium.damage:
            self.notes.append(SourceNote(medium.location, "damaged", medium.damage))
        self.notes += [
            SourceNote(medium.location, "incomplete", text)
            for text in (medium.note, medium.stand_in, *failures)
            if text
        ]
        if is_wordless(medium) and not medium.tracks:
            self.notes.append(SourceNote(medium.location, "wordless", "No words were found in it."))


class IndexProgress:
    """The reporter of a run's steps, which names the source and measures progress over all sources."""

    def __init__(self, report: IndexReport, on_step: Callable[[IndexReport], object], stage: str = "Indexing") -> None:
        self._report = report
        self._stage = stage
        self._on_step = on_step
        self._call = current_call()
        self._finished = 0
        self._share_of_current = 0.0
        self._next_step = 0.0
        self._is_behind = False
        self._began = time.monotonic()

    @contextmanager
    def working_on(self, source: str) -> Iterator[None]:
        """Report the progress within the block as that of `source`, and count the source as done afterwards."""
        self._report.current = source
        self._share_of_current = 0.0
        self.publish()
        inner = Call(self._call.caller, self._call.reply_by, self._forward, verbose=self._call.verbose)
        inner.settings = self._call.settings
        with calling(inner):
            inner.progress(self._stage)
            yield
        self._report.current = None
        self._report.waiting -= 1
        self._finished += 1

    def publish(self) -> None:
        """Offer the report so far, unless that was done too recently."""
        began = time.monotonic()
        self._is_behind = began < self._next_step
        if not self._is_behind:
            self._on_step(self._report)
            self._next_step = began + (time.monotonic() - began) / _PARTIAL_SHARE

    def beat(self) -> None:
        """Show that the run is alive while it waits for other machines."""
        self._call.progress(self._stage, self._finished, self._finished + self._report.waiting)

    def _forward(self, progress: Progress) -> None:
        # A slow source must not run under the report of the quick one before it.
        if self._is_behind:
            self.publish()
        if not self._call.on_progress:
            return
        source = self._report.current or ""
        name = one_line(source if is_url(source) else Path(source).name)[:_MAX_NAME_CHARACTERS]
        total = self._finished + self._report.waiting
        if total > 1:
            # A source has several stages, and the bar must not go back when the next begins.
            self._share_of_current = max(self._share_of_current, progress.share or 0)
            done = self._finished + self._share_of_current
            seconds_left = (total - done) * (time.monotonic() - self._began) / done if done else None
            progress = replace(
                progress, done=done, total=total, seconds_left=seconds_left, position=(self._finished + 1, total)
            )
        self._call.on_progress(replace(progress, source=name))
