"""The page's files and routes behind their guard, and serving them to a browser."""

import html
import mimetypes
import secrets
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from seehear.context import Call, Caller, calling
from seehear.diagnostics import tolerate
from seehear.files import write_atomically
from seehear.loopback.guard import Guard, new_token
from seehear.loopback.server import listen, origin_of, serve
from seehear.operations.startup import prepare_home
from seehear.settings import data_dir
from seehear.web.activities.board import ActivityBoard
from seehear.web.bodies import FAILURE_HANDLERS
from seehear.web.routes import activities, additions, conversations, library, live, media, recordings, settings
from seehear.workers.supervisor import Supervisor

_STATIC = Path(__file__).with_name("static")
_STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".json": "application/json"}
_API_MODULES = (activities, additions, library, live, conversations, recordings, settings)

_REDIRECT_SECONDS = 120
_REDIRECT = (
    '<!doctype html><meta charset="utf-8"><meta http-equiv="refresh" content="0;url={url}">'
    '<title>seehear</title><a href="{url}">seehear</a>\n'
)


def serve_page(port: int, open_browser: bool, *, on_ready: Callable[[str], object]) -> None:
    """Serve the page until interrupted. `on_ready` is given its address, which holds this launch's token."""
    prepare_home()
    with listen(port) as listener, closing(Supervisor()) as supervisor:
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

    async def call_as_page(scope: Scope, receive: Receive, send: Send) -> None:
        with calling(Call(Caller("web"))):
            await app(scope, receive, send)

    return Guard(call_as_page, token, cookie_folders=("", "static", "media"))


def _send_page(_: Request) -> Response:
    return FileResponse(_STATIC / "index.html", media_type="text/html")


@contextmanager
def open_in_browser(url: str) -> Iterator[None]:
    """Open a file that only this user can read and that redirects to `url`. It is deleted soon after.

    That keeps the token off the command line, which every user of the machine can read.
    """
    path = _choose_folder() / f"seehear-{secrets.token_hex(4)}.html"
    write_atomically(path, _REDIRECT.format(url=html.escape(url)), private=True)

    def delete() -> None:
        with tolerate(OSError):
            path.unlink(missing_ok=True)

    expiry = threading.Timer(_REDIRECT_SECONDS, delete)
    expiry.start()
    # Some launchers return only when the browser is closed.
    threading.Thread(target=webbrowser.open, args=(path.as_uri(),), daemon=True).start()
    try:
        yield
    finally:
        expiry.cancel()
        delete()


def _choose_folder() -> Path:
    # Ubuntu's browsers are snaps, which can read neither hidden folders nor the system's temporary one.
    has_snap_browser = any((Path.home() / "snap" / name).is_dir() for name in ("firefox", "chromium"))
    return Path.home() if has_snap_browser else data_dir()
