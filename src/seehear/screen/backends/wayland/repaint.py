"""Making a wlroots compositor repaint, by showing one transparent pixel on each monitor for an instant.

Its portal sends a frame only when something has been painted since the last frame of any share, and then to one share
alone. Without a repaint, a still screen would never give a second share its first frame.
"""

import os
import socket
import struct
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from seehear.diagnostics import tolerate

_DISPLAY = 1
_TIMEOUT_SECONDS = 2
_LAYER_SHELL = "zwlr_layer_shell_v1"
_OVERLAY_LAYER = 3
_ARGB8888 = 0

# The numbers of the requests, by interface.
_DISPLAY_SYNC = 0
_DISPLAY_GET_REGISTRY = 1
_REGISTRY_BIND = 0
_SHM_CREATE_POOL = 0
_POOL_CREATE_BUFFER = 0
_COMPOSITOR_CREATE_SURFACE = 0
_SURFACE_ATTACH = 1
_SURFACE_DAMAGE = 2
_SURFACE_COMMIT = 6
_SHELL_GET_LAYER_SURFACE = 0
_LAYER_SET_SIZE = 0
_LAYER_ACK_CONFIGURE = 6
# The registry's `global` and a layer surface's `configure`.
_FIRST_EVENT = 0


def request_repaint() -> None:
    """Have every monitor repainted. It does nothing on a compositor without layer surfaces, such as GNOME's."""
    address = Path(os.environ.get("XDG_RUNTIME_DIR", ""), os.environ.get("WAYLAND_DISPLAY") or "wayland-0")
    if sys.platform != "win32":
        with tolerate(OSError, struct.error), socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(_TIMEOUT_SECONDS)
            connection.connect(str(address))
            _show_pixels(_WaylandClient(connection))


class _WaylandClient:
    """Just enough of the wire protocol. All that it made is destroyed when its connection closes."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._last_id = _DISPLAY

    def new_id(self) -> int:
        self._last_id += 1
        return self._last_id

    def send(self, target: int, request: int, *arguments: int | str, descriptor: int | None = None) -> None:
        body = b"".join(map(_encode, arguments))
        message = struct.pack("II", target, (8 + len(body)) << 16 | request) + body
        if descriptor is None:
            self._connection.sendall(message)
        elif sys.platform != "win32":
            socket.send_fds(self._connection, [message], [descriptor])

    def create(self, target: int, request: int, *arguments: int | str, descriptor: int | None = None) -> int:
        """Send a request whose first argument is a new object, and return that."""
        self.send(target, request, created := self.new_id(), *arguments, descriptor=descriptor)
        return created

    def roundtrip(self) -> Iterator[tuple[int, bytes]]:
        """Yield the sender and body of each first-numbered event, until all that was sent has been handled."""
        callback = self.create(_DISPLAY, _DISPLAY_SYNC)
        while True:
            sender, size_and_event = struct.unpack("II", self._receive(8))
            body = self._receive((size_and_event >> 16) - 8)
            if sender == callback:
                return
            if size_and_event & 0xFFFF == _FIRST_EVENT:
                yield sender, body

    def _receive(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (more := self._connection.recv(size - len(data))):
                raise ConnectionResetError("the compositor hung up")
            data += more
        return data


def _show_pixels(client: _WaylandClient) -> None:
    registry = client.create(_DISPLAY, _DISPLAY_GET_REGISTRY)
    offered: dict[str, list[int]] = {}
    for sender, body in client.roundtrip():
        if sender == registry:
            name, length = struct.unpack_from("II", body)
            offered.setdefault(body[8 : 7 + length].decode(), []).append(name)
    if _LAYER_SHELL not in offered:
        return

    def bind(interface: str, index: int = 0) -> int:
        client.send(registry, _REGISTRY_BIND, offered[interface][index], interface, 1, bound := client.new_id())
        return bound

    with tempfile.TemporaryFile() as memory:
        memory.truncate(4)
        pool = client.create(bind("wl_shm"), _SHM_CREATE_POOL, 4, descriptor=memory.fileno())
    pixel = client.create(pool, _POOL_CREATE_BUFFER, 0, 1, 1, 4, _ARGB8888)
    compositor = bind("wl_compositor")
    shell = bind(_LAYER_SHELL)
    surfaces = {}
    for index in range(len(offered.get("wl_output", []))):
        output = bind("wl_output", index)
        surface = client.create(compositor, _COMPOSITOR_CREATE_SURFACE)
        layer = client.create(shell, _SHELL_GET_LAYER_SURFACE, surface, output, _OVERLAY_LAYER, "seehear")
        client.send(layer, _LAYER_SET_SIZE, 1, 1)
        client.send(surface, _SURFACE_COMMIT)
        surfaces[layer] = surface
    for sender, body in list(client.roundtrip()):
        if surface := surfaces.get(sender, 0):
            client.send(sender, _LAYER_ACK_CONFIGURE, struct.unpack_from("I", body)[0])
            client.send(surface, _SURFACE_ATTACH, pixel, 0, 0)
            client.send(surface, _SURFACE_DAMAGE, 0, 0, 1, 1)
            client.send(surface, _SURFACE_COMMIT)
    list(client.roundtrip())


def _encode(argument: int | str) -> bytes:
    if isinstance(argument, int):
        return struct.pack("I", argument)
    text = argument.encode() + b"\0"
    return struct.pack("I", len(text)) + text + bytes(-len(text) % 4)
