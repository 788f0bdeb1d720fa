"""The work of a recording's process."""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import NoReturn

from seehear.screen.jobs.capture_loop import CaptureLoop, FinishedError
from seehear.screen.jobs.entries import RecordRequest
from seehear.screen.jobs.journal import ScreenJob
from seehear.screen.record.video import VideoWriter
from seehear.screen.region_capturer import open_viewfinder
from seehear.screen.regions import parse_region

_OBSTRUCTION_SECONDS = 2


def record(job: ScreenJob, request: RecordRequest) -> NoReturn:
    with open_viewfinder(
        parse_region(request.region, request.process), mouse=request.mouse, width=request.width
    ) as view:
        first = view.grab()
        loop = CaptureLoop(job, view, request.seconds)
        path = job.folder / f"{job.id}.mkv"
        video = VideoWriter(path, first, width=request.width, fps=request.fps, max_bytes=request.max_bytes)
        try:
            loop.announce()
            _feed(video, loop, request.fps)
        finally:
            video.close(min(loop.clock.seconds(), request.seconds))


def _feed(video: VideoWriter, loop: CaptureLoop, fps: float) -> NoReturn:
    # One frame is encoded while the next is grabbed.
    with ThreadPoolExecutor(1) as encoder:
        writing, beat, inspected_at = None, 0, 0.0
        while not video.is_full:
            beat = max(beat + 1, math.floor(loop.clock.seconds() * fps))
            loop.wait_until(beat / fps)
            now, shot = loop.clock.seconds(), loop.grab()
            if writing:
                writing.result()
            writing = encoder.submit(video.write, shot, now)
            if now - inspected_at >= _OBSTRUCTION_SECONDS:
                inspected_at = now
                loop.obstruction()
    raise FinishedError("it reached its size limit")
