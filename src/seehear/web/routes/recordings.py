"""Recordings and watches, the chunks of a recording that the browser makes, and the draft of a recording's skill."""

import json
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seehear.access import is_handed_over, set_handed_over
from seehear.devices import AudioChoice
from seehear.diagnostics import tolerate
from seehear.files import write_atomically
from seehear.screen.record import recordings
from seehear.screen.watch.watches import list_watches
from seehear.search import library
from seehear.settings import load_usable_settings
from seehear.web.bodies import Body, Json, read_bytes, read_json

MAX_CHUNK_BYTES = 64_000_000

_DRAFT = "draft.json"
_EDITED_DRAFT = "draft.md"


class _RecordingBody(Body):
    mime_type: str
    title: str = ""
    audio: AudioChoice = "none"


class _DraftBody(Body):
    draft: dict[str, Any]


class _EditedDraftBody(Body):
    edited: str


class _HandOverBody(Body):
    handed_over: bool


def _list(_: Request) -> Response:
    # One bad line in the settings must not take the Stop buttons away.
    settings, _problems = load_usable_settings()
    return Json(
        {
            "recordings": [recording.as_data() for recording in recordings.list_recordings()],
            "watches": [watch.as_data() for watch in list_watches() if watch.state == "running"],
            "capture_allowed": settings.screen_enabled is not False,
            "audio_allowed": settings.screen_audio_enabled,
        }
    )


def _show(request: Request) -> Response:
    recording = recordings.get_recording(request.path_params["id"])
    folder = recording.path.parent
    return Json({**recording.as_data(), "draft": _load_draft(folder), "handed_over": is_handed_over(folder)})


async def _hand_over(request: Request) -> Response:
    wanted = (await read_json(request, _HandOverBody)).handed_over
    recording = await run_in_threadpool(recordings.get_recording, request.path_params["id"])
    set_handed_over(recording.path.parent, wanted)
    return Json({"handed_over": wanted})


def _delete(request: Request) -> Response:
    recordings.delete_recording(request.path_params["id"], forget=lambda path: library.forget([path]))
    return Json({"id": request.path_params["id"]})


async def _create(request: Request) -> Response:
    body = await read_json(request, _RecordingBody)
    return Json((await run_in_threadpool(recordings.create_upload, body.mime_type, body.title, body.audio)).as_data())


async def _append(request: Request) -> Response:
    chunk = await read_bytes(request, MAX_CHUNK_BYTES)
    await run_in_threadpool(recordings.append_upload, request.path_params["id"], request.path_params["index"], chunk)
    return Json({})


async def _save_draft(request: Request) -> Response:
    draft = (await read_json(request, _DraftBody)).draft
    await run_in_threadpool(_write_beside, request, _DRAFT, json.dumps(draft))
    return Json({})


async def _save_edits(request: Request) -> Response:
    edited = (await read_json(request, _EditedDraftBody)).edited
    await run_in_threadpool(_write_beside, request, _EDITED_DRAFT, edited)
    return Json({"edited": edited})


def _discard_draft(request: Request) -> Response:
    folder = recordings.get_recording(request.path_params["id"]).path.parent
    for name in (_EDITED_DRAFT, _DRAFT):
        (folder / name).unlink(missing_ok=True)
    return Json({})


def _write_beside(request: Request, name: str, content: str) -> None:
    """Write a file into the recording's folder, with which it is deleted."""
    write_atomically(recordings.get_recording(request.path_params["id"]).path.with_name(name), content)


def _load_draft(folder: Path) -> dict[str, Any] | None:
    draft = None
    with tolerate(FileNotFoundError, ValueError):
        draft = json.loads((folder / _DRAFT).read_bytes())
        draft["edited"] = (folder / _EDITED_DRAFT).read_bytes().decode()
    return draft


ROUTES = [
    Route("/recordings", _list),
    Route("/recordings", _create, methods=["POST"]),
    Route("/recordings/{id}", _show),
    Route("/recordings/{id}", _hand_over, methods=["PATCH"]),
    Route("/recordings/{id}", _delete, methods=["DELETE"]),
    Route("/recordings/{id}/chunks/{index:int}", _append, methods=["PUT"]),
    Route("/recordings/{id}/draft", _save_draft, methods=["PUT"]),
    Route("/recordings/{id}/draft", _save_edits, methods=["PATCH"]),
    Route("/recordings/{id}/draft", _discard_draft, methods=["DELETE"]),
]
