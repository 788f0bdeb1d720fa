"""The one place where media files are opened for reading."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from seehear.diagnostics import tolerate
from seehear.errors import SeehearError

# Pillow warns of an attack from 89 megapixels on.
MAX_PIXELS = 80_000_000
MAX_SIDE = 65_000
"""JPEG holds little more."""
PIXEL_LIMIT = {"max_pixels": str(MAX_PIXELS)}
"""Decoder options that refuse a larger picture before its memory is taken."""

# Formats that hold their own data. Playlists, concat scripts and the like name other files and URLs.
_FORMATS = (
    "aac,ac3,aiff,amr,ape,apng,asf,au,av1,avi,bmp_pipe,caf,dsf,dts,dv,eac3,flac,flv,gif,h264,hevc,image2,ivf,"
    "jpeg_pipe,loas,m4v,matroska,mov,mp3,mpc,mpc8,mpeg,mpegts,mpegvideo,mxf,nut,obu,ogg,png_pipe,rm,tiff_pipe,"
    "truehd,tta,voc,w64,wav,webp_pipe,wtv,wv,yuv4mpegpipe"
)
_OPTIONS = {
    "format_whitelist": _FORMATS,
    "protocol_whitelist": "file",
    # Otherwise "%d" in a picture's name stands for a numbered series.
    "pattern_type": "none",
}
# Only pictures use that last option, and a file's format is not known before it is open. PyAV 19 warns of the others.
warnings.filterwarnings("ignore", "The demuxer did not use these options: {'pattern_type': 'none'}")
_MAX_READ_ERRORS = 100
# Before PyAV 19, a tag that is not UTF-8 stops the file from opening.
_LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


_spares: ContextVar[dict[Path, InputContainer] | None] = ContextVar("seehear_spare_containers", default=None)


@contextmanager
def reuse_containers() -> Iterator[None]:
    """Within this block, an MP4 that was opened to `leave_open` stays so for its next reader.

    Opening one reads its whole index, which for a long video takes longer than a dozen frames do.
    """
    spares: dict[Path, InputContainer] = {}
    token = _spares.set(spares)
    try:
        yield
    finally:
        _spares.reset(token)
        for container in spares.values():
            container.close()


def pop_open_container(path: Path) -> InputContainer | None:
    """The file as it was left open, at any position and with its video decoder started."""
    return (_spares.get() or {}).pop(path, None)


@contextmanager
def open_media(
    path: Path, spare: InputContainer | None = None, *, leave_open: bool = False
) -> Iterator[InputContainer]:
    """Open a local file, or go on with a `spare`. FFmpeg's errors, inside the block too, become `SeehearError`."""
    try:
        container = spare or av.open(
            f"file:{path}", "r", options=dict(PIXEL_LIMIT), container_options=dict(_OPTIONS), **_LENIENT_TAGS
        )
    except PermissionError:
        raise SeehearError("permission_denied", f"No permission to read {path}.") from None
    except av.FFmpegError:
        raise SeehearError(
            "not_media", f"{path} is not a video or audio file that can be read. It may be cut short or damaged."
        ) from None
    try:
        with ExitStack() as closing:
            yield closing.enter_context(container)
            spares = _spares.get()
            if leave_open and spares is not None and path not in spares and container.format.name.startswith("mov"):
                spares[path] = container
                closing.pop_all()
    except av.FFmpegError as error:
        raise SeehearError("damaged_media", f"Cannot decode {path}: {error.strerror}. The file is damaged.") from error


def origin_of(container: InputContainer) -> float:
    """The timestamp that a player shows as 0:00. MPEG-TS and cut files start above zero."""
    return (container.start_time or 0) / av.time_base


def read_packets(container: InputContainer, streams: Sequence[Stream]) -> Iterator["av.Packet[Any]"]:
    """The packets from the present position on, passing over stretches that cannot be read."""
    for _ in range(_MAX_READ_ERRORS):
        # MPEG-TS may reveal a stream late, for which PyAV raises IndexError.
        with tolerate(av.FFmpegError, IndexError):
            yield from (packet for packet in container.demux(*streams) if packet.size)
            return


def is_cover_art(stream: Stream) -> bool:
    return bool(stream.disposition & Disposition.attached_pic)


def main_video(container: InputContainer) -> av.VideoStream | None:
    """The moving picture that a player would show, never the cover art."""
    streams = [stream for stream in container.streams.video if stream.codec_context and not is_cover_art(stream)]
    return max(streams, key=_is_default, default=None)


def main_audio(container: InputContainer) -> av.AudioStream | None:
    """The sound that a player would play."""
    return max((stream for stream in container.streams.audio if stream.codec_context), key=_is_default, default=None)


def _is_default(stream: Stream) -> bool:
    return bool(stream.disposition & Disposition.default)
