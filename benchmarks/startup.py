"""From starting `seehear mcp` to its list of tools, beside an empty server on the same SDK.

Both are driven by the same few lines of JSON-RPC, so no client library is timed. Tokens are counted as a result's are:
one for four characters of the list's JSON.

The repeated call is `video_read` of the demo with the base model, twice on one server with a cold home.
"""

import itertools
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from benchmarks.harness import PROJECT, SEEHEAR, Row, Run, cold_home, in_turn
from seehear.operations.budget import text_tokens

_EMPTY_SERVER = "from mcp.server.mcpserver import MCPServer; MCPServer('empty').run()"
_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}

Ask = Callable[[str, dict[str, object]], str]


def run(repeats: int) -> Iterator[Row]:
    runs = in_turn(
        repeats * 3,
        ours=lambda: _list_tools([*SEEHEAR, "mcp"]),
        empty=lambda: _list_tools([sys.executable, "-c", _EMPTY_SERVER]),
    )
    ours, empty = runs["ours"].seconds, runs["empty"].seconds
    yield Row(
        "MCP start to tool list",
        f"{ours:.2f} s",
        f"empty server {empty:.2f} s",
        f"{ours / empty:.2f}× the time",
        "at most 1.3×",
        ours <= 1.3 * empty,
    )
    tools = json.loads(runs["ours"].stdout)["result"]["tools"]
    tokens = text_tokens(json.dumps(tools))
    yield Row(f"Schemas of {len(tools)} tools", f"{tokens:,.0f} tokens", target="under 5,000", met=tokens < 5000)

    first, again = sorted((_read_twice() for _ in range(repeats)), key=lambda pair: pair[1] / pair[0])[repeats // 2]
    yield Row(
        "The same video_read again, over MCP",
        f"{again:.3f} s",
        f"the first call {first:.1f} s",
        f"{again / first:.1%} of the time",
        "under 2%",
        again < 0.02 * first,
    )


def _list_tools(command: list[str]) -> Run:
    began = time.perf_counter()
    # Listing makes no request, and the site must be on for its tool to be counted.
    with _server(command, search_site="bilibili") as ask:
        reply = ask("tools/list", {})
        return Run(time.perf_counter() - began, 0, 0, reply)


def _read_twice() -> list[float]:
    seconds = []
    with _server([*SEEHEAR, "mcp"], asr_model="base", call_budget_seconds=600) as ask:
        for _ in range(2):
            began = time.perf_counter()
            reply = ask("tools/call", {"name": "video_read", "arguments": {"path": str(PROJECT / "demo/demo.mp4")}})
            seconds.append(time.perf_counter() - began)
            if "talk time" not in reply:
                raise RuntimeError(f"The demo was not transcribed: {reply[:2000]}")
    return seconds


@contextmanager
def _server(command: list[str], **settings: object) -> Iterator[Ask]:
    with (
        cold_home(**settings) as env,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | env) as server,
    ):
        ids = itertools.count(1)

        def send(**message: object) -> None:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()

        def ask(method: str, params: dict[str, object]) -> str:
            send(id=next(ids), method=method, params=params)
            return server.stdout.readline().decode()

        ask("initialize", _HELLO)
        send(method="notifications/initialized")
        yield ask
