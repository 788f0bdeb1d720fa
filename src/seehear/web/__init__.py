"""The local web page."""

from collections.abc import Callable

__all__ = ["serve_page"]


def serve_page(port: int = 0, open_browser: bool = True, *, on_ready: Callable[[str], object] = print) -> None:
    """Serve the page until interrupted. `on_ready` is given its address, which holds this launch's token."""
    from contextlib import nullcontext

    from seehear.loopback.guard import new_token
    from seehear.loopback.server import listen, origin_of, serve
    from seehear.operations.startup import prepare_home
    from seehear.web.app import build_app
    from seehear.web.browser import open_in_browser
    from seehear.workers import Supervisor

    prepare_home()
    with listen(port) as listener, Supervisor() as supervisor:
        token = new_token()
        app = build_app(supervisor, token)
        url = f"{origin_of(listener)}/?token={token}"
        on_ready(url)
        with open_in_browser(url) if open_browser else nullcontext():
            serve(app, listener)
