"""The work of a recording's process."""

import math
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import NoReturn

from seehear.devices import AUDIO_SOURCES
from seehear.devices.listening import LiveAudio
from seehear.devices.messages import Samples
from seehear.jobs.journal import Job
from seehear.jobs.notification import RECORDING_TITLE, show_notification
from seehear.jobs.process import FinishedError
from seehear.screen.desktop import Screenshot
from seehear.screen.display import open_capturer
from seehear.screen.jobs.capture_loop import CaptureLoop
from seehear.screen.jobs.entries import RecordRequest
from seehear.screen.record.video import VideoWriter

_OBSTRUCTION_SECONDS = 2
# The muxer writes no picture before every track has a packet, and the file must be readable from the start.
_LEADING_SILENCE_SECONDS = 0.1
_SOUNDS = {"none": "", "microphone": " with the microphone", "system": " with its sound", "both": " with all sound"}


def record(job: Job, request: RecordRequest) -> NoReturn:
    """Record until a limit is reached or the job is stopped, which is raised as `FinishedError`."""
    sources = AUDIO_SOURCES[request.audio]
    with (
        open_capturer(request.region, mouse=request.mouse, width=request.width, max_fps=math.ceil(request.fps)) as view,
        closing(LiveAudio(sources)) as audio,
    ):
        view.grab()
        show_notification(RECORDING_TITLE, f"Recording {view.subject}{_SOUNDS[request.audio]}. Stop it in seehear ui.")
        first = view.grab()
        loop = CaptureLoop(job, view, request.seconds)
        path = job.folder / f"{job.id}.mkv"
        video = VideoWriter(
            path, first, width=request.width, fps=request.fps, max_bytes=request.max_bytes, audio=sources
        )
        try:
            _write_audio(video, audio.read_until(_LEADING_SILENCE_SECONDS))
            loop.announce()
            _feed(video, audio, loop, request)
        finally:
            end = min(loop.clock.seconds(), request.seconds)
            with closing(video):
                video.extend_to(end)
                _write_audio(video, audio.read_rest(loop.clock, end, loop.note))


def _feed(video: VideoWriter, audio: LiveAudio, loop: CaptureLoop, request: RecordRequest) -> NoReturn:
    def write(shot: Screenshot | None, time: float) -> None:
        video.write(shot, time)
        _write_audio(video, audio.read_ready(loop.clock, loop.note))

    is_listening = request.audio != "none"
    writing = None
    beat = 0
    inspected_at = 0.0
    # One frame is encoded while the next is grabbed.
    with ThreadPoolExecutor(1) as encoder:
        while not video.is_full:
            beat = max(beat + 1, math.floor(loop.clock.seconds() * request.fps))
            loop.wait_until(beat / request.fps)
            if is_listening and not loop.consent.settings.screen_audio_enabled:
                is_listening = False
                audio.close()
                loop.note("Recording sound was turned off. The rest is silent.", "audio")
            now = loop.clock.seconds()
            shot = loop.grab()
            if writing:
                writing.result()
            writing = encoder.submit(write, shot, now)
            if now - inspected_at >= _OBSTRUCTION_SECONDS:
                inspected_at = now
                loop.note_obstruction()
    raise FinishedError("size_limit", "it reached its size limit")


def _write_audio(video: VideoWriter, chunks: Iterable[list[Samples]]) -> None:
    for chunk in chunks:
        video.write_audio(chunk)
