"""Changes on a screen, reported once the picture has come to rest."""

import math
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from seehear.frames.cells import CELL, Grey, Mask, dilate, find_blobs, find_differing_cells
from seehear.geometry import Rect, Size

T = TypeVar("T")

_LONG_EDGE = 640
_MIN_EDGE_TO_HALVE = 480
# A text cursor, and the pointer in its old place and its new one.
_MAX_SPECKS = 3
# A part that moves for this long is a spinner or a video. It no longer keeps the rest from settling.
_RESTLESS_SECONDS = 1.5
_SPINNER_CELLS = 5
_LARGE_SHARE = 0.1


@dataclass(frozen=True)
class SettledChange(Generic[T]):
    """A change that began at `began`. `time` and `frame` are those that were fed with the picture at rest."""

    time: float
    began: float
    box: Rect
    frame: T
    settled: bool = True


def working_size(size: Size) -> Size:
    """Return the size to scale a picture to, by averaging, before it is fed. Small text is still visible."""
    # Without averaging, a keyframe that wipes out the last slide's ghost would pass for a change.
    factor = min(max(math.ceil(max(size) / _LONG_EDGE), 1 if max(size) < _MIN_EDGE_TO_HALVE else 2), 6)
    return max(size[0] // factor, 1), max(size[1] // factor, 1)


class ChangeDetector(Generic[T]):
    """Finds changes in small grey pictures of one size, fed in order of time. The first is the baseline.

    A blinking cursor and a moving pointer are ignored. A change is reported when the picture has held for `settle`
    seconds. A large part that never rests is reported every `patience` seconds, as not settled. `min_share` also
    ignores changes to less than that share of the picture, until they add up.
    """

    def __init__(self, full_size: Size, *, settle: float = 0.4, patience: float = 5.0, min_share: float = 0.0) -> None:
        self._full_size = full_size
        self._settle = settle - 1e-6
        self._patience = patience
        self._min_share = min_share
        self._last: tuple[float, Grey, T] | None = None
        self._began: float | None = None

    def _start(self, time: float, grey: Grey) -> None:
        self._reported = grey
        self._reported_at = time
        self._anchor = grey
        self._anchored_at = time
        self._restless = find_differing_cells(grey, grey)
        self._moving_since = np.full(self._restless.shape, time, float)
        self._moved_at = np.full(self._restless.shape, -math.inf)
        self._calm_at = time

    @property
    def pending(self) -> bool:
        """Whether something has changed and not yet come to rest."""
        return self._began is not None

    def feed(self, time: float, grey: Grey, frame: T) -> list[SettledChange[T]]:
        """Return the changes that this picture confirms. `frame` is anything that should come back with one."""
        if self._last is None:
            self._start(time, grey)
            self._last = (time, grey, frame)
            return []
        moved = find_differing_cells(grey, self._last[1])
        self._track_restless(time, moved)
        changes: list[SettledChange[T]] = []
        if self._is_change(find_differing_cells(grey, self._anchor) & ~self._restless):
            # At a low or variable rate, the picture before this one has held until now.
            if time - self._anchored_at >= self._settle:
                changes += self._report(*self._last, ignoring=self._restless)
            self._anchor = grey
            self._anchored_at = time
            self._began = time if self._began is None else self._began
        elif time - self._anchored_at >= self._settle:
            changes += self._report(time, grey, frame, ignoring=self._restless)
        if time - self._overdue_from() >= self._patience:
            changes += self._report(time, grey, frame, settled=False)
        self._last = (time, grey, frame)
        return changes

    def finish(self) -> list[SettledChange[T]]:
        """Return the change that was still under way when the pictures ended."""
        if self._last is None:
            return []
        return self._report(*self._last, ignoring=None if self._restless.mean() > _LARGE_SHARE else self._restless)

    def _track_restless(self, time: float, moved: Mask) -> None:
        # The tip of a spinner passes through each cell only briefly, so a cell counts its neighbours' moves too.
        near = dilate(moved, _SPINNER_CELLS)
        self._moving_since[near & (time - self._moved_at >= self._settle)] = time
        self._moved_at[near] = time
        self._restless = (time - self._moved_at < self._settle) & (
            self._moved_at - self._moving_since >= _RESTLESS_SECONDS
        )
        if self._restless.mean() <= _LARGE_SHARE:
            self._calm_at = time

    def _overdue_from(self) -> float:
        waiting_since = min(self._calm_at, math.inf if self._began is None else self._began)
        return max(waiting_since, self._reported_at)

    def _report(
        self, time: float, grey: Grey, frame: T, *, ignoring: Mask | None = None, settled: bool = True
    ) -> list[SettledChange[T]]:
        began = self._began
        self._began = None
        changed = find_differing_cells(grey, self._reported)
        if ignoring is not None:
            changed &= ~ignoring
        if changed.mean() < self._min_share or not self._is_change(changed):
            return []
        self._reported = grey
        self._reported_at = time
        return [
            SettledChange(time, time if began is None else min(began, time), self._enclose(changed), frame, settled)
        ]

    def _is_change(self, cells: Mask) -> bool:
        return any(count > _MAX_SPECKS or not self._is_speck(blob) for count, blob in enumerate(find_blobs(cells), 1))

    def _is_speck(self, blob: Rect) -> bool:
        """Return whether a blob of cells could be a cursor, which is larger on a dense display."""
        cell = self._cell_pixels()
        density = max(max(self._full_size) / 1920, 1)
        return (blob.width - 1) * cell[0] <= 20 * density and (blob.height - 1) * cell[1] <= 32 * density

    def _cell_pixels(self) -> tuple[float, float]:
        height, width = self._anchor.shape
        return CELL * self._full_size[0] / width, CELL * self._full_size[1] / height

    def _enclose(self, cells: Mask) -> Rect:
        """Box all that changed. A cursor that blinked elsewhere does not stretch it."""
        blobs = list(find_blobs(cells))
        large = [blob for blob in blobs if not self._is_speck(blob)]
        if large and len(blobs) - len(large) <= _MAX_SPECKS:
            rows = {row for _, y, _, height in large for row in range(y, y + height)}
            blobs = [blob for blob in blobs if blob.y in rows and _is_near_any(blob, large)]
        cell_x, cell_y = self._cell_pixels()
        box = Rect.around(blobs)
        right = min(math.ceil(box.right * cell_x), self._full_size[0])
        bottom = min(math.ceil(box.bottom * cell_y), self._full_size[1])
        return Rect.between(int(box.x * cell_x), int(box.y * cell_y), right, bottom)


def _is_near_any(blob: Rect, others: list[Rect]) -> bool:
    """Return whether a blob is one of `others` or a short word beside one."""
    return any(other.x - 4 <= blob.right and blob.x <= other.right + 4 for other in others)
