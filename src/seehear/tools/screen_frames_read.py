"""`screen_frames_read`: the rest of a capture."""

from typing import Annotated

from pydantic import Field

from seehear.errors import ErrorCode, SeehearError
from seehear.locations import Location
from seehear.operations import READS_LOCALLY, from_setting, tool, unless_screen_is_off
from seehear.result import Result
from seehear.screen.data import CapturePageData


@tool(command="screen frames MANIFEST", offered=unless_screen_is_off, effects=READS_LOCALLY)
def screen_frames_read(
    manifest: Location,
    offset: Annotated[int, Field(ge=0)] = 0,
    count: Annotated[int, Field(ge=1, le=240)] = 20,
    changes_only: bool = False,
    ocr: bool = from_setting("ocr", "ocr_stills"),
) -> Result[CapturePageData]:
    """Page through a screen_capture.

    Args:
        manifest: From screen_capture.
        offset: First frame, from 0.
        count: Most frames.
        changes_only: Skip repeated frames.
        ocr: Add each frame's text.
    """
    from seehear.screen.capture.captures import read_capture
    from seehear.tools._render.capture_page import CapturePageRequest, render_capture_page

    capture = read_capture(manifest)
    if offset > (total := len(capture.manifest.frames)):
        raise SeehearError(
            ErrorCode.BAD_RANGE, f"offset {offset} is past the end: the frames are numbered 0 to {total - 1}."
        )
    return render_capture_page(capture, CapturePageRequest(offset, count, changes_only, ocr), heading=[])
