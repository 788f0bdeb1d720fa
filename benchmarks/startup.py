"""From starting `seehear mcp` to its list of tools, beside an empty server on the same SDK.

Both are driven by the same few lines of JSON-RPC, so no client library is timed. Tokens are counted as a result's are:
one for four characters of the list's JSON.

The repeated call is `video_read` of the demo with the base model, twice on one server with a cold home.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from unittest.mock import patch

from benchmarks.harness import PROJECT, SEEHEAR, Row, Run, cold_home, in_turn
from benchmarks.interfaces import mcp_server, page_server
from seehear.operations.budget import text_tokens

_EMPTY_SERVER = "from mcp.server.mcpserver import MCPServer; MCPServer('empty').run()"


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

    yield Row("`seehear ui` to its first answer", f"{in_turn(repeats, ui=_start_page)['ui'].seconds:.2f} s")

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


def _start_page() -> Run:
    began = time.perf_counter()
    with cold_home() as env, page_server(env):
        return Run(time.perf_counter() - began, 0, 0, "")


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
def _server(command: list[str], **settings: object) -> Iterator[Callable[..., str]]:
    with cold_home(**settings) as env, patch.dict(os.environ, env), mcp_server(command) as (_, ask):
        yield ask
