"""A session of the desktop's ScreenCast portal, over D-Bus."""

import secrets
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, HeaderFields, MatchRule, Properties, message_bus, new_method_call
from jeepney.wrappers import unwrap_msg

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.jobs.session_bus import open_session_bus

MONITOR = 1
WINDOW = 2

_ROOT = "/org/freedesktop/portal/desktop"
_SCREEN_CAST = DBusAddress(_ROOT, "org.freedesktop.portal.Desktop", "org.freedesktop.portal.ScreenCast")
_SCREEN_SAVER = DBusAddress("/org/gnome/ScreenSaver", "org.gnome.ScreenSaver", "org.gnome.ScreenSaver")
_RESPONSES = MatchRule(type="signal", interface="org.freedesktop.portal.Request", member="Response")
_CLOSINGS = MatchRule(type="signal", interface="org.freedesktop.portal.Session", member="Closed")
_CURSOR_HIDDEN = 1
_CURSOR_EMBEDDED = 2
_PERSIST_UNTIL_REVOKED = 2
_FIRST_VERSION_THAT_PERSISTS = 4
_SUCCESS = 0
_CANCELLED = 1
_REPLY_SECONDS = 20
# A watch or recording counts as dead if it has not started within a minute.
_DIALOG_SECONDS = 50
_LOCK_POLL_SECONDS = 0.2

_NO_BUS = (
    "This Wayland session's D-Bus cannot be reached, so the screen cannot be shared. If an agent starts seehear, pass "
    "DBUS_SESSION_BUS_ADDRESS and XDG_RUNTIME_DIR in the server's environment."
)
_NO_PORTAL = (
    "This Wayland desktop has no ScreenCast portal. Install xdg-desktop-portal with xdg-desktop-portal-gnome, -kde or "
    "-wlr, whichever fits the desktop, and log in again. `seehear ui` can record through the browser meanwhile."
)


@dataclass(frozen=True)
class SharedSource:
    """A monitor or window that the user shared. Its place and size are in the compositor's scaled units."""

    node: int
    position: tuple[int, int]
    size: tuple[int, int] | None


class PortalSession:
    """One share. It lasts until it is closed, this process ends, or the user ends it from the desktop."""

    def __init__(self) -> None:
        try:
            self._bus = open_session_bus(enable_fds=True)
        except OSError as error:
            raise SeehearError(ErrorCode.NO_PORTAL, _NO_BUS) from error
        self._handle = ""
        self._responses: deque[Any] = self._bus.filter(_RESPONSES, bufsize=8).queue
        self._closings: deque[Any] = self._bus.filter(_CLOSINGS).queue
        try:
            self._properties = self._read_properties()
        except SeehearError:
            self.close()
            raise

    def offers(self, source_type: int) -> bool:
        return bool(self._properties.get("AvailableSourceTypes", 0) & source_type)

    def start(self, source_type: int, *, mouse: bool, restore_token: str) -> tuple[list[SharedSource], str]:
        """Ask for a share, and return its sources and the token that restores it once without asking.

        The desktop shows its dialog unless `restore_token` still holds. The new token is empty if it keeps none.
        """
        options: dict[str, tuple[str, object]] = {
            "types": ("u", source_type),
            "multiple": ("b", source_type == MONITOR),
        }
        cursor = _CURSOR_EMBEDDED if mouse else _CURSOR_HIDDEN
        if self._properties.get("AvailableCursorModes", 0) & cursor:
            options["cursor_mode"] = ("u", cursor)
        if self._properties.get("version", 0) >= _FIRST_VERSION_THAT_PERSISTS:
            options["persist_mode"] = ("u", _PERSIST_UNTIL_REVOKED)
            if restore_token:
                options["restore_token"] = ("s", restore_token)
        with _translate_errors():
            for rule in (_RESPONSES, _CLOSINGS):
                self._call(message_bus.AddMatch(rule))
            created = self._request("CreateSession", "", session_handle_token=("s", _new_token()))
            self._handle = created["session_handle"]
            self._request("SelectSources", "o", self._handle, **options)
            started = self._request("Start", "os", self._handle, "")
        sources = []
        for node, variants in started.get("streams", []):
            facts = _unwrap_variants(variants)
            sources.append(SharedSource(node, facts.get("position", (0, 0)), facts.get("size")))
        if not sources:
            raise _refusal()
        return sources, started.get("restore_token", "")

    def open_remote(self) -> int:
        """Return a new descriptor of a PipeWire connection that sees the shared sources alone."""
        with _translate_errors():
            (remote,) = self._call(new_method_call(_SCREEN_CAST, "OpenPipeWireRemote", "oa{sv}", (self._handle, {})))
        return int(remote.to_raw_fd())

    def was_closed(self) -> bool:
        """Tell, without waiting, whether the desktop has ended the share."""
        try:
            while True:
                self._bus.recv_messages(timeout=0)
        except TimeoutError:
            return any(signal.header.fields[HeaderFields.path] == self._handle for signal in self._closings)
        except OSError:
            return True

    def close(self) -> None:
        """Leave the bus, upon which the portal ends the share and takes down a dialog that is still open."""
        self._bus.close()

    def _read_properties(self) -> dict[str, Any]:
        try:
            properties = _unwrap_variants(self._call(Properties(_SCREEN_CAST).get_all())[0])
        except (DBusErrorResponse, OSError) as error:
            raise SeehearError(ErrorCode.NO_PORTAL, _NO_PORTAL) from error
        # The front end answers by itself when no desktop's back end stands behind it.
        if not properties.get("AvailableSourceTypes"):
            raise SeehearError(ErrorCode.NO_PORTAL, _NO_PORTAL)
        return properties

    def _call(self, message: Any) -> Any:
        return unwrap_msg(self._bus.send_and_get_reply(message, timeout=_REPLY_SECONDS))

    def _request(self, method: str, signature: str, *arguments: object, **options: object) -> dict[str, Any]:
        """Call a method whose answer comes as a signal, once the user has had their say."""
        body = (*arguments, {"handle_token": ("s", _new_token()), **options})
        (request,) = self._call(new_method_call(_SCREEN_CAST, method, f"{signature}a{{sv}}", body))
        deadline = time.monotonic() + _DIALOG_SECONDS
        try:
            while True:
                response = self._bus.recv_until_filtered(self._responses, timeout=max(deadline - time.monotonic(), 0))
                if response.header.fields[HeaderFields.path] == request:
                    break
        except TimeoutError:
            raise SeehearError(
                ErrorCode.SHARE_UNANSWERED,
                "The desktop asked which screen to share, and nobody answered. Ask the user to look for its dialog, "
                "then call again.",
            ) from None
        outcome, results = response.body
        if outcome == _CANCELLED:
            raise _refusal()
        if outcome != _SUCCESS:
            raise _failure(f"{method} was ended")
        return _unwrap_variants(results)


def is_screen_locked(within: float = 0) -> bool:
    """Tell whether GNOME shows its lock screen, now or `within` some seconds. It then ends and refuses every share."""
    deadline = time.monotonic() + within
    # Other desktops have no such service.
    with tolerate(DBusErrorResponse, OSError), open_session_bus() as bus:
        question = new_method_call(_SCREEN_SAVER, "GetActive")
        while not (is_active := unwrap_msg(bus.send_and_get_reply(question, timeout=_REPLY_SECONDS))[0]):
            if time.monotonic() >= deadline:
                break
            time.sleep(_LOCK_POLL_SECONDS)
        return bool(is_active)
    return False


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except (DBusErrorResponse, OSError) as error:
        raise _failure(" ".join(str(error).split()) or type(error).__name__) from error


def _refusal() -> SeehearError:
    return SeehearError(
        ErrorCode.SHARE_REFUSED,
        "The user declined to share the screen in the desktop's dialog. The next call asks again.",
    )


def _failure(cause: str) -> SeehearError:
    return SeehearError(
        ErrorCode.PORTAL_FAILED,
        f"The desktop's ScreenCast portal failed: {cause}. Run `systemctl --user restart xdg-desktop-portal`.",
    )


def _unwrap_variants(variants: dict[str, tuple[str, Any]]) -> dict[str, Any]:
    return {name: value for name, (_, value) in variants.items()}


def _new_token() -> str:
    return f"seehear_{secrets.token_hex(8)}"
