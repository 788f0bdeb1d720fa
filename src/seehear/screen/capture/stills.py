"""Saving shots as JPEG files."""

from fractions import Fraction
from pathlib import Path

import av

from seehear.screen.desktop import Screenshot

_QUANTISER = 3


def as_video_frame(shot: Screenshot) -> av.VideoFrame:
    return av.VideoFrame.from_numpy_buffer(shot.pixels, "bgra")


def to_jpeg(shot: Screenshot, size: tuple[int, int]) -> bytes:
    # FFmpeg reduces and converts in one pass, several times as fast as Pillow, and releases the GIL.
    frame = as_video_frame(shot).reformat(*size, "yuvj420p", interpolation="AREA", threads=1)
    encoder = av.CodecContext.create("mjpeg", "w")
    encoder.width, encoder.height = size
    encoder.pix_fmt = "yuvj420p"
    encoder.time_base = Fraction(1)
    encoder.thread_count = 1
    encoder.qmin = encoder.qmax = _QUANTISER
    return b"".join(map(bytes, [*encoder.encode(frame), *encoder.encode(None)]))


def write_private(path: Path, content: bytes) -> None:
    path.touch(mode=0o600)
    path.write_bytes(content)
