"""Video, sound and pictures, served with Range."""

import mimetypes
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from seehear.errors import SeehearError
from seehear.screen.record.recordings import get_recording
from seehear.web.known_media import cached_picture, find_medium, local_file


def _medium(request: Request) -> Response:
    medium = find_medium(request.path_params["key"])
    if not (path := local_file(medium)):
        raise SeehearError("not_found", f"{medium.location} is not on this machine now.")
    return _playable(path)


def _recording(request: Request) -> Response:
    return _playable(get_recording(request.path_params["id"]).path)


def _picture(request: Request) -> Response:
    path = cached_picture(request.query_params.get("path", ""))
    return FileResponse(path, media_type="image/png" if path.suffix == ".png" else "image/jpeg")


def _playable(path: Path) -> Response:
    # A medium may have any name. One called .html must not become a page of this origin.
    guess = mimetypes.guess_type(f"medium{path.suffix}")[0] or ""
    return FileResponse(
        path, media_type=guess if guess.startswith(("audio/", "video/")) else "application/octet-stream"
    )


ROUTES = [Route("/library/{key}", _medium), Route("/recordings/{id}", _recording), Route("/picture", _picture)]
