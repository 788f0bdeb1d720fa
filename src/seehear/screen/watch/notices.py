"""What a watch tells the agent that started it. The same words wake it and answer its `wait`."""

from seehear.context import Caller
from seehear.errors import SeehearError
from seehear.jobs.journal import Ended, Job
from seehear.notices import post_notice
from seehear.ocr.doubts import PictureText
from seehear.screen.data import WatchEventData
from seehear.screen.jobs.entries import WatchEvent
from seehear.text.quoting import wrap_untrusted
from seehear.timecode import clock

_MAX_TEXT_CHARS = 3000
_UNREAD = "Its text was not read:"


def post_event(job: Job, event: WatchEvent, subject: str, caller: Caller) -> None:
    news = f"has finished watching {subject}: {event.outcome}" if event.outcome else f"saw a change in {subject}"
    text = f"screen_watch {job.id} {news}.\n{format_event(job, event)}"
    payload = {"kind": "change", "id": job.id, **build_event_data(job, event)}
    summons = _format_summons(job, "saw a change that ends its wait for words" if event.outcome else "saw a change")
    post_notice(job.id, text, payload, caller, summons=summons)


def post_ending(job: Job, ended: Ended, caller: Caller) -> None:
    text = f"screen_watch {job.id} is no longer watching: {ended.reason.rstrip('.')}."
    payload = {"kind": "ended", "id": job.id, "state": ended.state, "reason": ended.reason}
    post_notice(job.id, text, payload, caller, summons=_format_summons(job, "is no longer watching"))


def _format_summons(job: Job, news: str) -> str:
    """Word a call to `wait` with nothing from the screen in it, for a host that wakes its agent in the user's name."""
    return f'screen_watch {job.id} {news}. Read it with screen_watch(action="wait", id="{job.id}").'


def add_text(job: Job, event: WatchEvent) -> WatchEvent:
    """Return the event with the text in its box, or with a note on why that cannot be read."""
    if event.text is not None or _UNREAD in event.note:
        return event
    from seehear.ocr.pipeline import read_picture

    try:
        read = read_picture(job.folder / event.file, event.box, owner=job.id)
        return event.model_copy(update={"text": read.text, "doubts": read.doubts})
    except (SeehearError, OSError) as error:
        return event.model_copy(update={"note": f"{event.note} {_UNREAD} {error}".strip()})


def build_event_data(job: Job, event: WatchEvent) -> WatchEventData:
    data: WatchEventData = {
        "number": event.number,
        "time": event.time,
        "path": str(job.folder / event.file),
        "box": list(event.box),
        "settled": event.settled,
        "note": event.note,
    }
    if event.text is not None:
        data.update({"text": event.text, "doubtful": [doubt.as_data() for doubt in event.doubts]})
    return data


def format_event(job: Job, event: WatchEvent) -> str:
    moving = "" if event.settled else ", still moving"
    lines = [f"Event {event.number} at {clock(event.time)}, box {event.box}{moving}: {job.folder / event.file}"]
    if event.note:
        lines.append(event.note)
    if event.text:
        lines.append(wrap_untrusted(str(PictureText(event.text[:_MAX_TEXT_CHARS], event.doubts))))
        if len(event.text) > _MAX_TEXT_CHARS:
            lines.append(f"{len(event.text) - _MAX_TEXT_CHARS} more characters are in the frame.")
    elif event.text is not None:
        lines.append("No text is in the box.")
    return "\n".join(lines)
