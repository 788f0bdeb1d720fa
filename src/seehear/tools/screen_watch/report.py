"""The results of `screen_watch`."""

from collections.abc import Iterator, Sequence

from seehear.access import describe_listing
from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.media.pictures import picture_from_file
from seehear.operations import ResultBudget, call_text
from seehear.operations.paging import PageItem, fit_lines, fit_newest, take_fitting
from seehear.result import Picture, Result
from seehear.screen.data import WatchData, WatchListData
from seehear.screen.jobs.entries import WatchEvent, WatchRequest
from seehear.screen.watch.notices import add_text, build_event_data, format_event
from seehear.screen.watch.watches import PendingEvent, Watch
from seehear.text.quoting import quoted
from seehear.timecode import clock

_MAX_PIXELS = 1280 * 800
_OCR_SECONDS = 8
_OCR_HINT = "To read changes as text, give ocr to start or wait."


def report_start(watch: Watch, request: WatchRequest) -> Result[WatchData]:
    awaited = [(request.until_text, "appears"), (request.until_gone, "is gone")]
    goal = " or ".join(f"{quoted(words)} {verb}" for words, verb in awaited if words)
    plan = f"every {request.interval_seconds:g} s for up to {clock(request.seconds)}" + (goal and f", until {goal}")
    lines = [f"{watch.id} looks at {watch.subject} {plan}.", *watch.notes]
    # Words that were there from the start have ended the watch, and their event waits.
    return _build_result(watch, [], [*lines, *_format_next_steps(watch, queued=len(watch.events))])


def deliver_events(watch: Watch, pending: Sequence[PendingEvent], *, ocr: bool) -> Result[WatchData]:
    """Return as many of the events as fit, and always one. The others stay queued."""
    heading = [_format_status(watch), *watch.notes]
    budget = ResultBudget.for_call()
    budget.reserve(
        "\n".join([*heading, _OCR_HINT, *_format_next_steps(watch, len(pending)), *_format_next_steps(watch)])
    )
    max_pixels = min(budget.pixels_each(2), _MAX_PIXELS)
    read: list[WatchEvent] = []

    def load_items() -> Iterator[PageItem]:
        for each in pending:
            if ocr and read and current_call().seconds_to_reply() < _OCR_SECONDS:
                return
            read.append(event := add_text(watch.job, each.event) if ocr else each.event)
            yield PageItem(format_event(watch.job, event), len(read), _load_pictures(watch, event, max_pixels))

    fitting = take_fitting(load_items(), budget)
    # Events leave the queue last, so that a call that fails or is cancelled loses none.
    items = [item for item in fitting if pending[item.after - 1].claim()]
    events = [read[item.after - 1] for item in items]
    lines = [*heading, *([item.text for item in items] or ["No new change."])]
    if any(event.text is None for event in events) and not ocr:
        lines.append(_OCR_HINT)
    lines += _format_next_steps(watch, len(pending) - len(fitting))
    return _build_result(watch, events, lines, [picture for item in items for picture in item.pictures])


def report_history(watch: Watch, offset: int = 0) -> Result[WatchData]:
    heading = [_format_status(watch), *watch.notes]
    budget = ResultBudget.for_call()
    budget.reserve("\n".join([*heading, _format_more(watch, len(watch.events)) + "0000"]))
    events = watch.events[offset:]
    lines = fit_lines((format_event(watch.job, event) for event in events), budget)
    shown = events[: len(lines)]
    if len(shown) < len(events):
        lines.append(_format_more(watch, offset + len(shown)))
    return _build_result(watch, shown, [*heading, *lines])


def report_watches(watches: Sequence[Watch]) -> Result[WatchListData]:
    data: WatchListData = {"status": "complete", "watches": [watch.as_data() for watch in watches]}
    text = fit_newest([_format_status(watch) for watch in watches]) or "There are no watches."
    return Result(data, text + describe_listing())


def _build_result(
    watch: Watch, events: Sequence[WatchEvent], lines: list[str], images: Sequence[Picture] = ()
) -> Result[WatchData]:
    listed = [build_event_data(watch.job, event) for event in events]
    data: WatchData = {"status": "complete", **watch.as_data(), "events": listed}
    return Result(data, "\n".join(lines), list(images))


def _format_status(watch: Watch) -> str:
    state = f"{watch.state} ({watch.reason.rstrip('.')})" if watch.reason else watch.state
    count = "1 event" if len(watch.events) == 1 else f"{len(watch.events)} events"
    return f"{watch.id} {state}: {count} in {clock(watch.seconds)} of {watch.subject}."


def _format_next_steps(watch: Watch, queued: int = 0) -> list[str]:
    wait, stop = (call_text("screen_watch", action=action, id=watch.id) for action in ("wait", "stop"))
    if queued:
        return [f"{queued} more queued: {wait}"]
    return [f"Next: {wait}, or {stop}"] if watch.state == "running" else []


def _format_more(watch: Watch, offset: int) -> str:
    call = call_text("screen_watch", action="status", id=watch.id, offset=offset)
    return f"{len(watch.events) - offset} more: {call}"


def _load_pictures(watch: Watch, event: WatchEvent, max_pixels: float) -> list[Picture]:
    with tolerate(OSError):
        return [picture_from_file(watch.job.folder / event.file, max_pixels=max_pixels)]
    return []
