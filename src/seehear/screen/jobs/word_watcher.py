"""The work of a watch that waits for words to appear or to go."""

import math
from typing import NoReturn

from seehear.geometry import Rect
from seehear.jobs.journal import Job
from seehear.jobs.notification import WATCHING_TITLE, show_notification
from seehear.jobs.process import FinishedError
from seehear.screen.capture.stills import to_jpeg, write_private
from seehear.screen.desktop import Screenshot
from seehear.screen.display import open_capturer
from seehear.screen.jobs.capture_loop import CaptureLoop
from seehear.screen.jobs.entries import WatchEvent, WatchRequest
from seehear.screen.region_capturer import RegionCapturer
from seehear.screen.watch.notices import post_event
from seehear.screen.watch.words import ChangeReader, WordSighting, WordTrigger

_GLANCE_SECONDS = 0.5
_AT_START = "That was already so when the watch began. If it is about other text, watch a smaller region."


def watch_for_words(job: Job, request: WatchRequest) -> NoReturn:
    """Watch until the one event has been reported or the job ends, which is raised as `FinishedError`."""
    with open_capturer(request.region, max_fps=request.max_fps) as view:
        first = view.grab()
        _WordWatcher(job, request, view).run(first)


class _WordWatcher:
    """Reads each changed picture whole. A screenful takes seconds, so it glances at the newest lines in between."""

    def __init__(self, job: Job, request: WatchRequest, view: RegionCapturer) -> None:
        self._job = job
        self._request = request
        self._view = view
        self._loop = CaptureLoop(job, view, request.seconds)
        self._trigger = WordTrigger(request.until_text, request.until_gone)
        self._reader = ChangeReader(on_line=self._glance_if_due)
        self._next_glance = math.inf

    def run(self, first: Screenshot) -> NoReturn:
        show_notification(WATCHING_TITLE, f"Watching {self._view.subject}. Stop it in seehear ui.")
        # The whole picture is read before the call returns, so that no event has to wait for that.
        sighting = self._read(first)
        self._loop.announce()
        if sighting:
            self._report(sighting, first, 0, _AT_START)
        now = 0.0
        while True:
            self._loop.wait_until(now + self._request.interval_seconds)
            now = self._loop.clock.seconds()
            if shot := self._loop.grab():
                self._glance(shot, now)
                if sighting := self._read(shot):
                    self._report(sighting, shot, now)

    def _read(self, shot: Screenshot) -> WordSighting | None:
        is_covered = self._view.is_covered
        return self._trigger.feed(self._reader.read(shot), is_covered=is_covered)

    def _glance_if_due(self) -> None:
        if (now := self._loop.clock.seconds()) >= self._next_glance:
            self._loop.wait_until(now)
            if shot := self._loop.grab():
                self._glance(shot, now)

    def _glance(self, shot: Screenshot, time: float) -> None:
        if not self._request.until_text:
            return
        self._next_glance = math.inf
        if sighting := self._trigger.find_appeared(self._reader.read_newest(shot)):
            self._report(sighting, shot, time)
        self._next_glance = self._loop.clock.seconds() + _GLANCE_SECONDS

    def _report(self, sighting: WordSighting, shot: Screenshot, time: float, remark: str = "") -> NoReturn:
        event = WatchEvent(
            number=1,
            time=round(time, 2),
            box=sighting.box or Rect(0, 0, *shot.size),
            settled=True,
            note=f"{remark} {self._loop.note_obstruction()}".strip(),
            text=sighting.text,
            outcome=sighting.outcome,
        )
        write_private(self._job.folder / event.file, to_jpeg(shot, shot.size))
        self._job.write(event)
        post_event(self._job, event, self._view.subject, self._request.caller)
        raise FinishedError("words_seen", sighting.outcome)
