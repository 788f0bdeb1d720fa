"""An hour's screen recording, read over MCP after every minute while it grows, beside one read of the finished file.

The sound is the corpus's English talk, over and over with different faint noise, so that no two chunks are alike. Each
figure is the processor time of the server and its workers, with default settings. `SECONDS_RECORDED` sets the
recording's length.
"""

import asyncio
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

import psutil
from mcp import Client, StdioServerParameters

from benchmarks.harness import CORPUS, SEEHEAR, WORK, Row, cold_home

OPT_IN = True
_SECONDS = int(os.environ.get("SECONDS_RECORDED", 3600))
_TARGET = 1.5


def run(repeats: int) -> Iterator[Row]:
    recording = _record().read_bytes()
    minutes = _SECONDS // 60
    once, _ = asyncio.run(_read(recording, [len(recording)]))
    polled, stats = asyncio.run(_read(recording, [len(recording) * n // minutes for n in range(1, minutes + 1)]))
    yield Row(
        f"{minutes} minutes, read every minute",
        f"{polled:.0f} CPU s; {stats}",
        f"Read once {once:.0f} CPU s",
        f"{polled / once:.2f}×",
        f"{_TARGET}×",
        polled / once <= _TARGET,
    )


def _record() -> Path:
    """Return a Matroska file as a recorder streams it, with no duration and no index."""
    path = WORK / f"growing-{_SECONDS}.mkv"
    if not path.exists():
        WORK.mkdir(exist_ok=True)
        talk = [*sorted((CORPUS / "conversations").glob("*.mp3")), CORPUS / "long_talk" / "earnings_twitter.opus"]
        inputs = [word for file in talk for word in ("-i", file)]
        graph = (
            f"concat={len(talk)}:0:1,aresample=16000,aformat=channel_layouts=mono,aloop=-1:2e9[talk];"
            "anoisesrc=r=16000:a=0.001:seed=1[noise];[talk][noise]amix=normalize=0;testsrc=320x180:r=1"
        )
        codecs = ["-c:v", "libx264", "-preset", "ultrafast", "-tune", "zerolatency", "-g", "10", "-pix_fmt", "yuv420p"]
        codecs += ["-c:a", "libopus", "-compression_level", "0", "-live", "1"]
        subprocess.run(
            ["ffmpeg", "-v", "error", *inputs, "-filter_complex", graph, *codecs, "-t", str(_SECONDS), path], check=True
        )
    return path


async def _read(recording: bytes, sizes: Sequence[int]) -> tuple[float, str]:
    """Read the recording at each size. Return the processor time, and what the library holds afterwards."""
    with cold_home(call_budget_seconds=3600) as env:
        path = Path(env["SEEHEAR_HOME"], "meeting.mkv")
        server = StdioServerParameters(command=SEEHEAR[0], args=[*SEEHEAR[1:], "mcp"], env=os.environ | env)
        async with Client(server) as client:
            before = _count_cpu_seconds()
            for written, size in zip([0, *sizes], sizes, strict=False):
                with path.open("ab") as file:
                    file.write(recording[written:size])
                reply = await client.call_tool("video_read", {"path": str(path)})
                assert not reply.is_error, reply
            seconds = _count_cpu_seconds() - before
            stats = await client.call_tool("video_cache_stats", {})
    return seconds, stats.content[0].text.splitlines()[0]


def _count_cpu_seconds() -> float:
    return sum(sum(child.cpu_times()[:4]) for child in psutil.Process().children(recursive=True))
