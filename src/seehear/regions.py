"""Regions as callers write them, and finding the window that one means."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from seehear.errors import ErrorCode, SeehearError, UsageError, advise
from seehear.geometry import Rect
from seehear.text.quoting import one_line, quoted
from seehear.text.writing import fold_case

if TYPE_CHECKING:
    from seehear.screen.desktop import Window

_WINDOWS_NAMED = 15
_RECTANGLE = re.compile(r"[(\[]?\s*" + r"\s*,\s*".join([r"([-+]?\d{1,9})"] * 4) + r"\s*[)\]]?")
_WINDOW = re.compile(r"window\s*[:：]\s*(.*?) ?(?:\[id (\d{1,20})\.(\d{1,10})\])?", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class WholeDesktop:
    """All monitors, as one picture."""


@dataclass(frozen=True)
class MonitorNumber:
    number: int


@dataclass(frozen=True)
class WindowName:
    text: str
    process: str = ""
    """When given, only this program's windows match."""
    identity: tuple[int, int] | None = None
    """The ids of one window and its process. When given, that window alone matches, whatever its title now is."""


Region = WholeDesktop | MonitorNumber | Rect | WindowName


def parse_region(text: str, process: str = "") -> Region:
    plain = _fold(text)
    if plain in ("", "full"):
        return WholeDesktop()
    if number := re.fullmatch(r"monitor ?: ?(\d{1,9})", plain):
        return MonitorNumber(int(number[1]))
    if numbers := _RECTANGLE.fullmatch(plain):
        rect = Rect(*map(int, numbers.groups()))
        if min(rect.size) < 1:
            raise UsageError(
                ErrorCode.BAD_REGION, f"Region {rect} is empty. In x,y,w,h the width and height are above 0."
            )
        return rect
    named = _WINDOW.fullmatch(text.strip())
    if named and named[2]:
        return WindowName(named[1], identity=(int(named[2]), int(named[3])))
    if named and (named[1] or process):
        return WindowName(named[1], process)
    raise UsageError(
        ErrorCode.BAD_REGION, f"Region {quoted(text[:100])} is not one of full, monitor:N, x,y,w,h and window:<title>."
    )


def lies_within(region: Region, ceiling: Region) -> bool:
    """Tell whether a region surely shows no more than `ceiling`, wherever the windows and monitors were."""
    if isinstance(region, Rect) and isinstance(ceiling, Rect):
        return region.overlap(ceiling) == region
    return ceiling in (region, WholeDesktop())


def format_window_region(window: Window) -> str:
    """Write the region that means this very window, among others of the same title."""
    return f"window:{one_line(window.title)[:80]} [id {window.id}.{window.pid}]"


def find_window(name: WindowName, windows: Sequence[Window], *, list_others: bool = True) -> Window:
    """Return the window that `name` means, or raise `no_window`, naming the open ones if `list_others` is set."""
    if found := _match_identity(name, windows) if name.identity else _match_text(name, windows):
        return found
    wanted = quoted(name.text[:100]) + (f" of {quoted(name.process)}" if name.process else "")
    others = (
        _list_windows(windows) if list_others else "Ask the user to open it, or to change the setting screen_region."
    )
    if name.identity:
        message = f"No window matches {wanted}: the one that was chosen is closed. {others}"
        raise SeehearError(ErrorCode.NO_WINDOW, message, cause="closed", title=name.text)
    raise SeehearError(ErrorCode.NO_WINDOW, f"No window matches {wanted}. {others}")


def _match_identity(name: WindowName, windows: Sequence[Window]) -> Window | None:
    return next((window for window in windows if (window.id, window.pid) == name.identity), None)


def _match_text(name: WindowName, windows: Sequence[Window]) -> Window | None:
    """Match by exact title, then part of the title, then process. Among equals, the frontmost in view wins."""
    text = _fold(name.text).strip("\"'“”") or _fold(name.text)
    tests: list[Callable[[Window], bool]] = [
        lambda window: window.title == name.text,
        lambda window: _fold(window.title) == text,
        # A terminal's title may repeat the very command that names the region.
        lambda window: text in _fold(window.title).replace(f"window:{text}", ""),
        lambda window: _fold_program(window.process) == _fold_program(text),
        lambda window: text in _fold(window.process),
    ]
    eligible = [
        window for window in windows if not name.process or _fold_program(window.process) == _fold_program(name.process)
    ]
    for test in tests:
        if matches := list(filter(test, eligible)):
            return min(matches, key=lambda window: window.minimised)
    return None


def _list_windows(windows: Sequence[Window]) -> str:
    if not windows:
        return "No windows are open."
    more = len(windows) - _WINDOWS_NAMED
    rest = f", and {more} more." + advise("`seehear screen windows` lists them.") if more > 0 else "."
    return f"Open windows: {', '.join(map(str, windows[:_WINDOWS_NAMED]))}{rest}"


def _fold(text: str) -> str:
    """Drop case, full-width forms and invisible marks, such as the one inside Edge's own name."""
    visible = "".join(char for char in text if unicodedata.category(char) != "Cf")
    return " ".join(fold_case(visible).split())


def _fold_program(process: str) -> str:
    return _fold(process).removesuffix(".exe")
