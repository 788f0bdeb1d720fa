"""The D-Bus session bus of a Linux desktop."""

import os
from typing import Any

from jeepney.io.blocking import open_dbus_connection


def open_session_bus(*, enable_fds: bool = False) -> Any:
    """Connect to the user's bus, or raise OSError. Hosts may pass on the runtime folder without the bus's address."""
    address = os.environ.get("DBUS_SESSION_BUS_ADDRESS")
    if not address and (folder := os.environ.get("XDG_RUNTIME_DIR")):
        address = f"unix:path={folder}/bus"
    if not address:
        raise OSError("DBUS_SESSION_BUS_ADDRESS is not set")
    try:
        return open_dbus_connection(address, enable_fds=enable_fds, auth_timeout=5)
    except (RuntimeError, ValueError, KeyError) as error:
        raise OSError(f"the session bus cannot be used: {error}") from error
