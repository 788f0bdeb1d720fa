"""Where a medium is cut into chunks, and what a changed or growing file keeps of the chunks that it had."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.sources.resolution import Source
from seehear.speech import db
from seehear.speech.revisions import TranscribedMedium, transcribed_media
from seehear.store import identity
from seehear.timecode import Span

CHUNK_SECONDS = 60.0
# Two chunks meet in a pause at most this far from their nominal border, so that no word is cut.
_REACH_SECONDS = 5.0
# A growing file gets a border this far before its end, so that the next read hears only seconds again.
_GROWING_BORDER = Span(-7.0, -2.0)
# A shorter chunk would give the engine too little context.
_MIN_GROWN_SECONDS = 25.0
# A large file is checked whole where that takes a small share of the time that transcribing does.
_CHECKED_BYTES_PER_SECOND = 20_000_000


def plan_borders(duration: float, kept: Sequence[Span] = (), *, is_growing: bool = False) -> list[Span]:
    """Return where each chunk may start, and then the end, going on from the borders that are `kept`.

    A short remainder joins the last chunk.
    """
    borders = [border for border in kept[1:] if border.end < duration - 1]
    start = borders[-1].end if borders else 0.0
    lines = [start + number * CHUNK_SECONDS for number in range(1, round((duration - start) / CHUNK_SECONDS))]
    borders += [Span(line - _REACH_SECONDS, line + _REACH_SECONDS) for line in lines]
    if is_growing and duration - max([start, *lines]) >= _MIN_GROWN_SECONDS:
        borders.append(_GROWING_BORDER.shift(round(duration, 2)))
    return [Span(0.0, 0.0), *borders, Span(duration, duration)]


def list_chunks(span: Span, borders: Sequence[Span]) -> list[int]:
    """Return the chunks that may hold part of `span`."""
    pairs = enumerate(pairwise(borders))
    return [index for index, (first, last) in pairs if first.start < span.end and last.end > span.start]


def register_source(source: Source, span: Span) -> None:
    """Make the store ready for the chunks of `span`. A new content of a known medium starts from the last one."""
    if not db.load_borders(source.key):
        _add_content(source)
    db.relocate_medium(source.key, source.location, source.title)
    if source.path.stat().st_size <= _CHECKED_BYTES_PER_SECOND * span.seconds:
        identity.record_checksum(source.path, source.key)


def register_growth(source: Source, earlier_key: str, border: Span | None) -> list[int]:
    """Go on from the final chunks of a recording's `earlier_key`, and return the new ones up to `border` or the end."""
    duration = source.info.duration
    done = db.count_final_chunks(earlier_key)
    kept = db.load_borders(earlier_key)[: done + 1] or [Span(0.0, 0.0)]
    new = [border] if border else [one for one in plan_borders(duration, kept)[:-1] if one.start > kept[-1].end]
    medium = TranscribedMedium(source.key, source.location, source.title, duration)
    db.add_medium(medium, [*kept, *new, Span(duration, duration)], earlier_key, has_grown=True)
    db.supersede_others(source.key, ())
    identity.record_checksum(source.path, source.key)
    # Another call may have seen the same content first, and laid it out.
    return list(range(done, len(db.load_borders(source.key)) - 1 - bool(border)))


def find_transcribed_key(source: Source) -> str:
    """Return the key of the content that was last read: the file's own, or the one that it has grown from since."""
    known = transcribed_media(source.key)
    if known and known[0].location != source.location and not os.path.lexists(known[0].location):
        # The library learns of a move from an edit or an export too.
        with tolerate(SeehearError):
            db.relocate_medium(source.key, source.location, source.title)
    earlier = None if known else db.find_predecessor(source.key, source.location)
    return earlier.key if earlier and identity.has_only_grown(source.path, source.key, earlier.key) else source.key


def _add_content(source: Source) -> None:
    duration = source.info.duration
    medium = TranscribedMedium(source.key, source.location, source.title, duration)
    if (earlier := db.find_predecessor(source.key, source.location)) is None:
        db.add_medium(medium, plan_borders(duration), "", has_grown=False)
        return
    kept = db.load_borders(earlier.key)[: db.count_final_chunks(earlier.key) + 1]
    db.add_medium(
        replace(medium, latest=earlier.latest, indexed=earlier.indexed),
        plan_borders(duration, kept, is_growing=duration > earlier.duration),
        earlier.key,
        has_grown=duration >= earlier.duration and identity.has_only_grown(source.path, source.key, earlier.key),
    )
    if duration < earlier.duration and identity.media_key(source.path) != source.key:
        # A quicker call has already read more of this growing file.
        return
    present = set()
    for place in identity.list_places(source.key).keys() - {str(source.path)}:
        with tolerate(OSError):
            present.add(identity.media_key(Path(place)))
    db.supersede_others(source.key, present)
