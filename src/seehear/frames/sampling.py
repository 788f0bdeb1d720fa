"""One pass over a video that finds its cuts and its views together."""

import heapq
import math
from collections import deque
from collections.abc import Iterator

import numpy as np

from seehear.frames.cells import Grey
from seehear.frames.cuts import DELAY_SECONDS, CutDetector
from seehear.frames.looks import look_size
from seehear.frames.regions import Box, Size, as_slices, pad_box, scale_box
from seehear.frames.views import REST_TICKS, TICK_SECONDS, Sample, View, ViewTracker
from seehear.media.frames import GreyScaler, thin_frames
from seehear.media.video import TOLERANCE, Decoded, VideoReader
from seehear.timecode import Span

_MAX_FRAMES_PER_SECOND = 120
# Two detectors may see one transition.
_MIN_SHOT_SECONDS = 0.15


class ViewScanner:
    """Iterate over it for the views of `span`, each with its decoded frame. `position` is how far it has come."""

    def __init__(
        self, reader: VideoReader, size: Size, span: Span, *, ignore: Box | None = None, split_seconds: float = math.inf
    ) -> None:
        self.position = span.start
        self._reader = reader
        self._size = size
        self._span = span
        self._ignore = ignore
        self._tracker = ViewTracker[Decoded](size, span.start, split_seconds=split_seconds)
        self._cuts: list[float] = []
        self._last_cut = span.start

    def peek(self) -> View[Decoded] | None:
        """Return the view that is showing at `position`."""
        return self._tracker.peek(self.position)

    def __iter__(self) -> Iterator[View[Decoded]]:
        # A cut is known only a moment after it, so samples wait until those before them are.
        waiting: deque[Sample[Decoded]] = deque()
        for sample in self._take_samples():
            waiting.append(sample)
            while sample.time - waiting[0].tick > DELAY_SECONDS:
                yield from self._track(waiting.popleft())
        for sample in waiting:
            yield from self._track(sample)
        yield from self._tracker.cut(self._span.end)

    def _track(self, sample: Sample[Decoded]) -> Iterator[View[Decoded]]:
        while self._cuts and self._cuts[0] <= sample.time:
            cut = heapq.heappop(self._cuts)
            if cut - self._last_cut > _MIN_SHOT_SECONDS:
                self._last_cut = cut
                yield from self._tracker.cut(cut)
        yield from self._tracker.feed(sample)
        self.position = sample.tick

    def _take_samples(self) -> Iterator[Sample[Decoded]]:
        """Yield what shows at each tick, and note the cuts. A frame that stays is repeated only until at rest."""
        width, height = look_size(self._size)
        to_step = GreyScaler(self._reader, (width // 2, height // 2), rough=True)
        to_look = GreyScaler(self._reader, (width, height))
        detector = CutDetector()
        steps: list[tuple[float, Grey]] = []
        showing = None
        next_tick = 0

        def sample_until(time: float) -> Iterator[Sample[Decoded]]:
            nonlocal steps, next_tick
            first, next_tick = next_tick, max(math.ceil((time - self._span.start - TOLERANCE) / TICK_SECONDS), 0)
            if showing is not None and next_tick > first:
                grey = self._hide_ignored(np.asarray(to_look.scale(showing)))
                for tick in range(first, min(next_tick, first + 2 * REST_TICKS + 1)):
                    yield Sample(self._span.start + tick * TICK_SECONDS, steps[-1][0], grey, steps, showing)
                    steps = steps[-1:]

        for decoded in thin_frames(self._reader.play(self._span), _MAX_FRAMES_PER_SECOND):
            time = round(decoded.time, 3)
            step = self._hide_ignored(np.asarray(to_step.scale(decoded)))
            for cut in detector.feed(time, step):
                heapq.heappush(self._cuts, cut)
            yield from sample_until(time)
            steps = [*steps, (time, step)]
            showing = decoded
        for cut in detector.finish():
            heapq.heappush(self._cuts, cut)
        # The last frame counts, however briefly it shows.
        yield from sample_until(max(self._span.end, self._span.start + (next_tick + 1) * TICK_SECONDS))

    def _hide_ignored(self, grey: Grey) -> Grey:
        """Paint over the ignored area with the colour of the ground around it."""
        if self._ignore is None:
            return grey
        size = grey.shape[1], grey.shape[0]
        window = as_slices(pad_box(scale_box(self._ignore, self._size, size), (1, 1), size))
        counts = np.bincount(grey.ravel(), minlength=256) - np.bincount(grey[window].ravel(), minlength=256)
        painted = grey.copy()
        painted[window] = np.searchsorted(counts.cumsum(), counts.sum() / 2)
        return painted
