"""Exporting each medium of a folder."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.media.suffixes import is_media_file
from seehear.operations import ResultBudget
from seehear.operations.paging import fit_lines
from seehear.result import MissingPart, Result, Status
from seehear.search.library.extraction import FATAL_CODES
from seehear.search.library.folders import scan_folder
from seehear.search.library.index_report import IndexProgress, IndexReport, SourceFailure
from seehear.store.exports import is_own_export
from seehear.store.identity import lasting_id, media_key
from seehear.text.quoting import format_count, one_line, shorten
from seehear.tools.video_export.data import ExportedFileData, VideoExportData

_PLACEHOLDER = "NAME"


def export_folder(
    folder: Path, pattern: Path, export_one: Callable[[Path, Path], VideoExportData], *, overwrite: bool
) -> Result[VideoExportData]:
    """Export each file, past those that fail. What an earlier call saved is left, so a stopped one goes on."""
    if _PLACEHOLDER not in pattern.stem:
        example = pattern.with_stem(_PLACEHOLDER)
        raise UsageError(
            ErrorCode.BAD_PATH, f"{folder} is a folder. Put NAME for each file's name in output: {example}"
        )
    scan = scan_folder(folder, lambda _: False)
    # Among media, a subtitle file with no video of its own is mostly an earlier export.
    targets = _name_targets(folder, [*filter(is_media_file, scan.sources)] or scan.sources, pattern)
    if not targets:
        raise SeehearError(ErrorCode.NOT_FOUND, f"{folder} holds no video or audio.")
    unread = [SourceFailure(str(error.filename), ErrorCode.IO_ERROR, str(error)) for error in scan.errors]
    run = IndexReport(failed=unread, waiting=len(targets))
    files: list[ExportedFileData] = []
    missing: list[MissingPart] = []

    def build() -> Result[VideoExportData]:
        return _build_result(pattern, files, missing, run)

    call = current_call()
    progress = IndexProgress(run, lambda _: call.publish(build), "Exporting")
    for source, target in targets.items():
        with progress.working_on(str(source)):
            try:
                if target != source and target in targets:
                    raise SeehearError(ErrorCode.FILE_EXISTS, f"{target} is one of the folder's own media.")
                if is_new := overwrite or not _is_export_of(target, source):
                    missing += [
                        MissingPart(source.name, part["reason"]) for part in export_one(source, target)["missing"]
                    ]
                files.append(
                    {"source": str(source), "path": str(target), "bytes": target.stat().st_size, "new": is_new}
                )
            except SeehearError as error:
                if error.code in FATAL_CODES:
                    raise
                run.failed.append(SourceFailure(str(source), error.code, error.message))
    return build()


def _name_targets(folder: Path, media: Sequence[Path], pattern: Path) -> dict[Path, Path]:
    """Return where each medium goes. Subfolders are kept, and files that share a name keep their suffixes."""

    def place(source: Path, name: str) -> Path:
        return pattern.parent / source.parent.relative_to(folder) / pattern.name.replace(_PLACEHOLDER, name, 1)

    # Clips that an earlier call saved inside the folder are not exported in their turn.
    outputs = {target for each in media for name in (each.stem, each.name) if (target := place(each, name)) != each}
    sources = [each for each in media if not (each in outputs and is_own_export(each))]
    uses = Counter(str(place(each, name)).casefold() for each in sources for name in (each.stem, each.name))
    return {
        each: place(each, each.stem if uses[str(place(each, each.stem)).casefold()] == 1 else each.name)
        for each in sources
    }


def _is_export_of(target: Path, source: Path) -> bool:
    with tolerate(OSError):
        return target.is_file() and is_own_export(target, lasting_id(media_key(source)))
    return False


def _build_result(
    pattern: Path, files: Sequence[ExportedFileData], missing: Sequence[MissingPart], run: IndexReport
) -> Result[VideoExportData]:
    status: Status = "partial" if run.failed or run.waiting or missing else "complete"
    data: VideoExportData = {
        "status": status if files or run.waiting else "failed",
        "path": str(pattern.parent),
        "start": 0,
        "end": 0,
        "seconds": 0,
        "kept": [],
        "removed_seconds": 0,
        "format": pattern.suffix[1:].lower(),
        "bytes": sum(file["bytes"] for file in files),
        "missing": [part.as_data() for part in missing],
        "files": list(files),
        "failed": [{"source": each.source, "code": each.code, "reason": each.reason} for each in run.failed],
    }
    saved = [os.path.relpath(file["path"], pattern.parent) for file in files if file["new"]]
    counts = {
        "saved before (overwrite saves them again)": len(files) - len(saved),
        "failed": len(run.failed),
        "to go": run.waiting,
    }
    summary = [f"Saved {format_count(len(saved), 'file')} in {pattern.parent}"]
    summary += [f"{count:,} {state}" for state, count in counts.items() if count]
    details = [f"Failed: {Path(each.source).name}: {each.reason}" for each in run.failed]
    lacking: dict[str, list[str]] = {}
    for part in missing:
        lacking.setdefault(part.reason, []).append(part.part)
    details += [f"Missing ({shorten(', '.join(names), 200)}): {reason}" for reason, names in lacking.items()] + saved
    budget = ResultBudget.for_call()
    budget.reserve("And 1,000,000 more lines like these.")
    lines = fit_lines(map(one_line, [" · ".join(summary), *details]), budget)
    if left := len(details) + 1 - len(lines):
        lines.append(f"And {format_count(left, 'more line')} like these.")
    return Result(data, "\n".join(lines))
