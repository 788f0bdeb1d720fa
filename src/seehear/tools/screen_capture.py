"""`screen_capture`: one shot, or a short run of frames."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from seehear.operations import CAPTURES_SCREEN, from_setting, tool, unless_screen_is_off
from seehear.result import MissingPart, Result
from seehear.screen.data import CaptureData

if TYPE_CHECKING:
    from seehear.screen.capture.captures import Capture


@tool(command="screen capture", offered=unless_screen_is_off, effects=CAPTURES_SCREEN)
def screen_capture(
    seconds: Annotated[float, Field(ge=0, le=30)] = from_setting("screen_seconds"),
    fps: Annotated[float, Field(ge=1, le=30)] = from_setting("screen_fps"),
    region: str = from_setting("screen_region"),
    width: Annotated[int, Field(ge=0)] = from_setting("screen_width"),
    mouse: bool = from_setting("screen_mouse"),
    sheet: bool = False,
    frames: Annotated[int, Field(ge=1, le=40)] = 12,
    ocr: bool = from_setting("ocr", "ocr_stills"),
) -> Result[CaptureData]:
    """See the live screen: one shot, or a few seconds of frames.

    Every frame is saved with its true time and listed in a manifest. A capture holds at most 240 frames, and lowers
    the rate to stay within that. A window is matched by exact title, then part of the title, then process name,
    and whatever covers it is blanked.

    Args:
        seconds: 0 is one shot.
        fps: Frames a second.
        region: full, monitor:N, x,y,w,h or window:TITLE_OR_PROCESS.
        width: Of each frame. 0 is true size.
        mouse: Draw the pointer.
        sheet: Add an overview picture.
        frames: Most tiles on it.
        ocr: Add each frame's text.
    """
    from seehear.screen.capture.captures import save_sheet, take_capture
    from seehear.tools._render.capture_page import CapturePageRequest, render_capture_page

    capture = take_capture(region, seconds=seconds, fps=fps, width=width, mouse=mouse, keep_original=ocr)
    overview = save_sheet(capture, frames) if sheet else None
    page = render_capture_page(capture, CapturePageRequest(ocr=ocr), _format_heading(capture), overview)
    manifest = capture.manifest
    data: CaptureData = {
        **page.data,
        "subject": manifest.subject,
        "fps": manifest.fps,
        "area": list(manifest.frames[0].area),
        "sheet": str(overview) if overview else None,
        "notes": list(manifest.notes),
    }
    if manifest.gap:
        data["status"] = "partial"
        data["missing"].append(MissingPart("frames", manifest.gap).as_data())
    return Result(data, page.text, page.images)


def _format_heading(capture: "Capture") -> list[str]:
    manifest = capture.manifest
    first = manifest.frames[0]
    last = manifest.frames[-1]
    x, y, width, height = first.area
    amount = f"{len(manifest.frames)} frames over {last.time:.1f} s" if manifest.frames[1:] else "1 frame"
    saved = f", saved at {first.width}x{first.height}" if first.width != width else ""
    return [
        f"Captured {amount} of {manifest.subject}: {width}x{height} at {x},{y} on the desktop{saved}.",
        *manifest.notes,
        f"Manifest: {capture.path}",
    ]
