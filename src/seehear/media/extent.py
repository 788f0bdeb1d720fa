"""How much of a file can be read, and the words for what cannot."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from av.container import InputContainer

from seehear.media.container import open_part, read_layout, read_timeline
from seehear.media.duration import measure_duration
from seehear.media.structure.parts import Flaw
from seehear.media.timeline import TimedPart, Timeline
from seehear.timecode import Span, precise_clock

_MAX_LISTED = 4


@dataclass(frozen=True)
class Extent:
    """The seconds that can be read, with what `MediaInfo` says of the rest."""

    duration: float
    damage: str | None = None
    note: str | None = None
    parts: int = 1


def measure_extent(path: Path, container: InputContainer) -> Extent:
    """Measure an open file, and describe what of it is lost or lies unread."""
    layout = read_layout(path)
    timeline = read_timeline(path)
    if timeline is None or not timeline.recordings:
        part = layout.parts[0]
        reopen = partial(open_part, path)
        seconds, claimed = measure_duration(container, reopen, is_doubted=bool(layout.flaws), is_cut=part.is_cut)
        whole = TimedPart(part, Span(0, seconds), 0, claimed if part.declares_length else None, {}, ())
        timeline = Timeline((whole,), ())
    problems = list(_describe_problems(timeline, layout.flaws))
    is_lost = any(flaw.kind != "unread" for flaw in layout.flaws) or any(part.claimed for part in timeline.recordings)
    advice = "Copy or download it again." if is_lost else "If files were joined, read each of them alone."
    if len(problems) > _MAX_LISTED:
        problems[_MAX_LISTED:] = [f"It has {len(problems) - _MAX_LISTED} more such faults."]
    return Extent(
        duration=timeline.duration,
        damage=" ".join([*problems, advice]) if problems else None,
        note=_describe_joins(timeline),
        parts=len(timeline.recordings),
    )


def _describe_joins(timeline: Timeline) -> str | None:
    first, *others = timeline.recordings
    if not others:
        return "Its header understates its length, so players may stop early." if first.part.header else None
    joins = ", ".join(_format_time(recording.span.start) for recording in others[:_MAX_LISTED])
    more = " and later" if len(others) > _MAX_LISTED else ""
    return f"It holds {len(others) + 1} recordings, joined at {joins}{more}. Times run on from each to the next."


def _describe_problems(timeline: Timeline, flaws: tuple[Flaw, ...]) -> Iterator[str]:
    for recording in timeline.recordings:
        subject = "The file" if len(timeline.recordings) == 1 else f"Its recording at {recording.span}"
        part = recording.part
        cut = next((flaw for flaw in flaws if flaw.kind == "cut" and flaw.offset == part.end), None)
        if cut or recording.claimed:
            yield f"{subject} is cut short: {_describe_cut(recording, cut)}."
        for flaw in flaws:
            if flaw.kind == "hole" and part.start <= flaw.offset < part.end:
                share = (flaw.offset - part.start) / (part.end - part.start)
                time = recording.span.start + share * recording.span.seconds
                yield f"{subject} has a hole: data is missing at about {_format_time(time)}."
        if recording.unread:
            yield f"{subject} has {' and '.join(recording.unread)} of another kind than the first, which lies unread."
    unread = [(flaw.offset, flaw.size or 0) for flaw in flaws if flaw.kind == "unread"]
    for offset, size in unread + [(part.start, part.end - part.start) for part in timeline.unreadable]:
        time = max(
            (recording.span.end for recording in timeline.recordings if recording.part.start < offset), default=0
        )
        yield f"{size:,} bytes after {_format_time(time)} lie unread, since no readable header describes them."


def _describe_cut(recording: TimedPart, cut: Flaw | None) -> str:
    seconds = recording.span.seconds
    ending = f"ends at {_format_time(recording.span.end)}"
    if recording.claimed:
        return f"it should last {_format_time(recording.claimed)} but {ending}"
    if cut and cut.size:
        held = recording.part.end - recording.part.start
        if (claimed := seconds * (held + cut.size) / held) > seconds + 0.1:
            return f"it should last about {_format_time(claimed)} but {ending}"
    return f"it {ending} with its last data unfinished"


def _format_time(seconds: float) -> str:
    return precise_clock(seconds, 1)
