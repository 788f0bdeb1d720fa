"""Frames from long 1080p H.264 videos, beside one seeking `ffmpeg` process for each frame (the one on PATH).

The videos last 61 and 610 minutes, so that the centres of their slots lie on average halfway between two keyframes.
Twelve frames are a whole `seehear read` with a cold cache, which takes the nearest keyframes and also makes the sheet;
ffmpeg takes the centres. Ten hours are compared with one at a tenth of the bit rate, to spare the disk.

Eight stills are the same exact frames on both sides. seehear is warm: it runs in this process, which has taken a still
before, with a cold cache. It also encodes each still for a model.

vidlens-mcp is its `frames` command for the same times, as a whole process and with no sheet: its own sheet spans four
minutes at most. claude-real-video decodes every frame to find scenes, so it gets one minute, beside `--mode scenes`,
and runs once.
"""

import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from unittest.mock import patch

import seehear
from benchmarks.frames_media import long_video
from benchmarks.harness import Row, Run, cold_home, in_turn, peer_python, timed, timed_seehear

_MINUTES = 61
_FFMPEG = "one ffmpeg per frame"


def run(repeats: int) -> Iterator[Row]:
    video = long_video(_MINUTES)
    runs = in_turn(
        repeats,
        ours=partial(_read, video),
        ffmpeg=partial(_ffmpeg_each, video, _centres(12), "-vf", "scale=960:-2"),
        vidlens=partial(_vidlens, video, _centres(12), 960),
    )
    work = "12 frames and a sheet from an hour of 1080p"
    yield _beside(work, runs["ours"], _FFMPEG, runs["ffmpeg"], target=8)
    yield _beside(work, runs["ours"], "vidlens-mcp", runs["vidlens"])

    one, ten = long_video(_MINUTES, lean=True), long_video(10 * _MINUTES, lean=True)
    runs = in_turn(repeats, one=partial(_read, one), ten=partial(_read, ten))
    ratio = runs["ten"].seconds / runs["one"].seconds
    yield Row(
        "The same from ten hours",
        _cost(runs["ten"]),
        f"one hour {_cost(runs['one'])}",
        f"{ratio:.2f}× the time",
        "at most 1.5×",
        ratio <= 1.5,
    )

    _stills(one, [0])
    runs = in_turn(
        repeats,
        ours=partial(_stills, video, _centres(8)),
        ffmpeg=partial(_ffmpeg_each, video, _centres(8)),
        vidlens=partial(_vidlens, video, _centres(8), 1920),
    )
    yield _beside("8 exact stills, warm", runs["ours"], _FFMPEG, runs["ffmpeg"], target=3)
    yield _beside("8 exact stills, warm", runs["ours"], "vidlens-mcp", runs["vidlens"])

    short = long_video(1)
    runs = in_turn(1, ours=partial(_read, short, "--mode", "scenes"), rival=partial(_claude_real_video, short))
    yield _beside("12 frames by scene and a sheet from a minute", runs["ours"], "claude-real-video", runs["rival"])


def _centres(count: int) -> list[float]:
    return [_MINUTES * 60 * (slot + 0.5) / count for slot in range(count)]


def _read(video: Path, *options: str) -> Run:
    return timed_seehear("read", video, "--no-transcript", "--no-subtitles", *options)


def _stills(video: Path, times: Sequence[float]) -> Run:
    with cold_home() as env, patch.dict(os.environ, env):
        began, cpu_before = time.perf_counter(), time.process_time()
        seehear.video_frames(video, at=list(times))
        return Run(time.perf_counter() - began, time.process_time() - cpu_before, 0, "")


def _ffmpeg_each(video: Path, times: Sequence[float], *options: str) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        runs = [
            timed(["ffmpeg", "-ss", at, "-i", video, "-frames:v", 1, *options, "-q:v", 2, Path(folder, f"{at}.jpg")])
            for at in times
        ]
    return Run(
        sum(run.seconds for run in runs), sum(run.cpu_seconds for run in runs), max(run.peak_mb for run in runs), ""
    )


def _vidlens(video: Path, times: Sequence[float], width: int) -> Run:
    python = peer_python("vidlens", "vidlens-mcp==1.6.3")
    options = ["--at", ",".join(map(str, times)), "--width", width]
    return _rival([python, "-c", "import vidlens; vidlens.main()", "frames", video, *options], len(times))


def _claude_real_video(video: Path) -> Run:
    python = peer_python("claude-real-video", "claude-real-video==0.10.7")
    options = ["--no-transcribe", "--max-frames", 12, "--frame-width", 960, "--grid"]
    return _rival([python, "-c", "from claude_real_video.cli import main; main()", video, *options], 2)


def _rival(command: Sequence[object], fewest_pictures: int) -> Run:
    """Both rivals keep state in the user's folders unless told otherwise, and can exit 0 with no picture."""
    with tempfile.TemporaryDirectory() as folder:
        run = timed([*command, "--out", Path(folder, "out")], {"XDG_DATA_HOME": folder, "CRV_NO_MEMORY": "1"})
        if len(list(Path(folder).rglob("*.jpg"))) < fewest_pictures:
            raise RuntimeError(f"{command} made too few pictures: {run.stdout}")
        return run


def _beside(work: str, ours: Run, name: str, peer: Run, target: float | None = None) -> Row:
    ratio = peer.seconds / ours.seconds
    goal = (f"{target}×", ratio >= target) if target else ("", None)
    return Row(work, _cost(ours), f"{name} {_cost(peer)}", f"{ratio:.1f}× as fast", *goal)


def _cost(run: Run) -> str:
    memory = f", {run.peak_mb:.0f} MB" if run.peak_mb else ""
    return f"{run.seconds:.2f} s ({run.cpu_seconds:.1f} s of CPU{memory})"
