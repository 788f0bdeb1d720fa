"""`screen_watch`: being told when the screen changes."""

import math
from typing import Annotated

from pydantic import Field

from seehear.context import current_call
from seehear.operations import CAPTURES_SCREEN, Tool, from_setting
from seehear.result import Result

_REPLY_MARGIN_SECONDS = 1

screen_watch = Tool(
    "screen_watch",
    "Watch the screen for change in the background, instead of polling. After start, wait returns at the next change "
    "with its frame and box.",
    effects=CAPTURES_SCREEN,
)


@screen_watch.action("start", command="screen watch start")
def start(
    region: str = from_setting("screen_region"),
    interval_ms: Annotated[int, Field(ge=50, le=600_000)] = 2000,
    threshold: Annotated[float, Field(ge=0, le=1)] = 0.02,
    max_minutes: Annotated[float, Field(gt=0, le=1440)] = 30,
    ocr: bool = from_setting("ocr", "ocr_stills"),
) -> Result:
    """Start watching. The watch outlives this call, and ends by itself.

    A change counts when it fills `threshold` of any tile of 128 by 128 pixels. Text cursors never count.

    Args:
        region: full, monitor:N, x,y,w,h or window:<title or process>.
        interval_ms: Between looks.
        threshold: Share of a tile that must change.
        max_minutes: Time limit.
        ocr: Add the changed box's text.
    """
    from seehear.screen.display import default_process
    from seehear.screen.jobs.entries import WatchRequest
    from seehear.screen.watch.watches import start_watch
    from seehear.tools.screen_watch.report import beginning

    request = WatchRequest(
        region=region,
        process=default_process(region),
        seconds=max_minutes * 60,
        interval_seconds=interval_ms / 1000,
        threshold=threshold,
        ocr=ocr,
        caller=current_call().caller,
    )
    return beginning(start_watch(request), request)


@screen_watch.action("wait", command="screen watch wait")
def wait(id: str | None = None, ocr: bool = from_setting("ocr", "ocr_stills")) -> Result:
    """Return the events that have not been delivered, waiting for one until the call budget is spent.

    Args:
        id: From start. It may be left out when only one is running.
        ocr: Add the changed box's text.
    """
    from seehear.screen.watch.watches import await_events
    from seehear.tools.screen_watch.report import delivery

    call = current_call()
    budget = call.seconds_to_reply() - _REPLY_MARGIN_SECONDS
    watch, arrivals = await_events(id, budget if math.isfinite(budget) else call.settings.call_budget_seconds)
    return delivery(watch, arrivals, ocr=ocr)


@screen_watch.action("status", command="screen watch status")
def status(id: str | None = None, offset: Annotated[int, Field(ge=0)] = 0) -> Result:
    """List a watch's events, delivered or not, without taking any from `wait`. With no id, list the watches.

    Args:
        id: From start. Without it, all watches are listed.
        offset: Events to skip in status.
    """
    from seehear.screen.watch.watches import get_watch, list_watches
    from seehear.tools.screen_watch.report import history, overview

    return history(get_watch(id), offset) if id else overview(list_watches())


@screen_watch.action("stop", command="screen watch stop")
def stop(id: str | None = None) -> Result:
    """Stop a watch and list its events. Those not yet delivered stay for `wait`.

    Args:
        id: From start. It may be left out when only one is running.
    """
    from seehear.screen.watch.watches import stop_watch
    from seehear.tools.screen_watch.report import history

    return history(stop_watch(id))
