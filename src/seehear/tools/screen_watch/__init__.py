"""`screen_watch`: being told when the screen changes."""

import math
from typing import Annotated

from pydantic import Field

from seehear.context import current_call
from seehear.operations import CAPTURES_SCREEN, Tool, from_setting, unless_screen_is_off
from seehear.result import Result
from seehear.screen.data import WatchData, WatchListData

_REPLY_MARGIN_SECONDS = 1
_CHANGE_INTERVAL_MS = 2000
_WORDS_INTERVAL_MS = 300

screen_watch = Tool(
    "screen_watch",
    "Watch the screen in the background, instead of polling. After start, wait returns the next change's frame.",
    offered=unless_screen_is_off,
    effects=CAPTURES_SCREEN,
)


@screen_watch.action("start", command="screen watch start")
def start(
    region: str = from_setting("screen_region"),
    interval_ms: Annotated[int, Field(ge=50, le=600_000)] | None = None,
    threshold: Annotated[float, Field(ge=0, le=1)] = 0.02,
    max_minutes: Annotated[float, Field(gt=0, le=1440)] = 30,
    ocr: bool = from_setting("ocr", "ocr_stills"),
    until_text: Annotated[str, Field(max_length=200)] = "",
    until_gone: Annotated[str, Field(max_length=200)] = "",
) -> Result[WatchData]:
    """Start watching. The watch outlives this call, and ends by itself.

    A change counts when it fills `threshold` of any tile of 128 by 128 pixels. Text cursors never count. It looks
    every 2,000 ms. With `until_text` or `until_gone` it looks every 300 ms, gives one event, and ends.

    Args:
        region: full, monitor:N, x,y,w,h or window:TITLE_OR_PROCESS.
        interval_ms: Between looks.
        threshold: Share of a tile that must change.
        max_minutes: Time limit.
        ocr: Add the changed box's text.
        until_text: Report only once, when these plain words show.
        until_gone: The same, when these go.
    """
    from seehear.screen.jobs.entries import WatchRequest
    from seehear.screen.watch.watches import start_watch
    from seehear.tools.screen_watch.report import report_start

    until_text = until_text.strip()
    until_gone = until_gone.strip()
    interval_ms = interval_ms or (_WORDS_INTERVAL_MS if until_text or until_gone else _CHANGE_INTERVAL_MS)
    request = WatchRequest(
        region=region,
        seconds=max_minutes * 60,
        interval_seconds=interval_ms / 1000,
        threshold=threshold,
        ocr=ocr,
        caller=current_call().caller,
        until_text=until_text,
        until_gone=until_gone,
    )
    return report_start(start_watch(request), request)


@screen_watch.action("wait", command="screen watch wait")
def wait(id: str | None = None, ocr: bool = from_setting("ocr", "ocr_stills")) -> Result[WatchData]:
    """Return the events that have not been delivered, waiting for one until the call budget is spent.

    Args:
        id: From start. Optional if only one runs.
        ocr: Add the changed box's text.
    """
    from seehear.screen.watch.watches import await_events
    from seehear.tools.screen_watch.report import deliver_events

    call = current_call()
    budget = call.seconds_to_reply() - _REPLY_MARGIN_SECONDS
    watch, pending = await_events(id, budget if math.isfinite(budget) else call.settings.call_budget_seconds)
    return deliver_events(watch, pending, ocr=ocr)


@screen_watch.action("status", command="screen watch status")
def status(id: str | None = None, offset: Annotated[int, Field(ge=0)] = 0) -> Result[WatchData | WatchListData]:
    """List a watch's events, delivered or not, without taking any from `wait`. With no id, list the watches.

    Args:
        id: From start. Without it, all watches are listed.
        offset: Events to skip in status.
    """
    from seehear.screen.watch.watches import get_watch, list_watches
    from seehear.tools.screen_watch.report import report_history, report_watches

    return report_history(get_watch(id), offset) if id else report_watches(list_watches())


@screen_watch.action("stop", command="screen watch stop")
def stop(id: str | None = None) -> Result[WatchData]:
    """Stop a watch and list its events. Those not yet delivered stay for `wait`.

    Args:
        id: From start. Optional if only one runs.
    """
    from seehear.screen.watch.watches import stop_watch
    from seehear.tools.screen_watch.report import report_history

    return report_history(stop_watch(id))
