"""Laying the recordings of one file end to end."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import av
from av.container import InputContainer
from av.stream import Stream

from seehear.media.duration import measure_duration
from seehear.media.packets import is_cover_art, origin_of
from seehear.media.structure.parts import FilePart
from seehear.timecode import Span

OpenPart = Callable[[FilePart], InputContainer]

# Their decoders take a new size in the middle of a stream.
_RESIZING_CODECS = ("av1", "flv1", "h264", "hevc", "mjpeg", "mpeg1video", "mpeg2video", "vp8", "vp9")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TimedPart:
    """One part of a file, at its place on the file's timeline.

    Attributes:
        origin: The timestamp of its own that falls at the start of `span`.
        claimed: The seconds that its header promises, if it falls short of them.
        streams: For each of its streams that is read, the index of the first recording's stream that it continues.
        unread: The types of its streams that continue none.
    """

    part: FilePart
    span: Span
    origin: float
    claimed: float | None
    streams: dict[int, int]
    unread: tuple[str, ...]


@dataclass(frozen=True)
class Timeline:
    recordings: tuple[TimedPart, ...]
    unreadable: tuple[FilePart, ...]

    @property
    def duration(self) -> float:
        return self.recordings[-1].span.end if self.recordings else 0.0


def build_timeline(parts: Sequence[FilePart], open_part: OpenPart) -> Timeline:
    """Measure each part and put it after the one before. The first that can be read gives the file its streams."""
    recordings: list[TimedPart] = []
    unreadable = []
    lead_streams: list[tuple[int, str]] = []
    for part in parts:
        try:
            with open_part(part) as container:
                kinds = [(stream.index, _name_kind(stream)) for stream in container.streams if _is_played(stream)]
                reopen = partial(open_part, part)
                seconds, claimed = measure_duration(container, reopen, is_doubted=True, is_cut=part.is_cut)
                origin = origin_of(container)
        except av.FFmpegError as error:
            _log.debug("Cannot read bytes %d to %d as a recording: %s", part.start, part.end, error)
            unreadable.append(part)
            continue
        if seconds <= 0 or not kinds:
            continue
        lead_streams = lead_streams or kinds
        start = recordings[-1].span.end if recordings else 0.0
        streams, unread = _match_streams(kinds, lead_streams)
        claimed = claimed if part.declares_length else None
        recordings.append(TimedPart(part, Span(start, start + seconds), origin, claimed, streams, unread))
    return Timeline(tuple(recordings), tuple(unreadable))


def _is_played(stream: Stream) -> bool:
    return stream.type in ("video", "audio", "subtitle") and bool(stream.codec_context) and not is_cover_art(stream)


def _name_kind(stream: Stream) -> str:
    """Name what a stream must share with the one that it continues. Audio gets a decoder for each part."""
    if stream.type == "audio":
        return "audio"
    codec = stream.codec_context.codec.canonical_name
    if isinstance(stream, av.VideoStream) and codec not in _RESIZING_CODECS:
        return f"video {codec} {stream.codec_context.width}x{stream.codec_context.height}"
    return f"{stream.type} {codec}"


def _match_streams(
    streams: list[tuple[int, str]], lead_streams: list[tuple[int, str]]
) -> tuple[dict[int, int], tuple[str, ...]]:
    free = list(lead_streams)
    matches = {}
    unread = []
    for index, kind in streams:
        if lead := next((lead for lead in free if lead[1] == kind), None):
            free.remove(lead)
            matches[index] = lead[0]
        else:
            unread.append(kind.split()[0])
    return matches, tuple(dict.fromkeys(unread))
