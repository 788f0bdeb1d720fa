"""Where a recording ends, by the sizes in its own headers.

Each `find_*_end` takes the file and the offset of the recording's header. It returns the offset of the recording's
end, which may lie past the file's, or None if the writer never filled the size in.
"""

import re
from collections.abc import Iterator
from mmap import mmap
from typing import Literal

MATROSKA_CLUSTER = b"\x1f\x43\xb6\x75"
FLV_TAG_HEADER_BYTES = 11

# What programs write for a size when they cannot seek back, as into a pipe.
_PLACEHOLDER_SIZES = (0, 0x7FFFFFFF, 0x7FFFF000, 0x80000000, 0xFFFFFFFF)
_CHUNK_NAME = re.compile(rb"[ -~\xa9]{4}")
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
_HEADER_BYTES = 1 << 20
_MAX_OGG_PAGE_BYTES = 65_307
_OGG_LAST_PAGE_FLAG = 4


def read_int(data: mmap, offset: int, size: int, order: Literal["big", "little"] = "big") -> int:
    return int.from_bytes(data[offset : offset + size], order)


def skip_id3(data: mmap, offset: int) -> int:
    """Return the offset after the ID3v2 tags that stand at `offset`."""
    while data[offset : offset + 3] == b"ID3":
        size = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(data[offset + 6 : offset + 10][::-1]))
        has_footer = read_int(data, offset + 5, 1) & 0x10
        offset += size + (20 if has_footer else 10)
    return offset


def find_wav_samples(data: mmap, start: int) -> int | None:
    """Return the offset of a WAV file's first sample."""
    offset = start + 12
    while _CHUNK_NAME.match(data, offset):
        if data[offset : offset + 4] == b"data":
            return offset + 8
        size = read_int(data, offset + 4, 4, "little")
        offset += 8 + size + size % 2
    return None


def find_wav_end(data: mmap, start: int) -> int | None:
    if (samples := find_wav_samples(data, start)) is None:
        return None
    is_rf64 = data[start : start + 4] != b"RIFF"
    size = read_int(data, start + 28, 8, "little") if is_rf64 else read_int(data, samples - 4, 4, "little")
    if size in _PLACEHOLDER_SIZES:
        return None
    end = samples + size
    # Tags may follow the samples. The size of the whole is wrong too often to say where they end.
    while (name := _CHUNK_NAME.match(data, end + (end - start) % 2)) and name[0] not in (b"RIFF", b"RF64"):
        following = name.end() + 4 + read_int(data, name.end(), 4, "little")
        if following > len(data):
            break
        end = following
    return end


def find_avi_end(data: mmap, start: int) -> int | None:
    offset = start
    # Beyond 1 GB, an AVI goes on in further chunks.
    while offset == start or (data[offset : offset + 4], data[offset + 8 : offset + 12]) == (b"RIFF", b"AVIX"):
        if (size := read_int(data, offset + 4, 4, "little")) in _PLACEHOLDER_SIZES:
            return None
        offset += 8 + size
    return offset


def find_aiff_end(data: mmap, start: int) -> int | None:
    size = read_int(data, start + 4, 4)
    return None if size in _PLACEHOLDER_SIZES else start + 8 + size


def find_au_end(data: mmap, start: int) -> int | None:
    size = read_int(data, start + 8, 4)
    return None if size in _PLACEHOLDER_SIZES else start + read_int(data, start + 4, 4) + size


def find_w64_end(data: mmap, start: int) -> int | None:
    size = read_int(data, start + 16, 8, "little")
    return start + size if 0 < size < 1 << 62 else None


def find_caf_end(data: mmap, start: int) -> int | None:
    offset = start + 8
    while (name := _CHUNK_NAME.match(data, offset)) and name[0] != b"caff":
        if (size := read_int(data, offset + 4, 8)) >= 1 << 63:
            return None
        if name[0] != b"data" and offset + 12 + size > len(data):
            break
        offset += 12 + size
    return offset


def find_asf_end(data: mmap, start: int) -> int | None:
    properties = data.find(_ASF_FILE_PROPERTIES, start, start + _HEADER_BYTES)
    is_broadcast = read_int(data, properties + 88, 1) & 1
    size = read_int(data, properties + 40, 8, "little")
    return start + size if properties >= 0 and size and not is_broadcast else None


def find_mp3_end(data: mmap, start: int) -> int | None:
    """Read the count of bytes from the Xing header, which encoders put in the first frame."""
    xing = re.search(rb"(?:Xing|Info)\0\0\0(.)", data[start : start + 48], re.DOTALL)
    if not xing or not xing[1][0] & 2:
        return None
    has_frame_count = xing[1][0] & 1
    size = read_int(data, start + xing.end() + 4 * has_frame_count, 4)
    return start + size if size else None


def walk_mp4_boxes(data: mmap, start: int) -> Iterator[tuple[bytes, int, int]]:
    """Yield the name, start and end of each top-level box, up to the next recording."""
    offset = start
    while (name := _CHUNK_NAME.match(data, offset + 4)) and (offset == start or name[0] != b"ftyp"):
        size = read_int(data, offset, 4)
        size = read_int(data, offset + 8, 8) if size == 1 else size or len(data) - offset
        if size < 8:
            return
        yield name[0], offset, offset + size
        offset += size


def find_mp4_end(data: mmap, start: int) -> int | None:
    end = None
    for name, _, box_end in walk_mp4_boxes(data, start):
        if name == b"moof":
            return None
        # Bytes that only look like a box are no sign of a cut.
        if box_end <= len(data) or name in (b"mdat", b"moov"):
            end = box_end
    return end


def read_ebml_size(data: mmap, offset: int) -> tuple[int | None, int]:
    """Return a Matroska element's size, or None if it is unknown, and the offset of the element's content."""
    length = 9 - read_int(data, offset, 1).bit_length()
    unknown = (1 << 7 * length) - 1
    size = read_int(data, offset, length) & unknown
    return None if size == unknown else size, offset + length


def find_matroska_end(data: mmap, start: int) -> int | None:
    if (segment := data.find(_MATROSKA_SEGMENT, start, start + 1024)) < 0:
        return None
    size, content = read_ebml_size(data, segment + 4)
    return content + size if size else None


# A stream that declares no size may still show that it stops in the middle of something.


def is_matroska_cut(data: mmap, start: int, end: int) -> bool:
    offset = data.rfind(MATROSKA_CLUSTER, start, end)
    while 0 <= offset < end:
        name_bytes = 9 - data[offset].bit_length()
        if name_bytes > 4:
            return False
        size, content = read_ebml_size(data, offset + name_bytes)
        # Chrome hands over the first byte of a block before it has the block.
        if content > end:
            return False
        offset = content + (size or 0)
    return offset > end


def is_mp4_cut(data: mmap, start: int, end: int) -> bool:
    return any(
        name in (b"moof", b"mdat") and first < end < last + (name == b"moof")
        for name, first, last in walk_mp4_boxes(data, start)
    )


def is_flv_cut(data: mmap, start: int, end: int) -> bool:
    """Check that the size which closes the file leads back to a tag of that size."""
    size = read_int(data, end - 4, 4)
    tag = end - 4 - size
    return tag < start or read_int(data, tag + 1, 3) + FLV_TAG_HEADER_BYTES != size


def is_ogg_cut(data: mmap, start: int, end: int) -> bool:
    """Check that the last page is whole and is marked as the last."""
    page = data.rfind(b"OggS\0", max(start, end - 2 * _MAX_OGG_PAGE_BYTES), end)
    segments = read_int(data, page + 26, 1)
    page_end = page + 27 + segments + sum(data[page + 27 : page + 27 + segments])
    return page < 0 or page_end > end or not read_int(data, page + 5, 1) & _OGG_LAST_PAGE_FLAG
