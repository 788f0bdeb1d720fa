"""Going through every frame for cuts or changes. A scan that is stopped resumes."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from seehear.context import current_call
from seehear.frames.changes import SettledChange
from seehear.frames.stills import Box, damage_in, require_video
from seehear.media.frames import thumbnails
from seehear.media.video import VideoReader
from seehear.sources.resolution import Source
from seehear.store.cache import CacheEntry
from seehear.timecode import Span, merge_spans

if TYPE_CHECKING:
    from seehear.frames.changes import Grey

Sought = Literal["cuts", "changes"]

# A verdict is final once the scan is this far past it, and a resumed scan needs as long a run-up.
_CONTEXT_SECONDS = 6.0
_SECONDS_BETWEEN_SAVES = 3.0
_CUT_PICTURE = (160, 90)
_TYPING_PAUSE_SECONDS = 3.0


@dataclass(frozen=True)
class ScreenChange:
    """The picture began to change at `began`, and the frame at `time` shows it at rest."""

    time: float
    began: float
    box: Box
    settled: bool = True


@dataclass(frozen=True)
class Scan:
    """What has been found up to `until`."""

    until: float
    cuts: list[float] = field(default_factory=list)
    changes: list[ScreenChange] = field(default_factory=list)
    damaged: list[Span] = field(default_factory=list)


def scene_cuts(source: Source, span: Span) -> list[float]:
    """The start of each new shot or slide."""
    return scan(source, span, "cuts").cuts


def settled_changes(source: Source, span: Span) -> list[ScreenChange]:
    """Every change of a screen recording. `save_frames` gives their pictures."""
    return scan(source, span, "changes").changes


def scan(source: Source, span: Span, sought: Sought, on_partial: Callable[[Scan], object] | None = None) -> Scan:
    require_video(source)
    call = current_call()
    entry = CacheEntry(source.key, Scan, sought, float(span.start), float(span.end))

    def stored() -> Scan:
        found = entry.load() or Scan(span.start)
        call.progress(f"Finding {sought}", found.until - span.start, span.seconds)
        return found

    def keep(found: Scan) -> None:
        entry.save(found)
        if on_partial:
            on_partial(found)

    with entry.lock(while_waiting=stored):
        before = stored()
        if before.until >= span.end:
            return before
        return entry.save(_Scanner(source, span, before, sought, keep).run())


class _Scanner:
    """Carries a scan on from where it stopped, handing what is final to `keep` every few seconds."""

    def __init__(self, source: Source, span: Span, before: Scan, sought: Sought, keep: Callable[[Scan], None]) -> None:
        self._call, self._span, self._before, self._sought, self._keep = current_call(), span, before, sought, keep
        self._size = require_video(source)
        self._reader = VideoReader(source.path, heartbeat=self._report, rough=sought == "cuts")
        self._cuts: list[float] = []
        self._changes: list[ScreenChange] = []
        self._position, self._kept_at = before.until, time.monotonic()

    def run(self) -> Scan:
        with self._reader:
            if self._sought == "cuts":
                self._find_cuts()
            else:
                self._find_changes()
        found = self._found_until(self._span.end)
        return replace(found, changes=_typing_joined(found.changes))

    def _find_cuts(self) -> None:
        from seehear.frames.cuts import find_cuts

        for cut in find_cuts(self._pictures(_CUT_PICTURE, per_second=120)):
            self._cuts.append(cut)

    def _find_changes(self) -> None:
        from seehear.frames.changes import ChangeDetector, working_size

        detector = ChangeDetector[None](self._size)
        for moment, grey in self._pictures(working_size(self._size), per_second=10):
            self._add(detector.feed(moment, grey, None))
        self._add(detector.finish())

    def _add(self, changes: "list[SettledChange[None]]") -> None:
        self._changes += [ScreenChange(change.time, change.began, change.box, change.settled) for change in changes]

    def _pictures(self, size: tuple[int, int], per_second: float) -> "Iterator[tuple[float, Grey]]":
        import numpy as np

        rest = Span(max(self._before.until - _CONTEXT_SECONDS, self._span.start), self._span.end)
        for frame in thumbnails(self._reader, rest, size, per_second=per_second):
            yield frame.time, np.asarray(frame.image)
            self._position = max(self._position, frame.time)

    def _report(self) -> None:
        self._call.progress(f"Finding {self._sought}", self._position - self._span.start, self._span.seconds)
        final = self._position - _CONTEXT_SECONDS
        if final > self._before.until and time.monotonic() - self._kept_at >= _SECONDS_BETWEEN_SAVES:
            self._keep(self._found_until(final))
            self._kept_at = time.monotonic()

    def _found_until(self, until: float) -> Scan:
        before = self._before
        return Scan(
            until,
            before.cuts + [cut for cut in self._cuts if before.until < cut <= until],
            before.changes + [change for change in self._changes if before.until < change.time <= until],
            merge_spans(before.damaged + damage_in(self._reader)),
        )


def _typing_joined(changes: list[ScreenChange]) -> list[ScreenChange]:
    """Slow typing settles after every few letters. The last of those frames shows them all."""
    joined: list[ScreenChange] = []
    for change in changes:
        if joined and change.began - joined[-1].time <= _TYPING_PAUSE_SECONDS and _extends(change.box, joined[-1].box):
            (x, y, _, height), (new_x, new_y, new_width, new_height) = joined[-1].box, change.box
            top, bottom = min(y, new_y), max(y + height, new_y + new_height)
            joined[-1] = replace(change, began=joined[-1].began, box=(x, top, new_x + new_width - x, bottom - top))
        else:
            joined.append(change)
    return joined


def _extends(box: Box, line: Box) -> bool:
    """Whether `box` goes on from the right end of a low and wide `line`, covering no more than its last letters."""
    (x, y, width, height), (line_x, line_y, line_width, line_height) = box, line
    step, end = max(height, line_height), line_x + line_width
    is_level = step <= line_width and abs(y - line_y) <= step / 2 and height <= 2 * line_height
    return is_level and max(end - step, line_x + 1) <= x <= end + 4 * step and x + width > end
