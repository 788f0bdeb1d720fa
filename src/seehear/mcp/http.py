"""Serving streamable HTTP on loopback."""

import json
from contextlib import closing

from seehear.loopback import server
from seehear.loopback.guard import Guard, new_token
from seehear.mcp.calls import Calls
from seehear.mcp.server import build_server


def serve_http(port: int) -> None:
    """Print the address and this launch's token as one line of JSON, then serve until stopped."""
    token = new_token()
    with closing(Calls()) as calls, server.listen(port) as listener:
        address = {"url": f"{server.origin_of(listener)}/mcp", "headers": {"Authorization": f"Bearer {token}"}}
        print(json.dumps(address), flush=True)
        server.serve(Guard(build_server(calls).streamable_http_app(), token), listener)
