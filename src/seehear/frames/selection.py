"""Choosing the few frames that stand for a stretch of video."""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal, TypeVar

from seehear.frames.scans import Scan, ScreenChange, scan
from seehear.frames.stills import STAGE, SavedFrame, damage_in, open_video, require_video, save_targets
from seehear.sources.resolution import Source
from seehear.store.cache import CacheEntry
from seehear.timecode import Span, merge_spans

Mode = Literal["even", "scenes", "changes"]
T = TypeVar("T")


@dataclass(frozen=True)
class Picked:
    """The frames in order of time, none twice. `cuts` and `changes` hold all that their mode found."""

    frames: list[SavedFrame]
    cuts: list[float] = field(default_factory=list)
    changes: list[ScreenChange] = field(default_factory=list)
    damaged: list[Span] = field(default_factory=list)


def pick_frames(
    source: Source,
    span: Span,
    count: int,
    mode: Mode = "even",
    width: int = 0,
    on_partial: Callable[[Scan], object] | None = None,
) -> Picked:
    """Up to `count` frames, saved no wider than `width` (0: full size). `on_partial` follows a long scan."""
    require_video(source)
    entry = CacheEntry(source.key, Picked, "picked", float(span.start), float(span.end), count, mode, width)
    if picked := entry.load():
        return picked
    found = Scan(span.end) if mode == "even" else scan(source, span, "cuts" if mode == "scenes" else mode, on_partial)
    with open_video(source, STAGE) as reader:
        if mode == "changes":
            changes = _spread(found.changes, count, lambda change: change.box[2] * change.box[3])
            boxes = {reader.locate(change.time): change.box for change in changes}
            targets = [reader.locate(span.start), *boxes] if len(boxes) < count else list(boxes)
        else:
            boxes, targets = {}, [reader.locate_in(slot) for slot in _slots(span, found.cuts, count)]
        saved = save_targets(reader, targets, entry.folder, width)
    frames = {frame.time: replace(frame, box=boxes.get(target)) for target, frame in saved.items()}
    damaged = merge_spans(found.damaged + damage_in(reader))
    picked = Picked([frames[time] for time in sorted(frames)], found.cuts, found.changes, damaged)
    return entry.save(picked, [frame.path for frame in picked.frames])


def _slots(span: Span, cuts: Sequence[float], count: int) -> list[Span]:
    """A stretch for each frame. Every shot gets one while they last, and long shots share the rest."""
    shots = _spread(
        [Span(*edges) for edges in pairwise([span.start, *cuts, span.end])], count, lambda shot: shot.seconds
    )
    shares = [(-shot.seconds, shot, 1) for shot in shots]
    heapq.heapify(shares)
    for _ in range(count - len(shots)):
        _, shot, share = shares[0]
        heapq.heapreplace(shares, (-shot.seconds / (share + 1), shot, share + 1))
    return sorted(
        Span(shot.start + shot.seconds * index / share, shot.start + shot.seconds * (index + 1) / share)
        for _, shot, share in shares
        for index in range(share)
    )


def _spread(items: Sequence[T], count: int, weight: Callable[[T], float]) -> list[T]:
    """All the items if they fit, else the weightiest of each of `count` equal runs."""
    count = min(count, len(items))
    return [max(items[len(items) * run // count : len(items) * (run + 1) // count], key=weight) for run in range(count)]
