"""The page's files and routes behind their guard."""

import mimetypes
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from seehear.loopback.guard import Guard, new_token
from seehear.loopback.server import listen, origin_of, serve
from seehear.operations.startup import prepare_home
from seehear.web.activities.board import ActivityBoard
from seehear.web.bodies import FAILURE_HANDLERS
from seehear.web.browser import open_in_browser
from seehear.web.routes import activities, additions, conversations, library, media, recordings, settings
from seehear.workers.supervisor import Supervisor

_STATIC = Path(__file__).with_name("static")
_STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".json": "application/json"}
_API_MODULES = (activities, additions, library, conversations, recordings, settings)


def serve_page(port: int, open_browser: bool, *, on_ready: Callable[[str], object]) -> None:
    """Serve the page until interrupted. `on_ready` is given its address, which holds this launch's token."""
    prepare_home()
    with listen(port) as listener, Supervisor() as supervisor:
        token = new_token()
        app = build_app(supervisor, token)
        url = f"{origin_of(listener)}/?token={token}"
        on_ready(url)
        with open_in_browser(url) if open_browser else nullcontext():
            serve(app, listener)


def build_app(supervisor: Supervisor, token: str) -> ASGIApp:
    """Build the application, which runs its calls on `supervisor` and admits whoever has `token`."""
    # Windows takes these from its registry, where they are often wrong, and browsers then refuse the files.
    for suffix, media_type in _STATIC_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    activity_board = ActivityBoard(supervisor)
    app = Starlette(
        routes=[
            Route("/", _send_page),
            Mount("/static", StaticFiles(directory=_STATIC)),
            Mount("/media", routes=media.ROUTES),
            Mount("/api", routes=[route for module in _API_MODULES for route in module.ROUTES]),
        ],
        exception_handlers=FAILURE_HANDLERS,
        lifespan=lambda _: activity_board.open(),
    )
    app.state.activities = activity_board
    return Guard(app, token, cookie_folders=("", "static", "media"))


def _send_page(_: Request) -> Response:
    return FileResponse(_STATIC / "index.html", media_type="text/html")
