"""The catalogue of recordings: those that `screen_record` makes, and those that a browser uploads in pieces."""

import logging
import shutil
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from seehear.context import current_settings
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError, UsageError
from seehear.files import locked
from seehear.screen.display import require_enabled
from seehear.screen.jobs import control
from seehear.screen.jobs.entries import RecordRequest
from seehear.screen.jobs.journal import STOPPED, Ended, JournalEntry, ScreenJob, Started, State, local_time
from seehear.settings import data_dir
from seehear.text.quoting import quoted

MAX_UPLOAD_BYTES = 8_000_000_000
ABANDONED_SECONDS = 90
"""An upload with no new piece for this long counts as interrupted. A later piece revives it."""

_SUFFIXES = {"video/webm": ".webm", "video/x-matroska": ".webm", "video/mp4": ".mp4"}


class _UploadRequest(JournalEntry):
    kind: Literal["upload"] = "upload"
    title: str


class _UploadChunk(JournalEntry):
    kind: Literal["piece"] = "piece"
    count: int
    total_bytes: int


@dataclass(frozen=True)
class Recording:
    id: str
    path: Path
    title: str
    origin: Literal["screen", "browser"]
    state: State
    reason: str
    """Why it ended, as a phrase. Empty while it runs."""
    started_at: float
    seconds: float
    bytes: int
    notes: tuple[str, ...]

    def as_data(self) -> dict[str, Any]:
        started_at = local_time(self.started_at)
        return asdict(self) | {"path": str(self.path), "started_at": started_at, "notes": list(self.notes)}


def recordings_root() -> Path:
    return data_dir() / "recordings"


def list_recordings() -> list[Recording]:
    """Newest first."""
    found = filter(None, map(_described, ScreenJob.all_in(recordings_root())))
    return sorted(found, key=lambda recording: recording.started_at, reverse=True)


def find_recording(recording_id: str) -> Recording | None:
    jobs = ScreenJob.all_in(recordings_root())
    return next((_described(job) for job in jobs if job.id == recording_id.strip()), None)


def get_recording(recording_id: str) -> Recording:
    if recording := find_recording(recording_id):
        return recording
    latest = ", ".join(recording.id for recording in list_recordings()[:5])
    known = f"The latest are {latest}." if latest else "There are none."
    raise SeehearError("unknown_recording", f"No recording has the id {quoted(recording_id)}. {known}")


def start_recording(request: RecordRequest) -> Recording:
    return get_recording(control.launch(recordings_root(), "rec", request).id)


def current_recording_id() -> str:
    """The one that is running, or else the latest."""
    recordings = [recording for recording in list_recordings() if recording.origin == "screen"]
    running = [recording.id for recording in recordings if recording.state == "running"]
    return control.only_running(running, recordings[0].id if recordings else None, "recording")


def stop_recording(recording_id: str) -> Recording:
    recording = get_recording(recording_id)
    if recording.origin == "browser":
        return finish_upload(recording.id)
    control.stop(ScreenJob(recording.path.parent))
    return get_recording(recording.id)


def delete_recording(recording_id: str) -> None:
    """Remove a recording for good, stopping it first."""
    recording = get_recording(recording_id)
    if recording.origin == "screen":
        control.stop(ScreenJob(recording.path.parent))
    # The video goes first: if a player holds it open on Windows, the recording stays listed.
    recording.path.unlink()
    shutil.rmtree(recording.path.parent, ignore_errors=True)


def create_upload(mime_type: str = "video/webm", title: str = "") -> Recording:
    """Begin a recording that a browser sends. `mime_type` is MediaRecorder's."""
    require_enabled(current_settings())
    if not (suffix := _SUFFIXES.get(mime_type.partition(";")[0].strip().lower())):
        raise UsageError("bad_argument", f"A recording must be video/webm or video/mp4, not {quoted(mime_type)}.")
    job = ScreenJob.create(recordings_root(), "rec", _UploadRequest(title=title[:200]))
    (job.folder / f"{job.id}{suffix}").touch(mode=0o600)
    return get_recording(job.id)


def append_upload(recording_id: str, index: int, data: bytes) -> None:
    """Add piece number `index`, counted from 0. One that is sent again is ignored, so retries are safe."""
    require_enabled(current_settings())
    job, path = _upload(recording_id)
    with locked(job.folder / "upload.lock"):
        last = job.last(_UploadChunk) or _UploadChunk(count=0, total_bytes=0)
        if 0 <= index < last.count:
            return
        if job.last(Ended):
            raise SeehearError("recording_ended", f"{job.id} has ended. Start a new recording.")
        if index != last.count:
            raise SeehearError("piece_out_of_order", f"{job.id} needs piece {last.count} next, not {index}.")
        if last.total_bytes + len(data) > MAX_UPLOAD_BYTES:
            raise SeehearError("too_large", f"A recording holds at most {MAX_UPLOAD_BYTES // 10**9} GB. Stop it.")
        with path.open("r+b") as file:
            # A crash may have left part of this piece behind.
            file.truncate(last.total_bytes)
            file.seek(last.total_bytes)
            file.write(data)
        job.write(_UploadChunk(count=index + 1, total_bytes=last.total_bytes + len(data)))


def finish_upload(recording_id: str) -> Recording:
    """End an upload, an interrupted one too, and make its file seekable."""
    from seehear.screen.record.remux import add_index

    job, path = _upload(recording_id)
    with locked(job.folder / "upload.lock"):
        if not job.last(Ended):
            try:
                add_index(path)
            except (SeehearError, OSError) as error:
                logging.getLogger(__name__).info("%s stays as it was uploaded: %s", path, error)
            playable = _duration(path) > 0
            reason = STOPPED if playable else "what was uploaded is not a video"
            job.write(Ended(state="finished" if playable else "failed", reason=reason))
    return get_recording(job.id)


def _upload(recording_id: str) -> tuple[ScreenJob, Path]:
    recording = get_recording(recording_id)
    if recording.origin != "browser":
        raise SeehearError("not_an_upload", f"{recording.id} is recorded by seehear itself and takes no uploads.")
    return ScreenJob(recording.path.parent), recording.path


def _described(job: ScreenJob) -> Recording | None:
    for suffix in (".mkv", ".webm", ".mp4"):
        # Another process may be deleting it.
        with tolerate(FileNotFoundError):
            return _describe(job, job.folder / f"{job.id}{suffix}")
    return None


def _describe(job: ScreenJob, path: Path) -> Recording:
    file = path.stat()
    from_browser = path.suffix != ".mkv"
    if from_browser:
        request = job.last(_UploadRequest)
        title, started_at = (request.title, request.at) if request else ("", file.st_mtime)
        ending = job.last(Ended)
        if not ending and time.time() - job.last_written() > ABANDONED_SECONDS:
            ending = Ended(state="interrupted", reason="the browser stopped sending it")
    else:
        started = job.last(Started)
        title, started_at = (started.subject, started.at) if started else ("", file.st_mtime)
        ending = job.ending()
    return Recording(
        id=job.id,
        path=path,
        title=title,
        origin="browser" if from_browser else "screen",
        state=ending.state if ending else "running",
        reason=ending.reason if ending else "",
        started_at=started_at,
        seconds=round(_duration(path) if ending else max(time.time() - started_at, 0), 2),
        bytes=file.st_size,
        notes=job.notes(),
    )


def _duration(path: Path) -> float:
    from seehear.media.probe import probe

    try:
        return probe(path).duration
    except SeehearError:
        return 0.0
