"""Exporting a clip."""

from typing import TYPE_CHECKING

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError
from seehear.export.clips.encoding import ClipJob, write_clip
from seehear.export.clips.pictures import Size, choose_size
from seehear.export.request import Export
from seehear.result import MissingPart
from seehear.timecode import Span, clock, merge_spans, precise_clock

if TYPE_CHECKING:
    from seehear.export.clips.burning import SubtitleBurner

_STAGE = "Writing the clip"
_GIF_WIDTH = 640
_MAX_GIF_SECONDS = 120
_MAX_PLACES_NAMED = 5


def export_clip(export: Export) -> None:
    source = export.source
    request = export.request
    report = export.report
    span = report.span
    if request.format == "gif" and span.seconds > _MAX_GIF_SECONDS:
        raise SeehearError(
            ErrorCode.TOO_LARGE,
            f"A GIF may last {clock(_MAX_GIF_SECONDS)}, not {clock(span.seconds)}. Shorten the range, or use .mp4.",
        )
    if source.info.video and request.format in ("mp4", "gif"):
        width = request.width or (_GIF_WIDTH if request.format == "gif" else 0)
        report.size = choose_size((source.info.video.width, source.info.video.height), width)
    tracks = {} if request.format == "gif" else export.choose_tracks()
    report.tracks = list(tracks)
    burner = _make_burner(export, report.size) if request.burn_subtitles and report.size else None
    call = current_call()
    job = ClipJob(
        source.path,
        source.info,
        span,
        request.format,
        report.size,
        list(tracks.values()),
        burner,
        on_time=lambda seconds: call.progress(_STAGE, seconds, span.seconds),
    )
    write_clip(job, export.draft)
    if job.damaged:
        report.missing.append(MissingPart("clip", _describe_damage(job.damaged)))
    export.deliver()


def _make_burner(export: Export, size: Size) -> "SubtitleBurner":
    from seehear.export.clips.burning import SubtitleBurner
    from seehear.export.texts import make_cues, read_words

    # Whoever has put subtitles beside a video, and perhaps revised them, means those.
    return SubtitleBurner(make_cues(export, read_words(export, subtitles_first=True)), size)


def _describe_damage(damaged: list[Span]) -> str:
    places = [precise_clock(span.start, 1) for span in merge_spans(damaged, max_gap=1)]
    more = " and later" if places[_MAX_PLACES_NAMED:] else ""
    return (
        f"The source is damaged at {', '.join(places[:_MAX_PLACES_NAMED])}{more}. The clip freezes or is silent there."
    )
