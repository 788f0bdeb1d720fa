"""The subtitle tracks inside a media file."""

from collections.abc import Callable
from pathlib import Path

import av
from av.stream import Discard
from av.subtitles.subtitle import AssSubtitle

from seehear.diagnostics import tolerate
from seehear.media.container import open_media, origin_of, read_packets
from seehear.media.subtitles import MAX_SUBTITLE_BYTES, Cue, ass_text, tidied

_ASS_FIELDS_BEFORE_TEXT = 8


def embedded_cues(path: Path, on_time: Callable[[float], object] = lambda _: None) -> dict[int, list[Cue] | None]:
    """The cues of each text track by its stream index, in one pass. None for a track over the size limit."""
    with open_media(path) as container:
        origin = origin_of(container)
        streams = [
            stream
            for stream in container.streams.subtitles
            if stream.codec_context and not stream.codec_context.codec.bitmap_sub
        ]
        cues: dict[int, list[Cue]] = {stream.index: [] for stream in streams}
        sizes = dict.fromkeys(cues, 0)
        for other in container.streams:
            other.discard = Discard.default if other.index in cues else Discard.all
        for packet in read_packets(container, streams) if streams else ():
            sizes[packet.stream_index] += packet.size
            if packet.pts is None or sizes[packet.stream_index] > MAX_SUBTITLE_BYTES:
                continue
            start = float(packet.pts * packet.time_base) - origin
            on_time(start)
            with tolerate(av.FFmpegError):
                text = "\n".join(_text_of(part) for part in packet.decode() if isinstance(part, AssSubtitle))
                cues[packet.stream_index].append(
                    Cue(start, start + float((packet.duration or 0) * packet.time_base), text)
                )
    return {index: tidied(track) if sizes[index] <= MAX_SUBTITLE_BYTES else None for index, track in cues.items()}


def _text_of(part: AssSubtitle) -> str:
    # FFmpeg decodes every text format to a line of ASS.
    line = part.ass.decode(errors="replace").split(",", _ASS_FIELDS_BEFORE_TEXT)[-1]
    return ass_text(line)
