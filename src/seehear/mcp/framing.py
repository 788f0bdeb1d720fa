"""JSON-RPC messages on a byte stream: one to a line, or each after a `Content-Length` header."""

import re
import threading
from typing import BinaryIO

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
        """Read the next message, or nothing at the end."""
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
