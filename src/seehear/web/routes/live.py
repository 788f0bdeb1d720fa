"""Live sessions and their captions. The page starts and stops them through `live_listen`."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seehear.errors import ErrorCode, SeehearError
from seehear.live.captions import load_captions
from seehear.live.sessions import delete_session, get_session, list_sessions
from seehear.search import library
from seehear.web.bodies import Json, describe_progress

_LINES_SHOWN = 200


def _list(_: Request) -> Response:
    sessions = [each.as_data() | {"progress": describe_progress(each.draft.stage)} for each in list_sessions()]
    return Json({"sessions": sessions})


def _send_captions(request: Request) -> Response:
    session = get_session(request.path_params["id"])
    # An ended one may need a model, which only a worker loads.
    if session.state != "running":
        return Json({"lines": []})
    captions = load_captions(session)
    lines = [(line, True) for line in captions.final.lines[-_LINES_SHOWN:]] + [(line, False) for line in captions.draft]
    shown = [{"start": line.start, "speaker": line.speaker, "text": line.text, "final": final} for line, final in lines]
    return Json({"lines": shown})


def _find_medium(request: Request) -> Response:
    location = str(get_session(request.path_params["id"]).path)
    for medium in library.known_media():
        if medium.location == location:
            return Json({"key": medium.key, "location": location})
    raise SeehearError(ErrorCode.NOT_INDEXED, "That is not in the library. It may have been removed.")


def _delete(request: Request) -> Response:
    delete_session(get_session(request.path_params["id"]), forget=lambda path: library.forget([path]))
    return Json({})


ROUTES = [
    Route("/live", _list),
    Route("/live/{id}", _delete, methods=["DELETE"]),
    Route("/live/{id}/captions", _send_captions),
    Route("/live/{id}/medium", _find_medium),
]
