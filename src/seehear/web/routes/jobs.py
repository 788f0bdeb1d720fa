"""Starting, following and cancelling short calls."""

from base64 import b64encode
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.result import Result
from seehear.web.bodies import Body, Json, read_json
from seehear.web.failures import describe_error
from seehear.web.job_board import describe_progress, job_board_of, wait_for_end
from seehear.workers import ToolCall

_HOLD_SECONDS = 0.5

# Each tool that the page may call, with its allowed actions. Whatever writes a file or takes long has a route of its
# own, so that the server chooses the paths and keeps the work.
_PAGE_CALLS: dict[str, tuple[str | None, ...]] = {
    "library_search": (None,),
    "listen": (None,),
    "screen_capture": (None,),
    "screen_record": ("stop",),
    "screen_watch": ("stop",),
    "screen_windows": (None,),
    "session_replay": ("list", "show", "search"),
    "skill_draft": (None,),
    "skill_install": (None,),
    "transcript_edit": ("name", "correct", "list", "undo", "voices"),
    "video_frames": (None,),
    "video_read": (None,),
    "video_reader_setup": ("status",),
}


class _CallBody(Body):
    tool: str
    arguments: dict[str, Any]


async def _start(request: Request) -> Response:
    call = await read_json(request, _CallBody)
    if call.arguments.get("action") not in _PAGE_CALLS.get(call.tool, ()):
        raise UsageError(ErrorCode.UNKNOWN_TOOL, f"The page does not make that call to {call.tool!r}.")
    return Json(_describe_job(job_board_of(request).start(call.tool, call.arguments)))


async def _follow(request: Request) -> Response:
    job = job_board_of(request).find(request.path_params["id"])
    await wait_for_end(job, _HOLD_SECONDS)
    return Json(_describe_job(job))


async def _cancel(request: Request) -> Response:
    board = job_board_of(request)
    job = board.find(request.path_params["id"])
    board.cancel(job)
    return Json(_describe_job(job))


def _describe_job(job: ToolCall) -> dict[str, Any]:
    outcome = job.outcome
    if isinstance(outcome, SeehearError):
        return {"id": job.id, "state": "failed", "error": describe_error(outcome)}
    if outcome:
        return {"id": job.id, "state": "finished", "result": _describe_result(outcome)}
    return {"id": job.id, "state": "running", "progress": describe_progress(job)}


def _describe_result(result: Result) -> dict[str, Any]:
    images = [f"data:{image.mime_type};base64,{b64encode(image.data).decode()}" for image in result.images]
    return {"data": result.data, "images": images}


ROUTES = [
    Route("/jobs", _start, methods=["POST"]),
    Route("/jobs/{id}", _follow),
    Route("/jobs/{id}", _cancel, methods=["DELETE"]),
]
