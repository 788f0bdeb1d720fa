"""The one place where media files are opened for reading."""

import io
import math
import re
import sys
import warnings
import wave
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import lru_cache, partial
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any, cast

import av
from av.container import InputContainer

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.media.bilibili import DESKTOP_PREFIX
from seehear.media.joined import JoinedContainer, PartReader
from seehear.media.structure.parts import FileLayout, FilePart, find_layout
from seehear.media.structure.sizes import walk_mp4_boxes
from seehear.media.suffixes import SUBTITLE_SUFFIXES
from seehear.media.timeline import Timeline, build_timeline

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
_HEADER_BYTES = 32
_SILK_RATE = 24000
_HEIC_HEADER = re.compile(rb"....ftyp(?:hei[cx]|mif1.{4,16}hei[cx])", re.DOTALL)
_PLAYLIST_SUFFIXES = (".asx", ".cue", ".m3u", ".m3u8", ".mpd", ".pls", ".wpl", ".xspf")
_PLAYLIST_HEADER = re.compile(rb"#EXTM3U|ffconcat version")
_SCANNING = "Looking for recordings that were joined"
# Before PyAV 19, a tag that is not UTF-8 stops the file from opening.
_LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


_spares: ContextVar[dict[Path, InputContainer] | None] = ContextVar("seehear_spare_containers", default=None)


@contextmanager
def reuse_containers() -> Iterator[None]:
    """Keep an MP4 that was opened to `leave_open` open for its next reader, within this block.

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
    """Return the file as it was left open, at any position and with its video decoder started."""
    return (_spares.get() or {}).pop(path, None)


@contextmanager
def open_media(
    path: Path, spare: InputContainer | None = None, *, leave_open: bool = False
) -> Iterator[InputContainer]:
    """Open a local file, or go on with a `spare`. FFmpeg's errors, inside the block too, become `SeehearError`.

    A file of several recordings opens as one, whose packets have times that run on from each to the next.
    """
    try:
        container = spare or _open(path)
    except PermissionError:
        raise SeehearError(ErrorCode.PERMISSION_DENIED, describe_denial(path)) from None
    except (av.FFmpegError, FileNotFoundError):
        raise SeehearError(
            ErrorCode.NOT_MEDIA, f"{path} is not a video or audio file that can be read. {_guess_cause(path)}"
        ) from None
    try:
        with ExitStack() as closing:
            yield closing.enter_context(container)
            spares = _spares.get()
            if leave_open and spares is not None and path not in spares and container.format.name.startswith("mov"):
                spares[path] = container
                closing.pop_all()
    except av.FFmpegError as error:
        raise SeehearError(
            ErrorCode.DAMAGED_MEDIA, f"Cannot decode {path}: {error.strerror}. The file is damaged."
        ) from error


@contextmanager
def open_bitmap_subtitles(path: Path) -> Iterator[InputContainer]:
    """Open a `.sup` file, or an `.idx` file with the `.sub` of the same name."""
    options = {"format_whitelist": "sup,vobsub,mpeg", "protocol_whitelist": "file"}
    try:
        with av.open(f"file:{path}", "r", container_options=options, **_LENIENT_TAGS) as container:
            yield container
    except av.FFmpegError as error:
        raise SeehearError(
            ErrorCode.DAMAGED_SUBTITLES,
            f"Cannot read {path} as PGS, or as VobSub with its .sub file: {error.strerror}.",
        ) from None


def describe_denial(path: Path) -> str:
    """Say that a file may not be read. Windows refuses in the same way while another program holds it."""
    advice = " If another program has it open, close that and call again." if sys.platform == "win32" else ""
    return f"No permission to read {path}.{advice}"


def read_timeline(path: Path) -> Timeline | None:
    """Return the recordings of a file that was joined or appended to, or None if FFmpeg can read it as it stands."""
    layout = read_layout(path)
    return None if layout.is_plain else _read_timeline(path, read_version(path), layout)


def read_layout(path: Path) -> FileLayout:
    """Return what a file's bytes say of its structure. It is remembered for as long as the file does not change."""
    return _read_layout(path, read_version(path))


def read_version(path: Path) -> tuple[int, ...]:
    """Return numbers that change whenever the file does."""
    facts = path.stat()
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


def open_part(path: Path, part: FilePart | None = None) -> InputContainer:
    """Open a whole file, or one recording in it, so that FFmpeg can reach no other file or address."""
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
    if header.startswith(DESKTOP_PREFIX):
        part = FilePart(len(DESKTOP_PREFIX), path.stat().st_size)
    is_silk = header.removeprefix(b"\x02").startswith(b"#!SILK_V3")
    source = _decode_silk(path) if is_silk else PartReader(path, part) if part else f"file:{path}"
    if _HEIC_HEADER.match(header):
        source = io.BytesIO(_decode_heic(path, read_version(path)))
    container: InputContainer = av.open(
        source, "r", options=dict(PIXEL_LIMIT), container_options=dict(_OPTIONS), **_LENIENT_TAGS
    )
    return container


def _guess_cause(path: Path) -> str:
    if path.suffix.lower() in SUBTITLE_SUFFIXES:
        return "It holds subtitles: name their video."
    with tolerate(OSError), path.open("rb") as file:
        if path.suffix.lower() in _PLAYLIST_SUFFIXES or _PLAYLIST_HEADER.search(file.read(_HEADER_BYTES)):
            return "It is a playlist, which only names other files or URLs: name one of those."
    return "It may be cut short or damaged."


def _decode_silk(path: Path) -> io.BytesIO:
    """Return a voice message of WeChat or QQ as WAV. It is SILK, which FFmpeg lacks, and is often named `.amr`."""
    import pysilk

    content = path.read_bytes()
    if content.startswith(b"#"):
        # SILK's own encoder marks the end, and writes no first byte.
        content = content.removesuffix(b"\xff\xff")
    samples, sound = io.BytesIO(), io.BytesIO()
    try:
        pysilk.decode(io.BytesIO(content), samples, _SILK_RATE)
    except pysilk.SilkError:
        raise SeehearError(
            ErrorCode.DAMAGED_MEDIA,
            f"{path} is a voice message in WeChat's SILK format that is cut short or damaged. "
            "Save it again, or convert what is left of it to WAV with silk-v3-decoder.",
        ) from None
    with wave.open(sound, "wb") as output:
        output.setparams((1, 2, _SILK_RATE, 0, "NONE", ""))
        output.writeframes(samples.getvalue())
    return io.BytesIO(sound.getvalue())


@lru_cache(maxsize=1)
def _decode_heic(path: Path, _version: tuple[int, ...]) -> bytes:
    """Return a HEIC photo as JPEG. Phones store one in tiles, which FFmpeg gives as so many streams."""
    import pillow_heif

    try:
        # libheif would leave the lost tiles blank, and say nothing.
        with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:
            if any(name == b"mdat" and end > len(data) for name, _, end in walk_mp4_boxes(data, 0)):
                raise EOFError
        photo = pillow_heif.open_heif(path)
        if math.prod(photo.size) > MAX_PIXELS:
            limit = f"{MAX_PIXELS // 10**6} megapixels"
            raise SeehearError(ErrorCode.TOO_LARGE, f"{path} is over the limit of {limit}. Scale it down first.")
        image = photo.to_pillow().convert("RGB")
    except (ValueError, EOFError, SyntaxError, RuntimeError):
        raise SeehearError(ErrorCode.DAMAGED_MEDIA, f"{path} is a HEIC photo that is cut short or damaged.") from None
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=95, subsampling=0)
    return jpeg.getvalue()


def _open(path: Path) -> InputContainer:
    timeline = read_timeline(path)
    if timeline is None or not timeline.recordings:
        return open_part(path)
    return cast(InputContainer, JoinedContainer(timeline, partial(open_part, path)))


@lru_cache(maxsize=64)
def _read_layout(path: Path, _version: tuple[int, ...]) -> FileLayout:
    size = path.stat().st_size
    # Some file systems cannot map a file into memory.
    with tolerate(OSError, ValueError):
        return find_layout(path, lambda offset: current_call().progress(_SCANNING, offset, size))
    return FileLayout((FilePart(0, size),))


@lru_cache(maxsize=64)
def _read_timeline(path: Path, _version: tuple[int, ...], layout: FileLayout) -> Timeline:
    def open_and_report(part: FilePart) -> InputContainer:
        current_call().progress(_SCANNING)
        return open_part(path, part)

    return build_timeline(layout.parts, open_and_report)
