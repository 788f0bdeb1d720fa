"""For each container format, how to recognise a recording, find its end and cut it where its times restart."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from mmap import mmap

from seehear.media.structure import sizes, stamps
from seehear.media.structure.breaks import Clock
from seehear.media.structure.stamps import TS_PACKET_BYTES, TS_STRIDES, TS_SYNC, Stamp

# A shorter leap stays on the timeline, as a hole in one recording.
_MAX_HOLE_SECONDS = 600
_MPEG_CLOCK = Clock(_MAX_HOLE_SECONDS, stamps.MPEG_PERIOD_SECONDS)
_MAX_TS_TABLES = 8
_FLV_HEADER_BYTES = 13

Cuts = Iterator[tuple[int, bytes]]
"""The offset of each further recording, with the header that it needs to be read alone."""


@dataclass(frozen=True)
class Format:
    """The structure of one container format.

    Attributes:
        header: Matches the first bytes of a recording.
        find_end: Gives the end that the header declares, if it declares one.
        read_stamps: Reads times or sequence numbers, for streams that declare no end.
        clock: How those advance. With a `max_step` of 1 they count packets.
        cut: Turns the offsets at which times restart into places to cut.
        is_cut: Tells whether a recording that declares no end stops in the middle.
        is_searchable: Whether `header` is rare enough to look for among other bytes.
    """

    header: re.Pattern[bytes]
    find_end: Callable[[mmap, int], int | None] = lambda *_: None
    read_stamps: Callable[[mmap, int, int, int], Iterator[Stamp]] | None = None
    clock: Clock = field(default_factory=Clock)
    cut: Callable[[mmap, int, list[int]], Cuts] = lambda _, __, offsets: ((offset, b"") for offset in offsets)
    is_cut: Callable[[mmap, int, int], bool] = lambda *_: False
    is_searchable: bool = True


def _compile(pattern: bytes) -> re.Pattern[bytes]:
    return re.compile(pattern, re.DOTALL)


def _cut_with_header(find_packets: Callable[[mmap, int], int]) -> Callable[[mmap, int, list[int]], Cuts]:
    def cut(data: mmap, start: int, offsets: list[int]) -> Cuts:
        header = data[start : find_packets(data, start)]
        return ((offset, header) for offset in offsets)

    return cut


def _find_mp4_fragments(data: mmap, start: int) -> int:
    return next((first for name, first, _ in sizes.walk_mp4_boxes(data, start) if name in (b"moof", b"sidx")), start)


def _cut_flv(data: mmap, start: int, offsets: list[int]) -> Cuts:
    """Give each recording the decoder settings that were last sent before it."""
    configurations: dict[int, bytes] = {}
    walked = start
    for offset in offsets:
        for tag, tag_end in stamps.walk_flv_tags(data, walked, offset):
            if stamps.is_flv_configuration(data, tag):
                configurations[data[tag]] = data[tag:tag_end]
        walked = offset
        yield offset, data[start : start + _FLV_HEADER_BYTES] + b"".join(configurations.values())


def _cut_ts(data: mmap, start: int, offsets: list[int]) -> Cuts:
    """Step back over the tables that name the next recording's streams."""
    stride = _find_ts_stride(data, start)
    for offset in offsets:
        cut = offset
        while cut - stride > max(start, offset - _MAX_TS_TABLES * stride) and _is_ts_table(data, cut - stride):
            cut -= stride
        yield cut, b""


def _is_ts_table(data: mmap, packet: int) -> bool:
    starts_payload = data[packet] == TS_SYNC and data[packet + 1] & 0x40
    return bool(starts_payload) and data.find(b"\0\0\x01", packet + 4, packet + TS_PACKET_BYTES) not in (
        packet + 4,
        packet + 5 + data[packet + 4],
    )


def _find_ts_stride(data: mmap, start: int) -> int:
    head = data[start : start + 8 * max(TS_STRIDES)]
    fitting = (stride for stride in TS_STRIDES for lead in range(stride) if set(head[lead::stride]) == {TS_SYNC})
    return next(fitting, TS_PACKET_BYTES)


def _is_ts_cut(data: mmap, start: int, end: int) -> bool:
    """Check that the file ends with a whole packet."""
    ends_whole = (
        data[end - length : end - length + 1] == data[end - length - stride : end - length - stride + 1] == b"G"
        for length, stride in zip((TS_PACKET_BYTES, TS_PACKET_BYTES, TS_STRIDES[2]), TS_STRIDES, strict=True)
    )
    return end - start > 2 * max(TS_STRIDES) and not any(ends_whole)


WAV = Format(_compile(rb"R(?:IFF|F64).{4}WAVE"), sizes.find_wav_end)
AVI = Format(_compile(rb"RIFF.{4}AVI LIST"), sizes.find_avi_end)
MP3 = Format(_compile(rb"\xff[\xe2-\xe7\xf2-\xf7\xfa-\xff][\0-\xef]"), sizes.find_mp3_end, is_searchable=False)
MP4 = Format(
    _compile(rb"\0\0\0[\x10-\xff]ftyp[ -~]{4}"),
    sizes.find_mp4_end,
    stamps.read_mp4_stamps,
    cut=_cut_with_header(_find_mp4_fragments),
    is_cut=sizes.is_mp4_cut,
)
MATROSKA = Format(
    _compile(rb"\x1a\x45\xdf\xa3.{1,48}?\x42\x82.{1,8}?(?:webm|matroska)"),
    sizes.find_matroska_end,
    stamps.read_matroska_stamps,
    cut=_cut_with_header(lambda data, start: data.find(sizes.MATROSKA_CLUSTER, start)),
    is_cut=sizes.is_matroska_cut,
)
OGG = Format(
    # The streams of one recording all begin before any goes on, and the first page of each is marked so.
    _compile(rb"OggS\0\x02"),
    read_stamps=stamps.read_ogg_stamps,
    clock=Clock(max_step=1),
    cut=lambda *_: iter(()),
    is_cut=sizes.is_ogg_cut,
)
_FORMATS = (
    MP4,
    MATROSKA,
    WAV,
    OGG,
    MP3,
    AVI,
    Format(_compile(rb"FORM.{4}AIF[FC]"), sizes.find_aiff_end),
    Format(_compile(rb"\.snd\0\0.{6}\0\0\0"), sizes.find_au_end),
    Format(_compile(rb"caff\0\x01\0\0desc"), sizes.find_caf_end),
    Format(_compile(re.escape(bytes.fromhex("726966662e91cf11a5d628db04c10000"))), sizes.find_w64_end),
    Format(_compile(re.escape(bytes.fromhex("3026b2758e66cf11a6d900aa0062ce6c"))), sizes.find_asf_end),
    Format(
        _compile(rb"fLaC[\0\x80]\0\0\x22"),
        read_stamps=stamps.read_flac_stamps,
        clock=Clock(max_step=1),
        cut=_cut_with_header(stamps.find_flac_frames),
    ),
    Format(
        _compile(rb"FLV\x01.\0\0\0\x09"),
        read_stamps=stamps.read_flv_stamps,
        clock=Clock(_MAX_HOLE_SECONDS),
        cut=_cut_flv,
        is_cut=sizes.is_flv_cut,
    ),
    Format(_compile(rb"\0\0\x01\xba"), read_stamps=stamps.read_ps_stamps, clock=_MPEG_CLOCK, is_searchable=False),
    Format(
        # A capture may begin in the middle of a packet.
        _compile(rb".{0,203}?(?:(?:G.{187}){4}|(?:G.{191}){4}|(?:G.{203}){4})G"),
        read_stamps=stamps.read_ts_stamps,
        clock=_MPEG_CLOCK,
        cut=_cut_ts,
        is_cut=_is_ts_cut,
        is_searchable=False,
    ),
    # Rarer formats, of which only the first bytes are known.
    *(
        Format(_compile(header))
        for header in (
            rb"nut/multimedia container\0",
            rb"DKIF\0\0 \0",
            rb"\.RMF\0\0\0\x12",
            rb"TTA1\x01\0[\x01-\x08]\0",
            rb"wvpk.{4}.\x04\0\0.{4}\0\0\0\0",
            rb"MAC .\x0f\0\0\x34\0\0\0",
            rb"#!AMR(?:-WB)?\n",
            rb"\x06\x0e\x2b\x34\x02\x05\x01\x01\x0d\x01\x02\x01\x01\x02",
        )
    ),
)


def identify_format(data: mmap, offset: int) -> Format | None:
    return next((candidate for candidate in _FORMATS if candidate.header.match(data, offset)), None)
