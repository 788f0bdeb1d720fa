"""Exporting a clip."""

from typing import TYPE_CHECKING

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError
from seehear.export.clips.encoding import ClipJob, encode_clip
from seehear.export.clips.pictures import choose_size
from seehear.export.formats import list_suffixes
from seehear.export.request import Export
from seehear.geometry import Size
from seehear.result import MissingPart
from seehear.timecode import Span, clock, merge_spans, precise_clock

if TYPE_CHECKING:
    from seehear.export.clips.burning import SubtitleBurner

_STAGE = "Writing the clip"
_MAX_PLACES_NAMED = 5


def write_clip(export: Export) -> None:
    source = export.source
    request = export.request
    report = export.report
    seconds = export.edit.seconds
    encoding = request.format.clip
    assert encoding is not None
    if encoding.max_seconds and seconds > encoding.max_seconds:
        others = list_suffixes(lambda each: each.clip and each.clip.video and not each.clip.max_seconds)
        raise SeehearError(
            ErrorCode.TOO_LARGE,
            f"A {request.format.suffix.upper()} may last {clock(encoding.max_seconds)}, not {clock(seconds)}. "
            f"Shorten the range, or use {others}.",
        )
    if (video := source.info.video) and encoding.video:
        report.size = choose_size((video.width, video.height), request.width or encoding.default_width)
    burner = _make_burner(export, report.size) if request.burn_subtitles and report.size else None
    call = current_call()
    job = ClipJob(export.edit, encoding, report.size, burner, lambda done: call.progress(_STAGE, done, seconds))
    encode_clip(job, export.draft)
    for location, damaged in job.damaged.items():
        name = location if export.edit.parts[1:] else "The source"
        report.missing.append(MissingPart("clip", _describe_damage(name, damaged)))
    export.deliver()


def _make_burner(export: Export, size: Size) -> "SubtitleBurner":
    from seehear.export.clips.burning import SubtitleBurner
    from seehear.export.texts import make_cues

    # Whoever has put subtitles beside a video, and perhaps revised them, means those.
    return SubtitleBurner(make_cues(export, subtitles_first=True), size, export.request.style)


def _describe_damage(name: str, damaged: list[Span]) -> str:
    places = [precise_clock(span.start, 1) for span in merge_spans(damaged, max_gap=1)]
    more = " and later" if places[_MAX_PLACES_NAMED:] else ""
    return f"{name} is damaged at {', '.join(places[:_MAX_PLACES_NAMED])}{more}. The clip freezes or is silent there."
