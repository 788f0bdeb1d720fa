"""Reading the recordings of one file as a single container."""

import io
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import av
from av.container import InputContainer
from av.packet import PacketSideData, packet_sidedata_type_from_literal
from av.stream import Stream

from seehear.media.packets import read_packets
from seehear.media.structure.parts import FilePart
from seehear.media.timeline import OpenPart, TimedPart, Timeline

# Seeks in MPEG-TS land late, so one to the start of a recording would pass its first keyframe.
_NEAR_START_SECONDS = 1.0
# At a join, a few packets of one recording may be interleaved with the other's.
_STRAY_SECONDS = 2.0


class PartReader(io.RawIOBase):
    """One part of a file, with its header, as a file of its own."""

    def __init__(self, path: Path, part: FilePart) -> None:
        self._path = path
        self._part = part
        self._size = len(part.header) + part.end - part.start
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(offset + (0, self._position, self._size)[whence], 0)
        return self._position

    def read(self, size: int = -1) -> bytes:
        left = max(self._size - self._position, 0)
        size = left if size < 0 else min(size, left)
        content = self._part.header[self._position : self._position + size]
        if size and not content:
            # PyAV does not close a file that it is handed, and Windows cannot delete one that is open.
            with self._path.open("rb") as file:
                file.seek(self._part.start + self._position - len(self._part.header))
                content = file.read(size)
        self._position += len(content)
        return content


class JoinedContainer:
    """A stand-in for PyAV's `InputContainer` whose packets come from one recording after another, on one timeline.

    Its streams and tags are the first recording's. Packets belong to those streams, but for later audio, which needs a
    decoder of its own, which `packet.stream` then has.
    """

    def __init__(self, timeline: Timeline, open_part: OpenPart) -> None:
        self._recordings = timeline.recordings
        self._open_part = open_part
        self._lead = open_part(self._recordings[0].part)
        self.duration = round(timeline.duration * av.time_base)
        self._number = 0
        self._reader: InputContainer | None = None
        self._settings_differ = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._lead, name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._move_to(0)
        self._lead.close()

    def seek(self, offset: int, *, stream: Stream | None = None, **options: Any) -> None:
        tick = float(stream.time_base) if stream and stream.time_base else 1 / av.time_base
        time = offset * tick - self._recordings[0].origin
        number = max(bisect_right(self._recordings, time, key=lambda recording: recording.span.start) - 1, 0)
        recording = self._recordings[number]
        is_near_start = time - recording.span.start < _NEAR_START_SECONDS
        if is_near_start or number != self._number:
            self._move_to(number)
        if not is_near_start:
            self._open_reader().seek(round((time - recording.span.start + recording.origin) * av.time_base), **options)
        for lead in self._lead.streams:
            if lead.codec_context:
                lead.codec_context.flush_buffers()

    def demux(self, *streams: Stream) -> Iterator["av.Packet[Any]"]:
        wanted = {stream.index for stream in streams or self._lead.streams}
        while self._number < len(self._recordings):
            recording = self._recordings[self._number]
            reader = self._open_reader()
            own_streams = [reader.streams[own] for own, lead in recording.streams.items() if lead in wanted]
            for packet in read_packets(reader, own_streams) if own_streams else ():
                if not _is_stray(packet, recording):
                    yield self._adopt(packet, recording)
            self._move_to(self._number + 1)

    def _move_to(self, number: int) -> None:
        if self._reader:
            self._reader.close()
        self._reader = None
        self._number = number

    def _open_reader(self) -> InputContainer:
        self._reader = self._reader or self._open_part(self._recordings[self._number].part)
        return self._reader

    def _adopt(self, packet: "av.Packet[Any]", recording: TimedPart) -> "av.Packet[Any]":
        """Put a packet on the joined timeline and, where one decoder serves both, into the first recording's stream."""
        own = packet.stream
        lead = self._lead.streams[recording.streams[own.index]]
        if own.type == "video":
            # The decoder keeps the settings that it was last sent, whichever recording comes next.
            self._settings_differ |= own.codec_context.extradata != lead.codec_context.extradata
            if self._settings_differ and packet.is_keyframe and own.codec_context.extradata:
                _attach_extradata(packet, own.codec_context.extradata)
        stream = own if own.type == "audio" and recording is not self._recordings[0] else lead
        shift = recording.span.start + self._recordings[0].origin - recording.origin
        own_tick = float(own.time_base)
        tick = float(stream.time_base or 1)
        packet.pts, packet.dts = (
            None if stamp is None else round((stamp * own_tick + shift) / tick) for stamp in (packet.pts, packet.dts)
        )
        packet.duration = round((packet.duration or 0) * own_tick / tick)
        packet.stream = stream
        packet.time_base = stream.time_base or packet.time_base
        return packet


def _is_stray(packet: "av.Packet[Any]", recording: TimedPart) -> bool:
    if packet.pts is None or packet.is_discard:
        return False
    time = float(packet.pts * packet.time_base) - recording.origin
    return not -_STRAY_SECONDS < time < recording.span.seconds + _STRAY_SECONDS


def _attach_extradata(packet: "av.Packet[Any]", extradata: bytes) -> None:
    side_data = PacketSideData(packet_sidedata_type_from_literal("new_extradata"), len(extradata))  # type: ignore[call-arg]
    side_data.update(extradata)
    packet.set_sidedata(side_data, move=True)
