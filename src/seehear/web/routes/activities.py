"""The activity list, and short calls. Each other kind of activity is started by a route of its own view."""

from base64 import b64encode
from typing import Any

import anyio
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seehear.errors import ErrorCode, UsageError
from seehear.result import Result
from seehear.web.activities.activity import ActivityPlan
from seehear.web.activities.board import activity_board_of
from seehear.web.bodies import Body, Json, read_json

_HOLD_SECONDS = 0.5

# Each tool that the page may call, with its allowed actions. Whatever writes a file or takes long has a route of its
# own, so that the server chooses the paths and keeps the work.
_PAGE_CALLS: dict[str, tuple[str | None, ...]] = {
    "library_search": (None,),
    "listen": (None,),
    "live_listen": ("start", "stop"),
    "screen_capture": (None,),
    "screen_record": ("stop",),
    "screen_watch": ("stop",),
    "screen_windows": (None,),
    "session_replay": ("list", "show", "search"),
    "skill_draft": (None,),
    "skill_install": (None,),
    "transcript_edit": ("name", "correct", "assign", "cues", "translate", "list", "undo", "redo", "voices"),
    "video_frames": (None,),
    "video_read": (None,),
    "video_reader_setup": ("status",),
}


class _CallBody(Body):
    tool: str
    arguments: dict[str, Any]


async def _start_call(request: Request) -> Response:
    call = await read_json(request, _CallBody)
    if call.arguments.get("action") not in _PAGE_CALLS.get(call.tool, ()):
        raise UsageError(ErrorCode.UNKNOWN_TOOL, f"The page does not make that call to {call.tool!r}.")
    return Json(activity_board_of(request).start(ActivityPlan("call", call.tool, call.tool, call.arguments)).describe())


async def _follow(request: Request) -> Response:
    """Describe an activity once it has ended, with its result, or else after a moment."""
    activity = activity_board_of(request).find(request.path_params["id"])
    with anyio.move_on_after(_HOLD_SECONDS):
        await activity.ended.wait()
    described = activity.describe()
    if not activity.is_active and activity.call and isinstance(result := activity.call.outcome, Result):
        images = [f"data:{image.mime_type};base64,{b64encode(image.data).decode()}" for image in result.images]
        described["result"] = {"data": result.data, "images": images}
    return Json(described)


async def _list(request: Request) -> Response:
    return Json({"activities": [activity.describe() for activity in activity_board_of(request).list_all()]})


async def _cancel(request: Request) -> Response:
    activity = activity_board_of(request).find(request.path_params["id"])
    activity.scope.cancel()
    return Json({"id": activity.id})


async def _retry(request: Request) -> Response:
    board = activity_board_of(request)
    return Json({"id": board.retry(board.find(request.path_params["id"])).id})


async def _dismiss(request: Request) -> Response:
    board = activity_board_of(request)
    activity = board.find(request.path_params["id"])
    await board.dismiss(activity)
    return Json({"id": activity.id})


ROUTES = [
    Route("/activities", _list),
    Route("/calls", _start_call, methods=["POST"]),
    Route("/activities/{id}", _follow),
    Route("/activities/{id}", _dismiss, methods=["DELETE"]),
    Route("/activities/{id}/cancel", _cancel, methods=["POST"]),
    Route("/activities/{id}/retry", _retry, methods=["POST"]),
]
