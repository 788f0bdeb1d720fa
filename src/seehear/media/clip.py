"""Making videos: a stretch of one as a small MP4 with none of the file's tags, or a run of pictures."""

import heapq
import io
from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from PIL import Image

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.media.audio import read_audio, to_mono
from seehear.media.bilibili import sound_half
from seehear.media.container import open_media
from seehear.media.frames import picture_at, render
from seehear.media.packets import main_audio, main_video, read_packets
from seehear.media.pictures import fit_size
from seehear.media.probe import MediaInfo
from seehear.media.video import VideoReader
from seehear.timecode import Span

# Video models sample a frame or two a second, at sizes well below this.
_FRAME_RATE = 8
_LONG_EDGE = 1280
_SAMPLE_RATE = 16000
_STEP_SECONDS = 10


def is_plain_mp4(info: MediaInfo) -> bool:
    """Tell whether the streams are ones that every server reads, and need no turning or tone mapping."""
    video = info.video
    audio = info.audio
    plain = video is not None and video.codec == "h264" and not (video.rotation or video.mirrored or video.hdr)
    return plain and info.parts == 1 and info.format in ("mp4", "mov") and (audio is None or audio.codec == "aac")


def copy_clip(path: Path, max_bytes: int, heartbeat: Callable[[], object]) -> bytes:
    """Return an MP4 of the whole video and audio, as they are stored. It needs no decoder."""
    if path.stat().st_size > 2 * max_bytes:
        raise _make_size_error()
    buffer = io.BytesIO()
    copy_streams(path, sound_half(path), buffer, "mp4", heartbeat)
    return _read_within(buffer, max_bytes)


def copy_streams(
    picture: Path, sound: Path, target: str | io.BytesIO, muxer: str, heartbeat: Callable[[], object] = lambda: None
) -> None:
    """Copy the video of one file and the audio of another, or of the same, undecoded and in order of time."""
    with open_media(picture) as seen, open_media(sound) as heard, av.open(target, "w", format=muxer) as output:
        chosen = [(source, one) for source, one in ((seen, main_video(seen)), (heard, main_audio(heard))) if one]
        try:
            copies = {str(one.type): output.add_stream_from_template(one, opaque=True) for _, one in chosen}
        except ValueError:
            raise SeehearError(ErrorCode.DAMAGED_MEDIA, f"The streams of {picture} do not fit in {muxer}.") from None
        packets = [read_packets(source, [stream]) for source, stream in chosen]
        for packet in heapq.merge(*packets, key=lambda packet: (packet.dts or 0) * packet.time_base):
            heartbeat()
            packet.stream = copies[packet.stream.type]
            output.mux(packet)


def encode_clip(path: Path, info: MediaInfo, span: Span, max_bytes: int, on_time: Callable[[float], object]) -> bytes:
    """Encode exactly `span`, upright, as H.264 and AAC. It gives up as soon as the size is out of reach."""
    buffer = io.BytesIO()
    with av.open(buffer, "w", format="mp4") as output, VideoReader(path) as reader:
        video = _add_video(output, info)
        if info.audio:
            _add_audio(output, path, span, on_time)
        count = max(round(span.seconds * _FRAME_RATE), 1)
        step = _STEP_SECONDS * _FRAME_RATE
        video_bytes = 0
        for first in range(0, count, step):
            ticks = range(first, min(first + step, count))
            targets = {reader.locate(span.start + tick / _FRAME_RATE): tick for tick in ticks}
            for target, shown in render(reader, list(targets), video.codec_context.width):
                on_time(target.asked - span.start)
                frame = _make_frame(shown.image, video)
                frame.pts = targets[target]
                frame.time_base = Fraction(1, _FRAME_RATE)
                packets = video.encode(frame)
                video_bytes += sum(packet.size for packet in packets)
                output.mux(packets)
            if video_bytes > max_bytes or video_bytes * count / ticks.stop > 3 * max_bytes:
                raise _make_size_error()
        if not video.codec_context.is_open:
            raise SeehearError(ErrorCode.DAMAGED_MEDIA, f"No frame of {path} can be decoded in {span}.")
        output.mux(video.encode())
    return _read_within(buffer, max_bytes)


def write_slideshow(pictures: Sequence[Path], seconds_each: int, target: Path) -> None:
    """Write a Matroska file, sharp enough to read, at the size of the first picture. A damaged one is left out."""
    with av.open(f"file:{target}", "w", format="matroska") as output:
        video = output.add_stream("libx264", Fraction(1, seconds_each), options={"preset": "ultrafast", "crf": "10"})
        assert isinstance(video, av.VideoStream)
        video.codec_context.pix_fmt = "yuv444p"
        for index, path in enumerate(pictures):
            with tolerate(SeehearError):
                image = picture_at(path)
                if not video.codec_context.is_open:
                    video.codec_context.width, video.codec_context.height = image.size
                frame = _make_frame(image, video)
                frame.pts = index
                frame.time_base = Fraction(seconds_each)
                output.mux(video.encode(frame))
        if not video.codec_context.is_open:
            raise SeehearError(ErrorCode.DAMAGED_MEDIA, f"No picture in {pictures[0].parent} can be read.")
        output.mux(video.encode())


def _add_video(output: OutputContainer, info: MediaInfo) -> av.VideoStream:
    assert info.video is not None
    video = output.add_stream("libx264", _FRAME_RATE, options={"preset": "veryfast", "crf": "26"})
    assert isinstance(video, av.VideoStream)
    size = fit_size((info.video.width, info.video.height), max_edge=_LONG_EDGE)
    video.codec_context.width, video.codec_context.height = (max(side - side % 2, 2) for side in size)
    return video


def _add_audio(output: OutputContainer, path: Path, span: Span, on_time: Callable[[float], object]) -> None:
    audio = output.add_stream("aac", _SAMPLE_RATE, layout="mono", bit_rate=32000)
    position = 0
    for block in read_audio(path, span, rate=_SAMPLE_RATE):
        on_time(0)
        frame = av.AudioFrame.from_ndarray(to_mono(block)[None].copy(), "fltp", "mono")
        frame.sample_rate = _SAMPLE_RATE
        frame.pts = position
        position += frame.samples
        output.mux(audio.encode(frame))
    output.mux(audio.encode())


def _read_within(buffer: io.BytesIO, max_bytes: int) -> bytes:
    if len(clip := buffer.getvalue()) > max_bytes:
        raise _make_size_error()
    return clip


def _make_size_error() -> SeehearError:
    return SeehearError(ErrorCode.TOO_LARGE, "The video is too large to send whole.")


def _make_frame(image: Image.Image, video: av.VideoStream) -> av.VideoFrame:
    size = video.codec_context.width, video.codec_context.height
    return av.VideoFrame.from_ndarray(np.asarray(image.convert("RGB").resize(size)), "rgb24")
