"""Pictures from a video, each with its true time."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from av.video.reformatter import VideoReformatter
from PIL import Image

from seehear.errors import ErrorCode, SeehearError
from seehear.media.display import Geometry, display_frame
from seehear.media.video import TOLERANCE, Decoded, Target, VideoReader
from seehear.timecode import Span, precise_clock

T = TypeVar("T")

_ROUGH_SAMPLES = 3
_THREADS = min(os.cpu_count() or 1, 4)


@dataclass(frozen=True)
class Frame:
    time: float
    image: Image.Image


def picture_at(path: Path, time: float = 0, width: int = 0) -> Image.Image:
    """Return what is on screen at `time`, no wider than `width` (0: full size). At damage, a frame nearby stands in."""
    with VideoReader(path) as reader:
        found = list(render(reader, [reader.locate(time)], width))
    if not found:
        raise SeehearError(
            ErrorCode.DAMAGED_MEDIA, f"Cannot decode {path} at {precise_clock(time)}. It is damaged there."
        )
    return found[0][1].image


def render(reader: VideoReader, targets: Sequence[Target], width: int) -> Iterator[tuple[Target, Frame]]:
    """Yield each target that decodes, with its picture, in order of time."""
    scaler = VideoReformatter()
    for target, decoded in reader.decode(targets):
        image = display_frame(decoded.frame, Geometry.of(decoded.frame, reader.stream), width, scaler)
        yield target, Frame(round(decoded.time, 3), image)


def render_and_finish(
    reader: VideoReader, targets: Sequence[Target], width: int, finish: Callable[[Target, Frame], T]
) -> Iterator[tuple[Target, T]]:
    """Yield what `finish` makes of each picture that `render` would, on other threads while the next is decoded."""
    threads = threading.local()

    def work(target: Target, decoded: Decoded, geometry: Geometry) -> tuple[Target, T]:
        threads.scaler = getattr(threads, "scaler", None) or VideoReformatter()
        image = display_frame(decoded.frame, geometry, width, threads.scaler)
        return target, finish(target, Frame(round(decoded.time, 3), image))

    jobs: deque[Future[tuple[Target, T]]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        before = None
        for target, decoded in reader.decode(targets):
            # Scaling sets a frame's colour fields for a moment, so two threads must not share one.
            while len(jobs) > _THREADS or (jobs and decoded is before):
                yield jobs.popleft().result()
            jobs.append(pool.submit(work, target, decoded, Geometry.of(decoded.frame, reader.stream)))
            before = decoded
        for job in jobs:
            yield job.result()


class GreyScaler:
    """Makes small upright grey pictures of a reader's frames. A `rough` one averages only a few of their pixels."""

    def __init__(self, reader: VideoReader, size: tuple[int, int], *, rough: bool = False) -> None:
        self._reader = reader
        self._samples, self._method = (_ROUGH_SAMPLES, "POINT") if rough else (1, "AREA")
        self._size = size[0] * self._samples, size[1] * self._samples
        self._scaler = VideoReformatter()
        self._geometry: Geometry | None = None

    def scale(self, decoded: Decoded) -> Image.Image:
        geometry = self._geometry = self._geometry or Geometry.of(decoded.frame, self._reader.stream)
        stored = geometry.to_stored_size(self._size)
        grey = self._scaler.reformat(decoded.frame, *stored, format="gray", interpolation=self._method, threads=1)
        image = Image.frombytes("L", stored, memoryview(grey.planes[0]), "raw", "L", grey.planes[0].line_size)
        return geometry.upright(image.reduce(self._samples))


def thumbnails(reader: VideoReader, span: Span, size: tuple[int, int], *, per_second: float) -> Iterator[Frame]:
    """Yield small upright grey pictures of `span`. Of frames that come faster than `per_second`, the last is kept."""
    scaler = GreyScaler(reader, size, rough=reader.rough)
    for decoded in thin_frames(reader.play(span), per_second):
        yield Frame(round(decoded.time, 3), scaler.scale(decoded))


def thin_frames(frames: Iterator[Decoded], per_second: float) -> Iterator[Decoded]:
    """Yield the frames that are on screen at the ticks of a clock, and the first and last."""
    held = None
    next_tick = -math.inf
    for decoded in frames:
        if held and decoded.time - TOLERANCE > next_tick:
            yield held
            next_tick = math.ceil((decoded.time - TOLERANCE) * per_second) / per_second
        held = decoded
    if held:
        yield held
