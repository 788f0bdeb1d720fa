"""Splitting a file into the recordings that it holds, and noting what is lost."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Literal

from seehear.media.structure.breaks import Clock, find_restarts, find_skips, looks_continuous
from seehear.media.structure.formats import AVI, MATROSKA, MP3, OGG, WAV, Format, identify_format
from seehear.media.structure.sizes import MATROSKA_CLUSTER, find_wav_samples, read_int, skip_id3
from seehear.media.structure.stamps import Stamp

MAX_PARTS = 2000

# A smaller stream is read whole, which costs no more than sampling it.
_SMALL_BYTES = 512 * 1024
# A larger file that gives no sign of a join is not searched for one.
_MAX_BLIND_SEARCH_BYTES = 256 * 1024 * 1024
_STEP_BYTES = 64 * 1024 * 1024
_MAX_HEADER_BYTES = 256
# Cameras and taggers put data of their own after a recording.
_TRAILER_BYTES = 1024
_TRAILER_SHARE = 0.02
_PADDING = re.compile(rb"\0*")
_TAG_BYTES = 128


@dataclass(frozen=True)
class FilePart:
    """The bytes of one recording. `header`, if any, stands before them in place of one that is absent or wrong."""

    start: int
    end: int
    header: bytes = b""
    declares_length: bool = True
    """False if the length in its header is that of something else, such as all the parts together."""
    is_cut: bool = False
    """Whether it holds fewer bytes than its header declares."""


@dataclass(frozen=True)
class Flaw:
    """Bytes from `offset` on that are missing at a recording's end or in its middle, or that belong to none."""

    kind: Literal["cut", "hole", "unread"]
    offset: int
    size: int | None = None


@dataclass(frozen=True)
class FileLayout:
    parts: tuple[FilePart, ...]
    flaws: tuple[Flaw, ...] = ()

    @property
    def is_plain(self) -> bool:
        """Whether FFmpeg can read the file as it stands."""
        return len(self.parts) == 1 and not self.parts[0].header


def find_layout(path: Path, on_offset: Callable[[int], object] = lambda _: None) -> FileLayout:
    """Return the recordings in a file. Of a sound one, only the headers and some dozens of packets are read.

    `on_offset` hears how far the reading is, when a long file has to be read whole.
    """
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:
        return _Splitter(data, on_offset).split()


class _Splitter:
    def __init__(self, data: mmap, on_offset: Callable[[int], object]) -> None:
        self._data = data
        self._on_offset = on_offset
        self._parts: list[FilePart] = []
        self._flaws: list[Flaw] = []

    def split(self) -> FileLayout:
        size = len(self._data)
        offset = 0
        while offset < size and len(self._parts) < MAX_PARTS:
            offset = self._add_recording(offset)
        if (reached := self._parts[:MAX_PARTS][-1].end) < size:
            self._flaws.append(Flaw("unread", reached, size - reached))
        return FileLayout(tuple(self._parts[:MAX_PARTS]), tuple(self._flaws))

    def _add_recording(self, offset: int) -> int:
        """Add the parts of the recording that begins at `offset`, and return its end."""
        data = self._data
        size = len(data)
        start = skip_id3(data, offset)
        if (form := identify_format(data, start)) is None:
            self._parts.append(FilePart(offset, size))
            return size
        if (declared := form.find_end(data, start)) is None:
            return self._add_stream(form, offset, start)
        if declared <= size and (end := self._find_following(form, declared)) is not None:
            # FFmpeg counts a long tag after an MP3 as audio.
            self._parts.append(
                FilePart(offset, end, declares_length=form is not MP3 or end - declared < _TRAILER_BYTES)
            )
            return end
        end = self._search_header(form, start)
        if declared > end:
            self._flaws.append(Flaw("cut", end, declared - end))
            self._parts.append(FilePart(offset, end, is_cut=True))
        else:
            self._add_understated(form, FilePart(offset, end), start, declared)
        return end

    def _find_following(self, form: Format, declared: int) -> int | None:
        """Return the offset of the next recording, or of the file's end, if only tags and padding lie before it."""
        data = self._data
        offset = declared
        for _ in range(4):
            if identify_format(data, skip_id3(data, offset)) and (form is not WAV or data[offset] != 0xFF):
                return offset
            padding = _PADDING.match(data, skip_id3(data, offset))
            assert padding
            if data[offset : offset + 8] == b"APETAGEX":
                offset += 32 + read_int(data, offset + 12, 4, "little")
            elif data[offset : offset + 3] == b"TAG":
                offset += _TAG_BYTES
            elif padding.end() >= len(data):
                return len(data)
            elif data[offset] == 0:
                # RIFF pads a chunk of odd size.
                offset += 1
        return None

    def _search_header(self, form: Format, start: int, limit: int | None = None) -> int:
        """Return the offset of the next header of this format, or else `limit`, by default the file's end."""
        data = self._data
        size = limit or len(data)
        offset = start + 1
        while form is OGG and (page := data.find(b"OggS", offset)) >= 0 and form.header.match(data, page):
            offset = page + 1
        for first in range(offset, size, _STEP_BYTES) if form.is_searchable else ():
            if first > offset:
                self._on_offset(first)
            if header := form.header.search(data, first, min(first + _STEP_BYTES, size) + _MAX_HEADER_BYTES):
                return header.start()
        return size

    def _add_understated(self, form: Format, part: FilePart, start: int, declared: int) -> None:
        """Add a recording that is followed by bytes which its header does not count."""
        data = self._data
        excess = part.end - declared
        is_trailer = excess < _TRAILER_BYTES
        if form is WAV and not is_trailer and (samples := find_wav_samples(data, start)):
            self._parts.append(FilePart(samples, part.end, _unsize_wav(data[start:samples])))
        elif form is MATROSKA and data.find(MATROSKA_CLUSTER, declared, part.end) >= 0:
            self._add_restarts(form, FilePart(part.start, part.end, declares_length=False), start)
        else:
            # FFmpeg may work the length out from the size of the whole file.
            self._parts.append(replace(part, declares_length=is_trailer))
            # FFmpeg looks for MP3 frames up to the end of the file.
            if form is not MP3 and not is_trailer and excess > _TRAILER_SHARE * (part.end - start):
                self._flaws.append(Flaw("unread", declared, excess))

    def _add_stream(self, form: Format, offset: int, start: int) -> int:
        """Add a recording that declares no end."""
        data = self._data
        size = len(data)
        if form.read_stamps is None:
            end = self._search_header(form, start) if size - start < _MAX_BLIND_SEARCH_BYTES else size
            # An AVI that was never finished has a made-up count of frames too.
            self._parts.append(FilePart(offset, end, declares_length=form is not AVI))
        elif size - start > _SMALL_BYTES and self._looks_continuous(form, start):
            end = size
            self._parts.append(FilePart(offset, end))
        else:
            end = self._search_header(form, start)
            self._add_restarts(form, FilePart(offset, end), start)
        if form.is_cut(data, start, end):
            self._flaws.append(Flaw("cut", end))
        return end

    def _looks_continuous(self, form: Format, start: int) -> bool:
        read = form.read_stamps
        assert read
        # A first recording of a few packets may slip between the samples.
        if self._search_header(form, start, start + _SMALL_BYTES) < start + _SMALL_BYTES:
            return False
        return looks_continuous(lambda *edges: read(self._data, start, *edges), start, len(self._data), form.clock)

    def _add_restarts(self, form: Format, whole: FilePart, start: int) -> None:
        stamps = list(self._read_all_stamps(form, start, whole.end))
        is_counted = form.clock.max_step == 1
        if is_counted:
            self._flaws += [Flaw("hole", offset) for offset in find_skips(stamps)]
        restarts = find_restarts(stamps, Clock() if is_counted else form.clock)
        cuts = [(whole.start, b""), *form.cut(self._data, start, restarts)]
        ends = [*(offset for offset, _ in cuts[1:]), whole.end]
        self._parts += [
            FilePart(offset, end, header, whole.declares_length and len(cuts) == 1)
            for (offset, header), end in zip(cuts, ends, strict=True)
            if end > offset
        ]

    def _read_all_stamps(self, form: Format, start: int, end: int) -> Iterator[Stamp]:
        assert form.read_stamps
        reported = start
        for stamp in form.read_stamps(self._data, start, start, end):
            if stamp.offset > reported + _STEP_BYTES:
                reported = stamp.offset
                self._on_offset(reported)
            yield stamp


def _unsize_wav(header: bytes) -> bytes:
    """Return a WAV header whose samples run to the end of the file, as in one that was written into a pipe."""
    unknown = b"\xff" * 4
    # The count of samples in a "fact" or "ds64" chunk is as stale as the sizes.
    chunks = header[8:-4].replace(b"fact", b"JUNK").replace(b"ds64", b"JUNK")
    return b"RIFF" + unknown + chunks + unknown
