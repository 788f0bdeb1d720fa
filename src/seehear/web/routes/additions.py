"""Adding to the library: by path or URL, or as files that are handed to the page. Also pictures to search by."""

import hashlib
from itertools import groupby
from pathlib import Path, PureWindowsPath

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seehear.errors import ErrorCode, SeehearError
from seehear.files import write_atomically
from seehear.locations import is_url, resolve_path, strip_quotes
from seehear.media.suffixes import MEDIA_SUFFIXES, PICTURE_SUFFIXES, SUBTITLE_SUFFIXES
from seehear.search import library
from seehear.search.library.folders import is_picture_file, scan_folder
from seehear.store.cache_folders import media_folder
from seehear.store.identity import carry_id, list_places
from seehear.web import uploads
from seehear.web.activities.activity import ActivityPlan
from seehear.web.activities.board import activity_board_of
from seehear.web.bodies import Body, Json, read_bytes, read_json, read_query, save_body

MAX_UPLOAD_BYTES = 8_000_000_000
MAX_PICTURE_BYTES = 64_000_000
_MAX_SEPARATE_ACTIVITIES = 12


class _IndexArguments(Body):
    """Arguments of `video_index`. One that is left out takes its setting."""

    ocr: bool | None = None
    visual: bool | None = None
    vocabulary: list[str] | None = None
    language: str | None = None
    speakers: int | None = None


class _Addition(Body):
    options: _IndexArguments = _IndexArguments()
    replaces: str = ""


class _LocationBody(_Addition):
    location: str


class _BatchBody(_Addition):
    title: str


class _FileQuery(Body):
    name: str
    folder: str = ""


async def _add_location(request: Request) -> Response:
    addition = await read_json(request, _LocationBody)
    location = strip_quotes(addition.location)
    title = location if is_url(location) else PureWindowsPath(location).name or location
    return Json({"id": await _start_adding(request, title, [location], addition)})


def _list_suffixes(_: Request) -> Response:
    return Json({"media": sorted(MEDIA_SUFFIXES | SUBTITLE_SUFFIXES), "pictures": sorted(PICTURE_SUFFIXES)})


async def _receive_file(request: Request) -> Response:
    file = read_query(request, _FileQuery)
    target = await run_in_threadpool(uploads.reserve_file, request.path_params["batch"], file.folder, file.name)
    await save_body(request, target, MAX_UPLOAD_BYTES)
    return Json({"name": target.name})


async def _add_batch(request: Request) -> Response:
    batch = await read_json(request, _BatchBody)
    kept = await run_in_threadpool(uploads.keep_batch, request.path_params["batch"])
    groups = [[path] for path in kept]
    if len(kept) > _MAX_SEPARATE_ACTIVITIES:
        groups = [list(group) for _, group in groupby(sorted(kept, key=is_picture_file), is_picture_file)]
    titled = [(batch.title if group[1:] else group[0].name, list(map(str, group))) for group in groups]
    return Json({"ids": [await _start_adding(request, title, locations, batch) for title, locations in titled]})


def _discard_batch(request: Request) -> Response:
    uploads.delete_batch(request.path_params["batch"])
    return Json({})


async def _receive_picture(request: Request) -> Response:
    name = read_query(request, _FileQuery).name
    if (suffix := Path(name).suffix.lower()) not in PICTURE_SUFFIXES:
        raise SeehearError(ErrorCode.BAD_IMAGE, f"{name} is not a picture. Use a JPEG, PNG or WebP file.")
    content = await read_bytes(request, MAX_PICTURE_BYTES)
    path = media_folder("search-pictures") / f"{hashlib.sha256(content).hexdigest()[:16]}{suffix}"
    return Json({"path": str(await run_in_threadpool(write_atomically, path, content))})


async def _start_adding(request: Request, title: str, locations: list[str], addition: _Addition) -> str:
    arguments = {"paths": locations, **addition.options.model_dump(exclude_none=True)}
    if await run_in_threadpool(_needs_pictures, locations, addition.options):
        arguments["visual"] = True
    subject = locations[0] if len(locations) == 1 else ""
    if addition.replaces:
        await run_in_threadpool(_hand_on_edits, addition.replaces, subject)
    return (
        activity_board_of(request)
        .start(ActivityPlan("add", title, "video_index", arguments, subject, addition.replaces))
        .id
    )


def _needs_pictures(locations: list[str], options: _IndexArguments) -> bool:
    """Tell whether the locations hold only photos, of which nothing would be kept but for what they show."""
    if any(map(is_url, locations)):
        return False
    paths = list(map(resolve_path, locations))
    if paths[0].is_dir():
        found = scan_folder(paths[0], wants_picture=lambda _: True).sources
        return bool(found) and all(map(is_picture_file, found))
    return not options.ocr and all(map(is_picture_file, paths))


def _hand_on_edits(damaged: str, good: str) -> None:
    """Make a new file the same medium as a damaged one, so that it gets its names, corrections and title."""
    if good and not is_url(good) and (path := resolve_path(good)).is_file() and str(path) not in list_places():
        for medium in library.known_media():
            if medium.location == damaged:
                carry_id(medium.key, path)


ROUTES = [
    Route("/additions", _add_location, methods=["POST"]),
    Route("/uploads/suffixes", _list_suffixes),
    Route("/uploads/{batch:uuid}", _receive_file, methods=["POST"]),
    Route("/uploads/{batch:uuid}/add", _add_batch, methods=["POST"]),
    Route("/uploads/{batch:uuid}/discard", _discard_batch, methods=["POST"]),
    Route("/search-pictures", _receive_picture, methods=["POST"]),
]
