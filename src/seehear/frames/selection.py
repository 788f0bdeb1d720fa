"""Choosing the few frames that stand for a stretch of video."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal, TypeVar

from seehear.frames.screen_changes import ScreenChange, find_changes
from seehear.frames.stills import STAGE, SavedFrame, list_damage, open_video, require_video, save_targets
from seehear.geometry import Rect, Size
from seehear.media.video import Target, VideoReader
from seehear.sources.resolution import Source
from seehear.store.cache import CacheEntry
from seehear.timecode import Span, merge_spans

Mode = Literal["even", "scenes", "changes"]
T = TypeVar("T")

_VERSION = 3
_BRIEF_SECONDS = 3.0
# Room for the start of a line, and for a line above and below, on a screen of 1080 rows.
_CROP_MARGIN = (120, 32)


@dataclass(frozen=True)
class FrameSelection:
    """The frames in order of time, none twice. `cuts`, `shot_count` and `changes` tell all that their mode found."""

    frames: list[SavedFrame] = field(default_factory=list)
    cuts: list[float] = field(default_factory=list)
    shot_count: int = 0
    changes: list[ScreenChange] = field(default_factory=list)
    damaged: list[Span] = field(default_factory=list)


@dataclass(frozen=True)
class FrameRequest:
    """Up to `count` frames of `span`, saved no wider than `width` (0: full size). Changes in `ignore` do not count."""

    span: Span
    count: int
    mode: Mode = "even"
    width: int = 0
    ignore: tuple[Rect, ...] = ()


OnPartial = Callable[[FrameSelection], object]


def select_frames(source: Source, request: FrameRequest, on_partial: OnPartial | None = None) -> FrameSelection:
    """Choose and save the frames. `on_partial` follows a long scan, with its findings and no frames."""
    require_video(source)
    span = Span(float(request.span.start), float(request.span.end))
    entry = CacheEntry(source.key, FrameSelection, "selection", replace(request, span=span), version=_VERSION)
    if selection := entry.load():
        return selection
    select = {"even": _select_even, "scenes": _select_shots, "changes": _select_changes}[request.mode]
    selection = select(source, request, on_partial)
    return entry.save(selection, [path for frame in selection.frames for path in (frame.path, frame.crop) if path])


def _select_even(source: Source, request: FrameRequest, _: OnPartial | None) -> FrameSelection:
    span = request.span
    count = request.count
    edges = [span.start + span.seconds * index / max(count, 1) for index in range(count + 1)]
    with open_video(source, STAGE) as reader:
        targets = [reader.locate_in(Span(start, end)) for start, end in pairwise(edges)]
        frames = save_targets(source, reader, targets, request.width).values()
        return _add_frames(FrameSelection(), reader, list(frames))


def _select_shots(source: Source, request: FrameRequest, on_partial: OnPartial | None) -> FrameSelection:
    from seehear.frames.shots import Shots, find_shots

    def summarize(found: Shots) -> FrameSelection:
        return FrameSelection(cuts=found.cuts, shot_count=len(found.shots), damaged=found.damaged)

    report = (lambda found: on_partial(summarize(found))) if on_partial else None
    found = find_shots(source, request.span, ignore=request.ignore, on_partial=report)
    with open_video(source, STAGE) as reader:
        chosen = _spread(found.shots, request.count, lambda shot: (shot.seconds,))
        shots = {reader.locate(shot.time): shot for shot in chosen}
        frames = [
            replace(frame, spans=shots[target].spans)
            for target, frame in save_targets(source, reader, list(shots), request.width).items()
        ]
        return _add_frames(summarize(found), reader, frames)


def _select_changes(source: Source, request: FrameRequest, on_partial: OnPartial | None) -> FrameSelection:
    report = (lambda found: on_partial(FrameSelection(changes=found.changes))) if on_partial else None
    found = find_changes(source, request.span, ignore=request.ignore, on_partial=report)
    with open_video(source, STAGE) as reader:
        brief = {one for one, following in pairwise(found.changes) if _is_undone(one, following)}
        chosen = _spread(found.changes, request.count, lambda change: (change in brief, change.box.pixels))
        boxes = {reader.locate(change.time): change.box for change in chosen}
        targets: list[Target] = [reader.locate(request.span.start)] if len(boxes) < request.count else []
        crops = {target: _widen_for_reading(box, require_video(source)) for target, box in boxes.items()}
        saved = save_targets(source, reader, [*targets, *boxes], request.width, crops=crops)
        frames = [replace(frame, box=boxes.get(target)) for target, frame in saved.items()]
        return _add_frames(FrameSelection(changes=found.changes, damaged=found.damaged), reader, frames)


def _is_undone(change: ScreenChange, following: ScreenChange) -> bool:
    """Return whether a change is soon drawn over, so that no later frame would show it."""
    return following.began - change.began <= _BRIEF_SECONDS and bool(change.box.overlap(following.box))


def _add_frames(selection: FrameSelection, reader: VideoReader, frames: list[SavedFrame]) -> FrameSelection:
    by_time = {frame.time: frame for frame in frames}
    damaged = merge_spans(selection.damaged + list_damage(reader))
    return replace(selection, frames=[by_time[time] for time in sorted(by_time)], damaged=damaged)


def _widen_for_reading(box: Rect, size: Size) -> Rect:
    density = max(size[1] / 1080, 1)
    return box.padded(round(_CROP_MARGIN[0] * density), round(_CROP_MARGIN[1] * density), size)


def _spread(items: Sequence[T], count: int, weight: Callable[[T], tuple[float, ...]]) -> list[T]:
    """Return all the items if they fit, else the weightiest of each of `count` equal runs."""
    count = min(count, len(items))
    return [max(items[len(items) * run // count : len(items) * (run + 1) // count], key=weight) for run in range(count)]
