"""Recordings and watches, the chunks of a recording that the browser makes, and the draft of a recording's skill."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seehear.access import is_handed_over, set_handed_over
from seehear.devices import AudioChoice
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.files import write_atomically
from seehear.jobs.journal import JournalNote
from seehear.screen.jobs.entries import RecordRequest, WatchRequest
from seehear.screen.record import recordings
from seehear.screen.watch.watches import Watch, list_watches
from seehear.search import library
from seehear.settings import load_usable_settings
from seehear.sources.recording_titles import MAX_TITLE_CHARACTERS, read_recording_title, save_recording_title
from seehear.store.locks import named_lock
from seehear.timecode import clock
from seehear.web.bodies import Body, Json, describe_region, read_bytes, read_json

MAX_CHUNK_BYTES = 64_000_000

_NOTES_SHOWN = 10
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
    revision: str
    """That of the draft which was edited."""


class _ChangesBody(Body):
    handed_over: bool | None = None
    title: str | None = Field(None, max_length=MAX_TITLE_CHARACTERS)


def _list(_: Request) -> Response:
    # One bad line in the settings must not take the Stop buttons away.
    settings, _problems = load_usable_settings()
    return Json(
        {
            "recordings": list(map(_describe, recordings.list_recordings())),
            "watches": [_describe_watch(watch) for watch in list_watches() if watch.state == "running"],
            "capture_allowed": settings.screen_enabled is not False,
            "audio_allowed": settings.screen_audio_enabled,
        }
    )


def _show(request: Request) -> Response:
    recording = recordings.get_recording(request.path_params["id"])
    folder = recording.path.parent
    return Json({**_describe(recording), "draft": _load_draft(folder), "handed_over": is_handed_over(folder)})


def _describe(recording: recordings.Recording) -> dict[str, Any]:
    notes = recording.job.read(JournalNote)[-_NOTES_SHOWN:]
    return {
        **recording.as_data(),
        **_describe_request(recording.job.last(RecordRequest)),
        "title": recording.title if recording.origin == "browser" else read_recording_title(recording.path),
        "notes": [
            {"part": note.missing_part or "recording", "reason": f"{clock(note.time)} {note.text}"} for note in notes
        ],
    }


def _describe_watch(watch: Watch) -> dict[str, Any]:
    request = watch.job.last(WatchRequest)
    awaited = request.model_dump(include={"until_text", "until_gone"}) if request else {}
    return {**watch.as_data(), **_describe_request(request), **awaited}


def _describe_request(request: RecordRequest | WatchRequest | None) -> dict[str, Any]:
    return {
        "region": describe_region(request.region) if request else None,
        "by_agent": bool(request and request.caller.is_agent),
    }


async def _change(request: Request) -> Response:
    changes = await read_json(request, _ChangesBody)
    recording = await run_in_threadpool(recordings.get_recording, request.path_params["id"])
    if changes.handed_over is not None:
        set_handed_over(recording.path.parent, changes.handed_over)
    if changes.title is not None:
        await run_in_threadpool(_rename, recording.path, changes.title)
    return await run_in_threadpool(_show, request)


def _rename(path: Path, title: str) -> None:
    save_recording_title(path, title)
    for medium in library.known_media():
        if medium.location == str(path.resolve()):
            library.set_title(medium, title)


def _delete(request: Request) -> Response:
    recordings.delete_recording(request.path_params["id"], forget=lambda path: library.forget([path]))
    return Json({"id": request.path_params["id"]})


async def _create(request: Request) -> Response:
    body = await read_json(request, _RecordingBody)
    return Json((await run_in_threadpool(recordings.create_upload, body.mime_type, body.title, body.audio)).as_data())


async def _append(request: Request) -> Response:
    chunk = await read_bytes(request, MAX_CHUNK_BYTES)
    place = request.path_params["id"], request.path_params["index"]
    return Json({"silenced": await run_in_threadpool(recordings.append_upload, *place, chunk)})


async def _save_draft(request: Request) -> Response:
    """Store a new draft unless there is one, which another tab may have edited. Answer with the one that is kept."""
    draft = (await read_json(request, _DraftBody)).draft

    def save() -> Response:
        with _lock_draft(request) as folder:
            if not _load_draft(folder):
                (folder / _EDITED_DRAFT).unlink(missing_ok=True)
                write_atomically(folder / _DRAFT, json.dumps(draft))
            return Json(_load_draft(folder))

    return await run_in_threadpool(save)


async def _save_edits(request: Request) -> Response:
    edits = await read_json(request, _EditedDraftBody)

    def save() -> Response:
        with _lock_draft(request) as folder:
            stored = _load_draft(folder)
            # The same text comes again when only the answer was lost.
            if not stored or (stored["revision"] != edits.revision and stored["edited"] != edits.edited):
                raise SeehearError(ErrorCode.DRAFT_CHANGED, "The draft was changed or discarded in another tab.")
            write_atomically(folder / _EDITED_DRAFT, edits.edited.encode())
            return Json({"revision": _name_revision(folder)})

    return await run_in_threadpool(save)


def _discard_draft(request: Request) -> Response:
    with _lock_draft(request) as folder:
        for name in (_EDITED_DRAFT, _DRAFT):
            (folder / name).unlink(missing_ok=True)
    return Json({})


@contextmanager
def _lock_draft(request: Request) -> Iterator[Path]:
    """Give the recording's folder, which holds its draft, to one request at a time."""
    with named_lock("drafts"):
        yield recordings.get_recording(request.path_params["id"]).path.parent


def _load_draft(folder: Path) -> dict[str, Any] | None:
    draft = None
    with tolerate(FileNotFoundError, ValueError):
        # The revision is read first, so that a save in between is noticed.
        draft = {"revision": _name_revision(folder), "edited": None} | json.loads((folder / _DRAFT).read_bytes())
        draft["edited"] = (folder / _EDITED_DRAFT).read_bytes().decode()
    return draft


def _name_revision(folder: Path) -> str:
    files = [folder / name for name in (_DRAFT, _EDITED_DRAFT)]
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files if file.exists())).hexdigest()


ROUTES = [
    Route("/recordings", _list),
    Route("/recordings", _create, methods=["POST"]),
    Route("/recordings/{id}", _show),
    Route("/recordings/{id}", _change, methods=["PATCH"]),
    Route("/recordings/{id}", _delete, methods=["DELETE"]),
    Route("/recordings/{id}/chunks/{index:int}", _append, methods=["PUT"]),
    Route("/recordings/{id}/draft", _save_draft, methods=["PUT"]),
    Route("/recordings/{id}/draft", _save_edits, methods=["PATCH"]),
    Route("/recordings/{id}/draft", _discard_draft, methods=["DELETE"]),
]
