"""Checkpoints for scans of a whole video, so that one which is stopped resumes."""

import time
from collections.abc import Callable
from typing import Protocol, TypeVar

from seehear.context import current_call
from seehear.store.cache import CacheEntry
from seehear.timecode import Span

CONTEXT_SECONDS = 6.0
"""A result is final once the scan is this far past it. A resumed scan starts this much earlier."""

_SECONDS_BETWEEN_SAVES = 3.0
_MAX_SAVING_SHARE = 0.02


class Scanned(Protocol):
    """A scan's results up to the time `until`."""

    @property
    def until(self) -> float: ...


Found = TypeVar("Found", bound=Scanned)

Checkpoint = Callable[[float, Callable[[], Found]], None]
"""Takes how far a scan has come, and a function that gives what is final by then."""


def resume_scan(
    entry: CacheEntry[Found],
    nothing: Found,
    span: Span,
    stage: str,
    run: Callable[[Found, Checkpoint[Found]], Found],
    on_partial: Callable[[Found], object] | None,
) -> Found:
    """Return the stored scan of `span`, first having `run` carry it on from where it stopped.

    `run` calls its checkpoint often. That reports progress, and every few seconds stores what is final.
    """
    call = current_call()
    next_save = time.monotonic() + _SECONDS_BETWEEN_SAVES

    def load() -> Found:
        found = entry.load() or nothing
        call.progress(stage, found.until - span.start, span.seconds)
        return found

    def checkpoint(position: float, collect: Callable[[], Found]) -> None:
        nonlocal next_save
        call.progress(stage, max(position, before.until) - span.start, span.seconds)
        if position - CONTEXT_SECONDS > before.until and (began := time.monotonic()) >= next_save:
            found = entry.save(collect())
            if on_partial:
                on_partial(found)
            # A long video's findings take longer and longer to write.
            cost = time.monotonic() - began
            next_save = began + max(_SECONDS_BETWEEN_SAVES, min(cost / _MAX_SAVING_SHARE, 10 * _SECONDS_BETWEEN_SAVES))

    with entry.lock(while_waiting=load):
        before = load()
        if before is not nothing and before.until >= span.end:
            return before
        return entry.save(run(before, checkpoint))


def with_run_up(span: Span, until: float) -> Span:
    """Return the part of `span` to decode for a scan that has come to `until`."""
    return Span(max(until - CONTEXT_SECONDS, span.start), span.end)
