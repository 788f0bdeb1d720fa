"""Every change of a screen recording, with the box that changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from seehear.frames.scans import CONTEXT_SECONDS, Checkpoint, resume_scan, with_run_up
from seehear.frames.stills import list_damage, require_video
from seehear.geometry import Rect
from seehear.media.frames import thumbnails
from seehear.media.video import VideoReader
from seehear.sources.resolution import Source
from seehear.store.cache import CacheEntry
from seehear.timecode import Span, merge_spans

_SAMPLES_PER_SECOND = 10
_TYPING_PAUSE_SECONDS = 3.0


@dataclass(frozen=True)
class ScreenChange:
    """A change that began at `began`, and that the frame at `time` shows at rest."""

    time: float
    began: float
    box: Rect
    settled: bool = True


@dataclass(frozen=True)
class ScreenChanges:
    """The changes up to `until`."""

    until: float
    changes: list[ScreenChange] = field(default_factory=list)
    damaged: list[Span] = field(default_factory=list)


def find_changes(
    source: Source,
    span: Span,
    *,
    ignore: Sequence[Rect] = (),
    on_partial: Callable[[ScreenChanges], object] | None = None,
) -> ScreenChanges:
    """Find every change outside `ignore`. The scan is cached, and one that is stopped resumes."""
    entry = CacheEntry(source.key, ScreenChanges, "changes", float(span.start), float(span.end), *ignore)

    def run(before: ScreenChanges, checkpoint: Checkpoint[ScreenChanges]) -> ScreenChanges:
        return _scan(source, span, ignore, before, checkpoint)

    require_video(source)
    return resume_scan(entry, ScreenChanges(span.start), span, "Finding changes", run, on_partial)


def _scan(
    source: Source, span: Span, ignore: Sequence[Rect], before: ScreenChanges, checkpoint: Checkpoint[ScreenChanges]
) -> ScreenChanges:
    import numpy as np

    from seehear.frames.changes import ChangeDetector, SettledChange, working_size

    size = require_video(source)
    small = working_size(size)
    detector = ChangeDetector[None](size)
    found: list[SettledChange[None]] = []
    position = before.until

    def collect(until: float) -> ScreenChanges:
        new = [ScreenChange(each.time, each.began, each.box, each.settled) for each in found]
        changes = before.changes + [change for change in new if before.until < change.time <= until]
        return ScreenChanges(until, changes, merge_spans(before.damaged + list_damage(reader)))

    with VideoReader(source.path, lambda: checkpoint(position, lambda: collect(position - CONTEXT_SECONDS))) as reader:
        for frame in thumbnails(reader, with_run_up(span, before.until), small, per_second=_SAMPLES_PER_SECOND):
            grey = np.array(frame.image)
            for box in ignore:
                # Compression smears a moving picture a little past its edge.
                grey[box.scaled(size, small).padded(2, 2).slices] = 0
            found += detector.feed(frame.time, grey, None)
            position = max(position, frame.time)
    found += detector.finish()
    whole = collect(span.end)
    return replace(whole, changes=_join_typing(whole.changes))


def _join_typing(changes: list[ScreenChange]) -> list[ScreenChange]:
    """Make one change of a typed line. Slow typing settles after every few letters, and the last frame has all."""
    joined: list[ScreenChange] = []
    for change in changes:
        if joined and change.began - joined[-1].time <= _TYPING_PAUSE_SECONDS and _extends(change.box, joined[-1].box):
            joined[-1] = replace(change, began=joined[-1].began, box=Rect.around([joined[-1].box, change.box]))
        else:
            joined.append(change)
    return joined


def _extends(box: Rect, line: Rect) -> bool:
    """Return whether `box` goes on from the right end of a low and wide `line`, over at most its last letters."""
    step = max(box.height, line.height)
    is_level = step <= line.width and abs(box.y - line.y) <= step / 2 and box.height <= 2 * line.height
    return is_level and max(line.right - step, line.x + 1) <= box.x <= line.right + 4 * step and box.right > line.right
