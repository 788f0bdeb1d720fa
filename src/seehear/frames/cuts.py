"""Where one shot gives way to the next: by a hard cut, a fade through black or white, or a dissolve."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from seehear.frames.cells import Grey, subtract
from seehear.timecode import Span

DELAY_SECONDS = 1.3
"""A cut is certain once a picture this long after it has been fed."""

# Two detectors may see one transition.
_MIN_SHOT_SECONDS = 0.15

# A cut stands out from all other steps this near it. A flash has two such steps, so it does not.
_NEAR_SECONDS = 0.25
_CUT_LEVELS = 12.0
_CUT_CONTRAST = 1.8
# A new slide changes few pixels, but far more than anything around it does, be it a pointer or a speaker's inset.
_CHANGED_LEVELS = 24
_SLIDE_SHARE = 0.012
_SLIDE_CONTRAST = 6.0

_FADE_SECONDS = 2.0
_FADE_OUT_SECONDS = 0.5
_BLANK_LEVELS = 12
_BLANK_SHARE = 0.15
_UNFADED_SHARE = 0.8

_DISSOLVE_STEP_SECONDS = 0.2
_DISSOLVE_REACHES = (1, 2, 3, 5)
_MIN_DETAIL = 2.0
_MAX_CORRELATION = 0.45
_MAX_UNEXPLAINED = 0.46
_MAX_SURPLUS = 1.15


class CutDetector:
    """Finds cuts, fades and dissolves. Feed it every frame as a small grey picture, in order of time."""

    def __init__(self) -> None:
        self._jumps = _Jumps()
        self._fades = _Fades()
        self._dissolves = _Dissolves()
        self._cuts: list[float] = []
        self._last_taken = -math.inf

    def feed(self, time: float, grey: Grey) -> None:
        self._cuts += self._jumps.feed(time, grey) + self._dissolves.feed(time, grey)
        if blank := self._fades.feed(time, grey):
            # The steps of a quick fade pass for cuts.
            self._cuts = [cut for cut in self._cuts if not blank.start - _FADE_OUT_SECONDS < cut < blank.start]
            self._cuts.append(blank.end)
        if self._fades.is_blank:
            self._dissolves = _Dissolves()

    def finish(self) -> None:
        self._cuts += self._jumps.judge_until(math.inf)

    @property
    def next_cut(self) -> float:
        """The earliest cut that has not been taken. Infinite if none is known."""
        return min(self._cuts, default=math.inf)

    def take_until(self, time: float) -> Iterator[float]:
        """Yield each cut up to `time` once, as the time of the new shot's first picture."""
        while self._cuts and (cut := self.next_cut) <= time:
            self._cuts.remove(cut)
            if cut - self._last_taken > _MIN_SHOT_SECONDS:
                self._last_taken = cut
                yield cut


@dataclass(frozen=True)
class _FrameDifference:
    """How a picture differs from the one before: in mean levels, and in the share of its pixels."""

    time: float
    levels: float
    share: float


class _Jumps:
    """Finds hard cuts. A step is judged once all the steps near it are known."""

    def __init__(self) -> None:
        self._before: Grey | None = None
        self._judged: deque[_FrameDifference] = deque()
        self._waiting: deque[_FrameDifference] = deque()

    def feed(self, time: float, grey: Grey) -> list[float]:
        cuts = self.judge_until(time)
        gap = subtract(grey, grey if self._before is None else self._before)
        share = np.count_nonzero(gap > _CHANGED_LEVELS) / gap.size
        self._waiting.append(_FrameDifference(time, int(gap.sum(dtype=np.uint32)) / gap.size, share))
        self._before = grey
        return cuts

    def judge_until(self, time: float) -> list[float]:
        cuts = []
        while self._waiting and time - self._waiting[0].time > _NEAR_SECONDS:
            candidate = self._waiting.popleft()
            while self._judged and candidate.time - self._judged[0].time > _NEAR_SECONDS:
                self._judged.popleft()
            if _is_cut(candidate, chain(self._judged, self._waiting)):
                cuts.append(candidate.time)
            self._judged.append(candidate)
        return cuts


def _is_cut(step: _FrameDifference, others: Iterable[_FrameDifference]) -> bool:
    if step.levels < _CUT_LEVELS and step.share < _SLIDE_SHARE:
        return False
    near = list(others)
    levels = max((other.levels for other in near), default=0)
    share = max((other.share for other in near), default=0)
    is_new_shot = step.levels >= max(_CUT_LEVELS, _CUT_CONTRAST * levels)
    return is_new_shot or step.share >= max(_SLIDE_SHARE, _SLIDE_CONTRAST * share)


class _Fades:
    """Finds the stretches in which the picture has lost nearly all its contrast."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, int]] = deque()
        self._blank_since: float | None = None

    @property
    def is_blank(self) -> bool:
        return self._blank_since is not None

    def feed(self, time: float, grey: Grey) -> Span | None:
        contrast = int(grey.max()) - int(grey.min())
        peak = max((earlier for _, earlier in self._recent), default=0)
        while self._recent and time - self._recent[0][0] > _FADE_SECONDS:
            self._recent.popleft()
        if contrast <= max(_BLANK_LEVELS, _BLANK_SHARE * peak):
            self._blank_since = time if self._blank_since is None else self._blank_since
            return None
        blank_since = self._blank_since
        self._blank_since = None
        before = self._recent[-1][1] if self._recent else 0
        self._recent.append((time, contrast))
        if blank_since is None:
            return None
        is_flash = time - blank_since < _NEAR_SECONDS and min(before, contrast) > _UNFADED_SHARE * peak
        return None if is_flash else Span(blank_since, time)


class _Dissolves:
    """Finds dissolves: pictures whose detail mixes that of two unrelated ones, a little before and after."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, NDArray[np.float32]]] = deque(maxlen=2 * max(_DISSOLVE_REACHES) + 1)
        self._last_found = -math.inf

    def feed(self, time: float, grey: Grey) -> list[float]:
        if self._recent and time - self._recent[-1][0] < _DISSOLVE_STEP_SECONDS - 0.01:
            return []
        self._recent.append((time, _extract_detail(grey)))
        for reach in _DISSOLVE_REACHES:
            if len(self._recent) > 2 * reach:
                (began, first), (middle, mixed), (_, last) = (self._recent[-1 - reach * back] for back in (2, 1, 0))
                if time - middle < DELAY_SECONDS and _is_mixture(mixed, first, last):
                    is_new = began > self._last_found
                    self._last_found = time
                    return [middle] if is_new else []
        return []


def _extract_detail(grey: Grey) -> NDArray[np.float32]:
    """Return the gradients of a picture at a quarter of its size, where ordinary motion is under a pixel."""
    height = max(grey.shape[0] // 4, 1)
    width = max(grey.shape[1] // 4, 1)
    rows = np.add.reduceat(grey, np.arange(height) * 4, axis=0, dtype=np.float32)[:, : width * 4]
    small = np.add.reduceat(rows, np.arange(width) * 4, axis=1) / 16
    return np.concatenate([np.diff(small, axis=0).ravel(), np.diff(small, axis=1).ravel()])


def _is_mixture(mixed: NDArray[np.float32], first: NDArray[np.float32], last: NDArray[np.float32]) -> bool:
    energies = float(first @ first), float(last @ last)
    if min(energies) <= _MIN_DETAIL**2 * first.size or first @ last > _MAX_CORRELATION * math.sqrt(math.prod(energies)):
        return False
    way = last - first
    share = float((mixed - first) @ way / (way @ way))
    expected = first + share * way
    unexplained = mixed - expected
    # A smooth picture that moves also lies between its earlier and later selves, but it loses no contrast.
    is_dulled = mixed @ mixed < _MAX_SURPLUS * (expected @ expected)
    return 0.3 < share < 0.7 and bool(is_dulled and unexplained @ unexplained < _MAX_UNEXPLAINED**2 * (way @ way))
