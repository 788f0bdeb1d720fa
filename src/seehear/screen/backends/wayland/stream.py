"""Receiving one PipeWire video stream."""

import logging
import mmap
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import byref

import numpy as np
from numpy.typing import NDArray

from seehear.errors import ErrorCode, SeehearError
from seehear.screen.backends.wayland import libpipewire as pw
from seehear.screen.backends.wayland import pods
from seehear.screen.backends.wayland.repaint import request_repaint

_PROPERTIES = b"media.type=Video media.category=Capture media.role=Screen"
_FIRST_FRAME_SECONDS = 15
_REPAINT_SECONDS = 0.1
_FLIPPED = 4

_log = logging.getLogger(__name__)


class VideoStream:
    """The latest frame of a stream.

    A compositor sends a frame only when the picture changes. The latest one's buffer is held back and is copied only
    when it is asked for, so a screen costs next to nothing between two grabs, however much it moves.
    """

    def __init__(self, remote: int, node: int, max_fps: int) -> None:
        """Connect to `node` through the descriptor `remote`, which the stream then owns."""
        self.frame_count = 0
        self.has_ended = False
        self._library = library = pw.load_libpipewire()
        self._format: pods.VideoFormat | None = None
        self._held: int | None = None
        self._mappings: dict[int, mmap.mmap] = {}
        self._has_news = threading.Event()
        # The library keeps pointers into these two.
        self._hook = pw.SpaHook()
        self._events = pw.StreamEvents(
            state_changed=pw.StateChanged(self._on_state),
            param_changed=pw.ParamChanged(self._on_parameter),
            remove_buffer=pw.RemoveBuffer(self._on_buffer_removed),
            process=pw.Process(self._on_frames),
        )
        with ExitStack() as cleanup:
            self._loop = _require(library.pw_thread_loop_new(b"seehear", None))
            cleanup.callback(library.pw_thread_loop_destroy, self._loop)
            context = _require(library.pw_context_new(library.pw_thread_loop_get_loop(self._loop), None, 0))
            cleanup.callback(library.pw_context_destroy, context)
            core = _require(library.pw_context_connect_fd(context, remote, None, 0))
            properties = library.pw_properties_new_string(_PROPERTIES)
            self._stream = _require(library.pw_stream_new(core, b"seehear", properties))
            cleanup.callback(library.pw_stream_destroy, self._stream)
            library.pw_stream_add_listener(self._stream, self._hook, byref(self._events), None)
            # A stream that may reconnect is handed to any other video source when its own goes, such as a camera.
            flags = pw.FLAG_AUTOCONNECT | pw.FLAG_DONT_RECONNECT
            offer = pw.pod_array([pods.build_format_offer(max_fps)])
            _require(library.pw_stream_connect(self._stream, pw.DIRECTION_INPUT, node, flags, offer, len(offer)) >= 0)
            _require(library.pw_thread_loop_start(self._loop) >= 0)
            cleanup.callback(library.pw_thread_loop_stop, self._loop)
            self._await_first_frame()
            self._cleanup = cleanup.pop_all()

    def close(self) -> None:
        self._cleanup.close()

    @contextmanager
    def latest_frame(self) -> Iterator[NDArray[np.uint8] | None]:
        """Lend the latest frame as upright BGRA rows, valid within the block. It is None while the size changes."""
        self._library.pw_thread_loop_lock(self._loop)
        try:
            yield self._view(self._held, self._format) if self._held and self._format else None
        finally:
            self._library.pw_thread_loop_unlock(self._loop)

    def _await_first_frame(self) -> None:
        deadline = time.monotonic() + _FIRST_FRAME_SECONDS
        while not self._has_news.wait(_REPAINT_SECONDS) and time.monotonic() < deadline:
            request_repaint()
        _require(self.frame_count)

    def _view(self, address: int, video: pods.VideoFormat) -> NDArray[np.uint8]:
        buffer = pw.unwrap_buffer(address)
        data = buffer.datas[0]
        chunk = data.chunk[0]
        if address not in self._mappings:
            # Mapped here, since whether the library would map it readable differs between its versions.
            self._mappings[address] = mmap.mmap(data.fd, data.mapoffset + data.maxsize, access=mmap.ACCESS_READ)
        pixels: NDArray[np.uint8] = np.ndarray(
            (video.height, video.width, 4),
            np.uint8,
            self._mappings[address],
            offset=data.mapoffset + chunk.offset,
            strides=(chunk.stride or video.width * 4, 4, 1),
        )
        # GNOME sends a window in a corner of a frame as large as the monitor.
        x, y, width, height = pw.read_meta(buffer, pods.META_CROP, 4)
        if width > 0 and height > 0:
            pixels = pixels[y : y + height, x : x + width]
        (transform,) = pw.read_meta(buffer, pods.META_TRANSFORM, 1)
        pixels = np.rot90(pixels, -(transform % _FLIPPED))
        if transform >= _FLIPPED:
            pixels = pixels[:, ::-1]
        return pixels[..., [2, 1, 0, 3]] if video.is_rgb else pixels

    def _on_state(self, _: object, old: int, new: int, error: bytes | None) -> None:
        _log.debug("PipeWire stream went from state %d to %d: %r", old, new, error)
        if new in (pw.STATE_ERROR, pw.STATE_UNCONNECTED):
            self.has_ended = True
            self._has_news.set()

    def _on_parameter(self, _: object, kind: int, address: int | None) -> None:
        if kind == pods.FORMAT_PARAMETER and address:
            self._release_held()
            self._format = pods.parse_video_format(pw.read_pod_body(address))
            requests = pw.pod_array(pods.build_buffer_requests())
            self._library.pw_stream_update_params(self._stream, requests, len(requests))

    def _on_buffer_removed(self, _: object, address: int) -> None:
        self._mappings.pop(address, None)
        if self._held == address:
            self._held = None

    def _on_frames(self, _: object) -> None:
        while address := self._library.pw_stream_dequeue_buffer(self._stream):
            if _holds_picture(pw.unwrap_buffer(address)):
                self._release_held()
                self._held = address
                self.frame_count += 1
                self._has_news.set()
            else:
                self._library.pw_stream_queue_buffer(self._stream, address)

    def _release_held(self) -> None:
        if self._held:
            self._library.pw_stream_queue_buffer(self._stream, self._held)
            self._held = None


def _holds_picture(buffer: pw.SpaBuffer) -> bool:
    """Tell a frame from a buffer that is marked as damaged, or that only moves the pointer."""
    if not buffer.n_datas or buffer.datas[0].type != pods.DATA_MEMFD:
        return False
    chunk = buffer.datas[0].chunk[0]
    (header_flags,) = pw.read_meta(buffer, pods.META_HEADER, 1)
    return bool(chunk.size) and not chunk.flags & pw.CHUNK_CORRUPTED and not header_flags & pw.HEADER_CORRUPTED


def _require(outcome: int | None) -> int:
    if not outcome:
        raise SeehearError(
            ErrorCode.NO_PIPEWIRE,
            "The screen was shared, but PipeWire delivers no picture of it. Wake the monitor, or run "
            "`systemctl --user restart pipewire wireplumber xdg-desktop-portal`.",
        )
    return outcome
