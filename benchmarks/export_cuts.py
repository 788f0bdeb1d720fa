"""An edit of 200 cuts, beside one `ffmpeg` encode of the kept length with the same encoder settings.

The file is five minutes of an earnings call under a loop of real 640x272 footage. All but the encoder weighs more
with a small picture, and most with none. It is transcribed beforehand, and 200 evenly spaced words are cut by their
times. Both contenders are whole processes. Memory is compared with the first quarter of the same edit.

In the middle of each of the last 20 kept stretches, the edit's sound and its picture are each looked for in the source.
"""

import json
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.export_edits import CALL, FOLDER, hear
from benchmarks.harness import CORPUS, SEEHEAR, Row, Run, cold_home, in_turn, timed
from seehear.export.clips.encoding import BITS_PER_CHANNEL, X264_OPTIONS
from seehear.media.audio import read_audio
from seehear.media.video import VideoReader
from seehear.timecode import Span

_SECONDS = 300
_CUTS = 200
_FRAME_SECONDS = 0.04
_RATE = 8000
_FFMPEG = ("ffmpeg", "-nostdin", "-y")


def run(repeats: int) -> Iterator[Row]:
    video, edit, plain = (FOLDER / name for name in ("call.mp4", "call.edit.mp4", "call.plain.mp4"))
    audio = ("-c:a", "aac", "-b:a", BITS_PER_CHANNEL)
    if not video.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        inputs = ("-stream_loop", -1, "-i", CORPUS / "video/scenes/bikes.mp4", "-i", CORPUS / CALL)
        timed(
            [*_FFMPEG, *inputs, "-map", "0:v", "-map", "1:a", "-t", _SECONDS, "-c:v", "copy", "-ac", 1, *audio, video]
        )
    with cold_home() as env, patch.dict(os.environ, env | {"SEEHEAR_HOME": str(FOLDER / "home")}):
        words = [word for word in hear(video) if word.end - word.start > 0.15]
        struck = [words[round(place)] for place in np.linspace(1, len(words) - 2, _CUTS)]
        cuts = [f"--cut={word.start}-{word.end}" for word in struck]
        export = [*SEEHEAR, "export", video, "--overwrite", "--json"]
        quarter = timed([*export, plain, *cuts[: _CUTS // 4], "--end", struck[_CUTS // 4].start])
        seconds = json.loads(timed([*export, edit.with_suffix(".srt"), *cuts]).stdout)["seconds"]
        picture = ("-c:v", "libx264", "-preset", X264_OPTIONS["preset"], "-crf", X264_OPTIONS["crf"])
        encode = [*_FFMPEG, "-i", video, "-t", seconds, *picture, *audio, "-movflags", "+faststart", plain]
        mp3 = plain.with_suffix(".mp3")
        runs = in_turn(
            repeats,
            ours=partial(timed, [*export, edit, *cuts]),
            ffmpeg=partial(timed, encode),
            our_mp3=partial(timed, [*export, mp3, *cuts]),
            ffmpeg_mp3=partial(timed, [*_FFMPEG, "-i", video, "-t", seconds, "-b:a", BITS_PER_CHANNEL, mp3]),
        )
    ours, theirs = runs["ours"], runs["ffmpeg"]
    kept = [Span(each["start"], each["end"]) for each in json.loads(ours.stdout)["kept"]]
    yield _compare(f"{len(kept) - 1} cuts that keep {seconds:.0f} s", ours, theirs)
    yield _compare("The same as MP3", runs["our_mp3"], runs["ffmpeg_mp3"])
    growth = ours.peak_mb / quarter.peak_mb
    yield Row("Memory", f"{ours.peak_mb:.0f} MB", f"a quarter {quarter.peak_mb:.0f} MB", "", "flat", growth < 1.15)
    starts = np.cumsum([0, *(span.seconds for span in kept)])
    places = [
        (start + span.seconds / 2, span.start + span.seconds / 2) for start, span in zip(starts, kept, strict=False)
    ]
    lag = max(abs(_measure_lag(edit, video, *place)) for place in places[-20:])
    yield Row("Sound against picture", f"within {lag * 1000:.0f} ms", "", "", "one frame, 40 ms", lag <= _FRAME_SECONDS)


def _compare(work: str, ours: Run, theirs: Run) -> Row:
    ratio = ours.cpu_seconds / theirs.cpu_seconds
    times = (f"{each.cpu_seconds:.1f} CPU s" for each in (ours, theirs))
    return Row(work, *times, result=f"{ratio:.2f}×", target="at most 1.2×", met=ratio <= 1.2)


def _measure_lag(edit: Path, source: Path, time: float, expected: float) -> float:
    """Return by how much the sound at a frame of the edit is later in the source than that frame is."""
    around = Span(expected - 0.5, expected + 0.5)
    with VideoReader(edit) as edited, VideoReader(source) as original:
        shown = next(edited.play(Span(time, time + 1)))
        pixels = shown.frame.to_ndarray().astype(int)
        seen = min(original.play(around), key=lambda each: np.abs(each.frame.to_ndarray() - pixels).mean())
    piece, whole = (
        np.hstack(list(read_audio(path, span, rate=_RATE)))[0]
        for path, span in ((edit, Span(shown.time, shown.time + 0.1)), (source, around))
    )
    energies = np.convolve(whole**2, np.ones(len(piece)), "valid")
    return around.start + int((np.correlate(whole, piece) / np.sqrt(energies + 1e-9)).argmax()) / _RATE - seen.time
