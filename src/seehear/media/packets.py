"""The streams and packets of an open container."""

from collections.abc import Iterator, Sequence
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from seehear.diagnostics import tolerate

_MAX_READ_ERRORS = 100


def origin_of(container: InputContainer) -> float:
    """Return the timestamp that a player shows as 0:00. MPEG-TS and cut files start above zero."""
    return (container.start_time or 0) / av.time_base


def read_packets(container: InputContainer, streams: Sequence[Stream]) -> Iterator["av.Packet[Any]"]:
    """Yield the packets from the present position on, passing over stretches that cannot be read."""
    for _ in range(_MAX_READ_ERRORS):
        # MPEG-TS may reveal a stream late, for which PyAV raises IndexError.
        with tolerate(av.FFmpegError, IndexError):
            yield from (packet for packet in container.demux(*streams) if packet.size)
            return


def is_cover_art(stream: Stream) -> bool:
    return bool(stream.disposition & Disposition.attached_pic)


def main_video(container: InputContainer) -> av.VideoStream | None:
    """Return the moving picture that a player would show, never the cover art."""
    streams = [stream for stream in container.streams.video if stream.codec_context and not is_cover_art(stream)]
    return max(streams, key=_is_default, default=None)


def main_audio(container: InputContainer) -> av.AudioStream | None:
    """Return the audio that a player would play."""
    return max((stream for stream in container.streams.audio if stream.codec_context), key=_is_default, default=None)


def _is_default(stream: Stream) -> bool:
    return bool(stream.disposition & Disposition.default)
