"""`library_search`: the moment that answers a question, in the user's own media."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from seehear.context import current_call
from seehear.errors import SeehearError
from seehear.locations import Location
from seehear.operations import READS_LOCALLY, call_text, from_setting, tool
from seehear.result import MissingPart, Result
from seehear.text.quoting import one_line
from seehear.timecode import clock
from seehear.tools._render.clips import checked_query, clips_data, clips_text, counted

if TYPE_CHECKING:
    from seehear.search.library.indexer import Report
    from seehear.search.library.retrieval import Findings

_MAX_NAMED = 5


@tool(command="find QUERY", effects=READS_LOCALLY)
def library_search(
    query: str,
    paths: list[Location] | None = None,
    max_clips: Annotated[int, Field(ge=1, le=10)] = from_setting("search_max_clips"),
) -> Result:
    """Find the moments that answer a question in the user's own videos and audio: all that is indexed or was
    transcribed. Gives times, words and jump links. The query stays on this machine.

    Words and meaning both count, so a paraphrase or a question in another language is found too.

    Args:
        query: A question or keywords, in any language.
        paths: Only these files, folders or URLs, which are indexed first.
        max_clips: How many clips at most.
    """
    from seehear.search.library.query import search_as_it_stands, search_library

    call, query = current_call(), checked_query(query)
    report = None
    if paths:
        from seehear.search.library.indexer import index_sources

        def offer(so_far: "Report") -> None:
            if so_far.locations:
                call.publish(lambda: _result(search_as_it_stands(query, max_clips, so_far.locations), so_far))

        report = index_sources(paths, ocr=call.settings.ocr, on_step=offer)
        if report.failed and not report.locations:
            raise SeehearError(report.failed[0].code, " ".join(_failures(report)))
    locations = report.locations if report else None
    findings = search_library(query, max_clips, locations, lambda early: call.publish(lambda: _result(early, report)))
    return _result(findings, report)


def _result(findings: "Findings", report: "Report | None") -> Result:
    failed = [{"source": failure.source, "reason": failure.reason} for failure in report.failed] if report else []
    missing = [MissingPart("meaning", findings.words_only).as_data()] if findings.words_only else []
    missing += [MissingPart(medium.location, _changed(medium.location)).as_data() for medium in findings.changed]
    data = clips_data(findings) | {
        "status": "partial" if failed or missing else "complete",
        "searched": len(findings.searched),
        "failed": failed,
        "missing": missing,
    }
    notes = [_changed(medium.location) for medium in findings.changed[:_MAX_NAMED]]
    notes += _failures(report) if report else []
    if not findings.searched and not notes:
        example = call_text("video_index", paths=["FOLDER"])
        return Result(data, f"The library is empty. Give paths, or index files, folders or URLs first: {example}")
    if unfinished := [medium for medium in findings.searched if not medium.is_whole and medium.shelf == "read"]:
        rest = call_text("video_index", paths=[medium.location for medium in unfinished[:_MAX_NAMED]])
        notes.append(f"Only partly transcribed: {counted(len(unfinished), 'source')}. To add the rest: {rest}")
    unseen = [medium for medium in findings.searched if not medium.screen_read]
    if unseen and not findings.has_good_match:
        shown = call_text("video_index", paths=[medium.location for medium in unseen[:_MAX_NAMED]], ocr=True)
        notes.append(f"Text on screen was not searched in {counted(len(unseen), 'source')}. To add it (slow): {shown}")
    seconds = sum(medium.covered for medium in findings.searched)
    length = clock(seconds) if seconds < 3600 else f"{seconds / 3600:,.1f} hours"
    return Result(data, clips_text(findings, f"{counted(len(findings.searched), 'source')} ({length})", notes))


def _changed(location: str) -> str:
    again = call_text("video_index", paths=[location])
    return f"A file that matched has changed since it was indexed, and was left out. To index it again: {again}"


def _failures(report: "Report") -> list[str]:
    lines = [one_line(f"Not searched: {failure.source}: {failure.reason}") for failure in report.failed[:_MAX_NAMED]]
    more = len(report.failed) - _MAX_NAMED
    return [*lines, f"{more} more could not be indexed."] if more > 0 else lines
