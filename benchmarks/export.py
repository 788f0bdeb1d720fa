"""A 10 s MP4 clip of H.264, beside `ffmpeg -ss` (the one on PATH) with the same encoder settings.

Both are whole processes with a cold cache. The clip starts 5 s after a keyframe, near the end of a file of three hours,
and at the same place in the same pictures of a file of one minute. The files have a low bit rate, to spare the disk.

For a small video, starting Python is a large share. It is also timed warm, in this process, as an MCP worker runs it.
"""

import os
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

import seehear
from benchmarks.frames_media import long_video
from benchmarks.harness import CORPUS, Row, Run, cold_home, in_turn, timed, timed_seehear
from seehear.export.clips.encoding import BITS_PER_CHANNEL, X264_OPTIONS

_SECONDS = 10
_FFMPEG = "ffmpeg -ss"


def run(repeats: int) -> Iterator[Row]:
    long = (long_video(180, lean=True), 180 * 60 - 15)
    short = (long_video(1, lean=True), 60 - 15)
    small = (CORPUS / "video/scenes/bikes.mp4", 0)
    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder, "clip.mp4")
        _call(*small, clip)
        runs = in_turn(
            repeats,
            long=partial(_command, *long, clip),
            short=partial(_command, *short, clip),
            ffmpeg=partial(_ffmpeg, *long, clip),
            small_command=partial(_command, *small, clip),
            small_call=partial(_call, *small, clip),
            small_ffmpeg=partial(_ffmpeg, *small, clip),
        )
    yield _compare("A 10 s clip from the end of three hours of 1080p", runs["long"], _FFMPEG, runs["ffmpeg"])
    yield _compare("The same clip", runs["long"], "from one minute", runs["short"])
    yield _compare("A 10 s clip of 640x272, warm", runs["small_call"], _FFMPEG, runs["small_ffmpeg"])
    yield _compare("The same as a command", runs["small_command"], _FFMPEG, runs["small_ffmpeg"])


def _command(video: Path, start: int, clip: Path) -> Run:
    return timed_seehear("export", video, clip, "--start", start, "--end", start + _SECONDS, "--overwrite")


def _call(video: Path, start: int, clip: Path) -> Run:
    with cold_home() as env, patch.dict(os.environ, env):
        began = time.perf_counter()
        cpu_before = time.process_time()
        seehear.video_export(video, clip, start=start, end=start + _SECONDS, overwrite=True)
        return Run(time.perf_counter() - began, time.process_time() - cpu_before, 0, "")


def _ffmpeg(video: Path, start: int, clip: Path) -> Run:
    source = ("-ss", start, "-i", video, "-t", _SECONDS)
    picture = ("-c:v", "libx264", "-preset", X264_OPTIONS["preset"], "-crf", X264_OPTIONS["crf"])
    audio = ("-c:a", "aac", "-b:a", BITS_PER_CHANNEL)
    return timed(["ffmpeg", "-nostdin", "-y", *source, *picture, *audio, "-movflags", "+faststart", clip])


def _compare(work: str, ours: Run, name: str, theirs: Run) -> Row:
    ratio = ours.seconds / theirs.seconds
    result = f"{ratio:.2f}× the time, {ours.cpu_seconds / theirs.cpu_seconds:.2f}× the CPU"
    return Row(work, f"{ours.seconds:.2f} s", f"{name} {theirs.seconds:.2f} s", result, "at most 1.2×", ratio <= 1.2)
