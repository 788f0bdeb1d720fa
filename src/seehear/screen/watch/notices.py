"""What a watch tells the agent that started it. The same words wake it and answer its `wait`."""

from typing import Any

from seehear.context import Caller
from seehear.errors import SeehearError
from seehear.notices import post_notice
from seehear.screen.jobs.entries import WatchEvent
from seehear.screen.jobs.journal import Ended, ScreenJob
from seehear.text.quoting import wrap_untrusted
from seehear.timecode import clock

MAX_TEXT_CHARS = 3000
_UNREAD = "Its text was not read:"


def post_event(job: ScreenJob, event: WatchEvent, subject: str, caller: Caller) -> None:
    text = f"screen_watch {job.id} saw a change in {subject}.\n{event_text(job, event)}"
    post_notice(job.id, text, {"kind": "change", "id": job.id, **event_data(job, event)}, caller)


def post_ending(job: ScreenJob, ended: Ended, caller: Caller) -> None:
    text = f"screen_watch {job.id} is no longer watching: {ended.reason.rstrip('.')}."
    post_notice(job.id, text, {"kind": "ended", "id": job.id, "state": ended.state, "reason": ended.reason}, caller)


def with_text(job: ScreenJob, event: WatchEvent) -> WatchEvent:
    """The event with the text in its box, or with a note on why that cannot be read."""
    if event.text is not None or _UNREAD in event.note:
        return event
    from seehear.ocr.pipeline import text_in

    try:
        return event.model_copy(update={"text": text_in(job.folder / event.file, event.box)})
    except (SeehearError, OSError) as error:
        return event.model_copy(update={"note": f"{event.note} {_UNREAD} {error}".strip()})


def event_data(job: ScreenJob, event: WatchEvent) -> dict[str, Any]:
    facts = event.model_dump(
        mode="json", include={"number", "time", "box", "settled", "note", "text"}, exclude_none=True
    )
    return facts | {"path": str(job.folder / event.file)}


def event_text(job: ScreenJob, event: WatchEvent, max_text_chars: int = MAX_TEXT_CHARS) -> str:
    moving = "" if event.settled else ", still moving"
    box = ",".join(map(str, event.box))
    lines = [f"Event {event.number} at {clock(event.time)}, box {box}{moving}: {job.folder / event.file}"]
    if event.note:
        lines.append(event.note)
    if event.text:
        lines.append(wrap_untrusted(event.text[:max_text_chars]))
        if len(event.text) > max_text_chars:
            lines.append(f"{len(event.text) - max_text_chars} more characters are in the frame.")
    elif event.text is not None:
        lines.append("No text is in the box.")
    return "\n".join(lines)
