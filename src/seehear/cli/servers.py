"""The commands that serve until they are stopped."""

import json
from typing import Annotated

from cyclopts import Parameter

from seehear.errors import ErrorCode, UsageError

Switch = Annotated[bool, Parameter(negative=False, show_default=False)]


def mcp(*, http: Switch = False, port: int = 0) -> None:
    """Serve the tools to an agent over MCP, on stdin and stdout.

    Args:
        http: Serve streamable HTTP on this machine instead, behind a token.
        port: The port for --http. 0 is any free one.
    """
    if port and not http:
        raise UsageError(ErrorCode.USAGE, "--port needs --http.")
    if http:
        from seehear.mcp.http import serve_http

        serve_http(port)
    else:
        from seehear.mcp.stdio import serve_stdio

        serve_stdio()


def ui(
    *,
    port: int = 0,
    open_browser: Annotated[bool, Parameter(name="--open", negative="--no-open")] = True,
    as_json: Annotated[Switch, Parameter(name="--json")] = False,
) -> None:
    """Open the local web page: library, conversations, recordings and settings.

    Args:
        port: The port on this machine. 0 is any free one.
        open_browser: Open the page in the default browser.
        as_json: Print the address as one line of JSON.
    """
    from seehear.web.app import serve_page

    def announce(url: str) -> None:
        line = json.dumps({"status": "complete", "url": url}) if as_json else f"seehear is at {url}\nCtrl+C stops it."
        print(line, flush=True)

    serve_page(port, open_browser, on_ready=announce)
