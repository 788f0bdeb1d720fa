"""Choosing the frames to show: one from each equal slot of time, and in it the one that best shows the question."""

import logging
from collections.abc import Sequence

from seehear.errors import SeehearError
from seehear.models import installed_path
from seehear.models.catalogue import PICTURES
from seehear.sources.resolution import Source
from seehear.timecode import Span

_log = logging.getLogger(__name__)


def find_matching_times(video: Source, question: str, span: Span, count: int) -> list[float]:
    """Return the times of up to `count` shots that best match the question, the best first.

    Without the picture model there are none. Asking a question never starts its 1.5 GB download.
    """
    try:
        if installed_path(PICTURES):
            from seehear.search.pictures.best_frames import find_best_frames

            return [match.time for match in find_best_frames(video, question, count, span)]
    except SeehearError as error:
        _log.debug("Frames are evenly spaced, since none can be matched to the question: %s", error.message)
    return []


def choose_times(span: Span, count: int, matching: Sequence[float] = ()) -> list[float]:
    """Return a time in each of `count` equal slots: the first of `matching` that lies there, or else its middle.

    So a question about the whole, such as "summarise", which matches nothing in particular, loses no stretch.
    """
    seconds = span.seconds / count
    starts = [span.start + index * seconds for index in range(count)]
    return [
        next((time for time in matching if start <= time < start + seconds), start + seconds / 2) for start in starts
    ]
