"""`seehear screen windows`: what a region can name."""

from seehear.operations import tool
from seehear.result import Result
from seehear.text.quoting import one_line, quoted


@tool(command="screen windows", offered=False)
def screen_windows() -> Result:
    """List the monitors, and the open windows with their title, process and size."""
    from seehear.screen.display import monitors_and_windows

    monitors, windows = monitors_and_windows()
    lines = [f"monitor:{monitor.number}  {monitor}, origin {monitor.area.x},{monitor.area.y}" for monitor in monitors]
    lines += ["", "Windows, front to back:" if windows else "No windows are open."]
    process_width = max((len(window.process) for window in windows), default=0)
    for window in windows:
        size, state = f"{window.area.width}x{window.area.height}", "  (minimised)" if window.minimised else ""
        lines.append(f"{size:>10}  {one_line(window.process):{process_width}}  {quoted(window.title)}{state}")
    data = {
        "monitors": [
            {"number": monitor.number, **monitor.area._asdict(), "scale": monitor.scale, "primary": monitor.number == 1}
            for monitor in monitors
        ],
        "windows": [
            {"title": window.title, "process": window.process, **window.area._asdict(), "minimised": window.minimised}
            for window in windows
        ],
    }
    return Result(data, "\n".join(lines))
