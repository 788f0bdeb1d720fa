"""What can be asked about, a medium or a screen capture, and which of its frames to show."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image

from seehear.analysis.prompts import PartNote
from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError
from seehear.locations import Location
from seehear.media.frames import Frame, render
from seehear.media.video import VideoReader
from seehear.models import installed_path
from seehear.models.catalogue import PICTURES
from seehear.screen.capture.captures import CapturedFrame, is_capture, read_capture
from seehear.sources.resolution import Source, open_source
from seehear.speech.spoken import said_in
from seehear.store.identity import media_key
from seehear.timecode import Span

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Footage:
    """A medium, which has a `source`, or a capture, which has `captured` frames."""

    location: str
    key: str
    duration: float
    source: Source | None = None
    captured: tuple[CapturedFrame, ...] = ()

    @property
    def video(self) -> Source | None:
        """The source, if it is a moving picture."""
        return self.source if self.source and not self.source.info.is_still else None

    def take_frames(self, span: Span, count: int, width: int, matching: Sequence[float] = ()) -> list[Frame]:
        """Return up to `count` different frames, spread over `span` and at the `matching` times where they can be."""
        times = choose_times(span, count, matching)
        frames = _decode_frames(self.source, times, width) if self.source else self._pick_captured(span, count)
        if not frames:
            raise SeehearError(ErrorCode.NO_FRAMES, f"No frame of {self.location} can be read in {span}.")
        return frames

    def read_speech(self, span: Span) -> tuple[list[PartNote], str]:
        """Return what is said, from subtitles where there are any, and the reason if that could not be had."""
        try:
            cues = said_in(self.video, span) if self.video else []
        except SeehearError as error:
            return [], error.message
        return [PartNote(Span(cue.start, cue.end), cue.text) for cue in cues], ""

    def _pick_captured(self, span: Span, count: int) -> list[Frame]:
        inside = [frame for frame in self.captured if span.start <= frame.time <= span.end]
        inside = inside or [frame for frame in self.captured if frame.time <= span.start][-1:]
        chosen = dict.fromkeys(inside[int((index + 0.5) * len(inside) / count)] for index in range(count) if inside)
        return [Frame(frame.time, _open_frame(frame)) for frame in chosen]


def open_footage(location: Location) -> Footage:
    if is_capture(location):
        capture = read_capture(location)
        frames = tuple(capture.frames)
        # The last frame counts as shown for a moment, so that a range can start at it.
        duration = frames[-1].time + 0.001 if frames else 0.0
        return Footage(str(capture.path), media_key(capture.path), duration, captured=frames)
    source = open_source(location)
    if source.info.video is None:
        raise SeehearError(ErrorCode.NO_VIDEO, f"{source.location} has audio only. Use video_read or listen for it.")
    return Footage(source.location, source.key, source.info.duration, source)


def _decode_frames(source: Source, times: list[float], width: int) -> list[Frame]:
    with VideoReader(source.path, lambda: current_call().progress("Taking frames")) as reader:
        targets = [reader.locate(time) for time in dict.fromkeys(times)]
        return list({frame.time: frame for _, frame in render(reader, targets, width)}.values())


def _open_frame(frame: CapturedFrame) -> Image.Image:
    with Image.open(frame.path, formats=("JPEG", "PNG")) as image:
        return image.convert("RGB")


def find_matching_times(video: Source, question: str, span: Span, count: int) -> list[float]:
    """Return the times of up to `count` shots that best match the question, the best first.

    Without the picture model there are none. Asking a question never starts its 1.5 GB download.
    """
    try:
        if installed_path(PICTURES):
            from seehear.search.pictures.best_frames import find_best_frames

            return [match.time for match in find_best_frames(video, question, count, span)]
    except SeehearError as error:
        _log.debug("Frames are evenly spaced, since none can be matched to the question: %s", error.message)
    return []


def choose_times(span: Span, count: int, matching: Sequence[float] = ()) -> list[float]:
    """Return a time in each of `count` equal slots: the first of `matching` that lies there, or else its middle.

    So a question about the whole, such as "summarise", which matches nothing in particular, loses no stretch.
    """
    seconds = span.seconds / count
    starts = [span.start + index * seconds for index in range(count)]
    return [
        next((time for time in matching if start <= time < start + seconds), start + seconds / 2) for start in starts
    ]
