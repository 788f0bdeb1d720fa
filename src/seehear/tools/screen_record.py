"""`screen_record`: long recordings, made in the background."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from seehear.context import current_call
from seehear.devices import AudioChoice
from seehear.operations import CAPTURES_SCREEN, Tool, call_text, from_setting, unless_screen_is_off
from seehear.operations.paging import fit_newest
from seehear.result import Result
from seehear.screen.data import RecordingData, RecordingListData
from seehear.text.quoting import one_line
from seehear.timecode import clock

if TYPE_CHECKING:
    from seehear.screen.record.recordings import Recording

screen_record = Tool(
    "screen_record",
    "Record the screen in the background. video_read can read it meanwhile.",
    offered=unless_screen_is_off,
    effects=CAPTURES_SCREEN,
)


@screen_record.action("start", command="screen record start")
def start(
    seconds: Annotated[float, Field(gt=0, le=7200)] = 3600,
    fps: Annotated[float, Field(ge=1, le=60)] = 30,
    region: str = from_setting("screen_region"),
    max_mb: Annotated[float, Field(gt=0, le=1_000_000)] = 2000,
    width: Annotated[int, Field(ge=0)] = 1280,
    mouse: bool = True,
    audio: AudioChoice = "none",
) -> Result[RecordingData]:
    """Start recording. It outlives this call, and stops itself at either limit.

    Sound needs the setting `screen_audio_enabled`. With `both`, the microphone and the system get a track each.

    Args:
        seconds: Time limit.
        fps: Frames a second.
        region: full, monitor:N, x,y,w,h or window:TITLE_OR_PROCESS.
        max_mb: Size limit.
        width: Of the video. 0 is true size.
        mouse: Draw the pointer.
        audio: Sound to record.
    """
    from seehear.screen.jobs.entries import RecordRequest
    from seehear.screen.record.recordings import start_recording

    request = RecordRequest(
        region=region,
        seconds=seconds,
        fps=fps,
        max_bytes=round(max_mb * 1e6),
        width=width,
        mouse=mouse,
        audio=audio,
        caller=current_call().caller,
    )
    return _report(start_recording(request), f"It stops by itself after {clock(seconds)} or at {max_mb:g} MB.")


@screen_record.action("status", command="screen record status")
def status(id: str | None = None) -> Result[RecordingData | RecordingListData]:
    """Tell how a recording stands. With no id, list them all.

    Args:
        id: From start. Without it, status lists all.
    """
    from seehear.access import describe_listing
    from seehear.screen.record.recordings import get_recording, list_recordings

    if id:
        return _report(get_recording(id))
    recordings = list_recordings()
    text = fit_newest([f"{_format_status(recording)} {recording.path}" for recording in recordings])
    data: RecordingListData = {"status": "complete", "recordings": [recording.as_data() for recording in recordings]}
    return Result(data, (text or "There are no recordings.") + describe_listing())


@screen_record.action("stop", command="screen record stop")
def stop(id: str | None = None) -> Result[RecordingData]:
    """Stop a recording and finish its file.

    Args:
        id: From start. Optional if only one runs.
    """
    from seehear.screen.record.recordings import current_recording_id, stop_recording

    return _report(stop_recording(id or current_recording_id()))


def _report(recording: "Recording", *remarks: str) -> Result[RecordingData]:
    lines = [_format_status(recording), f"Video: {recording.path}", *remarks, *recording.notes]
    if recording.state == "running":
        lines.append(f"Stop it: {call_text('screen_record', action='stop', id=recording.id)}")
    elif recording.state != "finished" and recording.seconds:
        lines.append("What it had recorded is kept and plays.")
    lines.append(f"Read it: {call_text('video_read', path=recording.path)}")
    data: RecordingData = {
        "status": "partial" if recording.missing else "complete",
        **recording.as_data(),
        "missing": [part.as_data() for part in recording.missing],
    }
    return Result(data, "\n".join(lines))


def _format_status(recording: "Recording") -> str:
    subject = one_line(recording.title) or "a browser's recording"
    state = f"{recording.state} ({recording.reason.rstrip('.')})" if recording.reason else recording.state
    audio = {"none": "", "both": " with microphone and system audio"}.get(
        recording.audio, f" with {recording.audio} audio"
    )
    return f"{recording.id} {state}: {clock(recording.seconds)} of {subject}{audio}, {recording.bytes / 1e6:.1f} MB."
