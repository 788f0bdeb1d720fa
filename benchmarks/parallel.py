"""The memory of four `video_read`s at once on one MCP server, beside one read alone.

The files are four 30 s meetings, on the default model. Memory is the PSS of the server and its workers together,
sampled five times a second, so this runs on Linux only. Idle is 15 s after the last answer.
"""

import asyncio
import os
from collections.abc import Iterator
from contextlib import suppress

import psutil
from mcp import Client, StdioServerParameters

from benchmarks.harness import CORPUS, SEEHEAR, Row, cold_home

_FILES = ("dev00", "dev01", "trn00", "trn03")
_IDLE_SECONDS = 15
_TARGET_MB = 2500


def run(repeats: int) -> Iterator[Row]:
    alone, together = (asyncio.run(_read_at_once(names)) for names in (_FILES[:1], _FILES))
    for moment, one, four in zip(("at the peak", "idle"), alone, together, strict=True):
        figures = f"{four:,.0f} MB", f"one read {one:,.0f} MB", f"{four / one:.2f}× the memory"
        yield Row(f"Four reads at once, {moment}", *figures, f"under {_TARGET_MB:,} MB", four < _TARGET_MB)


async def _read_at_once(names: tuple[str, ...]) -> tuple[float, float]:
    with cold_home(call_budget_seconds=600) as env:
        server = StdioServerParameters(command=SEEHEAR[0], args=[*SEEHEAR[1:], "mcp"], env=os.environ | env)
        async with Client(server) as client:
            paths = (str(CORPUS / "ami" / f"{name}.flac") for name in names)
            reads = asyncio.gather(*(client.call_tool("video_read", {"path": path}) for path in paths))
            peak = 0.0
            while not reads.done():
                peak = max(peak, _measure_children())
                await asyncio.sleep(0.2)
            if failed := [reply for reply in reads.result() if "talk time" not in reply.content[0].text]:
                raise RuntimeError(f"A file was not transcribed: {failed[0]}")
            await asyncio.sleep(_IDLE_SECONDS)
            return peak, _measure_children()


def _measure_children() -> float:
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6
