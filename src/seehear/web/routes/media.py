"""Video, audio, pictures and exported files, served with Range."""

import mimetypes
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from seehear.errors import ErrorCode, SeehearError
from seehear.files import replacing
from seehear.media.bilibili import is_half, sound_half
from seehear.media.clip import copy_streams
from seehear.screen.record.recordings import get_recording
from seehear.store.cache_folders import media_folder, playable_copy, use_folder
from seehear.store.locks import named_lock
from seehear.web.activities.board import activity_board_of
from seehear.web.known_media import find_cached_picture, find_local_file, find_medium

_UNKNOWN_TYPE = "application/octet-stream"


def _send_medium(request: Request) -> Response:
    medium = find_medium(request.path_params["key"], request.query_params.get("at"))
    if not (path := find_local_file(medium)):
        raise SeehearError(ErrorCode.NOT_FOUND, f"{medium.location} is not on this machine now.")
    if "converted" in request.query_params and (copy := playable_copy(medium.key)).exists():
        use_folder(copy.parent)
        return _send_inline(copy)
    return _send_inline(_join_halves(path, medium.key) if is_half(path) else path)


def _join_halves(path: Path, key: str) -> Path:
    """Return a cached Bilibili video as the one MP4 that a browser plays."""
    joined = media_folder(key) / "joined.mp4"
    with named_lock(f"joined-{key}"):
        if not joined.exists():
            with replacing(joined) as draft:
                copy_streams(path, sound_half(path), f"file:{draft}", "mp4")
    return joined


def _send_recording(request: Request) -> Response:
    return _send_inline(get_recording(request.path_params["id"]).path)


def _send_picture(request: Request) -> Response:
    return _send_inline(find_cached_picture(request.query_params.get("path", "")))


async def _send_export(request: Request) -> Response:
    activity = activity_board_of(request).find(request.path_params["id"])
    if not activity.download:
        raise SeehearError(ErrorCode.NOT_FOUND, f"{activity.plan.title} has no file to download.")
    return FileResponse(activity.download, media_type=_UNKNOWN_TYPE, filename=activity.download.name)


def _send_inline(path: Path) -> Response:
    # A medium may have any name. One called .html or .svg must not become a page of this origin.
    guess = mimetypes.guess_type(f"medium{path.suffix}")[0] or ""
    is_inert = guess.startswith(("audio/", "video/", "image/")) and "xml" not in guess
    return FileResponse(path, media_type=guess if is_inert else _UNKNOWN_TYPE)


ROUTES = [
    Route("/library/{key}", _send_medium),
    Route("/recordings/{id}", _send_recording),
    Route("/picture", _send_picture),
    Route("/exports/{id}", _send_export),
]
