"""The activity list. Each kind of activity is started by a route of the page that it belongs to."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seehear.web.activities.board import activity_board_of
from seehear.web.bodies import Json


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
    Route("/activities/{id}", _dismiss, methods=["DELETE"]),
    Route("/activities/{id}/cancel", _cancel, methods=["POST"]),
    Route("/activities/{id}/retry", _retry, methods=["POST"]),
]
