"""Where one shot or slide gives way to the next."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from seehear.timecode import Span

Pixels = NDArray[np.uint8]

CONTEXT_SECONDS = 3.5
"""Pictures further apart than this have no say in each other's cuts."""

# A cut stands out from all other steps this near it. A flash has two such steps, so it does not.
_NEAR_SECONDS = 0.25
_CUT_LEVELS = 12.0
_CUT_CONTRAST = 1.8
# A new slide changes few pixels, but far more than anything around it does, be it a pointer or a speaker's inset.
_CHANGED_LEVELS = 24
_SLIDE_SHARE = 0.012
_SLIDE_CONTRAST = 6.0
# Slides also fade or slide in, between two pictures more still than a camera's ever are.
_STILL_LEVELS = 0.03
_STILL_SECONDS = 0.6
_TRANSITION_SECONDS = 2.0


@dataclass(frozen=True)
class _FrameDifference:
    """How a picture differs from the one before: in mean levels, and in the share of its pixels."""

    time: float
    levels: float
    share: float


def find_cuts(pictures: Iterable[tuple[float, Pixels]]) -> Iterator[float]:
    """The time of the first picture of each new shot, from small pictures in order of time."""
    jumps, transitions = _Jumps(), _Transitions()
    before, last_cut = None, -math.inf
    for time, pixels in pictures:
        step = _FrameDifference(time, *_difference(pixels, pixels if before is None else before))
        for last_cut in jumps.feed(step):
            yield last_cut
        if (transition := transitions.feed(step, pixels)) and last_cut < transition.start:
            yield transition.end
        before = pixels
    yield from jumps.feed(_FrameDifference(math.inf, 0, 0))


class _Jumps:
    """Cuts from one picture to the next. A step is judged once all the steps near it are known."""

    def __init__(self) -> None:
        self._judged: deque[_FrameDifference] = deque()
        self._waiting: deque[_FrameDifference] = deque()

    def feed(self, step: _FrameDifference) -> Iterator[float]:
        while self._waiting and step.time - self._waiting[0].time > _NEAR_SECONDS:
            candidate = self._waiting.popleft()
            while self._judged and candidate.time - self._judged[0].time > _NEAR_SECONDS:
                self._judged.popleft()
            if _is_cut(candidate, chain(self._judged, self._waiting)):
                yield candidate.time
            self._judged.append(candidate)
        self._waiting.append(step)


class _Transitions:
    """Short stretches of movement between two still pictures that differ."""

    def __init__(self) -> None:
        self._held: Pixels | None = None
        self._latest: Pixels | None = None
        self._still_since = 0.0
        self._moving_since: float | None = None

    def feed(self, step: _FrameDifference, pixels: Pixels) -> Span | None:
        found = None
        if self._latest is not None and step.time - self._still_since >= _STILL_SECONDS:
            if self._held is not None and self._moving_since is not None:
                movement = Span(self._moving_since, self._still_since)
                if movement.seconds <= _TRANSITION_SECONDS and _difference(self._held, self._latest)[1] >= _SLIDE_SHARE:
                    found = movement
            self._held, self._moving_since = self._latest, None
        if self._latest is None or step.levels > _STILL_LEVELS:
            self._still_since = step.time
            self._moving_since = step.time if self._moving_since is None else self._moving_since
        self._latest = pixels
        return found


def _is_cut(step: _FrameDifference, others: Iterable[_FrameDifference]) -> bool:
    if step.levels < _CUT_LEVELS and step.share < _SLIDE_SHARE:
        return False
    near = list(others)
    levels, share = max((other.levels for other in near), default=0), max((other.share for other in near), default=0)
    is_new_shot = step.levels >= max(_CUT_LEVELS, _CUT_CONTRAST * levels)
    return is_new_shot or step.share >= max(_SLIDE_SHARE, _SLIDE_CONTRAST * share)


def _difference(one: Pixels, other: Pixels) -> tuple[float, float]:
    gap = np.maximum(one, other) - np.minimum(one, other)
    return int(gap.sum(dtype=np.uint32)) / gap.size, np.count_nonzero(gap > _CHANGED_LEVELS) / gap.size
