"""A bare JSON-RPC client, for what the official one cannot do: other framings, and killing the server."""

import json
import subprocess
from contextlib import contextmanager

import psutil

from tests.support.interfaces import SEEHEAR


class Wire:
    def __init__(self, process, headers):
        self.process, self._headers = process, headers
        self._last_id, self._replies = 0, {}
        self.notifications = []

    def send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) if self._headers else body + b"\n")
        self.process.stdin.flush()

    def start(self, method, **params):
        self._last_id += 1
        self.send({"id": self._last_id, "method": method, "params": params})
        return self._last_id

    def receive(self):
        """Read one message. Any byte that is not part of one fails the test."""
        line = self.process.stdout.readline()
        if self._headers:
            name, length = line.split(b": ")
            assert (name, self.process.stdout.readline()) == (b"Content-Length", b"\r\n")
            line = self.process.stdout.read(int(length))
        message = json.loads(line)
        if "id" in message:
            self._replies[message["id"]] = message
        else:
            self.notifications.append(message)

    def finish(self, request_id):
        while request_id not in self._replies:
            self.receive()
        return self._replies.pop(request_id)["result"]

    def ask(self, method, **params):
        return self.finish(self.start(method, **params))

    def call(self, tool, **arguments):
        return self.ask("tools/call", name=tool, arguments=arguments)

    def notification(self, method):
        while not (found := [message for message in self.notifications if message["method"] == method]):
            self.receive()
        return found[0]["params"]

    def workers(self):
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if child.status() != psutil.STATUS_ZOMBIE]


def text_in(reply):
    return reply["content"][0]["text"]


@contextmanager
def wire(*, headers=False, command=(*SEEHEAR, "mcp"), client="test", **options):
    """A server that has been through the handshake. Its answer is `.greeting`."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as process:
        try:
            server = Wire(process, headers)
            info = {"name": client, "version": "1"}
            server.greeting = server.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=info)
            server.send({"method": "notifications/initialized"})
            yield server
        finally:
            process.kill()
