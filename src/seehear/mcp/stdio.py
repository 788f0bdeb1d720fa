"""Serving on stdin and stdout."""

import os
import signal
from contextlib import closing
from typing import IO, cast

import anyio
from mcp.server.stdio import stdio_server

from seehear.mcp.calls import Calls
from seehear.mcp.channel import CAPABILITIES, Channel
from seehear.mcp.framing import FramedStream
from seehear.mcp.server import build_server
from seehear.workers.wire import claim_standard_streams


def serve_stdio() -> None:
    """Serve one client until it closes stdin."""
    # A thread that is blocked on stdin would hold up an orderly exit. Workers leave with their pipes.
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    anyio.run(_serve, FramedStream(*claim_standard_streams()))


async def _serve(stream: FramedStream) -> None:
    lines = anyio.wrap_file(cast("IO[str]", stream))
    with closing(Calls()) as calls:
        server = build_server(calls)
        channel = Channel(calls.own_session, stream.write)
        server.middleware.append(channel)
        async with stdio_server(lines, lines) as (incoming, outgoing), anyio.create_task_group() as tasks:
            tasks.start_soon(channel.forward)
            await server.run(incoming, outgoing, server.create_initialization_options(None, CAPABILITIES))
            tasks.cancel_scope.cancel()
