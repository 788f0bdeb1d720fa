"""Following a video from one view to the next, and choosing the frame that shows each best.

A view lasts from one cut or change of a still picture to the next. A slide that builds up is several.
"""

import math
from collections import deque
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Generic, TypeVar

import numpy as np

from seehear.frames.cells import CELL, Grey, Mask, dilate, expand_cells, find_differing_cells, subtract
from seehear.frames.insets import RESTLESS_SECONDS, InsetFinder
from seehear.frames.thumbnails import (
    Colour,
    Relation,
    Thumbnail,
    compare_thumbnails,
    differing_share,
    is_only_specks,
    speck_size,
    thumbnail_size,
)
from seehear.geometry import Size

T = TypeVar("T")

TICK_SECONDS = 0.2
REST_TICKS = 2
"""A picture is at rest once it has held for this many ticks."""

_MOVED_LEVELS = 10
_NOISE_LEVELS = 3
# An encoder goes on sharpening a new picture for a moment.
_SHARPENING_SECONDS = 1.0
_EDGE_SECONDS = 0.5
_STILL_SHARE = 0.5
_UNRELATED_SHARE = 0.4
_SUDDEN_SHARE = 0.7
_TRANSITION_SHARE = 0.25
_MAX_LIVE_SHARE = 0.6
_DRIFT_SHARE = 0.08


@dataclass(frozen=True)
class TickSample(Generic[T]):
    """What is on screen at one tick of a steady clock.

    Attributes:
        tick: The clock's time.
        time: The time of the frame that shows then.
        grey: Its picture, of `thumbnail_size`.
        colour: Its median colour.
        steps: Every frame since the last tick, after the one that showed then, with its time and at half that size.
        frame: Anything that should come back with the view that this sample is chosen for.
    """

    tick: float
    time: float
    grey: Grey
    colour: Colour
    steps: list[tuple[float, Grey]]
    frame: T


@dataclass(frozen=True)
class VideoView(Generic[T]):
    """A stretch that shows one thing, and the frame at `time` that shows it best."""

    start: float
    end: float
    time: float
    thumbnail: Thumbnail
    is_still: bool
    frame: T


@dataclass
class _Movement:
    """The motion since the picture was last at rest. `ended` is the time of its last large step."""

    began: float
    ended: float
    largest_step: int = 0
    largest_share: float = 0.0


@dataclass
class _OpenView(Generic[T]):
    """The state of the view that has not ended yet."""

    start: float
    moved: Mask
    ticks: int = 0
    ticks_at_rest: int = 0
    recent: deque[Thumbnail] = field(default_factory=lambda: deque(maxlen=REST_TICKS))
    movement: _Movement | None = None
    best: VideoView[T] | None = None
    """The sharpest and calmest frame."""
    best_score: float = -1.0
    settled: VideoView[T] | None = None
    """The frame at rest that shows the final state."""
    settled_since: float = 0.0
    first_rest: Thumbnail | None = None
    last_rest: Thumbnail | None = None


class ViewTracker(Generic[T]):
    """Splits a video into views. Feed it samples and cuts in order of time.

    With `split_seconds`, footage that has drifted from its chosen frame becomes a new view, at most that often.
    """

    def __init__(self, size: Size, start: float, *, split_seconds: float = math.inf) -> None:
        self._cells = thumbnail_size(size)[0] // CELL, thumbnail_size(size)[1] // CELL
        self._speck = speck_size(size)
        self._split_seconds = split_seconds
        self._insets = InsetFinder(self._cells)
        self._before: Grey | None = None
        self._view = self._open(start)

    def cut(self, time: float) -> list[VideoView[T]]:
        """End the present view at `time`, and return it. One that no sample has shown joins the next."""
        if (view := self.peek(time)) is None:
            return []
        self._view = self._open(time)
        return [view]

    def peek(self, end: float) -> VideoView[T] | None:
        """Return the present view as it would be if it ended at `end`."""
        state = self._view
        is_still = state.ticks_at_rest >= _STILL_SHARE * (state.ticks - REST_TICKS)
        if state.settled and (is_still or state.settled.thumbnail.is_graphic):
            return replace(state.settled, end=end)
        if state.best is None:
            return None
        thumbnail = state.best.thumbnail
        live = dilate(state.moved, 1)
        if not thumbnail.is_graphic and live.mean() <= _MAX_LIVE_SHARE and math.isinf(self._split_seconds):
            # The same camera is known again by what stands still in its picture.
            thumbnail = replace(thumbnail, live=thumbnail.live | live)
        return replace(state.best, end=end, thumbnail=thumbnail)

    def feed(self, sample: TickSample[T], next_cut: float = math.inf) -> list[VideoView[T]]:
        """Take a sample, and return any view that it shows to have ended. Frames near `next_cut` are avoided."""
        before = sample.grey if self._before is None else self._before
        self._before = sample.grey
        moved = find_differing_cells(before, sample.grey)
        live = self._insets.feed(sample.tick, before, sample.grey, moved)
        thumbnail = Thumbnail(sample.grey, sample.colour, live, self._speck)
        moved &= ~thumbnail.live
        recent = self._view.recent
        differs = any(_has_moved(earlier, thumbnail) for earlier in recent)
        at_rest = len(recent) == REST_TICKS and not differs
        if differs:
            self._follow_movement(sample, thumbnail, float(moved.mean()))
        boundary = self._find_boundary(sample, thumbnail, at_rest)
        has_drifted = boundary is None and self._has_drifted(sample, thumbnail)
        ended = [] if boundary is None and not has_drifted else self.cut(sample.time if boundary is None else boundary)

        state = self._view
        if recent:
            state.moved |= moved
        state.recent = recent
        recent.append(thumbnail)
        state.ticks += 1
        # A frame that is repeated would seem perfectly calm.
        if state.best is None or before is not sample.grey:
            score = math.inf if has_drifted else _score(sample, before, thumbnail, state.start, next_cut)
            self._consider(sample, thumbnail, score)
        if at_rest:
            self._settle(sample, thumbnail, next_cut)
        return ended

    def _open(self, start: float) -> _OpenView[T]:
        return _OpenView(start, np.zeros(self._cells[::-1], bool))

    def _follow_movement(self, sample: TickSample[T], thumbnail: Thumbnail, share: float) -> None:
        movement = self._view.movement = self._view.movement or _Movement(sample.time, sample.time)
        movement.largest_share = max(movement.largest_share, share)
        if self._view.first_rest is None and not thumbnail.is_graphic:
            movement.ended = sample.time
            return
        counts = ~expand_cells(thumbnail.live, CELL // 2)
        for (_, earlier), (time, grey) in pairwise(sample.steps):
            gap = subtract(earlier, grey)
            step = int(gap[counts & (gap > _NOISE_LEVELS)].sum())
            movement.largest_step = max(movement.largest_step, step)
            if step > _TRANSITION_SHARE * movement.largest_step:
                movement.ended = time

    def _find_boundary(self, sample: TickSample[T], thumbnail: Thumbnail, at_rest: bool) -> float | None:
        """Return when the present view ended, if this sample shows another though no cut was found."""
        state = self._view
        movement = state.movement
        is_long = movement is not None and sample.time - movement.began > RESTLESS_SECONDS
        if state.first_rest is None or state.last_rest is None:
            # Footage has given way to a slide.
            is_new = (
                at_rest
                and is_long
                and state.best is not None
                and _is_unrelated_graphic(state.best.thumbnail, thumbnail)
            )
        elif not at_rest:
            # A slide has given way to footage.
            return (
                movement.began if movement and is_long and _is_unrelated_graphic(state.last_rest, thumbnail) else None
            )
        elif state.first_rest.is_graphic or thumbnail.is_graphic:
            is_new = compare_thumbnails(state.first_rest, thumbnail) is not Relation.SAME
        elif movement is None or compare_thumbnails(state.last_rest, thumbnail) is Relation.SAME:
            is_new = False
        else:
            # A speaker who pauses in another pose got there gradually, and changed only part of the picture.
            share = differing_share(state.last_rest, thumbnail)
            is_sudden = movement.ended <= movement.began and movement.largest_share > _SUDDEN_SHARE * share
            is_new = is_sudden or (share > _UNRELATED_SHARE and not is_long)
        if not is_new:
            return None
        return movement.ended if movement else sample.time

    def _has_drifted(self, sample: TickSample[T], thumbnail: Thumbnail) -> bool:
        state = self._view
        if state.best is None or sample.time - state.start < self._split_seconds:
            return False
        if state.settled and state.settled.thumbnail.is_graphic:
            return False
        return (
            thumbnail.sharpness > state.best.thumbnail.sharpness / 2
            and differing_share(state.best.thumbnail, thumbnail) > _DRIFT_SHARE
        )

    def _consider(self, sample: TickSample[T], thumbnail: Thumbnail, score: float) -> None:
        if score > self._view.best_score:
            self._view.best_score = score
            self._view.best = self._as_view(sample, thumbnail, is_still=False)

    def _settle(self, sample: TickSample[T], thumbnail: Thumbnail, next_cut: float) -> None:
        state = self._view
        changed = (
            find_differing_cells(state.settled.thumbnail.grey, thumbnail.grey) if state.settled else thumbnail.live
        )
        if next_cut - sample.time < _EDGE_SECONDS:
            changed = changed & ~thumbnail.live
        # Even a change too small to count, such as the last digit typed, belongs to the final state.
        if state.settled is None or (thumbnail.is_graphic and changed.any()):
            state.settled_since = sample.tick
            state.settled = self._as_view(sample, thumbnail, is_still=True)
        elif sample.tick - state.settled_since < _SHARPENING_SECONDS and next_cut - sample.time >= _EDGE_SECONDS:
            state.settled = self._as_view(sample, thumbnail, is_still=True)
        state.first_rest = state.first_rest or thumbnail
        state.last_rest = thumbnail
        state.ticks_at_rest += 1
        state.movement = None

    def _as_view(self, sample: TickSample[T], thumbnail: Thumbnail, *, is_still: bool) -> VideoView[T]:
        return VideoView(self._view.start, sample.tick, sample.time, thumbnail, is_still, sample.frame)


def _has_moved(earlier: Thumbnail, thumbnail: Thumbnail) -> bool:
    moved = subtract(earlier.grey, thumbnail.grey) > _MOVED_LEVELS
    if thumbnail.live.any():
        moved &= ~expand_cells(thumbnail.live)
    return not is_only_specks(moved, thumbnail.speck) or earlier.differs_in_colour(thumbnail)


def _score(sample: TickSample[T], before: Grey, thumbnail: Thumbnail, start: float, end: float) -> float:
    """Rate a frame of footage: sharp and calm is good, and its first and last moments may belong to a transition."""
    motion = float(subtract(before[::2], sample.grey[::2]).mean())
    score = 0.0 if thumbnail.is_black else (thumbnail.sharpness + 0.1) / (1 + motion / 16)
    return score / 2 if min(sample.time - start, end - sample.time) < _EDGE_SECONDS else score


def _is_unrelated_graphic(one: Thumbnail, other: Thumbnail) -> bool:
    return one.is_graphic != other.is_graphic and differing_share(one, other) > _UNRELATED_SHARE
