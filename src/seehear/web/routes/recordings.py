"""Recordings and watches, and the pieces of a recording that the browser makes."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seehear.screen.record import recordings
from seehear.screen.watch.watches import list_watches
from seehear.settings import load_settings
from seehear.web.bodies import Body, Json, read_bytes, read_json

MAX_PIECE_BYTES = 64_000_000


class _Upload(Body):
    mime_type: str
    title: str = ""


def _list(_: Request) -> Response:
    return Json(
        {
            "recordings": [recording.as_data() for recording in recordings.list_recordings()],
            "watches": [watch.as_data() for watch in list_watches() if watch.state == "running"],
            "capture_allowed": load_settings().screen_enabled,
        }
    )


def _show(request: Request) -> Response:
    return Json(recordings.get_recording(request.path_params["id"]).as_data())


def _delete(request: Request) -> Response:
    recordings.delete_recording(request.path_params["id"])
    return Json({"id": request.path_params["id"]})


async def _create(request: Request) -> Response:
    upload = await read_json(request, _Upload)
    return Json((await run_in_threadpool(recordings.create_upload, upload.mime_type, upload.title)).as_data())


async def _append(request: Request) -> Response:
    recording_id, index = request.path_params["id"], request.path_params["index"]
    await run_in_threadpool(recordings.append_upload, recording_id, index, await read_bytes(request, MAX_PIECE_BYTES))
    return Json({"id": recording_id, "index": index})


ROUTES = [
    Route("/recordings", _list),
    Route("/recordings", _create, methods=["POST"]),
    Route("/recordings/{id}", _show),
    Route("/recordings/{id}", _delete, methods=["DELETE"]),
    Route("/recordings/{id}/pieces/{index:int}", _append, methods=["PUT"]),
]
