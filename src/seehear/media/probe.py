"""What a media file holds."""

import re
import warnings
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.media.bilibili import sound_half
from seehear.media.container import MAX_PIXELS, MAX_SIDE, PIXEL_LIMIT, open_media, read_version
from seehear.media.display import Geometry, hdr_kind
from seehear.media.extent import Extent, measure_extent
from seehear.media.packets import is_cover_art, main_audio, main_video, origin_of, read_packets

_PICTURE_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF")
_OVER_THE_LIMIT = (
    f"over the limit of {MAX_PIXELS // 10**6} megapixels or {MAX_SIDE:,} pixels a side. Scale it down first."
)
_PACKETS_TO_FIRST_FRAME = 600
_STOCK_HANDLER = re.compile(r"handle|core media|iso media|gpac|bento4|gopro|l-smash|mainconcept", re.IGNORECASE)


@dataclass(frozen=True)
class AudioFacts:
    codec: str
    sample_rate: int
    channels: int
    channel_names: tuple[str, ...]


@dataclass(frozen=True)
class VideoFacts:
    """A video stream. Its size is the one on screen, after rotation and with square pixels."""

    codec: str
    width: int
    height: int
    frame_rate: float | None = None
    rotation: int = 0
    mirrored: bool = False
    hdr: str | None = None
    interlaced: bool = False


@dataclass(frozen=True)
class StreamFacts:
    """One stream of a file.

    `type` is video, audio, subtitle, cover, data or attachment. `main` marks the two that a player plays.
    `disposition` holds FFmpeg's flags, such as default, forced, comment, dub and visual_impaired.
    """

    index: int
    type: str
    codec: str | None
    language: str | None
    title: str | None
    main: bool
    disposition: tuple[str, ...] = ()
    channels: int | None = None


@dataclass(frozen=True)
class Chapter:
    start: float
    end: float
    title: str


@dataclass(frozen=True)
class MediaInfo:
    format: str
    duration: float
    video: VideoFacts | None
    audio: AudioFacts | None
    streams: tuple[StreamFacts, ...] = ()
    chapters: tuple[Chapter, ...] = ()
    title: str | None = None
    is_still: bool = False
    damage: str | None = None
    """What of the file is lost or cannot be read, and what to do. Any result about such a file is partial."""
    note: str | None = None
    """How a file that is read whole differs from what a player shows, as when recordings were joined."""
    parts: int = 1
    """How many recordings were joined in the file. Their codecs may be set up differently."""

    @property
    def audio_streams(self) -> tuple[StreamFacts, ...]:
        """The audio streams that can be decoded, in the file's order."""
        return tuple(stream for stream in self.streams if stream.type == "audio" and stream.channels)


def probe(path: Path) -> MediaInfo:
    """Return the facts of a file. They are remembered for as long as it does not change."""
    info = _probe(path, read_version(path))
    if (sound := sound_half(path)) == path:
        return info
    heard = _probe(sound, read_version(sound))
    return replace(
        info,
        duration=max(info.duration, heard.duration),
        audio=heard.audio,
        streams=(*info.streams, *(replace(one, index=len(info.streams) + one.index) for one in heard.streams)),
        damage=info.damage or heard.damage,
    )


@lru_cache(maxsize=64)
def _probe(path: Path, _version: tuple[int, ...]) -> MediaInfo:
    with open_media(path, leave_open=True) as container:
        video = main_video(container)
        audio = main_audio(container)
        if video:
            _refuse_too_large(path, video.codec_context.width, video.codec_context.height)
        picture = _read_video_facts(container, video) if video else None
        decoder = audio.codec_context if audio else None
        if picture is None and (decoder is None or not decoder.sample_rate):
            is_unmeasured = video and not _check_picture_header(path)
            too_large = f" It is damaged, or has over {MAX_PIXELS // 10**6} megapixels." if is_unmeasured else ""
            raise SeehearError(
                ErrorCode.NOT_MEDIA, f"{path} holds neither video nor audio that can be decoded.{too_large}"
            )
        if picture:
            _refuse_too_large(path, picture.width, picture.height)
        is_still = audio is None and _is_still(container)
        extent = Extent(0.0) if is_still else measure_extent(path, container)
        return MediaInfo(
            format=_name_format(container, path),
            duration=round(extent.duration, 6),
            video=picture,
            audio=_read_audio_facts(decoder) if decoder else None,
            streams=tuple(_read_stream_facts(stream, stream in (video, audio)) for stream in container.streams),
            chapters=_read_chapters(container, extent.duration),
            title=_read_tag(container.metadata, "title"),
            is_still=is_still,
            damage=extent.damage,
            note=extent.note,
            parts=extent.parts,
        )


def _refuse_too_large(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise SeehearError(ErrorCode.TOO_LARGE, f"{path} is {width}x{height}, {_OVER_THE_LIMIT}")


def _check_picture_header(path: Path) -> bool:
    """Refuse a picture that is too large, as FFmpeg does without telling its size. Return whether it is a picture."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_PICTURE_FORMATS) as picture:
            _refuse_too_large(path, *picture.size)
    except Image.DecompressionBombError:
        raise SeehearError(ErrorCode.TOO_LARGE, f"{path} is {_OVER_THE_LIMIT}") from None
    except (OSError, ValueError):
        return False
    return True


def _read_brand(container: InputContainer) -> str:
    return container.metadata.get("major_brand", "").strip()


def _is_still(container: InputContainer) -> bool:
    if container.format.name.endswith(("image2", "_pipe")):
        return True
    return (
        container.format.name.startswith(("mov", "gif")) and not container.duration and _read_brand(container) == "avif"
    )


def _name_format(container: InputContainer, path: Path) -> str:
    """Choose one name of the several that FFmpeg gives a family, such as `mov,mp4,m4a`."""
    names = container.format.name.removesuffix("_pipe").split(",")
    suffix = path.suffix.lower()[1:]
    return suffix if suffix in names else "mp4" if "mp4" in names else names[0]


def _read_video_facts(container: InputContainer, stream: av.VideoStream) -> VideoFacts | None:
    """Read the facts from a decoded frame, which alone shows rotation, HDR and interlacing for sure."""
    codec = stream.codec_context.codec.canonical_name
    rate = stream.average_rate
    frame_rate = round(float(rate), 3) if rate else None
    if (frame := _decode_first_frame(container, stream)) is None:
        width = stream.codec_context.width
        height = stream.codec_context.height
        return VideoFacts(codec, width, height, frame_rate) if width and height else None
    shape = Geometry.of(frame, stream)
    looks = (shape.rotation, shape.mirrored, hdr_kind(frame), bool(frame.interlaced_frame))
    return VideoFacts(codec, shape.width, shape.height, frame_rate, *looks)


def _read_audio_facts(decoder: av.AudioCodecContext) -> AudioFacts:
    names = tuple(channel.name for channel in decoder.layout.channels)
    return AudioFacts(decoder.codec.canonical_name, decoder.sample_rate, decoder.channels, names)


def _decode_first_frame(container: InputContainer, stream: av.VideoStream) -> av.VideoFrame | None:
    codec = stream.codec_context
    # A reader of frames may take this decoder over, and cannot give it threads once it has started.
    codec.options = dict(PIXEL_LIMIT)
    codec.thread_type = "AUTO"
    for packet in islice(read_packets(container, [stream]), _PACKETS_TO_FIRST_FRAME):
        with tolerate(av.FFmpegError):
            if frames := codec.decode(packet):
                return frames[0]
    with tolerate(av.FFmpegError):
        return next(iter(codec.decode(None)), None)
    return None


def _read_stream_facts(stream: Stream, main: bool) -> StreamFacts:
    language = _read_tag(stream.metadata, "language")
    return StreamFacts(
        index=stream.index,
        type="cover" if is_cover_art(stream) else stream.type,
        codec=stream.codec_context.codec.canonical_name if stream.codec_context else None,
        language=None if language == "und" else language,
        title=_read_stream_title(stream),
        main=main,
        disposition=tuple(name for name, flag in Disposition.__members__.items() if stream.disposition & flag),
        channels=stream.channels if isinstance(stream, av.AudioStream) and stream.codec_context else None,
    )


def _read_stream_title(stream: Stream) -> str | None:
    # MP4 keeps a track's title as its name, or as the name of its handler, where most muxers put their own.
    handler = _read_tag(stream.metadata, "handler_name") or ""
    named_handler = None if _STOCK_HANDLER.search(handler) else handler or None
    return _read_tag(stream.metadata, "title") or _read_tag(stream.metadata, "name") or named_handler


def _read_chapters(container: InputContainer, duration: float) -> tuple[Chapter, ...]:
    chapters = []
    origin = origin_of(container)
    for chapter in container.chapters():
        start, end = (max(float(chapter[edge] * (chapter["time_base"] or 0)) - origin, 0) for edge in ("start", "end"))
        if start < duration:
            title = _read_tag(chapter["metadata"], "title") or ""
            chapters.append(Chapter(round(start, 3), round(min(end, duration), 3), title))
    return tuple(sorted(chapters, key=lambda chapter: chapter.start))


def _read_tag(metadata: dict[str, str], name: str) -> str | None:
    value = next((value for key, value in metadata.items() if key.lower() == name), "")
    # PyAV 19 keeps bytes that are not UTF-8 as lone surrogates, which cannot be printed.
    return value.encode(errors="replace").decode().strip() or None
