"""One `Desktop` for each operating system."""

import os
import sys

from seehear.screen.desktop import Desktop, ShareRequest


def is_wayland() -> bool:
    if sys.platform in ("win32", "darwin"):
        return False
    return bool(os.environ.get("WAYLAND_DISPLAY")) or os.environ.get("XDG_SESSION_TYPE") == "wayland"


def open_desktop(share: ShareRequest | None = None) -> Desktop:
    """Open this system's desktop, or raise an error that says what stands in the way."""
    if sys.platform == "win32":
        from seehear.screen.backends.win32 import WindowsDesktop

        return WindowsDesktop()
    elif sys.platform == "darwin":  # noqa: RET505 - type checkers skip only the branches of an if
        from seehear.screen.backends.macos import MacDesktop

        return MacDesktop()
    elif is_wayland():
        from seehear.screen.backends.wayland.desktop import WaylandDesktop

        return WaylandDesktop(share or ShareRequest())
    else:
        from seehear.screen.backends.x11 import X11Desktop

        return X11Desktop()
