"""Opening the screen for a call, telling what is on it, and keeping what a Wayland desktop has agreed to share."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from seehear.context import current_call
from seehear.devices import DeviceCheck
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.files import write_atomically
from seehear.geometry import Rect
from seehear.regions import Region, WindowName, parse_region
from seehear.screen.backends import is_wayland, open_desktop
from seehear.screen.consent import default_region, find_ceiling, require_screen_consent
from seehear.screen.desktop import Desktop, ShareRequest, Window
from seehear.screen.region_capturer import RegionCapturer
from seehear.settings import data_dir
from seehear.store.locks import named_lock

_SHARES_LOCK = "screen-shares"
_CONTROL_GROUPS = Path("/proc/self/cgroup")
# systemd's name for an application's unit, without the part that differs from launch to launch.
_APPLICATION_UNIT = re.compile(r"/(app-[^/\n]+?)(?:-\w*\.scope|(?:@\w*)?\.service)(?:/|$)", re.MULTILINE)


@dataclass(frozen=True)
class Monitor:
    number: int
    area: Rect
    scale: float

    def __str__(self) -> str:
        return f"{self.area.width}x{self.area.height}" + (f" at {self.scale:.0%}" if self.scale != 1 else "")


@contextmanager
def open_capturer(region: str, *, mouse: bool = False, width: int = 0, max_fps: int = 30) -> Iterator[RegionCapturer]:
    """Open a region, as far as the caller may see it.

    `width` is what the pictures will be reduced to, so that the pointer keeps its size in them.
    """
    call = current_call()
    require_screen_consent(call)
    # `screen_process` narrows the default region, and no other.
    wanted = default_region(call.settings) if region == call.settings.screen_region else parse_region(region)
    ceiling = find_ceiling(call)
    if is_wayland():
        wanted = _as_picked(wanted)
        ceiling = ceiling and _as_picked(ceiling)
    outermost = ceiling or wanted
    window = outermost.text if isinstance(outermost, WindowName) else ""
    with _open_desktop(ShareRequest(window, mouse, max_fps, partial(lend_restore_tokens, window))) as desktop:
        yield RegionCapturer(desktop, wanted, ceiling=ceiling, mouse=mouse, width=width)


def describe_display() -> DeviceCheck:
    """Check that the screen can be captured. No Wayland dialog is opened for it."""
    try:
        with _open_desktop() as desktop:
            if is_wayland():
                return DeviceCheck(True, "Wayland, through the ScreenCast portal")
            monitors = _list_monitors(desktop)
            desktop.grab(monitors[0].area)
    except SeehearError as error:
        return DeviceCheck(False, error.message)
    return DeviceCheck(True, ", ".join(map(str, monitors)))


def list_monitors_and_windows() -> tuple[list[Monitor], list[Window]]:
    """Return the monitors, and the windows that have a title, front to back."""
    with _open_desktop() as desktop:
        return _list_monitors(desktop), [window for window in desktop.windows() if window.title]


def share_monitors(*, add: bool) -> list[Monitor]:
    """Have a Wayland desktop ask the user which monitors to share, in place of the earlier shares or beside them."""
    with _open_desktop(ShareRequest(restore_tokens=lend_restore_tokens, ask_for_more=add)) as desktop:
        if not add:
            forget_shares()
        return _list_monitors(desktop)


def require_display() -> None:
    with _open_desktop():
        pass


def _open_desktop(share: ShareRequest | None = None) -> "closing[Desktop]":
    require_screen_consent(current_call())
    return closing(open_desktop(share or ShareRequest(restore_tokens=lend_restore_tokens)))


def _as_picked(region: Region) -> Region:
    """Reduce a window to its name. Wayland tells neither titles nor processes: the user picks the window."""
    return WindowName(region.text or region.process) if isinstance(region, WindowName) else region


def _list_monitors(desktop: Desktop) -> list[Monitor]:
    return [Monitor(number, area, desktop.scale_of(area)) for number, area in enumerate(desktop.monitors(), 1)]


@contextmanager
def lend_restore_tokens(window: str = "") -> Iterator[list[str]]:
    """Lend the tokens of a named window, or else of the monitors, and keep the list as it is left.

    A token works once and is replaced by its use, so only one process has them at a time.
    """
    adapter = TypeAdapter(dict[str, list[str]])
    with named_lock(_SHARES_LOCK):
        shares: dict[str, list[str]] = {}
        with tolerate(FileNotFoundError, ValidationError):
            shares = adapter.validate_json(_shares_path().read_bytes())
        key = _find_application() + (f"window:{window}" if window else "monitors")
        tokens = shares.pop(key, [])
        try:
            yield tokens
        finally:
            if kept := list(filter(None, tokens)):
                shares[key] = kept
            write_atomically(_shares_path(), adapter.dump_json(shares), private=True)


def _find_application() -> str:
    """Return a prefix for the application that this process runs in. The portal honours a token for that one alone."""
    with tolerate(OSError):
        if unit := _APPLICATION_UNIT.search(_CONTROL_GROUPS.read_text("utf-8", "replace")):
            return f"{unit[1]}/"
    return ""


def forget_shares() -> None:
    with named_lock(_SHARES_LOCK):
        _shares_path().unlink(missing_ok=True)


def _shares_path() -> Path:
    return data_dir() / "screen-shares.json"
