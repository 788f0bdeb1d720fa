"""Starting, following and cancelling tools."""

from base64 import b64encode
from dataclasses import asdict
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seehear.errors import SeehearError, UsageError
from seehear.result import Result
from seehear.web.bodies import Body, Json, read_json
from seehear.web.failures import error_data
from seehear.web.job_board import board_of, until_ended
from seehear.workers import ToolCall

_HOLD_SECONDS = 0.5

# Each tool that the page may start, with its allowed actions. Export and import have routes of their own, so that
# the server chooses the paths.
_PAGE_CALLS: dict[str, tuple[str | None, ...]] = {
    "library_search": (None,),
    "listen": (None,),
    "replay_delete": (None,),
    "replay_rerun": (None,),
    "screen_capture": (None,),
    "screen_record": ("stop",),
    "screen_watch": ("stop",),
    "screen_windows": (None,),
    "session_replay": ("list", "show"),
    "skill_draft": (None,),
    "skill_install": (None,),
    "video_frames": (None,),
    "video_index": (None,),
    "video_read": (None,),
    "video_reader_setup": ("status", "install"),
}


class _Start(Body):
    tool: str
    arguments: dict[str, Any]


async def _start(request: Request) -> Response:
    call = await read_json(request, _Start)
    if call.arguments.get("action") not in _PAGE_CALLS.get(call.tool, ()):
        raise UsageError("unknown_tool", f"The page does not make that call to {call.tool!r}.")
    return Json(_state(board_of(request).start(call.tool, call.arguments)))


async def _running(request: Request) -> Response:
    return Json({"jobs": [_state(job) for job in board_of(request).running()]})


async def _follow(request: Request) -> Response:
    job = board_of(request).find(request.path_params["id"])
    await until_ended(job, _HOLD_SECONDS)
    return Json(_state(job))


async def _cancel(request: Request) -> Response:
    board = board_of(request)
    job = board.find(request.path_params["id"])
    board.cancel(job)
    return Json(_state(job))


def _state(job: ToolCall) -> dict[str, Any]:
    outcome, progress = job.outcome, job.progress
    state = {"id": job.id, "tool": job.request.tool, "arguments": job.request.arguments}
    if isinstance(outcome, SeehearError):
        return state | {"state": "failed", "error": error_data(outcome)}
    if outcome:
        return state | {"state": "finished", "result": _result_data(outcome)}
    return state | {"state": "running", "progress": progress and asdict(progress) | {"share": progress.share}}


def _result_data(result: Result) -> dict[str, Any]:
    images = [f"data:{image.mime_type};base64,{b64encode(image.data).decode()}" for image in result.images]
    return {"data": result.data, "text": result.text, "images": images}


ROUTES = [
    Route("/jobs", _running),
    Route("/jobs", _start, methods=["POST"]),
    Route("/jobs/{id}", _follow),
    Route("/jobs/{id}", _cancel, methods=["DELETE"]),
]
