"""Watches: starting, finding and stopping them, and waiting for their events."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seehear.context import current_call
from seehear.errors import SeehearError
from seehear.notices import Notice, pending_notices, take_notice
from seehear.screen.folders import prune
from seehear.screen.jobs import control
from seehear.screen.jobs.entries import WatchEvent, WatchRequest
from seehear.screen.jobs.journal import ScreenJob, Started, State, local_time
from seehear.settings import data_dir
from seehear.text.quoting import quoted

_POLL_SECONDS = 0.1
# An event reaches the journal just before the queue.
_POSTING_SECONDS = 1.0


@dataclass(frozen=True)
class Watch:
    job: ScreenJob
    region: str
    subject: str
    state: State
    reason: str
    """Why it ended, as a phrase. Empty while it runs."""
    started_at: float
    seconds: float
    events: tuple[WatchEvent, ...]
    notes: tuple[str, ...]

    @property
    def id(self) -> str:
        return self.job.id

    def as_data(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "state": self.state,
            "reason": self.reason,
            "region": self.region,
            "subject": self.subject,
            "started_at": local_time(self.started_at),
            "seconds": self.seconds,
            "event_count": len(self.events),
            "notes": list(self.notes),
        }


@dataclass(frozen=True)
class PendingEvent:
    """An event for `wait`. It has no notice when the host has delivered that already."""

    event: WatchEvent
    notice: Notice | None

    def claim(self) -> bool:
        """Take it off the queue. False when someone else just did."""
        return self.notice is None or take_notice(self.notice)


def watches_root() -> Path:
    return data_dir() / "watches"


def list_watches() -> list[Watch]:
    """Newest first."""
    found = filter(None, map(_described, ScreenJob.all_in(watches_root())))
    return sorted(found, key=lambda watch: watch.started_at, reverse=True)


def get_watch(watch_id: str | None) -> Watch:
    """With no id, the one that is running, or else the latest."""
    if not watch_id:
        watches = list_watches()
        running = [watch.id for watch in watches if watch.state == "running"]
        watch_id = control.only_running(running, watches[0].id if watches else None, "watch")
    for job in ScreenJob.all_in(watches_root()):
        if job.id == watch_id.strip() and (watch := _described(job)):
            return watch
    latest = ", ".join(watch.id for watch in list_watches()[:5])
    known = f"The latest are {latest}." if latest else "There are none."
    raise SeehearError("unknown_watch", f"No watch has the id {quoted(watch_id)}. {known}")


def start_watch(request: WatchRequest) -> Watch:
    undelivered = {notice.topic for notice in pending_notices() if notice.payload.get("kind") == "change"}
    prune(job.folder for job in ScreenJob.all_in(watches_root()) if job.id not in undelivered and job.ending())
    return get_watch(control.launch(watches_root(), "watch", request).id)


def stop_watch(watch_id: str | None) -> Watch:
    watch = get_watch(watch_id)
    control.stop(watch.job)
    return get_watch(watch.id)


def await_events(watch_id: str | None, seconds: float) -> tuple[Watch, list[PendingEvent]]:
    """Wait until there are undelivered events, the watch is over or the time is up. Claim those that are used."""
    call, watch = current_call(), get_watch(watch_id)
    deadline, known = time.monotonic() + seconds, len(watch.events)
    first_missed: float | None = None
    while True:
        notices = pending_notices(watch.id)
        queued = {notice.payload.get("number"): notice for notice in notices}
        arrivals = [PendingEvent(event, queued[event.number]) for event in watch.events if event.number in queued]
        # A host that wakes its agent takes from the same queue, and must not leave this call waiting.
        if not arrivals and len(watch.events) > known:
            first_missed = first_missed or time.monotonic()
            if watch.state != "running" or time.monotonic() - first_missed >= _POSTING_SECONDS:
                arrivals = [PendingEvent(event, None) for event in watch.events[known:]]
        if watch.state != "running" and None in queued:
            take_notice(queued[None])
        if arrivals or watch.state != "running" or time.monotonic() >= deadline:
            return watch, arrivals
        call.progress("Waiting for a change")
        time.sleep(min(_POLL_SECONDS, max(deadline - time.monotonic(), 0)))
        watch = get_watch(watch.id)


def _described(job: ScreenJob) -> Watch | None:
    # Read first, so that a watch that has ended has all its events.
    ending = job.ending()
    request, started = job.last(WatchRequest), job.last(Started)
    if not started:
        return None
    return Watch(
        job=job,
        region=request.region if request else "",
        subject=started.subject,
        state=ending.state if ending else "running",
        reason=ending.reason if ending else "",
        started_at=started.at,
        seconds=round(max((ending.at if ending else time.time()) - started.at, 0), 2),
        events=tuple(job.read(WatchEvent)),
        notes=job.notes(),
    )
