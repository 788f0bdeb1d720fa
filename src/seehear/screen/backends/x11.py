"""Linux and the BSDs under X11."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from seehear.errors import ErrorCode, SeehearError
from seehear.geometry import Rect
from seehear.screen.backends.grabber import Grabber
from seehear.screen.desktop import Screenshot, Window

if TYPE_CHECKING:
    from seehear.screen.backends.x11_server import XServer

_WAYLAND = (
    "This is a Wayland session, of which seehear was given only the X11 display. Pass WAYLAND_DISPLAY, "
    "XDG_RUNTIME_DIR and DBUS_SESSION_BUS_ADDRESS in the server's environment."
)
_NO_DISPLAY = (
    "There is no display to capture: neither DISPLAY nor WAYLAND_DISPLAY is set. Run seehear in a desktop session. "
    "If an agent starts it, pass DISPLAY and XAUTHORITY, or WAYLAND_DISPLAY and XDG_RUNTIME_DIR, in its environment."
)


class X11Desktop:
    def __init__(self) -> None:
        if not os.environ.get("DISPLAY"):
            raise SeehearError(ErrorCode.NO_DISPLAY, _NO_DISPLAY)
        self._grabber = Grabber()

    @cached_property
    def _server(self) -> "XServer":
        # Loading the protocol takes longer than a screenshot, and a plain one does not need it.
        from seehear.screen.backends.x11_server import XServer

        return XServer()

    def monitors(self) -> list[Rect]:
        try:
            return self._grabber.monitors()
        except SeehearError as error:
            advice = f"Check that display {os.environ.get('DISPLAY')} runs, and that XAUTHORITY allows it."
            raise SeehearError(ErrorCode.NO_DISPLAY, f"{error.message} {advice}") from error

    def scale_of(self, monitor: Rect) -> float:
        return self._server.font_dpi() / 96

    def windows(self) -> list[Window]:
        return self._server.windows()

    def window(self, window_id: int) -> Window | None:
        return self._server.window(window_id)

    def windows_above(self, window_id: int) -> list[Window]:
        return self._server.windows_above(window_id)

    def pointer(self) -> tuple[int, int] | None:
        return self._server.pointer()

    def grab(self, area: Rect, window: Window | None = None) -> Screenshot:
        # A host may pass on DISPLAY alone. Xwayland then refuses, or answers with black.
        try:
            shot = self._grabber.grab(area)
        except SeehearError:
            self._refuse_xwayland()
            raise
        if shot.is_black:
            self._refuse_xwayland()
        return shot

    def close(self) -> None:
        self._grabber.close()
        if "_server" in self.__dict__:
            self._server.close()

    def _refuse_xwayland(self) -> None:
        if self._server.is_xwayland:
            raise SeehearError(ErrorCode.WAYLAND, _WAYLAND)
