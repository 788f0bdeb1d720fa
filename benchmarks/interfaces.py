"""Timing a command through each interface. Each function gives no runs where its interface lacks the command."""

import itertools
import json
import os
import subprocess
import sys
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import seehear
from benchmarks.harness import SEEHEAR, Run, timed, timed_within
from seehear.cli.app import build_app
from seehear.operations import all_tools
from seehear.settings import load_usable_settings
from seehear.web.routes.activities import _PAGE_CALLS

_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
_CALL = "import json, sys, seehear; assert getattr(seehear, sys.argv[1])(**json.loads(sys.argv[2])).status != 'failed'"


@dataclass(frozen=True)
class Step:
    """A command's `words`, and the page's own request for it. `fill` puts the input's values into either."""

    words: Sequence[str]
    page: str
    fill: Callable[[str], str]

    @property
    def operation(self) -> tuple[str, str | None]:
        """The tool and the action that the command calls."""
        return next(
            (tool.name.removesuffix("_file"), action or None)
            for tool in all_tools().values()
            for action, operation in tool.operations.items()
            if operation.command and self.words[: len(operation.command_words)] == operation.command_words
        )

    def parse_arguments(self) -> dict[str, Any]:
        arguments = dict(build_app(self.words[0]).parse_args(list(map(self.fill, self.words)))[1].arguments)
        # The command reads a skill from a file, where the tool takes its text.
        if file := arguments.pop("file", None):
            arguments["content"] = Path(file).read_text(encoding="utf-8")
        return arguments | ({"action": action} if (action := self.operation[1]) else {})


def through_cli(steps: Sequence[Step]) -> list[Run]:
    return [timed([*SEEHEAR, *map(step.fill, step.words)]) for step in steps]


def through_python(steps: Sequence[Step]) -> list[Run]:
    if not all(step.operation[0] in seehear.__all__ for step in steps):
        return []
    return [
        timed([sys.executable, "-c", _CALL, step.operation[0], json.dumps(step.parse_arguments())]) for step in steps
    ]


def through_mcp(steps: Sequence[Step]) -> list[Run]:
    settings = load_usable_settings()[0]
    # An agent cannot forget a medium.
    if not all(all_tools()[step.operation[0]].is_offered(settings) and "--forget" not in step.words for step in steps):
        return []
    with mcp_server([*SEEHEAR, "mcp"]) as (pid, ask):
        calls = ({"name": step.operation[0], "arguments": step.parse_arguments()} for step in steps)
        return [timed_within(pid, partial(ask, "tools/call", call)) for call in calls]


def through_page(steps: Sequence[Step]) -> list[Run]:
    if not all(step.page or step.operation[1] in _PAGE_CALLS.get(step.operation[0], ()) for step in steps):
        return []
    with page_server() as (pid, address):
        requests = (
            step.fill(step.page)
            or f"POST /calls {json.dumps({'tool': step.operation[0], 'arguments': step.parse_arguments()})}"
            for step in steps
        )
        return [timed_within(pid, partial(_follow, address, request)) for request in requests]


INTERFACES = {"cli": through_cli, "python": through_python, "mcp": through_mcp, "page": through_page}


@contextmanager
def mcp_server(command: Sequence[str]) -> Iterator[tuple[int, Callable[[str, dict[str, Any]], str]]]:
    """Yield a server's process id, and a function that asks it. It is plain JSON-RPC, so no client library is timed."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        ids = itertools.count(1)

        def send(**message: object) -> None:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()

        def ask(method: str, params: dict[str, Any]) -> str:
            send(id=next(ids), method=method, params=params)
            reply = server.stdout.readline().decode()
            if json.loads(reply).get("result", {"isError": True}).get("isError"):
                raise RuntimeError(f"{params} failed: {reply[:2000]}")
            return reply

        ask("initialize", _HELLO)
        send(method="notifications/initialized")
        yield server.pid, ask


@contextmanager
def page_server(variables: dict[str, str] | None = None) -> Iterator[tuple[int, str]]:
    """Yield the process id and the address of the page's server, once it answers."""
    command = [*SEEHEAR, "ui", "--no-open", "--json"]
    with subprocess.Popen(command, env=os.environ | (variables or {}), stdout=subprocess.PIPE) as server:
        try:
            address = json.loads(server.stdout.readline())["url"]
            _request(address, "GET /activities")
            yield server.pid, address
        finally:
            server.terminate()


def _follow(address: str, request: str) -> str:
    """Make a request, and wait for the end of the activity that it starts, if any."""
    answer = _request(address, request)
    if request.startswith("POST") and "id" in answer:
        while (answer := _request(address, f"GET /activities/{answer['id']}"))["state"] in ("waiting", "running"):
            pass
        if answer["state"] != "finished":
            raise RuntimeError(f"{request} failed: {answer}")
    return ""


def _request(address: str, request: str) -> dict[str, Any]:
    origin, _, token = address.partition("/?token=")
    method, path, *body = request.split(" ", 2)
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    sent = urllib.request.Request(f"{origin}/api{path}", body[0].encode() if body else None, headers, method=method)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sent) as answer:
        return json.load(answer)
