"""Finding where a stream's timestamps restart or leap, and where its numbered packets skip."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from statistics import median

from seehear.media.structure.stamps import Stamp

ReadStamps = Callable[[int, int], Iterator[Stamp]]
"""Yields the stamps between two offsets."""

_MIN_SAMPLE_STEP_BYTES = 8 * 1024
# With samples this far apart, a restart shows unless the next recording has under a seventh of the bit rate.
_SAMPLE_GROWTH = 1.15
_STAMPS_PER_SAMPLE = 2
_TAIL_BYTES = 64 * 1024
_JITTER = 0.5
_LEAP_RATE_FACTOR = 5
# Streams are interleaved loosely, so each meets the same join a little apart.
_NEARBY_STAMPS = 100
_MIN_STREAM_STAMPS = 3


@dataclass(frozen=True)
class Clock:
    """How a format's stamps advance. A step over `max_step` is a leap, and they wrap round after `period`."""

    max_step: float = math.inf
    period: float | None = None

    def measure_step(self, before: Stamp, after: Stamp) -> float:
        step = after.value - before.value
        return (step + self.period / 2) % self.period - self.period / 2 if self.period else step

    def is_continuous(self, before: Stamp, after: Stamp) -> bool:
        return -_JITTER <= self.measure_step(before, after) <= self.max_step


def looks_continuous(read: ReadStamps, start: int, end: int, clock: Clock) -> bool:
    """Tell from some dozens of samples whether a long stream runs on unbroken, so that it need not be read whole."""
    samples = _sample_stamps(read, start, end)
    half = len(samples) // 2
    tail = samples[-_STAMPS_PER_SAMPLE * 2 :]
    for later in (samples[half:], tail) if half > len(tail) else ():
        if {stamp.stream for stamp in samples[: len(tail)]}.isdisjoint(stamp.stream for stamp in later):
            return False
    for stamps in _group_by_stream(samples):
        steps = [(clock.measure_step(*pair), pair[1].offset - pair[0].offset or 1) for pair in pairwise(stamps)]
        usual_rate = median([step / size for step, size in steps] or [0])
        if any(
            step < -_JITTER or (step > clock.max_step > 1 and step / size > _LEAP_RATE_FACTOR * usual_rate)
            for step, size in steps
        ):
            return False
    return True


def find_restarts(stamps: Sequence[Stamp], clock: Clock) -> list[int]:
    """Return the offsets at which another recording begins: its times go back or leap, or its streams are new."""
    places = {stamp: place for place, stamp in enumerate(stamps)}
    streams = [stream for stream in _group_by_stream(stamps) if len(stream) >= _MIN_STREAM_STAMPS]
    breaks = [
        after
        for stream in streams
        for before, after in _find_jumps(stream, clock)
        # A stream that pauses while the others go on has not leapt.
        if clock.measure_step(before, after) < 0 or places[after] - places[before] < _NEARBY_STAMPS
    ]
    reached = math.inf
    for count, stream in enumerate(streams):
        if stream[0].offset > reached:
            breaks.append(stream[0])
        reached = max(reached, stream[-1].offset) if count else stream[-1].offset
    restarts: list[Stamp] = []
    broken: set[int] = set()
    for stamp in sorted(breaks):
        if not restarts or stamp.stream in broken or places[stamp] - places[restarts[-1]] > _NEARBY_STAMPS:
            restarts.append(stamp)
            broken.clear()
        broken.add(stamp.stream)
    return [stamp.offset for stamp in restarts]


def find_skips(stamps: Sequence[Stamp]) -> list[int]:
    """Return the offsets after which numbered packets are missing."""
    streams = [stream for stream in _group_by_stream(stamps) if len(stream) >= _MIN_STREAM_STAMPS]
    jumps = (jump for stream in streams for jump in _find_jumps(stream, Clock(max_step=1), confirm_last=False))
    return sorted(before.offset for before, after in jumps if after.value > before.value)


def _sample_stamps(read: ReadStamps, start: int, end: int) -> list[Stamp]:
    samples: list[Stamp] = []
    offset = start
    while found := list(islice(read(offset, end), _STAMPS_PER_SAMPLE)):
        samples += found
        reached = max(offset, found[-1].offset) - start
        offset = start + max(round(reached * _SAMPLE_GROWTH), reached + _MIN_SAMPLE_STEP_BYTES)
    last_sampled = samples[-1].offset if samples else start
    window = _TAIL_BYTES
    while not (tail := list(read(max(end - window, last_sampled), end))) and end - window > last_sampled:
        window *= 4
    return samples + [stamp for stamp in tail if stamp.offset > last_sampled]


def _group_by_stream(stamps: Sequence[Stamp]) -> list[list[Stamp]]:
    streams = defaultdict(list)
    for stamp in stamps:
        streams[stamp.stream].append(stamp)
    return list(streams.values())


def _find_jumps(stream: list[Stamp], clock: Clock, *, confirm_last: bool = True) -> Iterator[tuple[Stamp, Stamp]]:
    """Yield the stamps on both sides of each jump. One stray stamp, after which the stream goes on, is no jump."""
    before = stream[0]
    for stamp, following in zip(stream[1:], [*stream[2:], None], strict=True):
        if clock.is_continuous(before, stamp):
            before = stamp
        elif following is None:
            if not confirm_last or stamp.value == stream[0].value:
                yield before, stamp
        elif clock.is_continuous(stamp, following) and not clock.is_continuous(before, following):
            yield before, stamp
            before = stamp
