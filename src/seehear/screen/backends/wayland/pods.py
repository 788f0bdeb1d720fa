"""PipeWire's parameters, in the binary form (SPA POD) that its headers build with inline C alone."""

import struct
from dataclasses import dataclass

FORMAT_PARAMETER = 4
META_HEADER = 1
META_CROP = 2
META_TRANSFORM = 8
DATA_MEMFD = 2

# Types of values, and kinds of choice.
_ID = 3
_INT = 4
_RECTANGLE = 10
_FRACTION = 11
_OBJECT = 15
_CHOICE = 19
_RANGE = 1
_ENUM = 3
_FLAGS = 4

# An object's type, and the parameter that it serves as.
_FORMAT_OFFER = (0x40003, 3)
_BUFFERS = (0x40004, 5)
_META = (0x40005, 6)

# The keys and values of a format.
_MEDIA_TYPE = 1
_MEDIA_SUBTYPE = 2
_VIDEO = 2
_RAW = 1
_PIXEL_FORMAT = 0x20001
_SIZE = 0x20003
_RATE = 0x20004
_MAX_RATE = 0x20005
_RGBX = 7
_BGRX = 8
_RGBA = 11
_BGRA = 12

# The keys of the requests for buffers and metadata.
_BUFFER_COUNT = 1
_DATA_TYPE = 6
_META_TYPE = 1
_META_SIZE = 2
_META_BYTES = {META_HEADER: 32, META_CROP: 16, META_TRANSFORM: 4}
_MAX_SIDE = 16384


@dataclass(frozen=True)
class VideoFormat:
    """The layout of a stream's frames, at four bytes a pixel."""

    width: int
    height: int
    is_rgb: bool
    """Whether red comes first, and not blue."""


def build_format_offer(max_fps: int) -> bytes:
    """Offer to take raw frames of any size. Naming no modifier keeps them in ordinary memory, off the GPU."""
    return _build_object(
        _FORMAT_OFFER,
        {
            _MEDIA_TYPE: _build_value(_ID, _VIDEO),
            _MEDIA_SUBTYPE: _build_value(_ID, _RAW),
            _PIXEL_FORMAT: _build_choice(_ENUM, _ID, (_BGRX,), (_BGRX,), (_BGRA,), (_RGBX,), (_RGBA,)),
            _SIZE: _build_choice(_RANGE, _RECTANGLE, (1920, 1080), (1, 1), (_MAX_SIDE, _MAX_SIDE)),
            _RATE: _build_choice(_RANGE, _FRACTION, (0, 1), (0, 1), (1000, 1)),
            _MAX_RATE: _build_choice(_RANGE, _FRACTION, (max_fps, 1), (0, 1), (max_fps, 1)),
        },
    )


def build_buffer_requests() -> list[bytes]:
    """Ask for buffers in shared memory, enough to hold one back, and for the metadata that places their pixels."""
    buffers = {
        _BUFFER_COUNT: _build_choice(_RANGE, _INT, (3,), (3,), (32,)),
        _DATA_TYPE: _build_choice(_FLAGS, _INT, (1 << DATA_MEMFD,)),
    }
    metadata = [
        {_META_TYPE: _build_value(_ID, kind), _META_SIZE: _build_value(_INT, size)}
        for kind, size in _META_BYTES.items()
    ]
    return [_build_object(_BUFFERS, buffers), *(_build_object(_META, properties) for properties in metadata)]


def parse_video_format(body: bytes) -> VideoFormat:
    """Read the format that both ends agreed on from the body of its object."""
    values = {}
    offset = 8
    while offset < len(body):
        key, _flags, size, kind = struct.unpack_from("4I", body, offset)
        value = body[offset + 16 : offset + 16 + size]
        # A settled choice is still a choice, whose first value follows a header.
        values[key] = value[16:] if kind == _CHOICE else value
        offset += 16 + size + -size % 8
    width, height = struct.unpack_from("2I", values[_SIZE])
    (pixel_format,) = struct.unpack_from("I", values[_PIXEL_FORMAT])
    return VideoFormat(width, height, is_rgb=pixel_format in (_RGBX, _RGBA))


def _build_pod(kind: int, body: bytes) -> bytes:
    return _pack(len(body), kind) + body + bytes(-len(body) % 8)


def _build_value(kind: int, number: int) -> bytes:
    return _build_pod(kind, _pack(number))


def _build_choice(choice: int, kind: int, *values: tuple[int, ...]) -> bytes:
    """Build a choice among `values`, of which the first is the preferred one."""
    packed = [_pack(*value) for value in values]
    return _build_pod(_CHOICE, _pack(choice, 0, len(packed[0]), kind) + b"".join(packed))


def _build_object(identity: tuple[int, int], properties: dict[int, bytes]) -> bytes:
    return _build_pod(_OBJECT, _pack(*identity) + b"".join(_pack(key, 0) + pod for key, pod in properties.items()))


def _pack(*numbers: int) -> bytes:
    return struct.pack(f"{len(numbers)}I", *numbers)
