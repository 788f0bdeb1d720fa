"""How well a recording's sound keeps to its picture, and what a browser's chunk costs late in a long recording.

- Sound: for 30 s, a beep is played to PipeWire's virtual devices each time that the screen under Xvfb flashes. The
  offset is from the flash in the file to the beep in the file. It includes the player's delay of about 20 ms, less up
  to one frame of 33 ms. Virtual devices do not drift: tests/devices/test_timeline.py simulates an hour of that.
- Chunks: the CPU time of storing 100 chunks of 20 kB, at the start and after the 7,200 of two hours.
"""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import pairwise
from unittest.mock import patch

import av
import numpy as np

import seehear
from benchmarks.harness import Row, cold_home
from seehear.screen.record.recordings import append_upload, create_upload
from tests.support.display import BLACK, WHITE, colour_at, virtual_display
from tests.support.sound_server import MOUTH, RATE, SPEAKER, read_tracks, sound_server, tone

_FLASHES = 15
_SECONDS_APART = 2
_TWO_HOURS_OF_CHUNKS = 7200


def run(repeats: int) -> Iterator[Row]:
    with cold_home(screen_audio_enabled=True) as env, patch.dict(os.environ, env):
        yield _measure_sync()
        yield _measure_chunks()


def _measure_sync() -> Row:
    beep = tone(1000, 0.2).astype("<f4").tobytes()
    with virtual_display((320, 200), window_manager=False) as display, sound_server(), ExitStack() as cleanup:
        command = ["pacat", "--format=float32le", f"--rate={RATE}", "--channels=1", "--latency-msec=20"]
        players = [
            cleanup.enter_context(subprocess.Popen([*command, f"--device={sink}"], stdin=subprocess.PIPE, bufsize=0))
            for sink in (MOUTH, SPEAKER)
        ]
        recording = seehear.screen_record("start", audio="both", mouse=False).data["id"]
        for number in range(_FLASHES):
            time.sleep(_SECONDS_APART)
            display.paint(0, 0, 320, 200, BLACK if number % 2 else WHITE)
            for player in players:
                player.stdin.write(beep)
        time.sleep(_SECONDS_APART)
        path = seehear.screen_record("stop", recording).data["path"]
    with av.open(path) as video:
        frames = [(frame.time, colour_at(frame.to_image(), 50, 50)) for frame in video.decode(video=0)]
    flashes = [at for (_, before), (at, colour) in pairwise(frames) if colour != before]
    offsets = [1000 * _find_beep(samples, flash) for samples in read_tracks(path).values() for flash in flashes]
    return Row(
        "Sound after the picture",
        f"{np.median(offsets):.0f} ms",
        result=f"from {min(offsets):.0f} to {max(offsets):.0f} ms over {len(flashes)} flashes",
        target="within 100 ms",
        met=len(flashes) == _FLASHES and max(map(abs, offsets)) <= 100,
    )


def _find_beep(samples: np.ndarray, flash: float) -> float:
    """Return the seconds from a flash to the first loud sample within a second of it."""
    around = samples[round((flash - 1) * RATE) : round((flash + 1) * RATE)]
    return np.argmax(np.abs(around) > 0.1) / RATE - 1


def _measure_chunks() -> Row:
    recording = create_upload().id
    costs = []
    for index in range(_TWO_HOURS_OF_CHUNKS + 100):
        began = time.process_time()
        append_upload(recording, index, bytes(20_000))
        costs.append(1000 * (time.process_time() - began))
    first, last = np.median(costs[:100]), np.median(costs[-100:])
    return Row(
        "A browser's chunk after two hours",
        f"{last:.1f} ms",
        f"the first hundred {first:.1f} ms",
        f"{last / first:.2f}×",
        "the same",
        bool(last < 1.5 * first),
    )
