"""Running an export: checking the request, settling its edit, and calling its format's writer."""

from pkgutil import resolve_name

from seehear.errors import ErrorCode, SeehearError
from seehear.export.edit import Edit, Part
from seehear.export.formats import list_suffixes
from seehear.export.request import Export, ExportReport, ExportRequest
from seehear.result import MissingPart
from seehear.sources.resolution import Source


def export_source(request: ExportRequest) -> Export:
    """Write the file that `request` asks for. What is returned tells what it holds."""
    sources = list({part.source.key: part.source for part in request.parts}.values())
    for source in sources:
        request.destination.check(source.path)
        _check_streams(source, request)
    report = ExportReport(request.parts[0].span)
    edit = _settle_edit(request, report)
    report.span = edit.parts[0].span
    report.missing += [MissingPart("end", source.info.damage) for source in sources if source.info.damage]
    with request.destination.drafting() as draft:
        export = Export(edit, request, draft, report)
        resolve_name(f"{__package__}.{request.format.writer}")(export)
    return export


def _check_streams(source: Source, request: ExportRequest) -> None:
    """Refuse what the source cannot give, before a quote is searched for."""
    info = source.info
    format = request.format
    if info.is_still and format.kind != "notes":
        notes = list_suffixes(lambda each: each.kind == "notes")
        raise SeehearError(ErrorCode.NO_VIDEO, f"{source.location} is a still picture. Export it as notes ({notes}).")
    joins_pictures = any(part.source.info.video for part in request.parts)
    needs_picture = format.holds_video and (joins_pictures or request.burn_subtitles or not format.holds_audio)
    if info.video is None and needs_picture:
        others = list_suffixes(lambda each: each.kind == "subtitles" or (each.holds_audio and not each.holds_video))
        raise SeehearError(ErrorCode.NO_VIDEO, f"{source.location} has audio but no picture. Export it as {others}.")
    if info.audio is None and format.holds_audio and not format.holds_video:
        others = list_suffixes(lambda each: each.holds_video)
        raise SeehearError(ErrorCode.NO_AUDIO, f"{source.location} has no audio. Export it as {others}.")
    if request.remove and not any(part.source.info.audio for part in request.parts):
        raise SeehearError(ErrorCode.NO_AUDIO, f"{source.location} has no audio, so it has no fillers or pauses.")
    if (request.audio_track or 0) > (count := len(info.audio_streams)) and (count or not request.parts[1:]):
        raise SeehearError(
            ErrorCode.NO_AUDIO_TRACK, f"{source.location} has no audio track {request.audio_track}: it has {count}."
        )


def _settle_edit(request: ExportRequest, report: ExportReport) -> Edit:
    first = request.parts[0]
    if not (request.is_edit or request.snap or first.quote):
        return Edit([Part(first.source, first.span, [first.span], request.choose_tracks(first.source))])
    from seehear.export.planning import plan_edit

    return plan_edit(request, report)
