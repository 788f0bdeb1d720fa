"""Each distinct shot, slide or state of the screen in a video, settled and in its final state."""

import base64
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image

from seehear.context import current_call
from seehear.frames.grouping import Shot, group_shots, join_stages
from seehear.frames.sampling import ViewScanner
from seehear.frames.scans import Checkpoint, resume_scan, with_run_up
from seehear.frames.stills import list_damage, require_video
from seehear.frames.thumbnails import Colour, Thumbnail, speck_size
from seehear.frames.views import VideoView
from seehear.geometry import Rect, Size
from seehear.media.display import Geometry, display_frame
from seehear.media.frames import picture_at
from seehear.media.video import VideoReader
from seehear.sources.resolution import Source
from seehear.store.cache import CacheEntry
from seehear.timecode import Span, merge_spans

__all__ = ["Shot", "ShotSample", "Shots", "find_shots", "sample_shots"]

T = TypeVar("T")

_STAGE = "Finding cuts"
_SECONDS_BETWEEN_SAMPLES = 4.0


@dataclass(frozen=True)
class Shots:
    """The distinct shots in order of first appearance. Their spans cover the range without a gap."""

    shots: list[Shot]
    damaged: list[Span]

    @property
    def cuts(self) -> list[float]:
        """Each time that one shot gives way to another."""
        return sorted(span.start for shot in self.shots for span in shot.spans)[1:]


@dataclass(frozen=True)
class ShotSample:
    """The frame at `time`, which stands for `span`."""

    time: float
    span: Span
    image: Image.Image


def find_shots(
    source: Source, span: Span, *, ignore: Sequence[Rect] = (), on_partial: Callable[[Shots], object] | None = None
) -> Shots:
    """Find each distinct shot of `span` once, leaving aside the areas in `ignore` and any webcam in a corner.

    The scan is cached, and one that is stopped resumes. `on_partial` gets the shots so far every few seconds.
    """
    call = current_call()
    size = require_video(source)
    request = float(span.start), float(span.end), *ignore
    entry = CacheEntry(source.key, Shots, "shots", *request, version=2)
    if shots := entry.load():
        return shots

    def run(before: _ScannedViews, checkpoint: Checkpoint[_ScannedViews]) -> _ScannedViews:
        return _scan(source, span, ignore, before, checkpoint)

    def group(found: _ScannedViews) -> Shots:
        def restore(view: _StoredView) -> VideoView[None]:
            # Grouping a day of video takes long enough to pass for a stall.
            call.progress(_STAGE, found.until - span.start, span.seconds)
            return view.restore(size)

        return Shots(group_shots(map(restore, found.views)), found.damaged)

    views = CacheEntry(source.key, _ScannedViews, "views", *request, version=2)
    report = (lambda found: on_partial(group(found))) if on_partial else None
    return entry.save(group(resume_scan(views, _ScannedViews(span.start), span, _STAGE, run, report)))


def sample_shots(source: Source, span: Span, size: Size = (224, 224)) -> Iterator[ShotSample]:
    """Yield a picture of `size` for each shot, and more for a long one that changes, from one pass over the video."""
    if source.info.is_still:
        yield ShotSample(0.0, span, _resize(picture_at(source.path), size))
        return
    call = current_call()
    scaler = VideoReformatter()
    with VideoReader(source.path, lambda: call.progress(_STAGE), rough=True) as reader:
        scanner = ViewScanner(reader, require_video(source), span, split_seconds=_SECONDS_BETWEEN_SAMPLES)
        for view in join_stages(scanner):
            if not view.thumbnail.is_black:
                frame = view.frame.frame
                image = display_frame(frame, Geometry.of(frame, reader.stream), 3 * max(size), scaler)
                yield ShotSample(view.time, Span(view.start, view.end), _resize(image, size))


def _resize(image: Image.Image, size: Size) -> Image.Image:
    return image.resize(size, Image.Resampling.BILINEAR)


@dataclass(frozen=True)
class _StoredView:
    """A view as the cache holds it, with its thumbnail as two images in base64."""

    start: float
    end: float
    time: float
    is_still: bool
    colour: Colour
    grey: str
    live: str

    @classmethod
    def of(cls, view: VideoView[T]) -> Self:
        grey = _encode(Image.fromarray(view.thumbnail.grey), "PNG" if view.is_still else "JPEG")
        live = _encode(Image.fromarray(view.thumbnail.live), "PNG")
        return cls(view.start, view.end, view.time, view.is_still, view.thumbnail.colour, grey, live)

    def restore(self, size: Size) -> VideoView[None]:
        thumbnail = Thumbnail(_decode(self.grey), self.colour, _decode(self.live), speck_size(size))
        return VideoView(self.start, self.end, self.time, thumbnail, self.is_still, None)


def _encode(image: Image.Image, kind: str) -> str:
    buffer = io.BytesIO()
    image.save(buffer, kind, quality=90)
    return base64.b64encode(buffer.getvalue()).decode()


def _decode(text: str) -> np.ndarray:
    with Image.open(io.BytesIO(base64.b64decode(text)), formats=("PNG", "JPEG")) as image:
        return np.asarray(image)


@dataclass(frozen=True)
class _ScannedViews:
    """The views up to `until`. The last may go on after it."""

    until: float
    views: list[_StoredView] = field(default_factory=list)
    damaged: list[Span] = field(default_factory=list)


def _scan(
    source: Source, span: Span, ignore: Sequence[Rect], before: _ScannedViews, checkpoint: Checkpoint[_ScannedViews]
) -> _ScannedViews:
    rest = with_run_up(span, before.until)
    found: list[_StoredView] = []

    def collect(until: float, views: list[_StoredView]) -> _ScannedViews:
        damaged = merge_spans(before.damaged + list_damage(reader))
        return _ScannedViews(until, _append_resumed(before.views, views, rest.start), damaged)

    def collect_so_far() -> _ScannedViews:
        showing = scanner.peek()
        return collect(scanner.position, [*found, _StoredView.of(showing)] if showing else found)

    reader = VideoReader(source.path, lambda: checkpoint(scanner.position, collect_so_far), rough=True)
    scanner = ViewScanner(reader, require_video(source), rest, ignore=ignore)
    with reader:
        for view in scanner:
            found.append(_StoredView.of(view))
    return collect(span.end, found)


def _append_resumed(stored: list[_StoredView], resumed: list[_StoredView], run_up_start: float) -> list[_StoredView]:
    """Join the views of a resumed scan to the stored ones, which its run-up saw again."""
    if not stored:
        return list(resumed)
    last = stored[-1]
    new = [view for view in resumed if view.end >= last.end]
    if not new:
        return stored
    first = new[0]
    if first.start > max(last.start, run_up_start):
        return [*stored[:-1], replace(last, end=first.start), *new]
    return [*stored[:-1], replace(first if first.is_still else last, start=last.start, end=first.end), *new[1:]]
