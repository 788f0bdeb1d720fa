"""The work of a watch's process."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import NoReturn

from seehear.screen.capture.stills import to_jpeg, write_private
from seehear.screen.jobs.capture_loop import CaptureLoop, FinishedError
from seehear.screen.jobs.entries import WatchEvent, WatchRequest
from seehear.screen.jobs.journal import ScreenJob
from seehear.screen.region_capturer import open_viewfinder
from seehear.screen.regions import parse_region
from seehear.screen.watch.notices import post_event, with_text
from seehear.screen.watch.tiles import Sample
from seehear.screen.watch.trigger import Trigger

MAX_EVENTS = 1000
_SETTLING_INTERVAL_SECONDS = 0.26


def watch(job: ScreenJob, request: WatchRequest) -> NoReturn:
    # Reading an event's text takes seconds, during which the screen must still be watched.
    with open_viewfinder(parse_region(request.region, request.process)) as view, ThreadPoolExecutor(1) as reporter:
        shot = view.grab()
        loop = CaptureLoop(job, view, request.seconds)
        sample = Sample.of(shot)
        trigger = Trigger(sample, request.threshold)
        loop.announce()
        reports: list[Future[None]] = []
        now = 0.0
        while len(reports) < MAX_EVENTS:
            interval = request.interval_seconds
            loop.wait_until(now + (min(interval, _SETTLING_INTERVAL_SECONDS) if trigger.is_undecided else interval))
            if reports and reports[-1].done():
                reports[-1].result()
            now, latest = loop.clock.seconds(), loop.grab()
            if latest is None:
                continue
            if not latest.equals(shot):
                shot, sample = latest, Sample.of(latest)
            if change := trigger.feed(now, sample):
                number, note = len(reports) + 1, loop.obstruction()
                event = WatchEvent(number=number, time=round(now, 2), box=change.box, settled=change.settled, note=note)
                write_private(job.folder / event.file, to_jpeg(shot, shot.size))
                reports.append(reporter.submit(_report, job, request, event, view.subject))
    raise FinishedError(f"it reached {MAX_EVENTS} events")


def _report(job: ScreenJob, request: WatchRequest, event: WatchEvent, subject: str) -> None:
    if request.ocr and not job.should_stop():
        event = with_text(job, event)
    job.write(event)
    post_event(job, event, subject, request.caller)
