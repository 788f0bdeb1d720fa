"""What each operating system's back end provides."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import psutil
from numpy.typing import NDArray

from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.geometry import Rect
from seehear.text.quoting import quoted


class OutOfSightError(SeehearError):
    """Nothing can be seen for now, as with a minimised window or a locked screen. It may come back."""


@dataclass(frozen=True)
class Window:
    id: int
    title: str
    process: str
    area: Rect
    minimised: bool
    """Also true for a window on another virtual desktop."""
    pid: int = 0

    def __str__(self) -> str:
        return f"{quoted(self.title[:80])} ({quoted(self.process[:40])[1:-1]})"


@dataclass(frozen=True)
class Screenshot:
    """A picture of `area`. On a Mac with mixed monitors, `size` can be smaller than the area's."""

    area: Rect
    size: tuple[int, int]
    bgra: bytearray = field(repr=False)

    @property
    def pixels(self) -> NDArray[np.uint8]:
        """The rows of blue, green, red and an unused byte, sharing the shot's memory."""
        return np.frombuffer(self.bgra, np.uint8).reshape(self.size[1], self.size[0], 4)

    @property
    def is_black(self) -> bool:
        return not self.pixels[::16, ::16, :3].any()

    def equals(self, other: "Screenshot") -> bool:
        """Tell whether they look the same, wherever they were taken."""
        return self is other or (self.size == other.size and self.bgra == other.bgra)


@dataclass(frozen=True)
class ShareRequest:
    """What to ask for on a desktop that shows only what the user shares, as Wayland does. The others ignore it.

    Attributes:
        window: A name for the one window that the user picks. Empty asks for monitors.
        mouse: Whether the frames show the pointer.
        max_fps: The most frames a second that will be used.
        restore_tokens: Lends the tokens of the earlier shares, as a list whose changes are kept.
        ask_for_more: Whether to ask for another monitor beside those that are restored.
    """

    window: str = ""
    mouse: bool = False
    max_fps: int = 30
    restore_tokens: Callable[[], AbstractContextManager[list[str]]] = lambda: nullcontext([])
    ask_for_more: bool = False


class Desktop(Protocol):
    """One system's monitors, windows and pixels. Use it from the thread that opened it."""

    def monitors(self) -> list[Rect]:
        """Return the monitors as they are now, the primary one first."""

    def scale_of(self, monitor: Rect) -> float:
        """Return how much the system enlarges things there: 1.5 at 150%."""

    def windows(self) -> list[Window]:
        """Return the applications' windows, front to back."""

    def window(self, window_id: int) -> Window | None:
        """Return a window as it is now, or None once it is closed."""

    def windows_above(self, window_id: int) -> list[Window]:
        """Return all that is stacked over a window, frames, toasts and panels too, but its own menus and dialogs."""

    def pointer(self) -> tuple[int, int] | None:
        """Return the pointer's place, or None where it is not known."""

    def grab(self, area: Rect, window: Window | None = None) -> Screenshot:
        """Take a picture of the composed desktop within `area`, which must lie inside the monitors' bounds.

        A desktop that can show `window` by itself does so, and lists nothing above it.
        """

    def close(self) -> None: ...


def process_name(pid: int) -> str:
    with tolerate(psutil.Error):
        return psutil.Process(pid).name()
    return ""
