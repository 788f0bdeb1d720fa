"""The part of libpipewire's C interface that receives video, through ctypes."""

import ctypes
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_int, c_int32, c_int64, c_size_t, c_uint32, c_void_p
from functools import cache

from seehear.errors import ErrorCode, SeehearError

DIRECTION_INPUT = 0
STATE_ERROR = -1
STATE_UNCONNECTED = 0
FLAG_AUTOCONNECT = 1
FLAG_DONT_RECONNECT = 1 << 7
CHUNK_CORRUPTED = 1
HEADER_CORRUPTED = 2


class SpaChunk(Structure):
    _fields_ = (("offset", c_uint32), ("size", c_uint32), ("stride", c_int32), ("flags", c_int32))


class SpaData(Structure):
    _fields_ = (
        ("type", c_uint32),
        ("flags", c_uint32),
        ("fd", c_int64),
        ("mapoffset", c_uint32),
        ("maxsize", c_uint32),
        ("data", c_void_p),
        ("chunk", POINTER(SpaChunk)),
    )


class SpaMeta(Structure):
    _fields_ = (("type", c_uint32), ("size", c_uint32), ("data", POINTER(c_int32)))


class SpaBuffer(Structure):
    _fields_ = (("n_metas", c_uint32), ("n_datas", c_uint32), ("metas", POINTER(SpaMeta)), ("datas", POINTER(SpaData)))


SpaHook = c_void_p * 6
StateChanged = CFUNCTYPE(None, c_void_p, c_int, c_int, c_char_p)
ParamChanged = CFUNCTYPE(None, c_void_p, c_uint32, c_void_p)
RemoveBuffer = CFUNCTYPE(None, c_void_p, c_void_p)
Process = CFUNCTYPE(None, c_void_p)


class StreamEvents(Structure):
    """Version 0 of `pw_stream_events`, which every later library accepts."""

    _fields_ = (
        ("version", c_uint32),
        ("destroy", c_void_p),
        ("state_changed", StateChanged),
        ("control_info", c_void_p),
        ("io_changed", c_void_p),
        ("param_changed", ParamChanged),
        ("add_buffer", c_void_p),
        ("remove_buffer", RemoveBuffer),
        ("process", Process),
        ("drained", c_void_p),
    )


# Each function's result, then its arguments.
_PROTOTYPES = {
    "pw_init": (None, c_void_p, c_void_p),
    "pw_properties_new_string": (c_void_p, c_char_p),
    "pw_thread_loop_new": (c_void_p, c_char_p, c_void_p),
    "pw_thread_loop_get_loop": (c_void_p, c_void_p),
    "pw_thread_loop_start": (c_int, c_void_p),
    "pw_thread_loop_lock": (None, c_void_p),
    "pw_thread_loop_unlock": (None, c_void_p),
    "pw_thread_loop_stop": (None, c_void_p),
    "pw_thread_loop_destroy": (None, c_void_p),
    "pw_context_new": (c_void_p, c_void_p, c_void_p, c_size_t),
    "pw_context_connect_fd": (c_void_p, c_void_p, c_int, c_void_p, c_size_t),
    "pw_context_destroy": (None, c_void_p),
    "pw_stream_new": (c_void_p, c_void_p, c_char_p, c_void_p),
    "pw_stream_add_listener": (None, c_void_p, c_void_p, c_void_p, c_void_p),
    "pw_stream_connect": (c_int, c_void_p, c_int, c_uint32, c_int, c_void_p, c_uint32),
    "pw_stream_update_params": (c_int, c_void_p, c_void_p, c_uint32),
    "pw_stream_dequeue_buffer": (c_void_p, c_void_p),
    "pw_stream_queue_buffer": (c_int, c_void_p, c_void_p),
    "pw_stream_destroy": (None, c_void_p),
}


@cache
def load_libpipewire() -> ctypes.CDLL:
    """Load and initialise the system's library."""
    try:
        library = ctypes.CDLL("libpipewire-0.3.so.0")
    except OSError as error:
        raise SeehearError(
            ErrorCode.NO_PIPEWIRE,
            "Capturing a Wayland screen needs PipeWire. Install the package pipewire and log in again.",
        ) from error
    for name, (result, *arguments) in _PROTOTYPES.items():
        function = getattr(library, name)
        function.restype = result
        function.argtypes = arguments
    library.pw_init(None, None)
    return library


def unwrap_buffer(address: int) -> SpaBuffer:
    """Return the `spa_buffer` of the `pw_buffer` at `address`, whose first field points to it."""
    buffer: SpaBuffer = ctypes.cast(address, POINTER(POINTER(SpaBuffer)))[0][0]
    return buffer


def read_meta(buffer: SpaBuffer, kind: int, count: int) -> list[int]:
    """Return the first `count` 32-bit words of a buffer's metadata of one kind, or zeros if it has none."""
    for meta in buffer.metas[: buffer.n_metas]:
        if meta.type == kind and meta.size >= 4 * count:
            return list(meta.data[:count])
    return [0] * count


def read_pod_body(address: int) -> bytes:
    return ctypes.string_at(address + 8, c_uint32.from_address(address).value)


def pod_array(pods: list[bytes]) -> "ctypes.Array[c_char_p]":
    return (c_char_p * len(pods))(*pods)
