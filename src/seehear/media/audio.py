"""Audio as a stream of arrays on the file's true timeline."""

from collections.abc import Callable, Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.media.bilibili import sound_half
from seehear.media.container import open_media, read_timeline
from seehear.media.packets import main_audio, origin_of, read_packets
from seehear.timecode import Span

Samples = NDArray[np.float32]

# Decoders need a run-up, and seeks in MPEG-TS land late.
_RUN_UP_SECONDS = 2.0
# Timestamps are rounded and recorders jitter; a longer hole is really missing audio.
_JITTER_SECONDS = 0.06
_BLOCK_SECONDS = 4


def read_audio(
    path: Path,
    span: Span,
    *,
    rate: int | None = None,
    stream_index: int | None = None,
    on_gap: Callable[[Span], None] | None = None,
) -> Iterator[Samples]:
    """Yield blocks of `(channels, samples)` that start at `span.start` and stop at its end or the audio's.

    `stream_index` is the `index` of one of the probe's `audio_streams`; the default is the one that a player plays.
    A hole or a damaged stretch becomes silence, so that later audio keeps its time, and goes to `on_gap`.
    """
    sound = sound_half(path)
    with open_media(sound) as container:
        stream = _choose_stream(path, container, stream_index if sound == path else None)
        rate = rate or stream.codec_context.sample_rate
        position = round(span.start * rate)
        last = round(span.end * rate)
        for time, samples in _read_runs(container, stream, span, rate):
            first = round(time * rate)
            if first > position:
                hole = min(first, last) - position
                gap = Span(position / rate, (position + hole) / rate)
                if on_gap and gap.seconds > _JITTER_SECONDS and not _touches_a_start(path, Span(gap.start, time)):
                    on_gap(gap)
                yield from _make_silence(len(samples), hole, rate)
                position += hole
            samples = samples[:, max(position - first, 0) : max(last - first, 0)]
            if samples.size:
                position += samples.shape[1]
                yield samples
            if position >= last:
                return


def to_mono(block: Samples) -> Samples:
    """Mix to one channel. Where channels in opposite phase would cancel, the loudest stands for all."""
    if len(block) == 1:
        return np.asarray(block[0])
    mixed: Samples = block.mean(axis=0)
    powers = np.einsum("cs,cs->c", block, block)
    cancelled = np.einsum("s,s->", mixed, mixed) * len(block) ** 2 < 0.1 * powers.max()
    return block[powers.argmax()] if cancelled else mixed


def _touches_a_start(path: Path, gap: Span) -> bool:
    """Tell whether a gap lies where a recording starts. Audio that begins after its picture is not damage."""
    timeline = read_timeline(path)
    starts = [recording.span.start for recording in timeline.recordings[1:]] if timeline else []
    return gap.start == 0 or any(gap.start - _JITTER_SECONDS <= start <= gap.end + _JITTER_SECONDS for start in starts)


def _choose_stream(path: Path, container: InputContainer, index: int | None) -> av.AudioStream:
    streams = {stream.index: stream for stream in container.streams.audio if stream.codec_context}
    stream = main_audio(container) if index is None else streams.get(index)
    if stream is None:
        raise SeehearError(ErrorCode.NO_AUDIO, f"{path} has no audio stream{'' if index is None else f' {index}'}.")
    return stream


def _make_silence(channels: int, count: int, rate: int) -> Iterator[Samples]:
    for done in range(0, count, _BLOCK_SECONDS * rate):
        yield np.zeros((channels, min(_BLOCK_SECONDS * rate, count - done)), np.float32)


def _read_runs(
    container: InputContainer, stream: av.AudioStream, span: Span, rate: int
) -> Iterator[tuple[float, Samples]]:
    """Yield blocks of converted audio, each with its time. Within an unbroken run, times come from counting samples."""
    origin = origin_of(container)
    layout = stream.codec_context.layout
    run: _AudioRun | None = None
    for frame in _decode_frames(container, stream, origin, span.start):
        expected = run.input_end if run else 0.0
        time = expected if frame.time is None else frame.time - origin
        if run is None or not run.accepts(frame) or time - expected > _JITTER_SECONDS:
            if run:
                yield from run.finish()
            run = _AudioRun(frame, max(time, expected) if run else time, rate, layout)
        yield from run.add(frame)
        if run.input_end > span.end + _JITTER_SECONDS:
            break
    if run:
        yield from run.finish()


class _AudioRun:
    """Audio in one format with no hole, on its way through a resampler."""

    def __init__(self, first: av.AudioFrame, start: float, rate: int, layout: av.AudioLayout) -> None:
        self.input_end = self._start = start
        self._rate = rate
        self._emitted = 0
        self._form = _describe_form(first)
        self._channels = layout.nb_channels
        target = first.layout if first.layout.nb_channels == self._channels else layout
        self._resampler = av.AudioResampler("flt", target, rate, frame_size=_BLOCK_SECONDS * rate)

    def accepts(self, frame: av.AudioFrame) -> bool:
        return _describe_form(frame) == self._form

    def add(self, frame: av.AudioFrame) -> Iterator[tuple[float, Samples]]:
        self.input_end += frame.samples / frame.sample_rate
        frame.pts = None
        return self._time_blocks(self._resampler.resample(frame))

    def finish(self) -> Iterator[tuple[float, Samples]]:
        return self._time_blocks(self._resampler.resample(None))

    def _time_blocks(self, frames: list[av.AudioFrame]) -> Iterator[tuple[float, Samples]]:
        for frame in frames:
            packed = np.frombuffer(memoryview(frame.planes[0]), np.float32, frame.samples * self._channels)
            samples = np.nan_to_num(packed.reshape(-1, self._channels).T.copy(), copy=False, posinf=0, neginf=0)
            yield (round(self._start * self._rate) + self._emitted) / self._rate, samples
            self._emitted += frame.samples


def _describe_form(frame: av.AudioFrame) -> tuple[str, int, str]:
    return frame.format.name, frame.sample_rate, frame.layout.name


def _decode_frames(
    container: InputContainer, stream: av.AudioStream, origin: float, start: float
) -> Iterator[av.AudioFrame]:
    """Yield every frame that decodes from a little before `start`, passing over those that do not."""
    if start > _RUN_UP_SECONDS:
        container.seek(int((origin + start - _RUN_UP_SECONDS) * av.time_base))
    decoder = stream.codec_context
    for packet in read_packets(container, [stream]):
        # Recordings that were joined may each need a decoder of their own.
        if packet.stream.codec_context is not decoder:
            yield from _decode(decoder, None)
            decoder = packet.stream.codec_context
        yield from _decode(decoder, packet)
    yield from _decode(decoder, None)


def _decode(decoder: av.AudioCodecContext, packet: "av.Packet[av.AudioStream] | None") -> list[av.AudioFrame]:
    with tolerate(av.FFmpegError):
        return decoder.decode(packet)
    return []
