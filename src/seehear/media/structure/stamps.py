"""Timestamps and sequence numbers, read straight from the bytes at any offset of a stream.

Each `read_*_stamps` takes the file, the offset of the recording's header, and the range of bytes to read.
"""

import re
from collections.abc import Iterator
from functools import cache
from mmap import mmap
from typing import NamedTuple

from seehear.media.structure.sizes import FLV_TAG_HEADER_BYTES, MATROSKA_CLUSTER, read_ebml_size, read_int

MPEG_PERIOD_SECONDS = 2**33 / 90_000
"""MPEG's clock wraps round after this long."""
TS_PACKET_BYTES = 188
TS_SYNC = 0x47
TS_STRIDES = (TS_PACKET_BYTES, TS_PACKET_BYTES + 4, TS_PACKET_BYTES + 16)
"""Blu-ray and cameras put 4 bytes before each transport packet, and some tuners 16 after it."""

# An audio or video PES header with a timestamp, in MPEG-2's form or MPEG-1's.
_PES = re.compile(
    rb"\0\0\x01([\xc0-\xef])..(?:[\x80-\xbf][\x80-\xff].|\xff{0,16}(?:[\x40-\x7f].)?)([\x21-\x3f].{9})", re.DOTALL
)
_FLV_TAG = re.compile(rb"[\x08\x09\x12].{7}\0\0\0", re.DOTALL)
_FLV_AUDIO = 8
_FLV_VIDEO = 9
_MATROSKA_CLUSTER = re.compile(re.escape(MATROSKA_CLUSTER))
_MATROSKA_TIMESTAMP = re.compile(rb"(?:\xbf\x84.{4})?\xe7([\x81-\x88])", re.DOTALL)
_MP4_FRAGMENT = re.compile(rb"moof\0\0\0\x10mfhd.{12}traf.{4}tfhd.{4}(.{4}).{0,32}?tfdt([\0\1])\0\0\0", re.DOTALL)
_OGG_PAGE = re.compile(rb"OggS\0[\0-\7].{8}(.{4})(.{4})", re.DOTALL)
_FLAC_FRAME = re.compile(rb"\xff\xf8[\x10-\xff].[\0-\x7f\xc2-\xfd]", re.DOTALL)


class Stamp(NamedTuple):
    """The time, in seconds, or the sequence number of the packet at `offset`."""

    offset: int
    stream: int
    value: float


def read_ps_stamps(data: mmap, _: int, first: int, last: int) -> Iterator[Stamp]:
    for header in _PES.finditer(data, first, last):
        if (seconds := _read_pes_time(header[2])) is not None:
            yield Stamp(data.rfind(b"\0\0\x01\xba", 0, header.start()), header[1][0], seconds)


def read_ts_stamps(data: mmap, _: int, first: int, last: int) -> Iterator[Stamp]:
    for header in _PES.finditer(data, first, last):
        packet = _find_ts_packet(data, header.start())
        if packet is not None and (seconds := _read_pes_time(header[2])) is not None:
            yield Stamp(packet, read_int(data, packet + 1, 2) & 0x1FFF, seconds)


def _read_pes_time(fields: bytes) -> float | None:
    """Return the time of decoding, which never goes back as the time of showing does."""
    field = fields[5:] if fields[0] & 0x10 else fields[:5]
    if not field[0] & field[2] & field[4] & 1:
        return None
    ticks = (field[0] >> 1 & 7) << 30 | int.from_bytes(field[1:3]) >> 1 << 15 | int.from_bytes(field[3:]) >> 1
    return ticks / 90_000


def _find_ts_packet(data: mmap, payload: int) -> int | None:
    """Return the offset of the transport packet whose payload starts at `payload`."""
    packet = payload - 3
    while (packet := data.rfind(bytes([TS_SYNC]), max(payload - TS_PACKET_BYTES, 0), max(packet, 0))) >= 0:
        starts_payload = data[packet + 1] & 0x40
        adaptation_bytes = data[packet + 4] + 1 if data[packet + 3] & 0x20 else 0
        # The clock in a packet's own header may spell a second header, which no packet follows.
        is_followed = any(
            data[packet + stride : packet + 3 * stride : stride] in (b"GG", b"G", b"") for stride in TS_STRIDES
        )
        if starts_payload and packet + 4 + adaptation_bytes == payload and is_followed:
            return packet
    return None


def walk_flv_tags(data: mmap, first: int, last: int) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each whole tag, passing over what is no tag."""
    offset = first
    while tag := _FLV_TAG.search(data, offset, last):
        size = FLV_TAG_HEADER_BYTES + read_int(data, tag.start() + 1, 3)
        offset = tag.start() + 1
        if read_int(data, tag.start() + size, 4) == size:
            offset = tag.start() + size + 4
            yield tag.start(), offset


def is_flv_configuration(data: mmap, tag: int) -> bool:
    """Tell whether a tag sets a decoder up. Such tags often bear the time 0 wherever they stand."""
    codec, packet_type = data[tag + FLV_TAG_HEADER_BYTES : tag + FLV_TAG_HEADER_BYTES + 2]
    if data[tag] == _FLV_AUDIO:
        return codec == 0x90 or (codec >> 4 == 10 and packet_type == 0)
    is_enhanced = codec & 0x80
    return data[tag] == _FLV_VIDEO and (codec & 15 == 0 if is_enhanced else codec & 15 in (7, 12) and packet_type == 0)


def read_flv_stamps(data: mmap, _: int, first: int, last: int) -> Iterator[Stamp]:
    for tag, _ in walk_flv_tags(data, first, last):
        if data[tag] in (_FLV_AUDIO, _FLV_VIDEO) and not is_flv_configuration(data, tag):
            yield Stamp(tag, data[tag], (data[tag + 7] << 24 | read_int(data, tag + 4, 3)) / 1000)


def read_matroska_stamps(data: mmap, _: int, first: int, last: int) -> Iterator[Stamp]:
    for cluster in _MATROSKA_CLUSTER.finditer(data, first, last):
        if timestamp := _MATROSKA_TIMESTAMP.match(data, read_ebml_size(data, cluster.end())[1]):
            yield Stamp(cluster.start(), 0, read_int(data, timestamp.end(), timestamp[1][0] & 15) / 1000)


def read_mp4_stamps(data: mmap, _: int, first: int, last: int) -> Iterator[Stamp]:
    """Yield the time of each fragment's first track, in that track's own ticks."""
    for fragment in _MP4_FRAGMENT.finditer(data, first, last):
        ticks = read_int(data, fragment.end(), 8 if fragment[2][0] else 4)
        yield Stamp(fragment.start() - 4, int.from_bytes(fragment[1]), ticks)


def read_ogg_stamps(data: mmap, _: int, first: int, last: int) -> Iterator[Stamp]:
    for page in _OGG_PAGE.finditer(data, first, last):
        yield Stamp(page.start(), int.from_bytes(page[1]), int.from_bytes(page[2], "little"))


def find_flac_frames(data: mmap, start: int) -> int:
    """Return the offset of the first frame, after the blocks of metadata."""
    offset = start + 4
    is_last = False
    while not is_last and offset < len(data):
        is_last = bool(data[offset] & 0x80)
        offset += 4 + read_int(data, offset + 1, 3)
    return offset


def read_flac_stamps(data: mmap, start: int, first: int, last: int) -> Iterator[Stamp]:
    for frame in _FLAC_FRAME.finditer(data, max(first, find_flac_frames(data, start)), last):
        header = data[frame.start() : frame.start() + 16].ljust(16)
        # The frame's number is coded as UTF-8 codes a character.
        number_bytes = max(8 - (header[4] ^ 0xFF).bit_length(), 1)
        number = header[4] & (0xFF >> number_bytes)
        for byte in header[5 : 4 + number_bytes]:
            number = number << 6 | byte & 0x3F
        block_size_bytes = {6: 1, 7: 2}.get(header[2] >> 4, 0)
        rate_bytes = {12: 1, 13: 2, 14: 2}.get(header[2] & 15, 0)
        if _compute_crc8(header[: 5 + number_bytes + block_size_bytes + rate_bytes]) == 0:
            # The codes of the block size and the sample rate set chance matches apart from the true frames.
            yield Stamp(frame.start(), header[2], number)


def _compute_crc8(content: bytes) -> int:
    crc = 0
    for byte in content:
        crc = _shift_crc8(crc ^ byte)
    return crc


@cache
def _shift_crc8(crc: int) -> int:
    for _ in range(8):
        crc = crc << 1 ^ 0x107 if crc & 0x80 else crc << 1
    return crc
