"""Encoding a clip, with its chosen audio tracks as one. None of the source's tags, such as its place, are copied."""

import heapq
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import av
import av.filter
import numpy as np
from av.container import OutputContainer
from av.video.frame import PictureType

from seehear.errors import ErrorCode, SeehearError
from seehear.export.clips.pictures import (
    TICKS_PER_SECOND,
    TIME_BASE,
    ClipFrame,
    add_source,
    build_graph,
    filter_frames,
    hold_frames,
    read_clip_frames,
)
from seehear.export.formats import ClipEncoding
from seehear.geometry import Size
from seehear.media.audio import Samples, read_audio
from seehear.media.probe import MediaInfo, StreamFacts
from seehear.media.video import VideoReader
from seehear.timecode import Span

if TYPE_CHECKING:
    from seehear.export.clips.burning import SubtitleBurner

X264_OPTIONS = {"preset": "veryfast", "crf": "20"}
BITS_PER_CHANNEL = 80_000

# Every player takes these. At low rates, the AAC encoder of PyAV 19.1 can loop for ever.
_COMMON_RATES = (44100, 48000)
# Browsers slow down a GIF whose frames are very short, and every frame adds its full size.
_MIN_GIF_TICKS = TICKS_PER_SECOND // 16
_GIF_TICKS_PER_DELAY = TICKS_PER_SECOND // 100

_Packets = Generator["av.Packet[Any]", None, None]


@dataclass
class ClipJob:
    """One clip to write. It has no picture without `size`, and no audio without `tracks`.

    Stretches of the source that do not decode are added to `damaged`.
    """

    source: Path
    info: MediaInfo
    span: Span
    encoding: ClipEncoding
    size: Size | None
    tracks: Sequence[StreamFacts]
    burner: "SubtitleBurner | None" = None
    on_time: Callable[[float], object] = lambda seconds: None
    damaged: list[Span] = field(default_factory=list)


def encode_clip(job: ClipJob, target: Path) -> None:
    """Encode a clip into `target`, whose folder also takes scratch files."""
    encoding = job.encoding
    try:
        with (
            av.open(f"file:{target}", "w", encoding.muxer, container_options=dict(encoding.muxer_options)) as output,
            ExitStack() as stack,
        ):
            streams = []
            if job.size:
                encode = {"libx264": _encode_h264, "gif": _encode_gif}[encoding.video]
                streams.append(stack.enter_context(closing(encode(job, output, target.parent))))
            if job.tracks:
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


def _read_frames(job: ClipJob, scratch: Path, min_ticks: int = 0) -> Iterator[ClipFrame]:
    """Yield the clip's pictures with their subtitles, at least one, and no two within `min_ticks`."""
    assert job.size is not None
    burner = job.burner
    shown = None
    with VideoReader(job.source, lambda: job.on_time(shown.tick / TICKS_PER_SECOND if shown else 0)) as reader:
        frames = read_clip_frames(reader, job.span, job.size, scratch)
        held = hold_frames(frames, job.span.seconds, burner.changes if burner else ())
        for shown in _thin_frames(held, min_ticks) if min_ticks else held:
            frame = burner.burn(shown.frame, shown.tick / TICKS_PER_SECOND) if burner else shown.frame
            frame.pts = shown.tick
            frame.time_base = TIME_BASE
            # The encoder would otherwise repeat the source's choice of keyframes.
            frame.pict_type = PictureType.NONE
            yield replace(shown, frame=frame)
        job.damaged += [span for span in reader.damaged if span.start < job.span.end]
    if shown is None:
        raise SeehearError(ErrorCode.DAMAGED_MEDIA, f"No frame of {job.source} can be decoded in {job.span}.")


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
    rate = Fraction((job.info.video and job.info.video.frame_rate) or 30).limit_denominator(1001)
    stream = output.add_stream("libx264", max(min(rate, Fraction(240)), Fraction(1)), options=dict(X264_OPTIONS))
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
    frames = (shown.frame for shown in _read_frames(replace(job, damaged=[]), scratch, _MIN_GIF_TICKS))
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
    end = round(job.span.seconds * 100)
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
    assert job.info.audio is not None
    rate = job.info.audio.sample_rate
    if not job.encoding.audio.startswith("pcm_") and rate not in _COMMON_RATES:
        rate = _COMMON_RATES[-1]
    layout = av.AudioLayout(choose_layout(job.tracks))
    stream = output.add_stream(job.encoding.audio, rate, layout=layout.name)
    assert isinstance(stream, av.AudioStream)
    stream.codec_context.bit_rate = BITS_PER_CHANNEL * layout.nb_channels
    for frame in chain(read_clip_audio(job.source, job.span, job.tracks, rate, job.damaged.append), [None]):
        yield from stream.encode(frame)


def choose_layout(tracks: Sequence[StreamFacts]) -> str:
    return "mono" if all(track.channels == 1 for track in tracks) else "stereo"


def read_clip_audio(
    path: Path, span: Span, tracks: Sequence[StreamFacts], rate: int, on_gap: Callable[[Span], None]
) -> Iterator[av.AudioFrame]:
    """Yield the audio of `span`, timed from its start. Silence fills what is left after the tracks end."""
    layout = choose_layout(tracks)
    channels = av.AudioLayout(layout).nb_channels
    readers = [read_audio(path, span, rate=rate, stream_index=track.index, on_gap=on_gap) for track in tracks]
    buffers = [np.zeros((channels, 0), np.float32) for _ in tracks]
    total = max(round(span.end * rate) - round(span.start * rate), 1)
    # Short frames keep the encoder of the pictures busy between them.
    step = rate // 4
    for position in range(0, total, step):
        mixed = np.zeros((channels, min(step, total - position)), np.float32)
        for number, reader in enumerate(readers):
            while buffers[number].shape[1] < step and (block := next(reader, None)) is not None:
                buffers[number] = np.hstack([buffers[number], _remix(block, channels)])
            taken, buffers[number] = np.hsplit(buffers[number], [mixed.shape[1]])
            mixed[:, : taken.shape[1]] += taken
        frame = av.AudioFrame.from_ndarray(mixed.clip(-1, 1), "fltp", layout)
        frame.sample_rate = rate
        frame.time_base = Fraction(1, rate)
        frame.pts = position
        yield frame


def _remix(block: Samples, channels: int) -> Samples:
    if len(block) <= 2:
        return np.broadcast_to(block, (channels, block.shape[1]))
    # FFmpeg scales a downmix to keep it from clipping only when the output is of integers.
    frame = av.AudioFrame.from_ndarray(block.T.reshape(1, -1).copy(), "flt", f"{len(block)}c")
    frame.sample_rate = 48000
    (stereo,) = av.AudioResampler("s32p", "stereo").resample(frame)
    return (stereo.to_ndarray() / 2**31).astype(np.float32)
