"""`library_search`: the moment that answers a question, in the user's own media."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, TypedDict

from pydantic import Field

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError, UsageError, advise
from seehear.locations import Location, existing_file
from seehear.operations import READS_FILES_OR_URLS, CommaSeparated, call_text, tool
from seehear.operations.paging import parse_cursor
from seehear.result import MissingPart, Result
from seehear.text.quoting import format_count, one_line
from seehear.timecode import clock
from seehear.tools._render.clips import ClipsData, check_query, judge_clips, make_clips_data, render_clips
from seehear.tools._render.library import describe_selection, explain_empty_selection

if TYPE_CHECKING:
    from seehear.search.library import Medium
    from seehear.search.library.index_report import IndexReport
    from seehear.search.retrieval.clips import Findings, SearchRequest

_MAX_NAMED = 5
_MAX_CLIPS = 100
_CURSOR_KEY = "c"
# The kinds that are indexed only on request: what they are called, and the switch of `video_index` that adds them.
_OPTIONAL_KINDS = {"screen": ("Text on screen was", "ocr"), "visual": ("Pictures were", "visual")}


class UnsearchedSourceData(TypedDict):
    source: str
    reason: str


class LibrarySearchData(ClipsData):
    total: int
    cursor: str | None
    searched: int
    failed: list[UnsearchedSourceData]
    changed: list[str]


@tool(command="find QUERY", effects=READS_FILES_OR_URLS)
def library_search(
    query: str = "",
    paths: list[Location] | None = None,
    max_clips: Annotated[int, Field(ge=1, le=_MAX_CLIPS)] | None = None,
    kinds: Annotated[list[str], CommaSeparated] | None = None,
    image: Location | None = None,
    exact: bool = False,
    speaker: str = "",
    since: str = "",
    until: str = "",
    cursor: str = "",
) -> Result[LibrarySearchData]:
    """Find what is said, written or seen in the user's media.

    Words and meaning both count, so a paraphrase or a question in another language is found too. A page has as many
    clips as the setting `search_max_clips` says, or 100 mentions.

    Args:
        query: A question or keywords, in any language.
        paths: Only these files, folders or URLs. Indexes them.
        max_clips: Per page.
        kinds: Only speech, subtitles, screen or visual.
        image: An example picture.
        exact: Count and list every mention.
        speaker: Only their words.
        since: First day: 2026-03-05, 7d, last week.
        until: Last day.
        cursor: The next page.
    """
    from seehear.search.library import Selection, known_media

    call = current_call()
    count = max_clips or (_MAX_CLIPS if exact else call.settings.search_max_clips)
    request = replace(
        _make_request(query, count, kinds, image),
        selection=Selection.parse("", speaker, since, until),
        is_exact=exact,
        skipped=parse_cursor(cursor).get(_CURSOR_KEY, 0),
    )
    _check_request(request)
    arguments = {"query": request.query, "paths": paths, "max_clips": max_clips, "kinds": kinds, "image": image}
    arguments |= {"exact": exact, **asdict(request.selection)}
    describe = partial(_make_result, request, {name: value for name, value in arguments.items() if value})
    report = _index_first(paths, request, describe) if paths else None
    media = _keep_indexed(known_media(), report)
    findings = _search(request, media, lambda early: call.publish(lambda: describe(early, report)))
    if request.image and not any("visual" in medium.kinds for medium in findings.searched):
        index = call_text("video_index", paths=["FOLDER"], visual=True)
        raise SeehearError(
            ErrorCode.NO_PICTURES,
            "No pictures are indexed to compare the image with." + advise(f"To add some: {index}"),
        )
    result = describe(findings, report)
    if media and not (findings.searched or findings.changed):
        return Result(result.data, explain_empty_selection(request.selection, media))
    return result


def _search(
    request: "SearchRequest", media: list["Medium"], on_partial: Callable[["Findings"], object] | None
) -> "Findings":
    """Search `media`. Without `on_partial`, only what is stored so far is searched, and nothing is waited for."""
    if request.is_exact:
        from seehear.search.retrieval.mentions import find_mentions

        return find_mentions(request, media)
    from seehear.search.retrieval.library_query import search_as_it_stands, search_library

    return search_library(request, media, on_partial) if on_partial else search_as_it_stands(request, media)


def _keep_indexed(media: list["Medium"], report: "IndexReport | None") -> list["Medium"]:
    locations = set(report.locations) if report else None
    return [medium for medium in media if locations is None or medium.location in locations]


def _check_request(request: "SearchRequest") -> None:
    from seehear.search.ranking.wording import spell

    only_pictures = request.image or request.kinds == frozenset(["visual"])
    if only_pictures and (request.is_exact or request.selection.speaker):
        raise UsageError(ErrorCode.BAD_ARGUMENT, "Pictures have no words. Leave out exact and speaker.")
    if request.is_exact and not spell(request.query):
        raise UsageError(ErrorCode.BAD_ARGUMENT, "exact needs a query with letters or digits.")


def _make_request(query: str, count: int, kinds: list[str] | None, image: Location | None) -> "SearchRequest":
    from seehear.search.retrieval.clips import SearchRequest

    known = _list_kinds() if kinds else []
    wanted = frozenset(kind.lower() for kind in kinds or ())
    if unknown := wanted - set(known):
        raise UsageError(
            ErrorCode.BAD_ARGUMENT, f"kinds cannot hold {min(unknown)!r:.100}. Choose from {', '.join(known)}."
        )
    if image and wanted and "visual" not in wanted:
        raise UsageError(ErrorCode.BAD_ARGUMENT, "image finds only pictures. Add visual to kinds, or leave kinds out.")
    query = check_query(query, may_be_empty=bool(image))
    return SearchRequest(query, count, wanted or None, existing_file(image) if image else None)


def _list_kinds() -> list[str]:
    from seehear.search.extractors import EXTRACTORS

    return [extractor.kind for extractor in EXTRACTORS]


def _index_first(
    paths: list[Location], request: "SearchRequest", describe: Callable[["Findings", "IndexReport"], Result]
) -> "IndexReport":
    from seehear.search.extractors import IndexOptions
    from seehear.search.library.catalogue import list_own_media
    from seehear.search.library.indexer import index_sources

    call = current_call()

    def offer(so_far: "IndexReport") -> None:
        call.publish(lambda: describe(_search(request, _keep_indexed(list_own_media(), so_far), None), so_far))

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
    request: "SearchRequest", arguments: Mapping[str, object], findings: "Findings", report: "IndexReport | None"
) -> Result[LibrarySearchData]:
    failures = report.failed if report else []
    lacking = [note for note in report.notes if note.state != "wordless"] if report else []
    missing = [MissingPart("meaning", findings.words_only)] if findings.words_only else []
    missing += findings.missing
    missing += [MissingPart(medium.location, _describe_change(medium)) for medium in findings.changed]
    missing += [MissingPart(note.source, note.reason) for note in lacking]
    data: LibrarySearchData = {
        **make_clips_data(findings, [part.as_data() for part in missing], has_failures=bool(failures)),
        "total": findings.total,
        "cursor": None,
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

    def make_cursor(shown: int) -> str | None:
        return f"{_CURSOR_KEY}-{request.skipped + shown}" if request.skipped + shown < findings.total else None

    def write_rest(shown: int) -> str:
        following = call_text("library_search", **arguments, cursor=make_cursor(shown))
        return f"{findings.total - request.skipped - shown:,} more: {following}" if make_cursor(shown) else ""

    scope = _describe_scope(findings.searched) + describe_selection(request.selection)
    counted = f"{format_count(findings.total, 'mention')} in {scope}" + (", oldest first." if findings.total else ".")
    verdict = counted if request.is_exact else judge_clips(findings, scope)
    notes += _list_gaps(request, findings)
    text, pictures, shown = render_clips(findings, verdict, notes, write_rest, is_exact=request.is_exact)
    data["clips"], data["cursor"] = data["clips"][:shown], make_cursor(shown)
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
