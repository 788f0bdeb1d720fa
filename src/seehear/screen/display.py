"""Whether the screen can and may be captured, and what is on it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from seehear.context import current_settings
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.screen.geometry import Rect
from seehear.settings import Settings, load_settings, settings_path

if TYPE_CHECKING:
    from seehear.screen.desktop import Desktop, Window


@dataclass(frozen=True)
class DisplayCheck:
    ready: bool
    detail: str
    """One line: the monitors' sizes, or why nothing can be captured."""


@dataclass(frozen=True)
class Monitor:
    number: int
    area: Rect
    scale: float

    def __str__(self) -> str:
        return f"{self.area.width}x{self.area.height}" + (f" at {self.scale:.0%}" if self.scale != 1 else "")


def describe_display() -> DisplayCheck:
    try:
        with _desktop() as desktop:
            monitors = _monitors(desktop)
            desktop.grab(monitors[0].area)
    except SeehearError as error:
        return DisplayCheck(False, error.message)
    return DisplayCheck(True, ", ".join(map(str, monitors)))


def monitors_and_windows() -> tuple[list[Monitor], list["Window"]]:
    """The windows come front to back."""
    with _desktop() as desktop:
        return _monitors(desktop), [window for window in desktop.windows() if window.title]


def require_display() -> None:
    with _desktop():
        pass


def require_enabled(settings: Settings) -> None:
    if not settings.screen_enabled:
        raise SeehearError(
            "screen_disabled",
            "Screen capture is turned off. The user can allow it with `seehear config set screen_enabled true`.",
        )


def default_process(region: str) -> str:
    """The `screen_process` setting narrows the default region, and no other."""
    settings = current_settings()
    return settings.screen_process if region == settings.screen_region else ""


class ScreenEnabledCheck:
    """Notices that `screen_enabled` was turned off, for the price of one `stat`."""

    def __init__(self) -> None:
        self._checked: tuple[int, int] | None = None

    def check(self) -> None:
        try:
            file = settings_path().stat()
        except OSError:
            return
        if (version := (file.st_mtime_ns, file.st_size)) != self._checked:
            self._checked, settings = version, None
            # A slip in the file must not cost the user an hour's recording.
            with tolerate(SeehearError, OSError):
                settings = load_settings()
            if settings:
                require_enabled(settings)


@contextmanager
def _desktop() -> Iterator["Desktop"]:
    from seehear.screen.backends import open_desktop

    require_enabled(current_settings())
    with closing(open_desktop()) as desktop:
        yield desktop


def _monitors(desktop: "Desktop") -> list[Monitor]:
    return [Monitor(number, area, desktop.scale_of(area)) for number, area in enumerate(desktop.monitors(), 1)]
