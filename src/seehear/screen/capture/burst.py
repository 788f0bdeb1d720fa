"""A timed run of shots, saved while it is taken."""

import math
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from seehear.errors import SeehearError
from seehear.geometry import scaled_size
from seehear.jobs.pacing import Stopwatch
from seehear.screen.capture.manifest import ManifestFrame
from seehear.screen.capture.stills import to_jpeg, write_private
from seehear.screen.desktop import OutOfSightError, Screenshot
from seehear.screen.region_capturer import RegionCapturer

MAX_FRAMES = 240
_MAX_WAITING_BYTES = 400_000_000
_CHECK_SECONDS = 0.5
_KEPT_UP_SHARE = 0.9
_MAX_NOTES = 8
_ORIGINAL_NAME = "original.jpg"


@dataclass(frozen=True)
class Burst:
    """The saved frames, with what got in their way. `gap` says why part of the time has none, if so."""

    frames: list[ManifestFrame]
    notes: list[str]
    gap: str | None


def take_shot(view: RegionCapturer, folder: Path, *, width: int, keep_original: bool) -> Burst:
    shot = view.grab()
    frame = _describe_frame(shot, 0, 0.0, width)
    write_private(folder / frame.file, to_jpeg(shot, (frame.width, frame.height)))
    if keep_original and frame.width != shot.size[0]:
        frame = frame.model_copy(update={"original": _ORIGINAL_NAME})
        write_private(folder / _ORIGINAL_NAME, to_jpeg(shot, shot.size))
    return Burst([frame], list(filter(None, [view.obstruction])), None)


def take_burst(
    view: RegionCapturer, folder: Path, *, seconds: float, fps: float, width: int, check: Callable[[float], object]
) -> Burst:
    """Save every shot in `folder`. `check` is told the time now and then, and ends the run by raising."""
    beats = math.ceil(seconds * fps - 1e-6)
    beat = 0
    checked = 0.0
    gap = None
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        saver = _FrameSaver(pool, folder, width)
        saver.add(view.grab(), 0.0)
        clock = Stopwatch()
        first_seen = {view.obstruction: 0.0}
        while beat + 1 < beats and (beat := clock.await_beat(beat, fps)) < beats:
            now = clock.seconds()
            try:
                if now - checked >= _CHECK_SECONDS:
                    check(checked := now)
                saver.add(view.grab(), now)
                first_seen.setdefault(view.obstruction, now)
            except SeehearError as error:
                first_seen.setdefault(error.message, now)
                gap = error.message
                if not isinstance(error, OutOfSightError):
                    break
        frames = saver.finish()
    notes = [f"From {time:.1f} s: {text}" if time else text for text, time in first_seen.items() if text]
    if not gap and len(frames) < _KEPT_UP_SHARE * beats:
        notes.append(f"The machine managed {len(frames) / seconds:.1f} of {fps:g} fps. The times are true.")
    return Burst(frames, notes[:_MAX_NOTES], gap)


class _FrameSaver:
    """Encodes beside the grabbing. A shot that equals the one before is not encoded again."""

    def __init__(self, pool: ThreadPoolExecutor, folder: Path, width: int) -> None:
        self._pool = pool
        self._folder = folder
        self._width = width
        self._previous: Screenshot | None = None
        self._frames: list[ManifestFrame] = []
        self._encoded: list[Future[bytes]] = []
        self._written = 0

    def add(self, shot: Screenshot, time: float) -> None:
        unchanged = self._previous is not None and shot.equals(self._previous)
        self._previous = shot
        frame = _describe_frame(shot, len(self._frames), time, self._width, unchanged=unchanged)
        self._frames.append(frame)
        size = (frame.width, frame.height)
        self._encoded.append(self._encoded[-1] if frame.unchanged else self._pool.submit(to_jpeg, shot, size))
        self._write(may_wait=_MAX_WAITING_BYTES // len(shot.bgra))

    def finish(self) -> list[ManifestFrame]:
        self._write(may_wait=0)
        return self._frames

    def _write(self, may_wait: int) -> None:
        """Write what is encoded, holding up the caller while more than `may_wait` shots are not."""
        while self._written < len(self._frames):
            encoded = self._encoded[self._written]
            if not encoded.done() and len(self._frames) - self._written <= may_wait:
                return
            write_private(self._folder / self._frames[self._written].file, encoded.result())
            self._written += 1


def _describe_frame(shot: Screenshot, index: int, time: float, width: int, *, unchanged: bool = False) -> ManifestFrame:
    width, height = scaled_size(shot.size, width)
    return ManifestFrame(
        time=round(time, 3), file=f"{index:04}.jpg", width=width, height=height, area=shot.area, unchanged=unchanged
    )
