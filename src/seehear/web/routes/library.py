"""The media that seehear knows: listing, showing, renaming, removing, downloading and exporting them."""

import math
from dataclasses import asdict

from pydantic import Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.export.formats import FORMATS, find_format, list_suffixes
from seehear.locations import resolve_path
from seehear.replay.formats import LOG_FORMATS
from seehear.search import library
from seehear.speech.edits.outlines import load_outline
from seehear.store.identity import lasting_id
from seehear.timecode import Span, Time, parse_span
from seehear.web import media_list
from seehear.web.activities.activity import ActivityPlan
from seehear.web.activities.board import activity_board_of
from seehear.web.bodies import Body, Json, read_json, read_query
from seehear.web.known_media import find_medium
from seehear.web.uploads import make_safe_name


class _ListQuery(Body):
    name: str = ""
    speaker: str = ""
    since: str = ""
    until: str = ""
    order: media_list.MediaOrder = "added"
    page: int = Field(1, ge=1)
    page_size: int = Field(24, ge=1, le=100)


class _Stretch(Body):
    """A range of a medium of the library."""

    key: str
    location: str
    start: Time
    end: Time

    def locate(self) -> tuple[str, Span]:
        medium = find_medium(self.key, self.location)
        return medium.location, parse_span(self.start, self.end, medium.duration)


class _MediaExportBody(Body):
    format: str
    name: str
    parts: list[_Stretch] = Field(default_factory=list)
    cut: list[_Stretch] = Field(default_factory=list)
    remove: list[str] | None = None
    snap: bool | None = None
    burn_subtitles: bool | None = None
    labels: bool | None = None
    words: str | None = None
    ignore: str | None = None
    slides: bool | None = None
    font_size: int | None = None
    position: str | None = None


class _FolderExportBody(Body):
    path: str
    format: str


class _TitleBody(Body):
    title: str


class _RemovalBody(Body):
    locations: list[str]


class _ConversionBody(Body):
    again: bool


def _list(request: Request) -> Response:
    query = read_query(request, _ListQuery)
    media = library.known_media()
    selection = library.Selection.parse(query.name, query.speaker, query.since, query.until)
    matches = media_list.sort_media(selection.apply(media), query.order)
    pages = max(math.ceil(len(matches) / query.page_size), 1)
    page = min(query.page, pages)
    shown = [
        media_list.describe_medium(medium) for medium in matches[(page - 1) * query.page_size :][: query.page_size]
    ]
    speakers = sorted({speaker for medium in media for speaker in medium.speakers})
    counts = {"total": len(media), "matches": len(matches), "page": page, "pages": pages}
    return Json({"media": shown, "speakers": speakers, "selection": asdict(selection), **counts})


def _list_by_key(request: Request) -> Response:
    media = [medium for key in request.query_params.getlist("key") for medium in library.media_with_key(key)]
    return Json({"media": [media_list.describe_medium(medium) for medium in media]})


def _show(request: Request) -> Response:
    # Listing takes in new transcripts. A file that was read again, moved or replaced has a new key or location.
    media = library.known_media()
    key, location = request.path_params["key"], request.query_params.get("at")
    found = [medium for medium in media if medium.location == location] or library.media_with_key(key)
    found = found or [medium for medium in media if lasting_id(medium.key) == lasting_id(key)]
    medium = min(found, key=lambda medium: medium.gone) if found else find_medium(key)
    contents = {"tracks": media_list.describe_tracks(medium), "outline": asdict(load_outline(medium.key))}
    return Json(media_list.describe_medium(medium) | contents)


def _show_speech_options(request: Request) -> Response:
    medium = find_medium(request.path_params["key"], request.query_params.get("at"))
    return Json(media_list.describe_speech_options(medium))


async def _rename(request: Request) -> Response:
    title = (await read_json(request, _TitleBody)).title
    await run_in_threadpool(library.set_title, await _find_named(request), title)
    return Json({})


async def _forget(request: Request) -> Response:
    wanted = set((await read_json(request, _RemovalBody)).locations)
    # To `forget`, any other path would stand for all that lies below it.
    locations = [
        medium.location for medium in await run_in_threadpool(library.known_media) if medium.location in wanted
    ]
    board = activity_board_of(request)
    await board.cancel_work_on(locations)
    if locations:
        await board.call("video_index", paths=locations, forget=True, yes=True)
    return Json({"removed": len(locations)})


async def _download(request: Request) -> Response:
    medium = await _find_named(request)
    arguments = {"path": medium.location, "transcript": False, "subtitles": False, "ocr": False}
    plan = ActivityPlan("download", medium.title, "video_read", arguments, medium.location)
    return Json({"id": activity_board_of(request).start(plan).id})


async def _convert(request: Request) -> Response:
    medium = await _find_named(request)
    board = activity_board_of(request)
    plan = ActivityPlan("convert", medium.title, "playback_copy", {"path": medium.location}, medium.location)
    again = (await read_json(request, _ConversionBody)).again
    # What was cancelled or has failed does not start again merely because its item is opened.
    earlier = [one for one in board.list_all() if one.plan == plan and (one.is_active or (one.can_retry and not again))]
    return Json({"id": (earlier[-1] if earlier else board.start(plan)).id})


async def _export(request: Request) -> Response:
    medium = await _find_named(request)
    export = await read_json(request, _MediaExportBody)
    _check_format(export.format)
    stretches = await run_in_threadpool(_convert_stretches, export, medium.location)
    board = activity_board_of(request)
    folder = board.make_export_folder()
    output = folder / make_safe_name(f"{export.name}.{export.format}".replace("/", "_").replace("\\", "_"))
    options = export.model_dump(exclude={"format", "name", "parts", "cut"}, exclude_none=True)
    arguments = {"path": medium.location, "output": str(output), **stretches, **options}
    plan = ActivityPlan("export", output.name, "video_export", arguments, medium.location)
    return Json({"id": board.start(plan, folder).id})


async def _export_folder(request: Request) -> Response:
    export = await read_json(request, _FolderExportBody)
    _check_format(export.format)
    if not (source := resolve_path(export.path)).is_dir():
        raise SeehearError(ErrorCode.NOT_FOUND, f"{source} is not a folder.")
    board = activity_board_of(request)
    folder = board.make_export_folder()
    name = make_safe_name(source.name or "exports")
    arguments = {"path": str(source), "output": str(folder / name / f"NAME.{export.format}")}
    return Json({"id": board.start(ActivityPlan("export", name, "video_export", arguments), folder).id})


def _check_format(suffix: str) -> None:
    if not find_format(suffix):
        raise UsageError(ErrorCode.BAD_ARGUMENT, f"format must be {list_suffixes(bool)}, without the dot.")


def _convert_stretches(export: _MediaExportBody, location: str) -> dict[str, object]:
    """Return what `video_export` is to keep and to cut. A bad range is refused here, while it can still be mended."""
    parts = [part.locate() for part in export.parts]
    cuts = [
        (path, span)
        for path, span in (cut.locate() for cut in export.cut)
        if any(path == own and part.start < span.end and span.start < part.end for own, part in parts)
    ]
    kept, cut = ([{"path": path, "start": span.start, "end": span.end} for path, span in own] for own in (parts, cuts))
    # A plain clip is cut exactly where it is asked to be, and parts only between words.
    return (kept[0] if [path for path, _ in parts] == [location] else {"parts": kept}) | {"cut": cut}


def _list_formats(_: Request) -> Response:
    exports = [
        {"value": each.suffix, "label": each.label, "kind": each.kind, "video": each.holds_video} for each in FORMATS
    ]
    return Json({"exports": exports, "logs": LOG_FORMATS})


async def _find_named(request: Request) -> library.Medium:
    return await run_in_threadpool(find_medium, request.path_params["key"], request.query_params.get("at"))


ROUTES = [
    Route("/folder-exports", _export_folder, methods=["POST"]),
    Route("/formats", _list_formats),
    Route("/library", _list),
    Route("/library/by-key", _list_by_key),
    Route("/library/removals", _forget, methods=["POST"]),
    Route("/library/{key}", _show),
    Route("/library/{key}/speech-options", _show_speech_options),
    Route("/library/{key}/title", _rename, methods=["PUT"]),
    Route("/library/{key}/download", _download, methods=["POST"]),
    Route("/library/{key}/convert", _convert, methods=["POST"]),
    Route("/library/{key}/export", _export, methods=["POST"]),
]
