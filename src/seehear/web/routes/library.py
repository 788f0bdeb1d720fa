"""The media that seehear knows, their words, and files that are handed to the page."""

from dataclasses import asdict
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seehear.errors import SeehearError
from seehear.search import library
from seehear.web import uploads
from seehear.web.bodies import Body, Json, read_json, save_body
from seehear.web.job_board import board_of
from seehear.web.known_media import find_medium, local_file

MAX_UPLOAD_BYTES = 8_000_000_000


class _Unused(Body):
    location: str


def _list(_: Request) -> Response:
    return Json({"media": [_described(medium) for medium in reversed(library.known_media())]})


def _show(request: Request) -> Response:
    medium = _named(request)
    return Json(_described(medium) | {"lines": [asdict(line) for line in library.stored_lines(medium.key)]})


async def _forget(request: Request) -> Response:
    medium = await run_in_threadpool(_named, request)
    await board_of(request).run("video_index", paths=[medium.location], forget=True)
    await run_in_threadpool(uploads.delete_upload, medium.location)
    return Json({"key": medium.key})


async def _upload(request: Request) -> Response:
    with uploads.incoming_file() as received:
        await save_body(request, received, MAX_UPLOAD_BYTES)
        path = await run_in_threadpool(uploads.keep_upload, received, request.query_params.get("name", ""))
    return Json({"location": str(path)})


async def _discard_upload(request: Request) -> Response:
    """Remove a copy that never reached the library."""
    location = (await read_json(request, _Unused)).location
    if not uploads.is_upload(location):
        raise SeehearError("not_found", f"{location} is not a file that was handed to the page.")
    if all(medium.location != location for medium in await run_in_threadpool(library.known_media)):
        uploads.delete_upload(location)
    return Json({"location": location})


def _named(request: Request) -> library.Medium:
    return find_medium(request.path_params["key"], request.query_params.get("at"))


def _described(medium: library.Medium) -> dict[str, Any]:
    shown = ("key", "location", "title", "duration", "origin", "covered", "gone", "is_url")
    return {name: getattr(medium, name) for name in shown} | {
        "is_upload": uploads.is_upload(medium.location),
        "path": str(path) if (path := local_file(medium)) else None,
    }


ROUTES = [
    Route("/library", _list),
    Route("/library/{key}", _show),
    Route("/library/{key}", _forget, methods=["DELETE"]),
    Route("/uploads", _upload, methods=["POST"]),
    Route("/uploads", _discard_upload, methods=["DELETE"]),
]
