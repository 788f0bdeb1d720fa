"""Deciding when a watched screen is worth an event."""

import math
from dataclasses import dataclass

from seehear.geometry import Rect
from seehear.screen.watch.tiles import CELL, Cells, Sample, changed_cells, fills_a_tile, find_bounds

_SETTLE_SECONDS = 0.5
_PATIENCE_SECONDS = 3.0
_REST_SECONDS = 3.0
_MOVING_GAP_SECONDS = 5.0
_LONGEST_GAP_SECONDS = 30.0
_MOTION_SHARE = 0.02
_BUSY_MARGIN_CELLS = 3


@dataclass(frozen=True)
class WatchChange:
    box: Rect
    settled: bool


class Trigger:
    """Compares each sample with the one last reported.

    A place that was reported stays busy until the screen rests. Further changes there are reported ever more
    rarely, while a change elsewhere is still reported as soon as it settles.
    """

    def __init__(self, baseline: Sample, threshold: float) -> None:
        self.is_undecided = False
        """Whether a change waits to settle, so that the next sample should come soon."""
        self._threshold = threshold
        self._reported = self._previous = baseline
        self._busy = baseline.no_cells()
        self._gap = 0.0
        self._reported_at = self._moved_at = self._moved_elsewhere_at = -math.inf
        self._waiting_since: float | None = None

    def feed(self, time: float, sample: Sample) -> WatchChange | None:
        """Judge the sample taken at `time`, and return a change if one is to be reported now."""
        self._follow_motion(time, sample)
        news = changed_cells(self._reported, sample)
        is_still = time - self._moved_at >= _SETTLE_SECONDS
        if fills_a_tile(fresh := news & ~self._busy, self._threshold):
            self.is_undecided = True
            self._waiting_since = time if self._waiting_since is None else self._waiting_since
            if time - self._moved_elsewhere_at >= _SETTLE_SECONDS:
                return self._report(time, sample, news if is_still else fresh, settled=True)
            is_overdue = time - self._waiting_since >= max(_PATIENCE_SECONDS, self._gap)
            return self._report_repeat(time, sample, news, settled=False) if is_overdue else None
        # A blinking alert or a looping animation passes through the reported picture without being over.
        if time - self._moved_elsewhere_at >= _SETTLE_SECONDS:
            self._waiting_since = None
        waited = time - self._reported_at
        is_due = waited >= self._gap and fills_a_tile(news, self._threshold)
        self.is_undecided = is_due or self._waiting_since is not None
        if is_due and (is_still or waited >= _MOVING_GAP_SECONDS):
            return self._report_repeat(time, sample, news, settled=is_still)
        return None

    def _follow_motion(self, time: float, sample: Sample) -> None:
        if sample.full_size != self._previous.full_size:
            self._busy = sample.no_cells()
        motion = changed_cells(self._previous, sample)
        self._previous = sample
        share = min(self._threshold, _MOTION_SHARE)
        if fills_a_tile(motion, share):
            self._moved_at = time
        if fills_a_tile(motion & ~self._busy, share):
            self._moved_elsewhere_at = time
        if time - self._moved_at >= _REST_SECONDS:
            self._busy = sample.no_cells()
            self._gap = 0.0

    def _report_repeat(self, time: float, sample: Sample, cells: Cells, *, settled: bool) -> WatchChange:
        self._gap = min(max(self._gap * 2, 1 if settled else _MOVING_GAP_SECONDS), _LONGEST_GAP_SECONDS)
        return self._report(time, sample, cells, settled=settled)

    def _report(self, time: float, sample: Sample, cells: Cells, *, settled: bool) -> WatchChange:
        self._reported = sample
        self._reported_at = time
        self._waiting_since = None
        self.is_undecided = False
        box = find_bounds(cells)
        margin = _BUSY_MARGIN_CELLS
        self._busy[max(box.y - margin, 0) : box.bottom + margin, max(box.x - margin, 0) : box.right + margin] = True
        width, height = sample.full_size
        return WatchChange(
            Rect.between(box.x * CELL, box.y * CELL, min(box.right * CELL, width), min(box.bottom * CELL, height)),
            settled,
        )
