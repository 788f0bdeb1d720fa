"""How long a file really lasts, whatever its header says."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

import av
from av.container import InputContainer

from seehear.diagnostics import tolerate
from seehear.media.packets import origin_of, read_packets

_FORMATS_WITHOUT_LENGTH = ("aac", "amr", "loas")
# In the others, a header that was written last still promises the whole when the file is cut short.
_DOUBTED_FORMATS = ("mov", "matroska", "flv", "flac", "mp3", "avi", "asf", *_FORMATS_WITHOUT_LENGTH)
# These have one bit rate, which gives their length, unless recordings of different rates were joined.
_FIXED_FRAME_FORMATS = ("ac3", "eac3")
_AC3_FRAME_SAMPLES = 1536
_ROUNDING_SECONDS = 1.0
_EXACT_SECONDS = 0.05
_SUBTITLE_OVERRUN_SECONDS = 10
_FAR_FUTURE = 10**7
_MAX_LEAP_SECONDS = 3600


class _Ends(NamedTuple):
    """When the last packet of video or audio ends, and when the last of any kind does."""

    played: float
    last: float


def measure_duration(
    container: InputContainer, reopen: Callable[[], InputContainer], *, is_doubted: bool = False, is_cut: bool = False
) -> tuple[float, float | None]:
    """Return the seconds that can be read and, for a file that falls short, the seconds that it claims.

    With `is_doubted`, the last packets are read whatever the format. With `is_cut`, the file is known to lack bytes.
    """
    declared = (container.duration or 0) / av.time_base
    origin = origin_of(container)
    if not (container.format.name.startswith(_DOUBTED_FORMATS) or _is_guessed(container)):
        if declared <= 0:
            # A bare stream has no timestamps and cannot seek, so it is counted from a new start.
            with reopen() as unread:
                ends = _read_to_end(unread)
            return max(ends.played - origin, 0.0) if ends else 0.0, None
        if not (is_doubted or is_cut):
            return declared, None
    if (ends := _find_last_ends(container)) is None:
        return declared, None
    # The header counts subtitles that run on, or that start an hour late.
    if ends.last > ends.played + _SUBTITLE_OVERRUN_SECONDS and not is_cut:
        return max(ends.played - origin, 0.0), None
    end = ends.played if is_cut else ends.last
    measured = max(end - origin, 0.0)
    # FLAC counts its samples exactly.
    slack = _EXACT_SECONDS if is_cut or container.format.name == "flac" else _ROUNDING_SECONDS
    # Matroska declares the last timestamp, so a late start makes it claim more than it lasts.
    if declared <= 0 or _is_guessed(container) or abs(end - declared) < abs(measured - declared) - 0.001:
        return measured, declared - origin if _falls_short(container, end, declared - slack) else None
    if _falls_short(container, measured, declared - slack):
        return measured, declared
    return declared if measured < declared + slack else measured, None


def _falls_short(container: InputContainer, found: float, least: float) -> bool:
    return found < least and not _is_guessed(container)


def _is_guessed(container: InputContainer) -> bool:
    """Tell whether FFmpeg found no length, and worked one out from the bit rate of the first packets."""
    name = container.format.name
    if name.startswith("matroska"):
        # Only in a file that still grows has the sound a duration.
        return any(stream.duration for stream in container.streams.audio)
    if name in _FIXED_FRAME_FORMATS and (frame_bytes := _count_frame_bytes(container.streams.audio[0])):
        return (container.size or 0) % frame_bytes != 0
    # The header that counts an MP3's frames also delays its start.
    return name in _FORMATS_WITHOUT_LENGTH or (name == "mp3" and not container.start_time)


def _count_frame_bytes(stream: av.AudioStream) -> int:
    codec = stream.codec_context
    return (codec.bit_rate or 0) * _AC3_FRAME_SAMPLES // (8 * codec.sample_rate) if codec.sample_rate else 0


def _find_last_ends(container: InputContainer) -> _Ends | None:
    """Return the ends of the last packets, read from the last keyframe on, or from as far back as it takes."""
    for position in _list_positions(container):
        with tolerate(av.FFmpegError):
            container.seek(int(position * av.time_base))
        # After a seek to its very last packet, raw E-AC-3 has no timestamps.
        if (ends := _read_to_end(container)) and ends.played > 0:
            return ends
    return None


def _list_positions(container: InputContainer) -> list[float]:
    """List where to look for the last packets. An MP4 index also lists the packets that a cut file has lost."""
    origin = origin_of(container)
    size = container.size or 0
    positions = [origin + (container.duration or _FAR_FUTURE * av.time_base) / av.time_base]
    for stream in (container.streams.video or container.streams.audio)[:1]:
        entries = stream.index_entries
        kept = bisect_left(range(len(entries)), size, key=lambda index: entries[index].pos + entries[index].size)
        if 0 < kept < len(entries) and stream.time_base:
            positions.append(float(entries[kept - 1].timestamp * stream.time_base))
    return [*positions, origin]


def _read_to_end(container: InputContainer) -> _Ends | None:
    ends: dict[int, float] = {}
    reach = origin_of(container) + container.duration / av.time_base if container.duration else None
    for packet in read_packets(container, []):
        tick = float(packet.time_base or 0)
        before = ends.get(packet.stream_index, 0.0)
        start = before if packet.pts is None else packet.pts * tick
        end = start + (packet.duration or 0) * tick
        # One damaged timestamp would otherwise add days of nothing.
        if not packet.is_discard and (reach is None or end < reach + _MAX_LEAP_SECONDS):
            ends[packet.stream_index] = max(before, end)
            reach = max(reach or 0, end)
    played = [ends[stream.index] for stream in container.streams if stream.index in ends and stream.type != "subtitle"]
    return _Ends(max(played), max(ends.values())) if played else None
