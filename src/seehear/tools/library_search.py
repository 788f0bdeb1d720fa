"""`library_search`: the moment that answers a question, in the user's own media."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, TypedDict

from pydantic import Field

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError, UsageError, advise
from seehear.locations import Location, existing_file
from seehear.operations import READS_FILES_OR_URLS, CommaSeparated, call_text, from_setting, tool
from seehear.result import MissingPart, Result
from seehear.text.quoting import format_count, one_line
from seehear.timecode import clock
from seehear.tools._render.clips import ClipsData, check_query, make_clips_data, render_clips

if TYPE_CHECKING:
    from seehear.search.library import Medium
    from seehear.search.library.index_report import IndexReport
    from seehear.search.retrieval.clips import Findings, SearchRequest

_MAX_NAMED = 5
# The kinds that are indexed only on request: what they are called, and the switch of `video_index` that adds them.
_OPTIONAL_KINDS = {"screen": ("Text on screen was", "ocr"), "visual": ("Pictures were", "visual")}


class UnsearchedSourceData(TypedDict):
    source: str
    reason: str


class LibrarySearchData(ClipsData):
    searched: int
    failed: list[UnsearchedSourceData]
    changed: list[str]


@tool(command="find QUERY", effects=READS_FILES_OR_URLS)
def library_search(
    query: str = "",
    paths: list[Location] | None = None,
    max_clips: Annotated[int, Field(ge=1, le=10)] = from_setting("search_max_clips"),
    kinds: Annotated[list[str], CommaSeparated] | None = None,
    image: Location | None = None,
) -> Result[LibrarySearchData]:
    """Find moments in the user's indexed or read media, by what is said, written or seen. Gives times,
    words, frames and jump links.

    Words and meaning both count, so a paraphrase or a question in another language is found too.

    Args:
        query: A question, keywords or a description, in any language.
        paths: Only these files, folders or URLs, which are indexed first.
        max_clips: How many clips at most.
        kinds: Only speech, subtitles, screen or visual.
        image: A picture to find the like of.
    """
    from seehear.search.retrieval.library_query import search_library

    call = current_call()
    request = _make_request(query, max_clips, kinds, image)
    report = _index_first(paths, request) if paths else None
    findings = search_library(
        request,
        report.locations if report else None,
        lambda early: call.publish(lambda: _make_result(request, early, report)),
    )
    if request.image and not any("visual" in medium.kinds for medium in findings.searched):
        index = call_text("video_index", paths=["FOLDER"], visual=True)
        raise SeehearError(
            ErrorCode.NO_PICTURES,
            "No pictures are indexed to compare the image with." + advise(f"To add some: {index}"),
        )
    return _make_result(request, findings, report)


def _make_request(query: str, count: int, kinds: list[str] | None, image: Location | None) -> "SearchRequest":
    from seehear.search.extractors import EXTRACTORS
    from seehear.search.retrieval.clips import SearchRequest

    known = [extractor.kind for extractor in EXTRACTORS]
    wanted = frozenset(kind.lower() for kind in kinds or ())
    if unknown := wanted - set(known):
        raise UsageError(
            ErrorCode.BAD_ARGUMENT, f"kinds cannot hold {min(unknown)!r:.100}. Choose from {', '.join(known)}."
        )
    if image and wanted and "visual" not in wanted:
        raise UsageError(ErrorCode.BAD_ARGUMENT, "image finds only pictures. Add visual to kinds, or leave kinds out.")
    query = check_query(query, may_be_empty=bool(image))
    return SearchRequest(query, count, wanted or None, existing_file(image) if image else None)


def _index_first(paths: list[Location], request: "SearchRequest") -> "IndexReport":
    from seehear.search.extractors import IndexOptions
    from seehear.search.library.indexer import index_sources
    from seehear.search.retrieval.library_query import search_as_it_stands

    call = current_call()

    def offer(so_far: "IndexReport") -> None:
        call.publish(lambda: _make_result(request, search_as_it_stands(request, so_far.locations), so_far))

    by_default = {"screen": call.settings.ocr, "visual": call.settings.index_visual or bool(request.image)}
    kinds = request.kinds or {kind for kind, is_on in by_default.items() if is_on}
    # A search of pictures alone should not wait for a transcript.
    skipped = set() if request.covers("speech") else {"speech"}
    options = IndexOptions(frozenset(kinds), frozenset(skipped))
    report = index_sources(paths, options, on_purpose=not call.caller.is_agent, on_step=offer)
    if report.failed and not report.locations:
        raise SeehearError(report.failed[0].code, " ".join(_describe_failures(report)))
    return report


def _make_result(
    request: "SearchRequest", findings: "Findings", report: "IndexReport | None"
) -> Result[LibrarySearchData]:
    failures = report.failed if report else []
    lacking = [note for note in report.notes if note.state != "wordless"] if report else []
    missing = [MissingPart("meaning", findings.words_only)] if findings.words_only else []
    missing += findings.missing
    missing += [MissingPart(medium.location, _describe_change(medium)) for medium in findings.changed]
    missing += [MissingPart(note.source, note.reason) for note in lacking]
    data: LibrarySearchData = {
        **make_clips_data(findings, [part.as_data() for part in missing], has_failures=bool(failures)),
        "searched": len(findings.searched),
        "failed": [{"source": failure.source, "reason": failure.reason} for failure in failures],
        "changed": [medium.location for medium in findings.changed],
    }
    notes = [part.reason for part in findings.missing]
    notes += [_describe_change(medium) for medium in findings.changed[:_MAX_NAMED]]
    notes += _describe_failures(report) if report else []
    notes += [one_line(f"Note on {note.source}: {note.reason}") for note in lacking[:_MAX_NAMED]]
    if not (findings.searched or notes):
        example = call_text("video_index", paths=["FOLDER"])
        empty = f"The library is empty. Give paths, or index files, folders or URLs first: {example}"
        return Result(data, "Nothing is indexed there yet." if report else empty)
    text, pictures = render_clips(findings, _describe_scope(findings.searched), notes + _list_gaps(request, findings))
    return Result(data, text, pictures)


def _describe_scope(media: Sequence["Medium"]) -> str:
    seconds = sum(medium.covered for medium in media)
    length = clock(seconds) if seconds < 3600 else f"{seconds / 3600:,.1f} hours"
    return format_count(len(media), "source") + (f" ({length})" if seconds else "")


def _list_gaps(request: "SearchRequest", findings: "Findings") -> list[str]:
    """Say what could be indexed and is not, with the call that adds it."""
    notes = []
    unfinished = [medium for medium in findings.searched if not medium.is_whole]
    if unfinished and request.covers("speech"):
        rest = call_text("video_index", paths=[medium.location for medium in unfinished[:_MAX_NAMED]])
        notes.append(f"Only partly transcribed: {format_count(len(unfinished), 'source')}. To add the rest: {rest}")
    if findings.has_good_match:
        return notes
    for kind, (subject, switch) in _OPTIONAL_KINDS.items():
        unseen = [medium for medium in findings.searched if kind in medium.untried_kinds]
        if unseen and request.covers(kind):
            add = call_text("video_index", paths=[medium.location for medium in unseen[:_MAX_NAMED]], **{switch: True})
            notes.append(f"{subject} not searched in {format_count(len(unseen), 'source')}. To add that (slow): {add}")
    return notes


def _describe_change(medium: "Medium") -> str:
    again = call_text("video_index", paths=[medium.location])
    return f"A file that matched has changed since it was indexed, and was left out. To index it again: {again}"


def _describe_failures(report: "IndexReport") -> list[str]:
    lines = [one_line(f"Not searched: {failure.source}: {failure.reason}") for failure in report.failed[:_MAX_NAMED]]
    more = len(report.failed) - _MAX_NAMED
    return [*lines, f"{more} more could not be indexed."] if more > 0 else lines
