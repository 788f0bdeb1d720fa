"""`seehear screen windows` and `seehear screen share`: what a region can name."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypedDict

from seehear.operations import tool
from seehear.result import Result, ResultData
from seehear.text.quoting import one_line, quoted

if TYPE_CHECKING:
    from seehear.geometry import Rect
    from seehear.screen.desktop import Window
    from seehear.screen.display import Monitor

_PICKED = "Wayland lists no windows. A region such as window:build lets you pick one in the desktop's own dialog."


class AreaData(TypedDict):
    x: int
    y: int
    width: int
    height: int


class MonitorData(AreaData):
    number: int
    scale: float
    primary: bool


class WindowData(AreaData):
    title: str
    process: str
    minimised: bool
    region: str


class MonitorListData(ResultData):
    monitors: list[MonitorData]


class WindowListData(MonitorListData):
    windows: list[WindowData]


@tool(command="screen windows", offered=False)
def screen_windows() -> Result[WindowListData]:
    """List the monitors, and the open windows with their title, process and size."""
    from seehear.screen.backends import is_wayland
    from seehear.screen.display import list_monitors_and_windows

    monitors, windows = list_monitors_and_windows()
    heading = "Windows, front to back:" if windows else _PICKED if is_wayland() else "No windows are open."
    lines = [*map(_format_monitor, monitors), "", heading]
    process_width = max((len(window.process) for window in windows), default=0)
    for window in windows:
        size = f"{window.area.width}x{window.area.height}"
        state = "  (minimised)" if window.minimised else ""
        lines.append(f"{size:>10}  {one_line(window.process):{process_width}}  {quoted(window.title)}{state}")
    data: WindowListData = {
        "status": "complete",
        "monitors": _build_monitor_data(monitors),
        "windows": list(map(_build_window_data, windows)),
    }
    return Result(data, "\n".join(lines))


@tool(command="screen share", offered=False)
def screen_share(add: bool = False) -> Result[MonitorListData]:
    """On Wayland, choose anew which monitors seehear may see. The windows that were picked are forgotten too.

    Args:
        add: Keep the earlier choices and share one more monitor, on a desktop whose dialog takes one at a time.
    """
    from seehear.screen.backends import is_wayland
    from seehear.screen.display import share_monitors

    monitors = share_monitors(add=add)
    heading = "Shared:" if is_wayland() else "This desktop needs no sharing. Its monitors:"
    data: MonitorListData = {"status": "complete", "monitors": _build_monitor_data(monitors)}
    return Result(data, "\n".join([heading, *map(_format_monitor, monitors)]))


def _format_monitor(monitor: "Monitor") -> str:
    return f"monitor:{monitor.number}  {monitor}, origin {monitor.area.x},{monitor.area.y}"


def _build_area_data(area: "Rect") -> AreaData:
    return {"x": area.x, "y": area.y, "width": area.width, "height": area.height}


def _build_monitor_data(monitors: "Sequence[Monitor]") -> list[MonitorData]:
    return [
        {"number": each.number, **_build_area_data(each.area), "scale": each.scale, "primary": each.number == 1}
        for each in monitors
    ]


def _build_window_data(window: "Window") -> WindowData:
    from seehear.regions import format_window_region

    return {
        "title": window.title,
        "process": window.process,
        **_build_area_data(window.area),
        "minimised": window.minimised,
        "region": format_window_region(window),
    }
