"""The tool that saves a clip, subtitles, a transcript or notes."""

import os
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar, get_args

from pydantic import Field

from seehear.errors import ErrorCode, UsageError
from seehear.export.formats import (
    FORMATS,
    ExportFormat,
    FormatKind,
    Position,
    SubtitleStyle,
    find_format,
    list_suffixes,
)
from seehear.export.selections import Selection, parse_selection
from seehear.frames.regions import parse_box
from seehear.locations import Location, is_url, resolve_path
from seehear.operations import Effects, tool
from seehear.operations.parameters import BoxText, CommaSeparated
from seehear.result import Result
from seehear.text.quoting import one_line, quoted, shorten, wrap_untrusted
from seehear.timecode import Time, parse_span, precise_clock
from seehear.tools.video_export.data import VideoExportData

if TYPE_CHECKING:
    from seehear.export.request import Export, Passage
    from seehear.sources.resolution import Source

_MAX_QUOTE_SHOWN = 1000
_MAX_KEPT_SHOWN = 20
_Function = TypeVar("_Function")


_Selections = list[dict[str, Time | Location | None] | str | Path]


def _name_formats(function: _Function) -> _Function:
    """Put the suffixes of each kind of format into a docstring."""
    suffixes = {kind: " ".join(each.suffix for each in FORMATS if each.kind == kind) for kind in get_args(FormatKind)}
    function.__doc__ = (function.__doc__ or "").format(**suffixes)
    return function


@tool(command="export PATH OUTPUT", effects=Effects(), only_reads=True)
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
    parts: _Selections | None = None,
    cut: _Selections | None = None,
    remove: Annotated[list[Literal["fillers", "pauses"]], CommaSeparated] | None = None,
    font_size: Annotated[int, Field(ge=0, lt=1000)] = 0,
    position: Position | None = None,
) -> Result[VideoExportData]:
    """Save a clip ({clip}), subtitles ({subtitles}), a transcript ({transcript}) or notes ({notes}).

    Names and corrections are applied. The same arguments give a clip, and subtitles that fit it. An item of `parts`
    or `cut` is a range (`1:10-1:25`, `1:10-`) or a quote. Put `FILE@` before it for another file than `path`.
    Each medium of a folder is exported alike, under its own name in the place of `NAME`.

    Args:
        path: File, URL or folder.
        output: By suffix. For a folder: NAME.srt
        start: Seconds or 1:30.
        end: The same.
        quote: Spoken words to keep.
        overwrite: Replace output.
        snap: Start and end in pauses.
        burn_subtitles: Into a clip's picture.
        labels: Say who speaks.
        words: Or speech, subtitles, burnt-in, a track's number, zh or zh,en.
        width: Most pixels.
        audio_track: From 1.
        ignore: x,y,w,h that makes no new slide.
        slides: In notes.
        parts: Join {{path?,start,end}}, {{path?,quote}} or FILE@1:10-1:25.
        cut: Leave out quotes or 1:10-1:25.
        remove: Pauses are shortened.
        font_size: Pixels.
        position: In ass, or burnt.
    """
    options: dict[str, Any] = {name: value for name, value in locals().items() if name not in ("path", "output")}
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
    kept = [parse_selection(each, "parts") for each in parts or () if each]
    left_out = [parse_selection(each, "cut") for each in cut or () if each]
    if is_edit := bool(kept or left_out or remove):
        _check_edit(format, has_two_ranges=bool(kept and (start or end or quote)))
    kept = kept or [Selection(None, None if start == "" else start, None if end == "" else end, quote)]
    if not is_url(path) and os.path.isdir(folder := resolve_path(path)):  # noqa: PTH112 - as in Destination.check
        from seehear.tools.video_export.folder import export_folder

        def export_one(source: Path, target: Path) -> VideoExportData:
            return video_export(source, target, **options).data

        return export_folder(folder, destination.path, export_one, overwrite=overwrite)
    if any(is_url(each.path or path) for each in kept):
        # The download may take long.
        destination.check()
    with reuse_containers():
        audio_only = not format.holds_video and not (format.kind == "notes" and slides)
        opener = cache(partial(open_source, audio_only=audio_only, or_subtitles=format.kind != "clip"))
        request = ExportRequest(
            destination=destination,
            format=format,
            parts=[_open_passage(each, opener(os.fspath(each.path or path))) for each in kept],
            cut=[_open_passage(each, opener(os.fspath(each.path or path))) for each in left_out],
            remove=remove or (),
            is_edit=is_edit,
            snap=snap,
            burn_subtitles=burn_subtitles,
            style=SubtitleStyle(font_size, position or "bottom"),
            labels=labels,
            words=words.strip().lower() or "auto",
            width=width,
            audio_track=audio_track or None,
            ignore=ignored,
            slides=slides,
        )
        export = export_source(request)
    data = _build_data(export)
    return Result(data, "\n".join(_describe(export, data)))


def _check_edit(format: ExportFormat, *, has_two_ranges: bool) -> None:
    if has_two_ranges:
        raise UsageError(ErrorCode.BAD_ARGUMENT, "With parts, give start, end or quote in each part.")
    if format.kind == "notes":
        raise UsageError(
            ErrorCode.BAD_ARGUMENT,
            "Notes take no parts, cut or remove. Save the edit as a video, and make notes of that.",
        )


def _open_passage(selection: Selection, source: "Source") -> "Passage":
    from seehear.export.request import Passage

    span = parse_span(selection.start, selection.end, source.info.duration)
    is_anywhere = bool(selection.quote) and selection == Selection(quote=selection.quote)
    return Passage(source, span, selection.quote or "", is_anywhere)


def _choose_format(output: Location, path: Path) -> ExportFormat:
    if is_url(output):
        raise UsageError(ErrorCode.BAD_PATH, "output is a URL. Name a file on this machine.")
    if not (format := find_format(suffix := path.suffix.lower()[1:])):
        problem = "is a folder" if path.is_dir() else f"ends in .{suffix}" if suffix else "has no suffix"
        raise UsageError(
            ErrorCode.BAD_FORMAT, f"output {path} {problem}. Name a file that ends in {list_suffixes(bool)}."
        )
    return format


def _build_data(export: "Export") -> VideoExportData:
    path = export.request.destination.path
    report = export.report
    missing = [part.as_data() for part in dict.fromkeys(report.missing)]
    data: VideoExportData = {
        "status": "partial" if missing else "complete",
        "path": str(path),
        "start": round(report.span.start, 3),
        "end": round(report.span.end, 3),
        "seconds": round(export.edit.seconds, 3),
        "kept": [
            {"path": part.source.location, "start": round(span.start, 3), "end": round(span.end, 3)}
            for part in export.edit.parts
            for span in part.kept
        ],
        "removed_seconds": round(report.removed_seconds, 3),
        "format": export.request.format.suffix,
        "bytes": path.stat().st_size,
        "missing": missing,
    }
    if report.quotes:
        data["text"] = "\n".join(report.quotes)
    if report.cues is not None:
        data["cues"] = report.cues
    if report.slides is not None:
        data["slides"] = report.slides
    return data


def _describe(export: "Export", data: VideoExportData) -> list[str]:
    report = export.report
    is_edit = export.request.is_edit
    size = data["bytes"]
    facts = [
        f"lasts {precise_clock(data['seconds'], 1)}"
        if is_edit
        else f"{precise_clock(data['start'])}-{precise_clock(data['end'])} of {quoted(export.source.title[:200])}",
        report.size and "x".join(map(str, report.size)),
        report.slides and f"slides: {report.slides}",
        report.cues and f"cues: {report.cues}",
        report.origin and f"words from {report.origin}",
        f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{max(size // 1000, 1)} kB",
    ]
    lines = [f"Saved {one_line(data['path'])}", " · ".join(str(fact) for fact in facts if fact)]
    if is_edit:
        lines += _describe_edit(export)
    if report.picture_folder:
        lines.append(f"Keep {one_line(str(report.picture_folder))} beside it. As .html or .docx, notes are one file.")
    if export.request.format.holds_audio and (count := len(export.source.info.audio_streams)) > 1:
        tracks = export.edit.parts[0].tracks
        lines.append(f"Audio track {' and '.join(map(str, tracks))} of {count}. audio_track picks another.")
    if report.cues and data["start"] and not report.size and not is_edit:
        lines.append(f"Its times count from {precise_clock(data['start'])}, so it fits a clip of the same range.")
    if report.is_cut_estimated:
        lines.append("This transcript's word times are estimates, so a cut within a sentence may be a word off.")
    if "text" in data:
        lines.append(wrap_untrusted(shorten(data["text"], _MAX_QUOTE_SHOWN)))
    return lines + [f"Missing ({part['part']}): {one_line(part['reason'])}" for part in data["missing"]]


def _describe_edit(export: "Export") -> list[str]:
    report = export.report
    lines = []
    room = _MAX_KEPT_SHOWN
    for part in export.edit.parts[:_MAX_KEPT_SHOWN]:
        shown = part.kept[: max(room, 1)]
        room -= len(shown)
        ranges = ", ".join(f"{precise_clock(span.start, 1)}-{precise_clock(span.end, 1)}" for span in shown)
        more = f" and {count} more" if (count := len(part.kept) - len(shown)) else ""
        lines.append(f"Kept of {quoted(part.source.title[:200])}: {ranges}{more}")
    if later := export.edit.parts[_MAX_KEPT_SHOWN:]:
        lines.append(f"And {len(later)} more parts.")
    if export.request.cut or export.request.remove:
        share = report.removed_seconds / (report.removed_seconds + export.edit.seconds)
        counts = "".join(f" · {kind}: {count}" for kind, count in report.removed.items())
        lines.append(f"Removed {precise_clock(report.removed_seconds, 1)} ({share:.0%}){counts}")
    if report.cut_into:
        times = shorten(", ".join(precise_clock(time, 1) for time in report.cut_into), _MAX_QUOTE_SHOWN)
        lines.append(f"Finished subtitles stay whole, so these may still show words that were cut: {times}")
    return lines
