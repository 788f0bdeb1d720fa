"""From views to distinct shots: a slide that builds up is one, and so is one that is shown twice."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from seehear.frames.cells import CELL, expand_cells
from seehear.frames.thumbnails import Relation, Thumbnail, compare_thumbnails
from seehear.frames.views import VideoView
from seehear.timecode import Span

T = TypeVar("T")

_FLEETING_SECONDS = 0.25
_REMEMBERED_SHOTS = 500
_CANDIDATES = 4
# What two slides share must be this much of their ink, or it is only their template.
_MIN_SHARED_INK = 0.25
_INK_LEVELS = 20


@dataclass(frozen=True)
class Shot:
    """A distinct shot, slide or state of the screen.

    Attributes:
        time: The frame that shows it settled and in its final state.
        spans: Each time that it is up.
    """

    time: float
    spans: tuple[Span, ...]

    @property
    def seconds(self) -> float:
        return sum(span.seconds for span in self.spans)


def join_stages(views: Iterable[VideoView[T]]) -> Iterator[VideoView[T]]:
    """Join each run of views that only adds to one picture, and give black and fleeting ones to a neighbour."""
    held: VideoView[T] | None = None
    for view in views:
        if held is None:
            held = view
        elif view.thumbnail.is_black:
            held = replace(held, end=view.end)
        elif _is_filler(held):
            held = replace(view, start=held.start)
        elif (relation := _compare_views(held, view)) is Relation.DIFFERS:
            yield held
            held = view
        elif relation is Relation.GREW or (view.is_still and view.thumbnail.is_graphic):
            held = replace(view, start=held.start)
        else:
            held = replace(held, end=view.end)
    if held:
        yield held


def group_shots(views: Iterable[VideoView[T]]) -> list[Shot]:
    """Return each distinct shot once, in order of first appearance, with the fullest picture of it."""
    shots: list[Shot] = []
    fullest: list[VideoView[T]] = []
    outlines: list[np.ndarray] = []
    for view in join_stages(views):
        span = Span(view.start, view.end)
        outline = view.thumbnail.grey[1::CELL, 1::CELL].astype(np.int16)
        for index in _find_nearest(outlines, outline, view.thumbnail):
            if fuller := _choose_fuller(fullest[index], view):
                *earlier, last = shots[index].spans
                spans = (Span(last.start, span.end),) if last.end == span.start else (last, span)
                shots[index] = Shot(fuller.time, (*earlier, *spans))
                outlines[index] = outline if fuller is view else outlines[index]
                fullest[index] = fuller
                break
        else:
            shots.append(Shot(view.time, (span,)))
            fullest.append(view)
            outlines.append(outline)
    return shots


def _is_filler(view: VideoView[T]) -> bool:
    """Return whether a view is black, or a moment of a slide on its way in or out."""
    is_fleeting = not view.is_still and view.end - view.start < _FLEETING_SECONDS
    return view.thumbnail.is_black or is_fleeting


def _compare_views(before: VideoView[T], after: VideoView[T]) -> Relation:
    relation = compare_thumbnails(before.thumbnail, after.thumbnail)
    return Relation.DIFFERS if relation is Relation.GREW and not before.is_still else relation


def _find_nearest(outlines: list[np.ndarray], outline: np.ndarray, thumbnail: Thumbnail) -> list[int]:
    """Return the few earlier shots that differ least from a picture, which alone are worth a close comparison."""
    first = max(len(outlines) - _REMEMBERED_SHOTS, 0)
    if not outlines:
        return []
    differing = (np.abs(np.stack(outlines[first:]) - outline) > _INK_LEVELS) & ~thumbnail.live
    return [first + int(index) for index in np.argsort(differing.sum(axis=(1, 2)), kind="stable")[:_CANDIDATES]]


def _choose_fuller(earlier: VideoView[T], later: VideoView[T]) -> VideoView[T] | None:
    """Return the view that shows all that both do, or None if they are different shots."""
    relation = _compare_views(earlier, later)
    if relation is Relation.SAME:
        return earlier
    if relation is Relation.GREW:
        return later if _count_ink(earlier.thumbnail) >= _MIN_SHARED_INK * _count_ink(later.thumbnail) else None
    if _compare_views(later, earlier) is Relation.GREW:
        return earlier if _count_ink(later.thumbnail) >= _MIN_SHARED_INK * _count_ink(earlier.thumbnail) else None
    return None


def _count_ink(thumbnail: Thumbnail) -> int:
    edges = np.abs(np.diff(thumbnail.grey.astype(np.int16), axis=1)) > _INK_LEVELS
    return int(np.count_nonzero(edges & ~expand_cells(thumbnail.live)[:, 1:]))
