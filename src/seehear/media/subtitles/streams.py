"""The text subtitle tracks inside a media file."""

from collections.abc import Callable
from pathlib import Path

import av
from av.stream import Discard
from av.subtitles.subtitle import AssSubtitle

from seehear.media.container import open_media
from seehear.media.packets import origin_of, read_packets
from seehear.media.subtitles.ass import AssEvent, select_lines
from seehear.media.subtitles.cleanup import build_cue_sheet
from seehear.media.subtitles.cues import MAX_SUBTITLE_BYTES, CueSheet
from seehear.timecode import clock

_ASS_FIELDS_BEFORE_TEXT = 8


def read_embedded_text(path: Path, on_time: Callable[[float], object] = lambda _: None) -> dict[int, CueSheet | None]:
    """Return each text track by its stream index, from one pass. None stands for a track over the size limit."""
    with open_media(path) as container:
        origin = origin_of(container)
        streams = [
            stream
            for stream in container.streams.subtitles
            if stream.codec_context and not stream.codec_context.codec.bitmap_sub
        ]
        events: dict[int, list[AssEvent]] = {stream.index: [] for stream in streams}
        bad_cues: dict[int, list[str]] = {index: [] for index in events}
        sizes = dict.fromkeys(events, 0)
        for other in container.streams:
            other.discard = Discard.default if other.index in events else Discard.all
        for packet in read_packets(container, streams) if streams else ():
            index = packet.stream_index
            sizes[index] += packet.size
            if packet.pts is None or sizes[index] > MAX_SUBTITLE_BYTES:
                continue
            start = float(packet.pts * packet.time_base) - origin
            end = start + float((packet.duration or 0) * packet.time_base)
            on_time(start)
            try:
                events[index] += [
                    _read_event(part, start, end) for part in packet.decode() if isinstance(part, AssSubtitle)
                ]
            except av.FFmpegError:
                bad_cues[index].append(f"the one at {clock(max(start, 0))}")
    return {
        index: _build_sheet(events[index], bad_cues[index]) if sizes[index] <= MAX_SUBTITLE_BYTES else None
        for index in events
    }


def _read_event(part: AssSubtitle, start: float, end: float) -> AssEvent:
    # FFmpeg decodes every text format to a line of ASS: order, layer, style, name, three margins, effect and text.
    fields = part.ass.decode(errors="replace").split(",", _ASS_FIELDS_BEFORE_TEXT)
    style, effect = (fields[2], fields[-2]) if len(fields) > _ASS_FIELDS_BEFORE_TEXT else ("", "")
    return AssEvent(start, end, style, effect, fields[-1])


def _build_sheet(events: list[AssEvent], bad_cues: list[str]) -> CueSheet:
    parsed = select_lines(events)
    parsed.bad_cues = bad_cues
    return build_cue_sheet(parsed)
