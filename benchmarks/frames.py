"""Frames from long 1080p H.264 videos, beside `ffmpeg` (the one on PATH) doing the same work.

The videos last 61 and 610 minutes, so that the centres of their slots lie on average halfway between two keyframes.
ffmpeg runs as one process with an input for each frame, and as one for each frame on all cores. The faster counts.

Twelve keyframes are saved 960 px wide and tiled into a sheet. ffmpeg decodes nothing but the keyframe before each
centre, and seehear takes the nearest. Eight stills are the same exact frames at full size on both sides. seehear has a
cold cache. It is timed as a whole command, and warm: in this process, as an MCP worker runs it. Ten hours are compared
with one at a tenth of the bit rate, to spare the disk.

vidlens-mcp is its `frames` command for the same exact times. claude-real-video decodes every frame to find scenes, so
it gets one minute, beside `--mode scenes`, and runs once.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from unittest.mock import patch

import seehear
from benchmarks.frames_media import long_video
from benchmarks.harness import Row, Run, cold_home, in_turn, peer_python, timed, timed_seehear

_MINUTES = 61
_KEYFRAME = ("-skip_frame", "nokey", "-noaccurate_seek", "-threads", 1)


def run(repeats: int) -> Iterator[Row]:
    yield from beside_ffmpeg(repeats)
    video, exact = long_video(_MINUTES), _centres(8)
    runs = in_turn(repeats, ours=partial(_frames, video, exact), rival=partial(_vidlens, video, exact, 1920))
    yield _beside("8 exact stills", runs["ours"], "vidlens-mcp", runs["rival"])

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

    short = long_video(1)
    runs = in_turn(1, ours=partial(_read, short, "--mode", "scenes"), rival=partial(_claude_real_video, short))
    yield _beside("12 frames by scene and a sheet from a minute", runs["ours"], "claude-real-video", runs["rival"])


def beside_ffmpeg(repeats: int) -> Iterator[Row]:
    video, exact = long_video(_MINUTES), _centres(8)
    read = partial(seehear.video_read, video, transcript=False, subtitles=False)
    _call(read)
    works = {
        "12 keyframes and a sheet from an hour of 1080p": (partial(_read, video), read, _centres(12), True),
        "8 exact stills": (partial(_frames, video, exact), partial(seehear.video_frames, video, exact), exact, False),
    }
    for work, (command, call, times, keyframes) in works.items():
        ffmpeg = partial(_ffmpeg, video, times, keyframes=keyframes)
        one, each = partial(ffmpeg, per_process=len(times)), partial(ffmpeg, per_process=1)
        runs = in_turn(repeats, command=command, warm=partial(_call, call), one=one, each=each)
        best = min(runs["one"], runs["each"], key=lambda run: run.seconds)
        yield _beside(f"{work}, whole command", runs["command"], "ffmpeg", best, target=2)
        yield _beside(f"{work}, warm", runs["warm"], "ffmpeg", best, target=2)


def _centres(count: int) -> list[float]:
    return [_MINUTES * 60 * (slot + 0.5) / count for slot in range(count)]


def _read(video: Path, *options: str) -> Run:
    return timed_seehear("read", video, "--no-transcript", "--no-subtitles", *options)


def _frames(video: Path, times: Sequence[float]) -> Run:
    return timed_seehear("frames", video, *(word for at in times for word in ("--at", at)))


def _call(call: Callable[[], object]) -> Run:
    with cold_home() as env, patch.dict(os.environ, env):
        began, cpu_before = time.perf_counter(), time.process_time()
        call()
        return Run(time.perf_counter() - began, time.process_time() - cpu_before, 0, "")


def _ffmpeg(video: Path, times: Sequence[float], *, keyframes: bool, per_process: int) -> Run:
    def run_ffmpeg(*words: object) -> None:
        subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *map(str, words)], cwd=folder, check=True)

    def save(first: int) -> None:
        inputs, outputs = [], []
        for number, at in enumerate(times[first : first + per_process]):
            inputs += [*(_KEYFRAME if keyframes else ()), "-ss", at, "-i", video]
            # Without passthrough, a keyframe that comes before its time is dropped.
            scale = ("-vf", "scale=960:-2", "-fps_mode", "passthrough") if keyframes else ()
            outputs += ["-map", f"{number}:v", "-frames:v", 1, *scale, "-q:v", 2, f"{first + number}.jpg"]
        run_ffmpeg(*inputs, *outputs)

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        began, cpu_before = time.perf_counter(), sum(os.times()[2:4])
        list(pool.map(save, range(0, len(times), per_process)))
        if keyframes:
            run_ffmpeg("-i", "%d.jpg", "-vf", "scale=320:-2,tile=4x3", "-frames:v", 1, "sheet.jpg")
        return Run(time.perf_counter() - began, sum(os.times()[2:4]) - cpu_before, 0, "")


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
