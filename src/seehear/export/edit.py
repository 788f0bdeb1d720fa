"""An edit: the stretches of sources that an export keeps, one after another. A plain range is an edit of one."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from seehear.timecode import Span

if TYPE_CHECKING:
    from seehear.sources.resolution import Source

# Decoding through a shorter cut costs less than seeking, which goes back to a keyframe.
_MIN_SEEK_SECONDS = 4.0


@dataclass(frozen=True)
class Part:
    """A range of one source, less its cuts.

    Attributes:
        kept: What is left of `span`, in order.
        tracks: The audio tracks that are heard, counted from 1.
        struck: When the words that were cut are said, by their own times. A cut lies in the pauses around them.
        offset: When the part starts in the edit.
    """

    source: "Source"
    span: Span
    kept: Sequence[Span]
    tracks: Sequence[int]
    struck: Sequence[Span] = ()
    offset: float = 0.0

    @cached_property
    def _starts(self) -> list[float]:
        return list(accumulate((span.seconds for span in self.kept), initial=self.offset))

    @property
    def end(self) -> float:
        """When the part ends in the edit."""
        return self._starts[-1]

    @property
    def runs(self) -> list[list[Span]]:
        """The kept spans, in groups that are best read in one go."""
        runs: list[list[Span]] = []
        for span in self.kept:
            if not runs or span.start - runs[-1][-1].end > _MIN_SEEK_SECONDS:
                runs.append([])
            runs[-1].append(span)
        return runs

    def place(self, time: float) -> float:
        """Return when a time of the source comes in the edit. One that was cut comes at its cut."""
        number = max(bisect_right(self.kept, time, key=lambda span: span.start) - 1, 0)
        span = self.kept[number]
        return self._starts[number] + min(max(time - span.start, 0), span.seconds)


@dataclass(frozen=True)
class Edit:
    parts: Sequence[Part]

    @classmethod
    def join(cls, parts: Iterable[Part]) -> "Edit":
        """Put parts one after another. Those of which nothing is left are passed over."""
        placed: list[Part] = []
        for part in parts:
            if part.kept:
                placed.append(replace(part, offset=placed[-1].end if placed else 0.0))
        return cls(placed)

    @property
    def seconds(self) -> float:
        return self.parts[-1].end

    @property
    def has_joins(self) -> bool:
        return len(self.parts) > 1 or len(self.parts[0].kept) > 1

    def place_sections(self, source: "Source", starts: Sequence[float]) -> Iterator[tuple[int, Span]]:
        """Yield the sections of a source, such as chapters, that the edit shows: each one's index, and when it shows.

        A section lasts from its start to the next one's. It comes once for each part that holds some of it.
        """
        sections = list(map(Span, starts, [*starts[1:], source.info.duration]))
        for part in self.parts:
            for index, section in enumerate(sections if part.source.key == source.key else ()):
                if (shown := Span(part.place(section.start), part.place(section.end))).seconds > 0:
                    yield index, shown
