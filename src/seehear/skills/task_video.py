"""From what a caller names to the video of a task."""

import json
import logging
from dataclasses import dataclass
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.files import replacing
from seehear.hosts.folders import dsh_home
from seehear.locations import Location, is_url, resolve_path, strip_quotes
from seehear.media.clip import write_slideshow
from seehear.screen.jobs.entries import UploadRequest
from seehear.screen.record.recordings import Recording, find_recording, get_recording
from seehear.sources.recording_titles import read_recording_title
from seehear.sources.resolution import Source, open_source
from seehear.store.cache_folders import media_folder
from seehear.store.identity import media_key

# The recorder plugin of dsh saves a frame this often, beside a video that it does not always get to upload.
_DSH_FRAME_SECONDS = 2
_MAX_METADATA_BYTES = 1_000_000


@dataclass(frozen=True)
class TaskVideo:
    """The video of a task. `name` opens it again. `title` is empty unless a person chose one."""

    source: Source
    name: str
    title: str
    is_running: bool = False


def open_task_video(location: Location) -> TaskVideo:
    """Open a video, a recording's id, or one of dsh's recordings by its folder or its id."""
    if is_url(location):
        return _open_video(location)
    name = strip_quotes(location)
    path = resolve_path(location)
    if path.is_dir():
        own = find_recording(path.name)
        return _open_recording(own) if own else _open_dsh_folder(path)
    if not path.exists() and Path(name).name == name and not path.suffix:
        folder = dsh_home() / "recordings" / name
        return _open_dsh_folder(folder) if folder.is_dir() else _open_recording(get_recording(name))
    own = find_recording(path.stem)
    return _open_recording(own) if own and own.path == path else _open_video(location)


def _open_video(location: Location) -> TaskVideo:
    source = open_source(location)
    if source.info.is_still:
        raise SeehearError(ErrorCode.NO_VIDEO, f"{source.location} is a single picture. Steps are found in a video.")
    return TaskVideo(source, source.location, source.title)


def _open_recording(recording: Recording) -> TaskVideo:
    # The page first names a recording by its date, which says nothing of the task.
    request = recording.job.last(UploadRequest)
    title = "" if request and request.title == recording.title else read_recording_title(recording.path)
    return TaskVideo(open_source(recording.path), recording.id, title, recording.state == "running")


def _open_dsh_folder(folder: Path) -> TaskVideo:
    frames = sorted(folder.glob("frames/frame-*.png"), key=lambda path: (len(path.name), path.name))
    try:
        source = open_source(folder / "video.webm")
    except SeehearError as error:
        if frames:
            logging.getLogger(__name__).debug("Reading the frames of %s in place of its video: %s", folder, error)
            source = open_source(_build_slideshow(frames))
        elif error.code == ErrorCode.NOT_FOUND:
            problem = f"{folder} holds neither video.webm nor frames, as a recording of dsh does. Name a video."
            raise SeehearError(ErrorCode.NOT_A_RECORDING, problem) from None
        else:
            raise
    return TaskVideo(source, str(folder), _read_title(folder / "metadata.json"))


def _build_slideshow(frames: list[Path]) -> Path:
    target = media_folder(media_key(frames[-1])) / f"slideshow-{len(frames)}-{media_key(frames[0])}.mkv"
    if not target.exists():
        with replacing(target) as draft:
            write_slideshow(frames, _DSH_FRAME_SECONDS, draft)
    return target


def _read_title(metadata: Path) -> str:
    with tolerate(OSError, ValueError, RecursionError):
        if metadata.is_file() and metadata.stat().st_size <= _MAX_METADATA_BYTES:
            match json.loads(metadata.read_bytes()):
                case {"title": str(title)}:
                    return title
    return ""
