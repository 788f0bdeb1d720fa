"""Serving on stdin and stdout: JSON-RPC messages, one to a line or each after a `Content-Length` header."""

import os
import re
import signal
import threading
from contextlib import closing
from typing import IO, BinaryIO, cast

import anyio
from mcp.server.stdio import stdio_server

from seehear.mcp.calls import Calls
from seehear.mcp.channel import CAPABILITIES, Channel, refuse_discovery
from seehear.mcp.server import build_server
from seehear.workers.wire import claim_standard_streams

_HEADER = re.compile(rb"(content-[a-z]+):[ \t]*(.*?)\s*", re.IGNORECASE)
_MAX_MESSAGE_BYTES = 64 * 1024 * 1024


class FramedStream:
    """A stream that shows the SDK a text file of lines, and answers in the framing that the client last used."""

    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._uses_headers = False
        self._writing = threading.Lock()

    def readline(self) -> str:
        """Read the next message that is for the SDK, or nothing at the end."""
        while refusal := refuse_discovery(message := self._read_message()):
            self.write(refusal)
        return message

    def _read_message(self) -> str:
        length = 0
        while line := self._incoming.readline(_MAX_MESSAGE_BYTES):
            if header := _HEADER.fullmatch(line):
                if header[1].lower() == b"content-length" and header[2].isdigit():
                    length = min(int(header[2]), _MAX_MESSAGE_BYTES)
            elif line.strip() or length:
                self._uses_headers = not line.strip()
                message = self._incoming.read(length) if self._uses_headers else line
                return message.decode("utf-8-sig", errors="replace")
        return ""

    def write(self, line: str) -> int:
        """Send one whole message."""
        body = line.rstrip("\n").encode()
        with self._writing:
            self._outgoing.write(
                b"Content-Length: %d\r\n\r\n%s" % (len(body), body) if self._uses_headers else body + b"\n"
            )
            self._outgoing.flush()
        return len(line)

    def flush(self) -> None:
        """Do nothing, since every write is already flushed."""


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
