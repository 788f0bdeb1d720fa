"""The catalogue of recordings: those that `screen_record` makes, and those that a browser uploads."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from seehear.access import keep_accessible, record_bounds, require_access
from seehear.context import current_settings
from seehear.devices import AudioChoice
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.jobs import JobState, control
from seehear.jobs.journal import Job, Started, format_local_time
from seehear.result import MissingPart
from seehear.screen.consent import require_audio_consent
from seehear.screen.data import RecordingSummary
from seehear.screen.folders import recordings_root
from seehear.screen.jobs import launch
from seehear.screen.jobs.entries import RecordRequest, UploadRequest
from seehear.screen.record.upload import Upload, measure_duration
from seehear.sources.recording_titles import read_recording_title
from seehear.text.quoting import quoted


@dataclass(frozen=True)
class Recording:
    id: str
    path: Path
    title: str
    origin: Literal["screen", "browser"]
    audio: AudioChoice
    state: JobState
    reason: str
    """Why it ended, as a phrase. Empty while it runs."""
    reason_code: str
    started_at: float
    seconds: float
    bytes: int
    notes: tuple[str, ...]
    missing: tuple[MissingPart, ...]

    @property
    def job(self) -> Job:
        return Job(self.path.parent)

    def as_data(self) -> RecordingSummary:
        return {
            "id": self.id,
            "path": str(self.path),
            "title": self.title,
            "origin": self.origin,
            "audio": self.audio,
            "state": self.state,
            "reason": self.reason,
            "reason_code": self.reason_code,
            "started_at": format_local_time(self.started_at),
            "seconds": self.seconds,
            "bytes": self.bytes,
            "notes": list(self.notes),
        }


def list_recordings() -> list[Recording]:
    """Return the recordings that the caller may see, newest first."""
    found = filter(None, map(_load_recording, keep_accessible(Job.all_in(recordings_root()), lambda job: job.folder)))
    return sorted(found, key=lambda recording: recording.started_at, reverse=True)


def find_recording(recording_id: str) -> Recording | None:
    job = _find_job(recording_id)
    return _load_recording(job) if job else None


def get_recording(recording_id: str) -> Recording:
    if recording := find_recording(recording_id):
        return recording
    raise _unknown(recording_id)


def start_recording(request: RecordRequest) -> Recording:
    if request.audio != "none":
        require_audio_consent(current_settings())
    job = launch(recordings_root(), "rec", request)
    record_bounds(job.folder, request.region)
    return get_recording(job.id)


def current_recording_id() -> str:
    """Return the id of the one that is running, or else of the latest."""
    recordings = [recording for recording in list_recordings() if recording.origin == "screen"]
    running = [recording.id for recording in recordings if recording.state == "running"]
    if chosen := control.choose_id(running, recordings[0].id if recordings else None):
        return chosen
    raise SeehearError(ErrorCode.UNKNOWN_RECORDING, "There is no recording. Start one first.")


def stop_recording(recording_id: str) -> Recording:
    """End a recording, an interrupted upload too, and return once its file is finished."""
    job = _get_job(recording_id)
    if upload := Upload.find(job):
        upload.finish()
    else:
        control.stop(job)
    return get_recording(job.id)


def delete_recording(recording_id: str, *, forget: Callable[[Path], object]) -> None:
    """Remove a recording for good, stopping it first. `forget` deletes all that was made from a file."""
    recording = get_recording(recording_id)
    if recording.origin == "screen":
        control.stop(recording.job)
    forget(recording.path)
    # The video goes first: if a player holds it open on Windows, the recording stays listed.
    recording.path.unlink()
    recording.job.delete()


def create_upload(mime_type: str = "video/webm", title: str = "", audio: AudioChoice = "none") -> Recording:
    """Begin a recording that a browser sends.

    `mime_type` is MediaRecorder's. That records a single audio track, so with `both` the microphone is the left channel
    and the system the right.
    """
    return get_recording(Upload.create(mime_type, title, audio).job.id)


def append_upload(recording_id: str, index: int, data: bytes) -> bool:
    """Add chunk number `index`, counted from 0, and return whether the browser must silence what follows.

    One that is sent again is ignored, so retries are safe.
    """
    job = _get_job(recording_id)
    if not (upload := Upload.find(job)):
        raise SeehearError(ErrorCode.NOT_AN_UPLOAD, f"{job.id} is recorded by seehear itself and takes no uploads.")
    upload.append(index, data)
    return upload.check_silenced()


def _find_job(recording_id: str) -> Job | None:
    if job := Job.find(recordings_root(), recording_id):
        require_access(job.folder)
    return job


def _get_job(recording_id: str) -> Job:
    if job := _find_job(recording_id):
        return job
    raise _unknown(recording_id)


def _unknown(recording_id: str) -> SeehearError:
    latest = ", ".join(recording.id for recording in list_recordings()[:5])
    known = f"The latest are {latest}." if latest else "There are none."
    return SeehearError(ErrorCode.UNKNOWN_RECORDING, f"No recording has the id {quoted(recording_id)}. {known}")


def _load_recording(job: Job) -> Recording | None:
    # Another process may be deleting it, or may not have begun its file.
    with tolerate(FileNotFoundError):
        if upload := Upload.find(job):
            path = upload.path
            ending = upload.ending()
            request: UploadRequest | RecordRequest | None = job.last(UploadRequest)
            title = request.title if isinstance(request, UploadRequest) else ""
            start = request.at if request else path.stat().st_mtime
            # An upload's clock stops with its chunks.
            now = job.last_written()
        else:
            path = job.folder / f"{job.id}.mkv"
            ending = job.ending()
            request = job.last(RecordRequest)
            started = job.last(Started)
            title = started.subject if started else ""
            start = started.at if started else path.stat().st_mtime
            now = time.time()
        return Recording(
            id=job.id,
            path=path,
            title=read_recording_title(path) or title,
            origin="browser" if upload else "screen",
            audio=request.audio if request else "none",
            state=ending.state if ending else "running",
            reason=ending.reason if ending else "",
            reason_code=ending.code if ending else "",
            started_at=start,
            seconds=round(measure_duration(path) if ending else max(now - start, 0), 2),
            bytes=path.stat().st_size,
            notes=job.notes(),
            missing=job.missing_parts(),
        )
    return None
