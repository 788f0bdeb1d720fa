"""The page's files and routes behind their guard."""

import mimetypes
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from seehear.loopback.guard import Guard
from seehear.web.failures import FAILURE_HANDLERS
from seehear.web.job_board import JobBoard
from seehear.web.routes import conversations, jobs, library, media, recordings, settings
from seehear.workers import Supervisor

_STATIC = Path(__file__).with_name("static")
_STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".json": "application/json"}


def build_app(supervisor: Supervisor, token: str) -> ASGIApp:
    # Windows takes these from its registry, where they are often wrong, and browsers then refuse the files.
    for suffix, media_type in _STATIC_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    api = [route for module in (jobs, library, conversations, recordings, settings) for route in module.ROUTES]
    app = Starlette(
        routes=[
            Route("/", _page),
            Mount("/static", StaticFiles(directory=_STATIC)),
            Mount("/media", routes=media.ROUTES),
            Mount("/api", routes=api),
        ],
        exception_handlers=FAILURE_HANDLERS,
    )
    app.state.jobs = JobBoard(supervisor)
    return Guard(app, token, cookie_folders=("", "static", "media"))


def _page(_: Request) -> Response:
    return FileResponse(_STATIC / "index.html", media_type="text/html")
