"""The work of a watch that reports every change."""

import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NoReturn

from seehear.jobs.journal import Job
from seehear.jobs.notification import WATCHING_TITLE, show_notification
from seehear.jobs.process import FinishedError
from seehear.screen.capture.stills import to_jpeg, write_private
from seehear.screen.display import open_capturer
from seehear.screen.jobs.capture_loop import CaptureLoop
from seehear.screen.jobs.entries import WatchEvent, WatchRequest
from seehear.screen.region_capturer import RegionCapturer
from seehear.screen.watch.notices import add_text, post_event
from seehear.screen.watch.tiles import Sample, SampleMask
from seehear.screen.watch.trigger import Trigger

MAX_EVENTS = 1000
_SETTLING_INTERVAL_SECONDS = 0.26
_NOTIFICATION_APPEARS_SECONDS = 0.8
_NOTIFICATION_GONE_SECONDS = 8


def watch_for_changes(job: Job, request: WatchRequest) -> NoReturn:
    """Watch until a limit is reached or the job is stopped, which is raised as `FinishedError`."""
    reports: deque[Future[None]] = deque()
    # Reading an event's text takes seconds, during which the screen must still be watched.
    with open_capturer(request.region, max_fps=request.max_fps) as view, ThreadPoolExecutor(1) as reporter:
        shot = view.grab()
        loop = CaptureLoop(job, view, request.seconds)
        sample = Sample.of(shot)
        trigger = Trigger(sample, request.threshold)
        notification = _notify(view, loop, sample)
        loop.announce()
        count = 0
        now = 0.0
        try:
            while count < MAX_EVENTS:
                interval = request.interval_seconds
                loop.wait_until(now + (min(interval, _SETTLING_INTERVAL_SECONDS) if trigger.is_undecided else interval))
                while reports and reports[0].done():
                    reports.popleft().result()
                now = loop.clock.seconds()
                if (latest := loop.grab()) is None:
                    continue
                if not latest.equals(shot):
                    shot = latest
                    sample = Sample.of(latest)
                if now >= _NOTIFICATION_GONE_SECONDS:
                    notification = None
                if change := trigger.feed(now, notification.apply(sample) if notification else sample):
                    count += 1
                    note = loop.note_obstruction()
                    event = WatchEvent(
                        number=count, time=round(now, 2), box=change.box, settled=change.settled, note=note
                    )
                    write_private(job.folder / event.file, to_jpeg(shot, shot.size))
                    reports.append(reporter.submit(_report, job, request, event, view.subject))
        finally:
            # An event that could not be reported fails the watch, however else it would have ended.
            for report in reports:
                report.result()
    raise FinishedError("event_limit", f"it reached {MAX_EVENTS} events")


def _notify(view: RegionCapturer, loop: CaptureLoop, before: Sample) -> SampleMask | None:
    """Tell the user of the watch, and return the place of the notification, which is no change to report."""
    if not show_notification(WATCHING_TITLE, f"Watching {view.subject}. Stop it in seehear ui."):
        return None
    time.sleep(_NOTIFICATION_APPEARS_SECONDS)
    shot = loop.grab()
    return SampleMask(before, Sample.of(shot)) if shot and shot.size == before.full_size else None


def _report(job: Job, request: WatchRequest, event: WatchEvent, subject: str) -> None:
    if request.ocr and not job.should_stop():
        event = add_text(job, event)
    job.write(event)
    post_event(job, event, subject, request.caller)
