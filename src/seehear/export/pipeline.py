"""Running an export: checking the request, settling its range, and calling its format's writer."""

from dataclasses import replace
from pkgutil import resolve_name

from seehear.errors import ErrorCode, SeehearError
from seehear.export.formats import list_suffixes
from seehear.export.request import Export, ExportReport, ExportRequest
from seehear.result import MissingPart
from seehear.sources.resolution import Source
from seehear.timecode import Span


def export_source(source: Source, request: ExportRequest) -> ExportReport:
    """Write the file that `request` asks for, and report what it holds."""
    request.destination.check(source.path)
    _check_streams(source, request)
    with request.destination.drafting() as draft:
        export = Export(source, request, draft, ExportReport(request.span))
        if request.quote or request.snap:
            _settle_span(export)
        if source.info.damage:
            export.report.missing.append(MissingPart("end", source.info.damage))
        resolve_name(f"{__package__}.{request.format.writer}")(export)
    return export.report


def _check_streams(source: Source, request: ExportRequest) -> None:
    """Refuse what the source cannot give, before a quote is searched for."""
    info = source.info
    format = request.format
    if info.is_still and format.kind != "notes":
        notes = list_suffixes(lambda each: each.kind == "notes")
        raise SeehearError(ErrorCode.NO_VIDEO, f"{source.location} is a still picture. Export it as notes ({notes}).")
    if info.video is None and (request.burn_subtitles or (format.holds_video and not format.holds_audio)):
        others = list_suffixes(lambda each: each.kind == "subtitles" or (each.holds_audio and not each.holds_video))
        raise SeehearError(ErrorCode.NO_VIDEO, f"{source.location} has audio but no picture. Export it as {others}.")
    if info.audio is None and format.holds_audio and not format.holds_video:
        others = list_suffixes(lambda each: each.holds_video)
        raise SeehearError(ErrorCode.NO_AUDIO, f"{source.location} has no audio. Export it as {others}.")
    if (request.audio_track or 0) > (count := len(info.audio_streams)):
        raise SeehearError(
            ErrorCode.NO_AUDIO_TRACK, f"{source.location} has no audio track {request.audio_track}: it has {count}."
        )


def _settle_span(export: Export) -> None:
    """Narrow the range to the quote, and move its ends into the pauses."""
    from seehear.export.quotes import find_quote, snap_to_pauses
    from seehear.export.words import SpokenText

    report = export.report
    timed: SpokenText | None
    if export.request.quote:
        found = find_quote(export.word_sources, export.request.quote, report.span)
        report.quote = found.text
        report.span = found.span
        timed = found.timed
        report.is_cut_estimated = timed.transcript is not None and not timed.has_word_times
    else:
        timed = export.word_sources.load_transcript(report.span)
    duration = export.source.info.duration
    if report.span.start >= duration:
        raise SeehearError(
            ErrorCode.BAD_RANGE, f"The subtitles put the quote at {report.span}, past the end of the source."
        )
    # Some engines give a short word no length.
    report.span = replace(report.span, end=min(max(report.span.end, report.span.start + 0.1), duration))
    if tracks := export.choose_tracks():
        snapped = snap_to_pauses(export.source, report.span, timed, [track.index for track in tracks.values()])
        report.span = snapped if snapped.seconds > 0 else report.span
    report.span = Span(round(report.span.start, 3), round(report.span.end, 3))
