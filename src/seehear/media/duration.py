"""How long a file really lasts, whatever its header says."""

from bisect import bisect_left
from pathlib import Path

import av
from av.container import InputContainer

from seehear.diagnostics import tolerate
from seehear.media.container import open_media, origin_of, read_packets

_FORMATS_WITHOUT_LENGTH = ("aac", "amr", "loas")
# In the others, a header that was written last still promises the whole when the file is cut short.
_DOUBTED_FORMATS = ("mov", "matroska", "flv", "flac", "mp3", *_FORMATS_WITHOUT_LENGTH)
_ROUNDING_SECONDS = 1.0
_FAR_FUTURE = 10**7
_MAX_LEAP_SECONDS = 3600


def measure_duration(path: Path, container: InputContainer) -> tuple[float, float | None]:
    """The seconds that can be read and, for a file that is cut short, the seconds that it claims."""
    declared, origin = (container.duration or 0) / av.time_base, origin_of(container)
    if not container.format.name.startswith(_DOUBTED_FORMATS):
        if declared > 0:
            return declared, None
        # A bare stream has no timestamps and cannot seek, so it is counted from a new start.
        with open_media(path) as unread:
            return max((_scan(unread) or 0) - origin, 0.0), None
    end = _last_end(container)
    if end is None:
        return declared, None
    measured = max(end - origin, 0.0)
    # Matroska declares the last timestamp, so a late start makes it claim more than it lasts.
    if declared <= 0 or _is_guessed(container) or abs(end - declared) < abs(measured - declared) - 0.001:
        return measured, declared - origin if _falls_short(container, end, declared) else None
    if _falls_short(container, measured, declared):
        return measured, declared
    return declared if measured < declared + _ROUNDING_SECONDS else measured, None


def _falls_short(container: InputContainer, found: float, declared: float) -> bool:
    return found < declared - _ROUNDING_SECONDS and not _is_guessed(container)


def _is_guessed(container: InputContainer) -> bool:
    """Whether FFmpeg found no length, and worked one out from the bit rate of the first packets."""
    name = container.format.name
    if name.startswith("matroska"):
        # Only in a file that still grows has the sound a duration.
        return any(stream.duration for stream in container.streams.audio)
    # The header that counts an MP3's frames also delays its start.
    return name in _FORMATS_WITHOUT_LENGTH or (name == "mp3" and not container.start_time)


def _last_end(container: InputContainer) -> float | None:
    """The end of the last packet, read from the last keyframe on, or from as far back as it takes."""
    for position in _positions(container):
        with tolerate(av.FFmpegError):
            container.seek(int(position * av.time_base))
        if (end := _scan(container)) is not None:
            return end
    return None


def _positions(container: InputContainer) -> list[float]:
    """Where to look for the last packets. An MP4 index also lists the packets that a cut file has lost."""
    origin, size = origin_of(container), container.size or 0
    positions = [origin + (container.duration or _FAR_FUTURE * av.time_base) / av.time_base]
    for stream in (container.streams.video or container.streams.audio)[:1]:
        entries = stream.index_entries
        kept = bisect_left(range(len(entries)), size, key=lambda index: entries[index].pos + entries[index].size)
        if 0 < kept < len(entries) and stream.time_base:
            positions.append(float(entries[kept - 1].timestamp * stream.time_base))
    return [*positions, origin]


def _scan(container: InputContainer) -> float | None:
    ends: dict[int, float] = {}
    reach = origin_of(container) + container.duration / av.time_base if container.duration else None
    for packet in read_packets(container, []):
        tick = float(packet.time_base or 0)
        before = ends.get(packet.stream_index, 0.0)
        start = before if packet.pts is None else packet.pts * tick
        end = start + (packet.duration or 0) * tick
        # One damaged timestamp would otherwise add days of nothing.
        if not packet.is_discard and (reach is None or end < reach + _MAX_LEAP_SECONDS):
            ends[packet.stream_index], reach = max(before, end), max(reach or 0, end)
    return max(ends.values(), default=None)
