"""Giving a streamed recording the duration and seek index that it lacks."""

from pathlib import Path

import av

from seehear.files import replacing
from seehear.media.container import open_media

_WEBM_CODECS = ("vp8", "vp9", "av1", "opus", "vorbis")


def add_index(path: Path) -> None:
    """Copy the packets into a finished file of the same name. On any error the original stays."""
    with replacing(path) as draft, open_media(path) as source:
        streams = [stream for stream in source.streams if stream.type in ("video", "audio") and stream.codec_context]
        # Browsers also put H.264 in files that they call WebM, which only the Matroska muxer accepts.
        is_webm = all(stream.codec_context.codec.canonical_name in _WEBM_CODECS for stream in streams)
        container = "mp4" if path.suffix == ".mp4" else "webm" if is_webm else "matroska"
        draft.touch(mode=0o600)
        with av.open(f"file:{draft}", "w", format=container) as target:
            copies = {stream.index: target.add_stream_from_template(stream, opaque=True) for stream in streams}
            for packet in source.demux(streams):
                if packet.size:
                    packet.stream = copies[packet.stream.index]
                    target.mux(packet)
