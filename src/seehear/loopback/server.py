"""Serving an ASGI application to this machine alone."""

import socket

import uvicorn
from starlette.types import ASGIApp

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError, UsageError

_ADDRESS = "127.0.0.1"


def listen(port: int) -> socket.socket:
    """Open a socket that already queues connections, so its address can be announced at once. Port 0 is any free."""
    if not 0 <= port <= 65535:
        raise UsageError(ErrorCode.BAD_ARGUMENT, f"{port} is not a port. Give 1 to 65535, or 0 for any free one.")
    try:
        return socket.create_server((_ADDRESS, port))
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (")[0]
        raise SeehearError(
            ErrorCode.PORT_UNAVAILABLE,
            f"Cannot listen on port {port}: {reason}. Give another --port, or 0 for any free one.",
        ) from None


def origin_of(listener: socket.socket) -> str:
    return f"http://{_ADDRESS}:{listener.getsockname()[1]}"


def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until Ctrl+C or a signal to end."""
    config = uvicorn.Config(
        app,
        log_config=None,
        # Addresses may hold the token.
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="none",
        # A paused video keeps its response open for ever.
        timeout_graceful_shutdown=1,
    )
    with listener, tolerate(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
