"""The results of `screen_watch`."""

from collections.abc import Sequence
from itertools import takewhile

from seehear.context import current_call
from seehear.media.pictures import picture_from_file
from seehear.operations import ResultBudget, call_text
from seehear.result import Picture, Result
from seehear.screen.jobs.entries import WatchEvent, WatchRequest
from seehear.screen.watch.notices import MAX_TEXT_CHARS, event_data, event_text, with_text
from seehear.screen.watch.watches import PendingEvent, Watch
from seehear.timecode import clock

_MAX_PIXELS = 1280 * 800
_READING_SECONDS = 8
_LINE_CHARS = 400
_OCR_HINT = "To read changes as text, give ocr to start or wait."


def beginning(watch: Watch, request: WatchRequest) -> Result:
    plan = f"every {request.interval_seconds:g} s for up to {clock(request.seconds)}"
    return _result(watch, [], [f"{watch.id} looks at {watch.subject} {plan}.", *watch.notes, *_next_steps(watch)])


def delivery(watch: Watch, arrivals: Sequence[PendingEvent], *, ocr: bool) -> Result:
    """As many of the events as fit, and always one. The others stay queued."""
    budget = ResultBudget.for_call()
    budget.reserve("\n".join([_status_line(watch), *watch.notes, _OCR_HINT, *_next_steps(watch, len(arrivals))]))
    max_pixels, allowance = min(budget.pixels_each(2), _MAX_PIXELS), _text_allowance(budget)
    ready: list[tuple[WatchEvent, str, Picture | None]] = []
    for arrival in arrivals:
        if ocr and ready and current_call().seconds_to_reply() < _READING_SECONDS:
            break
        event = with_text(watch.job, arrival.event) if ocr else arrival.event
        text, picture = event_text(watch.job, event, allowance), _picture(watch, event, max_pixels)
        if (
            not (budget.try_add(text) and (not picture or budget.try_add_image(picture.width, picture.height)))
            and ready
        ):
            break
        ready.append((event, text, picture))
    # Events leave the queue last, so that a call that fails or is cancelled loses none.
    taken = [item for item, arrival in zip(ready, arrivals, strict=False) if arrival.claim()]
    events = [event for event, _, _ in taken]
    lines = [_status_line(watch), *watch.notes, *([text for _, text, _ in taken] or ["No new change."])]
    if any(event.text is None for event in events) and not ocr:
        lines.append(_OCR_HINT)
    lines += _next_steps(watch, len(arrivals) - len(ready))
    return _result(watch, events, lines, [picture for _, _, picture in taken if picture])


def history(watch: Watch, offset: int = 0) -> Result:
    budget, events = ResultBudget.for_call(), watch.events[offset:]
    budget.reserve("\n".join([_status_line(watch), *watch.notes, _more(watch, len(watch.events)) + "0000"]))
    allowance = _text_allowance(budget)
    lines = list(takewhile(budget.try_add, (event_text(watch.job, event, allowance) for event in events)))
    shown = events[: len(lines)]
    if len(shown) < len(events):
        lines.append(_more(watch, offset + len(shown)))
    return _result(watch, shown, [_status_line(watch), *watch.notes, *lines])


def overview(watches: Sequence[Watch]) -> Result:
    budget = ResultBudget.for_call()
    budget.reserve("And 0000 older ones.")
    lines = list(takewhile(budget.try_add, map(_status_line, watches)))
    if older := len(watches) - len(lines):
        lines.append(f"And {older} older ones.")
    return Result({"watches": [watch.as_data() for watch in watches]}, "\n".join(lines) or "There are no watches.")


def _result(watch: Watch, events: Sequence[WatchEvent], lines: list[str], images: Sequence[Picture] = ()) -> Result:
    data = watch.as_data() | {"events": [event_data(watch.job, event) for event in events]}
    return Result(data, "\n".join(lines), list(images))


def _status_line(watch: Watch) -> str:
    state = f"{watch.state} ({watch.reason.rstrip('.')})" if watch.reason else watch.state
    count = "1 event" if len(watch.events) == 1 else f"{len(watch.events)} events"
    return f"{watch.id} {state}: {count} in {clock(watch.seconds)} of {watch.subject}."


def _next_steps(watch: Watch, queued: int = 0) -> list[str]:
    wait, stop = (call_text("screen_watch", action=action, id=watch.id) for action in ("wait", "stop"))
    if queued:
        return [f"{queued} more are queued: {wait}"]
    return [f"Next: {wait}, or {stop}"] if watch.state == "running" else []


def _more(watch: Watch, offset: int) -> str:
    return (
        f"{len(watch.events) - offset} more: {call_text('screen_watch', action='status', id=watch.id, offset=offset)}"
    )


def _text_allowance(budget: ResultBudget) -> int:
    """How many characters of an event's text are sure to fit beside its picture, even in Chinese."""
    return int(max(min(MAX_TEXT_CHARS, budget.chars - _LINE_CHARS, (budget.tokens - _LINE_CHARS / 2) / 2), 0))


def _picture(watch: Watch, event: WatchEvent, max_pixels: float) -> Picture | None:
    try:
        return picture_from_file(watch.job.folder / event.file, max_pixels=max_pixels)
    except OSError:
        return None
