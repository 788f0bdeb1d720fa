"""Watches: starting, finding and stopping them, and waiting for their events."""

import time
from dataclasses import dataclass

from seehear.access import keep_accessible, record_bounds, require_access
from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError
from seehear.jobs import JobState, control
from seehear.jobs.journal import Job, Started, format_local_time
from seehear.notices import Notice, pending_notices, take_notice
from seehear.screen.data import WatchSummary
from seehear.screen.folders import watches_root
from seehear.screen.jobs import launch
from seehear.screen.jobs.entries import WatchEvent, WatchRequest
from seehear.screen.retention import prune_screen_data
from seehear.text.quoting import quoted

_POLL_SECONDS = 0.1
# An event reaches the journal just before the queue.
_POSTING_SECONDS = 1.0


@dataclass(frozen=True)
class Watch:
    job: Job
    region: str
    subject: str
    state: JobState
    reason: str
    """Why it ended, as a phrase. Empty while it runs."""
    started_at: float
    seconds: float
    events: tuple[WatchEvent, ...]
    notes: tuple[str, ...]

    @property
    def id(self) -> str:
        return self.job.id

    def as_data(self) -> WatchSummary:
        return {
            "id": self.id,
            "state": self.state,
            "reason": self.reason,
            "region": self.region,
            "subject": self.subject,
            "started_at": format_local_time(self.started_at),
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
        """Take it off the queue, and return False if someone else just did."""
        return self.notice is None or take_notice(self.notice)


def list_watches() -> list[Watch]:
    """Return the watches that the caller may see, newest first."""
    found = filter(None, map(_load_watch, keep_accessible(Job.all_in(watches_root()), lambda job: job.folder)))
    return sorted(found, key=lambda watch: watch.started_at, reverse=True)


def get_watch(watch_id: str | None) -> Watch:
    """Return a watch by its id or, with none, the one that is running, or else the latest."""
    if not watch_id:
        watches = list_watches()
        running = [watch.id for watch in watches if watch.state == "running"]
        if not (watch_id := control.choose_id(running, watches[0].id if watches else None)):
            raise SeehearError(ErrorCode.UNKNOWN_WATCH, "There is no watch. Start one first.")
    if (job := Job.find(watches_root(), watch_id)) and (watch := _load_watch(job)):
        require_access(job.folder)
        return watch
    latest = ", ".join(watch.id for watch in list_watches()[:5])
    known = f"The latest are {latest}." if latest else "There are none."
    raise SeehearError(ErrorCode.UNKNOWN_WATCH, f"No watch has the id {quoted(watch_id)}. {known}")


def start_watch(request: WatchRequest) -> Watch:
    prune_screen_data()
    job = launch(watches_root(), "watch", request)
    record_bounds(job.folder, request.region)
    return get_watch(job.id)


def stop_watch(watch_id: str | None) -> Watch:
    watch = get_watch(watch_id)
    control.stop(watch.job)
    return get_watch(watch.id)


def await_events(watch_id: str | None, seconds: float) -> tuple[Watch, list[PendingEvent]]:
    """Wait until there are undelivered events, the watch is over or the time is up. Claim those that are used."""
    call = current_call()
    watch = get_watch(watch_id)
    deadline = time.monotonic() + seconds
    known = len(watch.events)
    first_missed: float | None = None
    while True:
        notices = pending_notices(watch.id)
        queued = {notice.payload.get("number"): notice for notice in notices}
        pending = [PendingEvent(event, queued[event.number]) for event in watch.events if event.number in queued]
        # A host that wakes its agent takes from the same queue, and must not leave this call waiting.
        if not pending and len(watch.events) > known:
            first_missed = first_missed or time.monotonic()
            if watch.state != "running" or time.monotonic() - first_missed >= _POSTING_SECONDS:
                pending = [PendingEvent(event, None) for event in watch.events[known:]]
        if watch.state != "running" and None in queued:
            take_notice(queued[None])
        # The event of awaited words is followed at once by the watch's end, and one answer should tell both.
        is_ending = bool(watch.events and watch.events[-1].outcome)
        if (pending and not is_ending) or watch.state != "running" or time.monotonic() >= deadline:
            return watch, pending
        call.progress("Waiting for a change")
        time.sleep(min(_POLL_SECONDS, max(deadline - time.monotonic(), 0)))
        watch = get_watch(watch.id)


def _load_watch(job: Job) -> Watch | None:
    # Read first, so that a watch that has ended has all its events.
    ending = job.ending()
    request = job.last(WatchRequest)
    started = job.last(Started)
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
