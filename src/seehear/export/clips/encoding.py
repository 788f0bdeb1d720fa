"""Encoding a clip, with its chosen audio tracks as one. None of the source's tags, such as its place, are copied."""

import heapq
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import av
import av.filter
from av.container import OutputContainer
from av.video.frame import PictureType

from seehear.errors import ErrorCode, SeehearError
from seehear.export.clips.chapters import list_chapters
from seehear.export.clips.pictures import (
    TICKS_PER_SECOND,
    TIME_BASE,
    ClipFrame,
    add_source,
    build_graph,
    filter_frames,
    hold_frames,
    pace_frames,
    read_clip_frames,
)
from seehear.export.clips.sound import count_channels, read_edit_sound
from seehear.export.edit import Edit, Part
from seehear.export.formats import ClipEncoding
from seehear.geometry import Size
from seehear.media.bilibili import sound_half
from seehear.media.container import open_media
from seehear.media.packets import main_audio, main_video, origin_of, read_packets
from seehear.media.video import VideoReader
from seehear.timecode import Span

if TYPE_CHECKING:
    from seehear.export.clips.burning import SubtitleBurner

X264_OPTIONS = {"preset": "veryfast", "crf": "20"}
BITS_PER_CHANNEL = 80_000

# Every player takes these. At low rates, the AAC encoder of PyAV 19.1 can loop for ever.
_COMMON_RATES = (44100, 48000)
# A screen recording's average rate is low, though it moves in bursts.
_MIN_JOINED_RATE = 15
# Browsers slow down a GIF whose frames are very short, and every frame adds its full size.
_MIN_GIF_TICKS = TICKS_PER_SECOND // 16
_GIF_TICKS_PER_DELAY = TICKS_PER_SECOND // 100

_Packets = Generator["av.Packet[Any]", None, None]


@dataclass
class ClipJob:
    """One clip to write. It has no picture without `size`.

    Stretches that do not decode are added to `damaged`, under their source's location. Where the edit is one whole
    source, the types of stream in `copied` are taken over undecoded.
    """

    edit: Edit
    encoding: ClipEncoding
    size: Size | None
    burner: "SubtitleBurner | None" = None
    on_time: Callable[[float], object] = lambda seconds: None
    damaged: dict[str, list[Span]] = field(default_factory=dict)
    copied: frozenset[str] = frozenset()

    def note_damage(self, part: Part, span: Span) -> None:
        self.damaged.setdefault(part.source.location, []).append(span)

    @property
    def frame_rate(self) -> Fraction:
        """The highest rate of the sources."""
        videos = [part.source.info.video for part in self.edit.parts]
        rate = max((video and video.frame_rate) or 30 for video in videos)
        return Fraction(min(max(rate, _MIN_JOINED_RATE if self.edit.has_joins else 1), 240)).limit_denominator(1001)


def encode_clip(job: ClipJob, target: Path) -> None:
    """Encode a clip into `target`, whose folder also takes scratch files."""
    encoding = job.encoding
    try:
        with (
            av.open(f"file:{target}", "w", encoding.muxer, container_options=dict(encoding.muxer_options)) as output,
            ExitStack() as stack,
        ):
            output.set_chapters(list_chapters(job.edit))
            streams = []
            if "video" in job.copied:
                streams.append(stack.enter_context(closing(_copy_stream(job, output, "video"))))
            elif job.size:
                encode = {"libx264": _encode_h264, "gif": _encode_gif}[encoding.video]
                streams.append(stack.enter_context(closing(encode(job, output, target.parent))))
            if "audio" in job.copied:
                streams.append(stack.enter_context(closing(_copy_stream(job, output, "audio"))))
            elif encoding.audio and any(part.tracks for part in job.edit.parts):
                streams.append(stack.enter_context(closing(_encode_audio(job, output))))
            # The merge asks each generator for a packet before it gives one, so all streams are added in time.
            for packet in heapq.merge(*streams, key=_time_of):
                job.on_time(max(_time_of(packet), 0))
                output.mux(packet)
    except av.FFmpegError as error:
        # The readers report their own errors, so this one is the encoder's or the disk's.
        raise OSError(error.errno, f"Cannot write the clip: {error.strerror}", str(target)) from error


def _time_of(packet: "av.Packet[Any]") -> float:
    return float((packet.dts or 0) * (packet.time_base or 0))


def _copy_stream(job: ClipJob, output: OutputContainer, kind: str) -> _Packets:
    path = job.edit.parts[0].source.path
    with open_media(path if kind == "video" else sound_half(path)) as container:
        stream = main_video(container) if kind == "video" else main_audio(container)
        assert stream is not None
        copy = output.add_stream_from_template(stream, opaque=True)
        origin = round(origin_of(container) / (stream.time_base or 1))
        for packet in read_packets(container, [stream]):
            packet.pts, packet.dts = (None if time is None else time - origin for time in (packet.pts, packet.dts))
            packet.stream = copy
            yield packet


def _read_frames(job: ClipJob, scratch: Path, min_ticks: int = 0) -> Iterator[ClipFrame]:
    """Yield the clip's pictures with their subtitles, and no two within `min_ticks`."""
    burner = job.burner
    held = hold_frames(_read_sources(job, scratch), job.edit.seconds, burner.changes if burner else ())
    if job.edit.has_joins:
        held = pace_frames(held, job.frame_rate, job.edit.seconds)
    for shown in _thin_frames(held, min_ticks) if min_ticks else held:
        frame = burner.burn(shown.frame, shown.tick / TICKS_PER_SECOND) if burner else shown.frame
        frame.pts = shown.tick
        frame.time_base = TIME_BASE
        # The encoder would otherwise repeat the source's choice of keyframes.
        frame.pict_type = PictureType.NONE
        yield replace(shown, frame=frame)


def _read_sources(job: ClipJob, scratch: Path) -> Iterator[av.VideoFrame]:
    assert job.size is not None
    is_mixed = len({part.source.key for part in job.edit.parts}) > 1
    done = [0.0]
    for part in job.edit.parts:
        frame = None
        with VideoReader(part.source.path, lambda: job.on_time(done[0])) as reader:
            for frame in read_clip_frames(reader, part, job.size, scratch, is_mixed=is_mixed):
                done[0] = frame.time or 0
                yield frame
        for span in reader.damaged:
            if span.start < part.span.end:
                job.note_damage(part, span)
        if frame is None:
            raise SeehearError(
                ErrorCode.DAMAGED_MEDIA, f"No frame of {part.source.path} can be decoded in {part.span}."
            )


def _thin_frames(frames: Iterator[ClipFrame], min_ticks: int) -> Iterator[ClipFrame]:
    """Keep one picture of each run of short ones: the longest, so that what stays on screen is never dropped."""
    run: list[ClipFrame] = []
    for shown in chain(frames, [None]):
        if run and (shown is None or shown.tick - run[0].tick >= min_ticks):
            longest = max(run, key=lambda each: each.ticks // (min_ticks // 2))
            yield ClipFrame(longest.frame, run[0].tick, sum(each.ticks for each in run))
            run = []
        if shown:
            run.append(shown)


def _encode_h264(job: ClipJob, output: OutputContainer, scratch: Path) -> _Packets:
    frames = _read_frames(job, scratch)
    first = next(frames)
    stream = output.add_stream("libx264", job.frame_rate, options=dict(X264_OPTIONS))
    codec = _prepare_codec(stream, first.frame, TIME_BASE)
    # PyAV's default, slices, is slower and makes larger files.
    codec.thread_type = "FRAME"
    codec.colorspace = first.frame.colorspace
    codec.color_primaries = first.frame.color_primaries
    codec.color_trc = first.frame.color_trc
    durations: dict[int | None, int] = {}
    for shown in chain([first], frames, [None]):
        if shown:
            durations[shown.tick] = shown.ticks
        for packet in stream.encode(shown.frame if shown else None):
            packet.duration = durations.pop(packet.pts)
            yield packet


def _encode_gif(job: ClipJob, output: OutputContainer, scratch: Path) -> _Packets:
    """Read the clip twice, first for its 256 colours, so that its frames need not be kept."""
    frames = (shown.frame for shown in _read_frames(replace(job, damaged={}), scratch, _MIN_GIF_TICKS))
    first = next(frames)
    counter = build_graph(first, [("palettegen", {})])
    (palette,) = filter_frames(chain([first], frames), counter)

    graph = av.filter.Graph()
    painter = graph.add("paletteuse", dither="bayer", bayer_scale="4", diff_mode="rectangle")
    add_source(graph, first).link_to(painter, 0, 0)
    add_source(graph, palette).link_to(painter, 0, 1)
    graph.link_nodes(painter, graph.add("buffersink")).configure()
    palette.pts = 0
    graph.vpush(palette, at=1)
    graph.vpush(None, at=1)

    stream = output.add_stream("gif")
    end = round(job.edit.seconds * 100)
    for frame in filter_frames((shown.frame for shown in _read_frames(job, scratch, _MIN_GIF_TICKS)), graph):
        if not stream.codec_context.is_open:
            _prepare_codec(stream, frame, Fraction(1, 100))
        frame.pts = round((frame.pts or 0) / _GIF_TICKS_PER_DELAY)
        frame.time_base = Fraction(1, 100)
        for packet in stream.encode(frame):
            # The muxer reads the duration of the last packet alone.
            packet.duration = max(end - (packet.pts or 0), 2)
            yield packet
    yield from stream.encode(None)


def _prepare_codec(stream: av.VideoStream, first: av.VideoFrame, time_base: Fraction) -> av.VideoCodecContext:
    codec = stream.codec_context
    codec.width = first.width
    codec.height = first.height
    codec.pix_fmt = first.format.name
    codec.time_base = stream.time_base = time_base
    return codec


def _encode_audio(job: ClipJob, output: OutputContainer) -> _Packets:
    rate = max(part.source.info.audio.sample_rate for part in job.edit.parts if part.source.info.audio)
    if not job.encoding.audio.startswith("pcm_") and rate not in _COMMON_RATES:
        rate = _COMMON_RATES[-1]
    channels = count_channels(job.edit)
    layout = "mono" if channels == 1 else "stereo"
    stream = output.add_stream(job.encoding.audio, rate, layout=layout)
    assert isinstance(stream, av.AudioStream)
    stream.codec_context.bit_rate = BITS_PER_CHANNEL * channels
    position = 0
    for block in read_edit_sound(job.edit, rate, job.note_damage, lambda: job.on_time(0)):
        frame = av.AudioFrame.from_ndarray(block, "fltp", layout)
        frame.sample_rate = rate
        frame.time_base = Fraction(1, rate)
        frame.pts = position
        position += frame.samples
        yield from stream.encode(frame)
    yield from stream.encode(None)
