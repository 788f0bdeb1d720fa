"""The tool that saves a clip, subtitles, a transcript or notes."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NotRequired, TypeVar, get_args

from pydantic import Field

from seehear.errors import ErrorCode, UsageError
from seehear.export.formats import FORMATS, ExportFormat, FormatKind, find_format, list_suffixes
from seehear.frames.regions import parse_box
from seehear.locations import Location, is_url, resolve_path
from seehear.operations import Effects, tool
from seehear.operations.parameters import BoxText
from seehear.result import MissingPartData, Result, ResultData
from seehear.text.quoting import one_line, quoted, shorten, wrap_untrusted
from seehear.timecode import Time, parse_span, precise_clock

if TYPE_CHECKING:
    from seehear.export.request import ExportReport
    from seehear.sources.resolution import Source

_MAX_QUOTE_SHOWN = 1000
_Function = TypeVar("_Function")


class VideoExportData(ResultData):
    """The file, and the stretch of the source that it holds."""

    path: str
    start: float
    end: float
    format: str
    bytes: int
    missing: list[MissingPartData]
    text: NotRequired[str]
    """The words that `quote` matched."""
    cues: NotRequired[int]
    slides: NotRequired[int]


def _name_formats(function: _Function) -> _Function:
    """Put the suffixes of each kind of format into a docstring."""
    suffixes = {kind: " ".join(each.suffix for each in FORMATS if each.kind == kind) for kind in get_args(FormatKind)}
    function.__doc__ = (function.__doc__ or "").format(**suffixes)
    return function


@tool(command="export PATH OUTPUT", effects=Effects())
@_name_formats
def video_export(
    path: Location,
    output: Location,
    start: Time | None = None,
    end: Time | None = None,
    quote: str | None = None,
    overwrite: bool = False,
    snap: bool = False,
    burn_subtitles: bool = False,
    labels: bool | None = None,
    words: str = "auto",
    width: Annotated[int, Field(ge=0)] = 0,
    audio_track: Annotated[int, Field(ge=0)] | None = None,
    ignore: BoxText = None,
    slides: bool = True,
) -> Result[VideoExportData]:
    """Save a clip ({clip}), subtitles ({subtitles}), a transcript ({transcript}) or notes ({notes}).

    Names and corrections are applied. Subtitles of a range count from its start, so that they fit its clip.

    Args:
        path: File or URL.
        output: Its suffix picks the format.
        start: Seconds or 1:30.
        end: The same.
        quote: Cut around these spoken words.
        overwrite: Replace output.
        snap: Move start and end into pauses.
        burn_subtitles: Into a clip's picture.
        labels: Say who speaks.
        words: Or speech, subtitles, burnt-in, a track's language or number.
        width: Most pixels.
        audio_track: From 1.
        ignore: x,y,w,h that makes no new slide.
        slides: In notes.
    """
    from seehear.destination import Destination
    from seehear.export.pipeline import export_source
    from seehear.export.request import ExportRequest
    from seehear.media.container import reuse_containers
    from seehear.sources.resolution import open_source

    destination = Destination(resolve_path(output), overwrite)
    format = _choose_format(output, destination.path)
    if burn_subtitles and not format.holds_video:
        videos = list_suffixes(lambda each: each.holds_video)
        raise UsageError(ErrorCode.BAD_ARGUMENT, f"Subtitles can be burnt into {videos}, not .{format.suffix}.")
    ignored = parse_box(ignore, "ignore") if ignore else None
    if is_url(path):
        # The download may take long.
        destination.check()
    with reuse_containers():
        source = open_source(path, audio_only=not format.holds_video and not (format.kind == "notes" and slides))
        request = ExportRequest(
            destination=destination,
            format=format,
            span=parse_span(None if start == "" else start, None if end == "" else end, source.info.duration),
            quote=quote or "",
            snap=snap,
            burn_subtitles=burn_subtitles,
            labels=labels,
            words=words.strip().lower() or "auto",
            width=width,
            audio_track=audio_track or None,
            ignore=ignored,
            slides=slides,
        )
        report = export_source(source, request)
    data = _build_data(destination.path, format.suffix, report)
    return Result(data, "\n".join(_describe(source, data, report)))


def _choose_format(output: Location, path: Path) -> ExportFormat:
    if is_url(output):
        raise UsageError(ErrorCode.BAD_PATH, "output is a URL. Name a file on this machine.")
    if not (format := find_format(suffix := path.suffix.lower()[1:])):
        problem = "is a folder" if path.is_dir() else f"ends in .{suffix}" if suffix else "has no suffix"
        raise UsageError(
            ErrorCode.BAD_FORMAT, f"output {path} {problem}. Name a file that ends in {list_suffixes(bool)}."
        )
    return format


def _build_data(path: Path, format: str, report: "ExportReport") -> VideoExportData:
    missing = [part.as_data() for part in dict.fromkeys(report.missing)]
    data: VideoExportData = {
        "status": "partial" if missing else "complete",
        "path": str(path),
        "start": round(report.span.start, 3),
        "end": round(report.span.end, 3),
        "format": format,
        "bytes": path.stat().st_size,
        "missing": missing,
    }
    if report.quote is not None:
        data["text"] = report.quote
    if report.cues is not None:
        data["cues"] = report.cues
    if report.slides is not None:
        data["slides"] = report.slides
    return data


def _describe(source: "Source", data: VideoExportData, report: "ExportReport") -> list[str]:
    size = data["bytes"]
    facts = [
        f"{precise_clock(data['start'])}-{precise_clock(data['end'])} of {quoted(source.title[:200])}",
        report.size and "x".join(map(str, report.size)),
        report.slides and f"slides: {report.slides}",
        report.cues and f"cues: {report.cues}",
        report.origin and f"words from {report.origin}",
        f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{max(size // 1000, 1)} kB",
    ]
    lines = [f"Saved {one_line(data['path'])}", " · ".join(str(fact) for fact in facts if fact)]
    if report.picture_folder:
        lines.append(f"Keep {one_line(str(report.picture_folder))} beside it. As .html or .docx, notes are one file.")
    if report.tracks and (count := len(source.info.audio_streams)) > 1:
        lines.append(f"Audio track {' and '.join(map(str, report.tracks))} of {count}. audio_track picks another.")
    if report.cues and data["start"] and not report.size:
        lines.append(f"Its times count from {precise_clock(data['start'])}, so it fits a clip of the same range.")
    if report.is_cut_estimated:
        lines.append("This transcript's word times are estimates, so a cut within a sentence may be a word off.")
    if report.quote:
        lines.append(wrap_untrusted(shorten(report.quote, _MAX_QUOTE_SHOWN)))
    return lines + [f"Missing ({part['part']}): {one_line(part['reason'])}" for part in data["missing"]]
