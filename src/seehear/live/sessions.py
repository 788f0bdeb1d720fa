"""Sessions: starting, finding and stopping them, and waiting for their events."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from seehear.access import keep_accessible, live_root, require_access
from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError
from seehear.jobs import JobState, control
from seehear.jobs.journal import Job, Started, format_local_time
from seehear.live.data import LiveSummary
from seehear.live.records import Awaited, Draft, ListenRequest, Recorded, Said, list_awaited
from seehear.notices import Notice, pending_notices, take_notices
from seehear.text.quoting import quoted

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Session:
    job: Job
    request: ListenRequest
    subject: str
    state: JobState
    reason: str
    """Why it ended, as a phrase. Empty while it runs."""
    started_at: float
    seconds: float
    is_recording: bool
    draft: Draft

    @property
    def id(self) -> str:
        return self.job.id

    @property
    def path(self) -> Path:
        return self.job.folder / self.request.file

    @property
    def words(self) -> list[str]:
        return list_awaited(self.job)

    def as_data(self) -> LiveSummary:
        return {
            "id": self.id,
            "path": str(self.path),
            "title": self.request.title,
            "audio": self.request.audio,
            "state": self.state,
            "recording": self.is_recording,
            "reason": self.reason,
            "started_at": format_local_time(self.started_at),
            "seconds": self.seconds,
            "words": self.words,
            "behind_seconds": self.draft.behind,
            "muted": self.draft.muted_since is not None,
            "notes": list(self.job.notes()),
            "missing": [part.as_data() for part in self.job.missing_parts()],
        }


def list_sessions() -> list[Session]:
    """Return the sessions that the caller may follow, newest first."""
    jobs = keep_accessible(Job.all_in(live_root()), lambda job: job.folder)
    return sorted(filter(None, map(_load_session, jobs)), key=lambda session: session.started_at, reverse=True)


def get_session(session_id: str | None) -> Session:
    """Return a session by its id or, with none, the one that is running, or else the latest."""
    if not session_id:
        sessions = list_sessions()
        running = [session.id for session in sessions if session.state == "running"]
        if not (session_id := control.choose_id(running, sessions[0].id if sessions else None)):
            _require_consent()
            raise SeehearError(ErrorCode.UNKNOWN_RECORDING, "Nothing has been listened to. Start first.")
    if job := Job.find(live_root(), session_id):
        require_access(job.folder)
        if session := _load_session(job):
            return session
    latest = ", ".join(session.id for session in list_sessions()[:5])
    known = f"The latest are {latest}." if latest else "There are none."
    raise SeehearError(ErrorCode.UNKNOWN_RECORDING, f"No live session has the id {quoted(session_id)}. {known}")


def start_session(request: ListenRequest, words: Sequence[str]) -> Session:
    _require_consent()
    session = get_session(control.launch("seehear.live", live_root(), "live", request).id)
    await_words(session, words)
    return session


def await_words(session: Session, words: Sequence[str]) -> None:
    """Have the caller told, from now on, when one of `words` is said."""
    caller = current_call().caller
    known = {word for one in session.job.read(Awaited) if one.caller.session == caller.session for word in one.words}
    if session.state == "running" and (new := tuple(word for word in words if word not in known)):
        session.job.write(Awaited(words=new, time=session.seconds, caller=caller))


def stop_session(session: Session, while_waiting: Callable[[Session], object]) -> Session:
    """End the recording at once, and return when all of it is transcribed."""
    if session.state == "running":
        session.job.ask_to_stop()
    while session.state == "running":
        while_waiting(session)
        time.sleep(4 * _POLL_SECONDS)
        session = _load_session(session.job) or get_session(session.id)
    return session


def delete_session(session: Session, *, forget: Callable[[Path], object]) -> None:
    """Remove a session for good, stopping it first. `forget` deletes all that was made from a file."""
    control.stop(session.job)
    forget(session.path)
    take_notices(session.id)
    session.path.unlink(missing_ok=True)
    session.job.delete()


def await_news(session: Session, seconds: float) -> tuple[Session, list[tuple[Notice, Said | None]]]:
    """Wait for an awaited word, a fault or the end, and return the caller's notices, each with its event if any."""
    call = current_call()
    deadline = time.monotonic() + seconds
    while True:
        notices = [one for one in pending_notices(session.id) if one.session in (None, call.caller.session)]
        if notices or session.job.ending() or time.monotonic() >= deadline:
            events = {said.number: said for said in session.job.read(Said)}
            return get_session(session.id), [(notice, events.get(notice.payload["number"])) for notice in notices]
        call.progress("Listening")
        time.sleep(_POLL_SECONDS)


def _require_consent() -> None:
    call = current_call()
    if call.caller.is_agent and not call.settings.live_enabled:
        raise SeehearError(
            ErrorCode.LIVE_DISABLED,
            "The user has not allowed agents to listen. Ask them to run `seehear config set live_enabled true` if they "
            "agree.",
        )


def _load_session(job: Job) -> Session | None:
    ending = job.ending()
    request, started, recorded = job.last(ListenRequest), job.last(Started), job.last(Recorded)
    if not (request and started):
        return None
    path = job.folder / request.file
    # A process that was killed wrote its last to the recording.
    last_heard = time.time() if not ending else path.stat().st_mtime if path.exists() else ending.at
    return Session(
        job=job,
        request=request,
        subject=started.subject,
        state=ending.state if ending else "running",
        reason=ending.reason if ending else "",
        started_at=started.at,
        seconds=round(recorded.seconds if recorded else max(last_heard - started.at, 0), 2),
        is_recording=not (ending or recorded),
        draft=Draft() if ending else Draft.load(job),
    )
