"""One pass over a video that finds its cuts and its views together."""

import math
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np
from av.video.reformatter import VideoReformatter

from seehear.frames.cells import Grey
from seehear.frames.cuts import DELAY_SECONDS, CutDetector
from seehear.frames.thumbnails import Colour, thumbnail_size
from seehear.frames.views import REST_TICKS, TICK_SECONDS, TickSample, VideoView, ViewTracker
from seehear.geometry import Rect, Size
from seehear.media.frames import GreyScaler, thin_frames
from seehear.media.video import TOLERANCE, Decoded, VideoReader
from seehear.timecode import Span

_MAX_FRAMES_PER_SECOND = 120


class ViewScanner:
    """Yields the views of `span`, each with its decoded frame. `position` is how far it has come."""

    def __init__(
        self,
        reader: VideoReader,
        size: Size,
        span: Span,
        *,
        ignore: Sequence[Rect] = (),
        split_seconds: float = math.inf,
    ) -> None:
        self.position = span.start
        self._reader = reader
        self._size = size
        self._span = span
        self._ignore = ignore
        self._tracker = ViewTracker[Decoded](size, span.start, split_seconds=split_seconds)
        self._cuts = CutDetector()

    def peek(self) -> VideoView[Decoded] | None:
        """Return the view that is showing at `position`."""
        return self._tracker.peek(self.position)

    def __iter__(self) -> Iterator[VideoView[Decoded]]:
        # A cut is known only a moment after it, so samples wait until those before them are.
        waiting: deque[TickSample[Decoded]] = deque()
        for sample in self._take_samples():
            waiting.append(sample)
            while sample.time - waiting[0].tick > DELAY_SECONDS:
                yield from self._track(waiting.popleft())
        for sample in waiting:
            yield from self._track(sample)
        yield from self._tracker.cut(self._span.end)

    def _track(self, sample: TickSample[Decoded]) -> Iterator[VideoView[Decoded]]:
        for cut in self._cuts.take_until(sample.time):
            yield from self._tracker.cut(cut)
        yield from self._tracker.feed(sample, min(self._cuts.next_cut, self._span.end))
        self.position = sample.tick

    def _take_samples(self) -> Iterator[TickSample[Decoded]]:
        """Yield what shows at each tick, and note the cuts. A frame that stays is repeated only until at rest."""
        width, height = thumbnail_size(self._size)
        to_step = GreyScaler(self._reader, (width // 2, height // 2), rough=True)
        to_thumbnail = GreyScaler(self._reader, (width, height))
        to_colours = VideoReformatter()
        steps: list[tuple[float, Grey]] = []
        showing = None
        next_tick = 0
        is_slow = False

        def sample_until(time: float) -> Iterator[TickSample[Decoded]]:
            nonlocal steps, next_tick
            first = next_tick
            next_tick = max(math.ceil((time - self._span.start - TOLERANCE) / TICK_SECONDS), 0)
            if showing is not None and next_tick > first:
                grey = self._hide_ignored(np.asarray(to_thumbnail.scale(showing)))
                colour = _find_main_colour(showing, to_colours)
                for tick in range(first, min(next_tick, first + 2 * REST_TICKS + 1)):
                    yield TickSample(self._span.start + tick * TICK_SECONDS, steps[-1][0], grey, colour, steps, showing)
                    steps = steps[-1:]

        for decoded in thin_frames(self._reader.play(self._span), _MAX_FRAMES_PER_SECOND):
            time = round(decoded.time, 3)
            step = self._hide_ignored(np.asarray(to_step.scale(decoded)))
            self._cuts.feed(time, step)
            yield from sample_until(time)
            is_slow = bool(steps) and time - steps[-1][0] > REST_TICKS * TICK_SECONDS
            steps = [*steps, (time, step)]
            showing = decoded
        self._cuts.finish()
        # The last frame counts however briefly it shows. Slides stored as a frame each give the last no length.
        last_tick = next_tick + 1 + (REST_TICKS if is_slow else 0)
        yield from sample_until(max(self._span.end, self._span.start + last_tick * TICK_SECONDS))

    def _hide_ignored(self, grey: Grey) -> Grey:
        """Paint over the ignored areas with the colour of the ground around them."""
        if not self._ignore:
            return grey
        is_hidden = np.zeros(grey.shape, bool)
        for box in self._ignore:
            is_hidden[box.scaled(self._size, (grey.shape[1], grey.shape[0])).padded(1, 1).slices] = True
        counts = np.bincount(grey[~is_hidden], minlength=256)
        return np.where(is_hidden, np.uint8(np.searchsorted(counts.cumsum(), counts.sum() / 2)), grey)


def _find_main_colour(decoded: Decoded, scaler: VideoReformatter) -> Colour:
    pixels = scaler.reformat(decoded.frame, 16, 16, format="rgb24", interpolation="POINT", threads=1).to_ndarray()
    red, green, blue = np.sort(pixels.reshape(-1, 3), axis=0)[128].tolist()
    return red, green, blue
