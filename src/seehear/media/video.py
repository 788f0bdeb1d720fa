"""Finding and decoding the frames of a video stream by their true times."""

import math
from bisect import bisect_right, insort
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from time import monotonic
from typing import Any, Self

import av

from seehear.errors import ErrorCode, SeehearError
from seehear.media.container import PIXEL_LIMIT, open_media, pop_open_container
from seehear.media.packets import main_video, origin_of, read_packets
from seehear.timecode import Span

# Times are reported to the millisecond, and asking for a reported time must give that frame again.
TOLERANCE = 0.00051

# These formats store the order of decoding and not the time of showing.
_UNTIMED_FORMATS = ("avi", "asf", "h264", "hevc", "m4v", "mpegvideo", "obu")
_INDEXED_FORMATS = ("mov", "matroska")
_UNSEEKABLE_FORMATS = ("apng", "gif", "h264", "hevc", "image2", "m4v", "mpegvideo", "obu", "_pipe")
# Decoders that can pass over a frame that no other frame is built from, and decide so for each packet.
_SKIPPING_CODECS = ("h264", "hevc", "mpeg2video", "mpeg4")
_PROGRESSIVE_FIELD_ORDERS = (0, 1)
_STEPS_BACK = (0, 1, 4, 16, 64)
_MAX_REORDERED_FRAMES = 16
_MAX_LEADING_SECONDS = 0.3
_HEARTBEAT_SECONDS = 0.25
# Each thread holds a frame and mostly waits for those that it is built from, so one for each core leaves cores idle.
# Larger pictures get FFmpeg's own number, to spare memory.
_DECODER_THREADS = 16
_4K_PIXELS = 4096 * 2304

_TimedPacket = tuple[float, "av.Packet[Any]"]


@dataclass(frozen=True)
class Decoded:
    """A frame as the decoder gives it, with its true time."""

    time: float
    frame: av.VideoFrame


@dataclass(frozen=True)
class Target:
    """The frame that is on screen at `asked`, and the way to it."""

    asked: float
    shown: float
    keyframe: float
    seek_to: float | None
    """None stands for the start of the file."""


class VideoReader:
    """One open file. Stretches that do not decode are passed over and noted in `damaged`.

    A `rough` reader is faster, and its pictures are only good for comparing at a small size.
    """

    def __init__(self, path: Path, heartbeat: Callable[[], object] = lambda: None, *, rough: bool = False) -> None:
        self.damaged: list[Span] = []
        self.rough = rough
        self._path = path
        self._heartbeat = heartbeat
        self._stack = ExitStack()
        self._beat_at = monotonic()

    def __enter__(self) -> Self:
        self._open()
        return self

    def __exit__(self, *error: Any) -> None:
        # It may lead back here, and a cycle would keep the decoder's threads and frames until the next collection.
        self._heartbeat = lambda: None
        self._stack.__exit__(*error)

    def locate(self, time: float) -> Target:
        """Read packets, without decoding any, to find the frame that is on screen at `time`."""
        time = max(time, self._first_time)
        for back in _STEPS_BACK if self._seekable else ():
            # Seeks in MPEG-TS land after the target, so step back until a keyframe comes first.
            if target := self._search(time, time - back):
                return target
            if time - back <= self._first_time:
                break
        return self._search(time, None) or Target(time, math.inf, -math.inf, None)

    def locate_in(self, slot: Span) -> Target:
        """Find the keyframe nearest the slot's centre if one lies in the slot, else the exact frame there."""
        centre = (slot.start + slot.end) / 2
        if self._indexed and (keyframe := self._seek_nearest_keyframe(centre, slot)):
            return keyframe
        best = self.locate(centre)
        reach = slot.end
        if best.keyframe >= slot.start - TOLERANCE:
            reach = min(reach, 2 * centre - best.keyframe)
            best = Target(best.keyframe, best.keyframe, best.keyframe, best.seek_to)
        if self._seekable:
            for time, packet in self._packets(best.seek_to):
                if time >= reach - TOLERANCE:
                    break
                if packet.is_keyframe and time > centre:
                    nearby = self.locate(time)
                    return nearby if nearby.keyframe == time else best
        return best

    def decode(self, targets: Sequence[Target]) -> Iterator[tuple[Target, Decoded]]:
        """Yield each target's frame, in order of time. Targets that share a keyframe share its decoding."""
        for _, group in groupby(sorted(targets, key=lambda target: target.asked), lambda target: target.keyframe):
            yield from self._decode_group(list(group))

    def play(self, span: Span) -> Iterator[Decoded]:
        """Yield every frame that is on screen during `span`."""
        target = self.locate(span.start)
        before = None
        for decoded in self._frames(self._packets_of(target)):
            if decoded.time <= span.start + TOLERANCE:
                before = decoded
                continue
            if before:
                yield before
                before = None
            if decoded.time >= span.end:
                return
            yield decoded
        if before:
            yield before

    def _open(self) -> None:
        self._stack.close()
        spare = None if self.rough else pop_open_container(self._path)
        self._container = container = self._stack.enter_context(open_media(self._path, spare))
        stream = main_video(container)
        if stream is None:
            self._stack.close()
            raise SeehearError(ErrorCode.NO_VIDEO, f"{self._path} has no video stream.")
        self.stream = stream
        self._codec = stream.codec_context
        self._origin = origin_of(container)
        self._tick = float(stream.time_base or 1 / av.time_base)
        self._first_time = (stream.start_time or 0) * self._tick - self._origin
        self._timed = container.format.name not in _UNTIMED_FORMATS
        self._seekable = not container.format.name.endswith(_UNSEEKABLE_FORMATS)
        self._indexed = container.format.name.startswith(_INDEXED_FORMATS)
        # The fields of one interlaced frame may come as two packets.
        self._frame_per_packet = self._timed and self._codec.field_order in _PROGRESSIVE_FIELD_ORDERS
        # Frames stored just after a keyframe may show before it. Without their times, stay clear of them.
        self._lead = _MAX_LEADING_SECONDS if not self._timed and self._codec.has_b_frames else 0
        # Newer codecs lean on their smoothing too much to do without it.
        unsmoothed = {"skip_loop_filter": "all"} if self.rough and self._codec.name == "h264" else {}
        self._at_start = spare is None
        if spare is None:
            self._codec.options = PIXEL_LIMIT | unsmoothed
            self._codec.thread_type = "AUTO"
            self._codec.thread_count = _DECODER_THREADS if self._codec.width * self._codec.height <= _4K_PIXELS else 0

    def _packets(self, seek_to: float | None) -> Iterator[_TimedPacket]:
        if seek_to is None and not self._at_start:
            self._open()
        self._at_start = False
        if seek_to is not None:
            try:
                self._container.seek(round((seek_to + TOLERANCE + self._origin) / self._tick), stream=self.stream)
            except av.FFmpegError:
                return
        following = self.stream.start_time or 0
        for packet in read_packets(self._container, [self.stream]):
            stamp = packet.pts if self._timed else packet.dts
            if stamp is None:
                stamp = following
            following = stamp + (packet.duration or 1)
            yield stamp * self._tick - self._origin, packet

    def _seek_nearest_keyframe(self, centre: float, slot: Span) -> Target | None:
        """Find it by seeks alone, which spares reading all the packets up to the next. None if that does not do."""
        best = self._seek_keyframe(centre)
        if best is None or not slot.start - TOLERANCE <= best.keyframe <= centre + TOLERANCE:
            return None
        reach = min(2 * centre - best.keyframe, slot.end)
        while (later := self._seek_keyframe(reach - 2 * TOLERANCE - self._tick)) and centre < later.keyframe < reach:
            best = later
            reach = later.keyframe
        return best

    def _seek_keyframe(self, time: float) -> Target | None:
        found, packet = next(self._packets(time), (0.0, None))
        return Target(found, found, found, time) if packet and packet.is_keyframe and not packet.is_discard else None

    def _search(self, asked: float, seek_to: float | None) -> Target | None:
        keyframe = None
        shown = -math.inf
        later = 0
        latest_keyframe = max(asked - self._lead, self._first_time) + TOLERANCE
        for time, packet in self._packets(seek_to):
            if time > asked + TOLERANCE:
                later += 1
                if later > _MAX_REORDERED_FRAMES:
                    break
                continue
            if packet.is_keyframe and time <= latest_keyframe and (self._seekable or keyframe is None):
                keyframe = time
            if keyframe is not None and not packet.is_discard:
                shown = max(shown, time)
        if keyframe is None:
            return None
        return Target(asked, shown if shown >= keyframe else math.inf, keyframe, seek_to)

    def _packets_of(self, target: Target) -> Iterator[_TimedPacket]:
        begun = target.keyframe == -math.inf
        for time, packet in self._packets(target.seek_to):
            if begun := begun or (packet.is_keyframe and time >= target.keyframe):
                yield time, packet

    def _decode_group(self, pending: list[Target]) -> Iterator[tuple[Target, Decoded]]:
        packets = self._packets_of(pending[0])
        if self._frame_per_packet and all(math.isfinite(target.shown) for target in pending):
            packets = self._only_needed(packets, {target.shown for target in pending})
        before = None
        for decoded in self._frames(packets):
            while pending and decoded.time > pending[0].asked + TOLERANCE:
                yield pending.pop(0), before or decoded
            if not pending:
                return
            before = decoded
        for target in pending:
            if before:
                yield target, before
            else:
                self.damaged.append(Span(max(target.keyframe, 0), max(target.asked, 0)))

    def _only_needed(self, packets: Iterator[_TimedPacket], wanted: set[float]) -> Iterator[_TimedPacket]:
        """Stop at the last wanted frame, and have the decoder pass over all that those frames do not need."""
        can_skip = self._codec.name in _SKIPPING_CODECS
        try:
            for time, packet in packets:
                self._codec.skip_frame = "NONREF" if can_skip and time not in wanted else "DEFAULT"
                yield time, packet
                wanted.discard(time)
                if not wanted:
                    return
        finally:
            self._codec.skip_frame = "DEFAULT"

    def _frames(self, packets: Iterable[_TimedPacket]) -> Iterator[Decoded]:
        fed: list[float] = []
        time = 0.0
        for time, packet in packets:
            self._beat()
            if self._timed:
                packet.pts = round((time + self._origin) / self._tick)
            else:
                insort(fed, time)
            yield from self._timed_frames(packet, time, fed)
        yield from self._timed_frames(None, time, fed)

    def _beat(self) -> None:
        if (now := monotonic()) - self._beat_at >= _HEARTBEAT_SECONDS:
            self._beat_at = now
            self._heartbeat()

    def _timed_frames(self, packet: "av.Packet[Any] | None", time: float, fed: list[float]) -> Iterator[Decoded]:
        try:
            frames = self._codec.decode(packet)
        except av.FFmpegError:
            self.damaged.append(Span(max(time, 0), max(time, 0)))
            return
        for frame in frames:
            if fed:
                time = self._next_time(fed, frame)
            elif self._timed and frame.pts is not None:
                time = frame.pts * self._tick - self._origin
            if frame.is_corrupt:
                self.damaged.append(Span(max(time, 0), max(time, 0)))
            yield Decoded(max(time, 0.0), frame)

    def _next_time(self, fed: list[float], frame: av.VideoFrame) -> float:
        """Return the earliest time not yet given to a frame, but for those of frames that the decoder dropped."""
        if frame.dts is not None:
            unanswered = bisect_right(fed, frame.dts * self._tick - self._origin)
            del fed[: max(unanswered - self._codec.reorder_depth - 1, 0)]
        return fed.pop(0)
