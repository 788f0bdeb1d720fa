"""`video_index`: adding media to the library, and removing them."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, Literal, NotRequired, TypedDict

from pydantic import Field

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.locations import Location
from seehear.media.suffixes import PICTURE_SUFFIXES
from seehear.operations import SHARES, NotOverMcp, ResultBudget, TermList, call_text, from_setting, tool
from seehear.operations.paging import fit_lines
from seehear.result import MissingPart, MissingPartData, Result, ResultData, Status
from seehear.text.quoting import format_count, one_line

if TYPE_CHECKING:
    from seehear.search.library.index_report import IndexReport

_MAX_SUFFIXES_NAMED = 6


class FailedSourceData(TypedDict):
    source: str
    code: str
    reason: str


class SourceNoteData(TypedDict):
    source: str
    state: Literal["damaged", "incomplete", "wordless"]
    reason: str


class VideoIndexData(ResultData):
    """`forgotten` and `copies` come with `forget`, and the other optional keys without it."""

    indexed: int
    unchanged: int
    failed: list[FailedSourceData]
    notes: NotRequired[list[SourceNoteData]]
    gone: NotRequired[list[str]]
    passed_over: NotRequired[int]
    current: NotRequired[str | None]
    waiting: NotRequired[int]
    missing: NotRequired[list[MissingPartData]]
    forgotten: NotRequired[int]
    copies: NotRequired[list[str]]


@tool(command="index PATHS", effects=SHARES)
def video_index(
    paths: Annotated[list[Location], Field(min_length=1)],
    ocr: bool = from_setting("ocr"),
    forget: Annotated[bool, NotOverMcp] = False,
    ray: Annotated[str | None, NotOverMcp] = None,
    visual: bool = from_setting("index_visual"),
    vocabulary: TermList | None = None,
    language: Annotated[str | None, NotOverMcp] = None,
    speakers: Annotated[Annotated[int, Field(ge=0, le=20)] | None, NotOverMcp] = None,
    yes: Annotated[bool, NotOverMcp] = False,
) -> Result[VideoIndexData]:
    """Let library_search find media from any project.

    Each source is stored as soon as it is done, so a run that was stopped goes on where it was. A file that is gone,
    as on an unplugged drive, keeps its words.

    Args:
        paths: Files, folders or URLs.
        ocr: Also text on screen (slow).
        forget: Instead delete all that is stored of these sources. It asks first if they have names or corrections.
            The files stay.
        ray: The HOST:PORT of a Ray cluster that sees the files at the same paths, to spread the work over.
        visual: Also what videos and photos show.
        vocabulary: Names and jargon in the speech.
        language: Transcribe in this language, and keep that transcript in the library.
        speakers: Transcribe with this many speakers, even where there are subtitles. 0 finds the number.
        yes: Forget names and corrections without asking.
    """
    if forget:
        if ray:
            raise UsageError(ErrorCode.BAD_ARGUMENT, "forget needs no cluster. Leave out ray.")
        return _forget(paths, yes=yes)
    from seehear.search.extractors import IndexOptions
    from seehear.search.library.indexer import index_sources
    from seehear.text.languages import language_code

    call = current_call()
    kinds = frozenset(kind for kind, is_on in {"screen": ocr, "visual": visual}.items() if is_on)
    code = language_code(language) if language else None
    options = IndexOptions(kinds, vocabulary=tuple(vocabulary or ()), language=code, speakers=speakers)
    report = index_sources(
        paths, options, ray_address=ray, on_step=lambda so_far: call.publish(lambda: _make_result(so_far))
    )
    return _make_result(report)


def _confirm_loss(edits: int) -> None:
    loss = f"{format_count(edits, 'edit')} of yours (such as corrections and translations), which cannot be made again"
    if not current_call().confirm(f"Delete {loss}?"):
        raise SeehearError(ErrorCode.NOT_CONFIRMED, f"Nothing was deleted. This would delete {loss}. --yes does.")


def _forget(paths: list[Location], *, yes: bool) -> Result[VideoIndexData]:
    from seehear.search import library

    forgotten = library.forget(paths, None if yes else _confirm_loss)
    if not forgotten.found_anything:
        raise SeehearError(
            ErrorCode.NOT_INDEXED, f"The library holds nothing at {one_line(', '.join(map(str, paths)))}."
        )
    copies = forgotten.copies
    data: VideoIndexData = {
        "status": "complete",
        "indexed": 0,
        "unchanged": 0,
        "failed": [],
        "forgotten": len(forgotten.media),
        "copies": copies,
    }
    what = format_count(len(forgotten.media), "source") if forgotten.media else "what was cached"
    lines = [one_line(f"A copy keeps its words and edits: {copy}") for copy in copies]
    return Result(data, "\n".join([f"Forgot {what}. No file of yours was touched.", *lines]))


def _make_result(report: "IndexReport") -> Result[VideoIndexData]:
    missing = [MissingPart("meaning", report.words_only)] if report.words_only else []
    missing += [MissingPart(note.source, note.reason) for note in report.notes if note.state != "wordless"]
    has_sources = bool(report.indexed or report.unchanged or report.gone)
    status: Status = "partial" if report.failed or missing else "complete"
    data: VideoIndexData = {
        "status": "failed" if report.failed and not (has_sources or report.waiting) else status,
        "indexed": len(report.indexed),
        "unchanged": len(report.unchanged),
        "failed": [{"source": each.source, "code": each.code, "reason": each.reason} for each in report.failed],
        "notes": [{"source": note.source, "state": note.state, "reason": note.reason} for note in report.notes],
        "gone": [medium.location for medium in report.gone.values()],
        "passed_over": report.passed_over.total(),
        "current": report.current,
        "waiting": report.waiting,
        "missing": [part.as_data() for part in missing],
    }
    opening = [_summarize(report), *_describe_passed_over(report.passed_over)]
    if report.words_only:
        opening.append(f"Searches will go by words alone. {report.words_only}")
    closing = [f"Next: {call_text('library_search', query='QUESTION')}"] if has_sources else []
    budget = ResultBudget.for_call()
    budget.reserve("\n".join([*opening, *closing, "And 1,000,000 more lines like these."]))
    return Result(data, "\n".join([*opening, *_list_details(report, budget), *closing]))


def _summarize(report: "IndexReport") -> str:
    origins = Counter(f"from {medium.origin}" for medium in report.indexed if medium.origin in medium.kinds)
    origins["with on-screen text"] = sum("screen" in medium.kinds for medium in report.indexed)
    origins["with pictures"] = sum("visual" in medium.kinds for medium in report.indexed)
    how = ", ".join(f"{count:,} {origin}" for origin, count in origins.items() if count)
    counts = {
        "unchanged": len(report.unchanged),
        "failed": len(report.failed),
        "gone": len(report.gone),
        "to go": report.waiting,
    }
    indexed = f"Indexed {format_count(len(report.indexed), 'source')}" + (f" ({how})" if how else "")
    return ", ".join([indexed, *(f"{count:,} {state}" for state, count in counts.items() if count)]) + "."


def _describe_passed_over(suffixes: Counter[str]) -> list[str]:
    if not suffixes:
        return []
    named = ", ".join(
        f"{count:,} {suffix[:12] or 'unnamed'}" for suffix, count in suffixes.most_common(_MAX_SUFFIXES_NAMED)
    )
    more = ", …" if len(suffixes) > _MAX_SUFFIXES_NAMED else ""
    hint = " With visual, pictures are indexed." if suffixes.keys() & PICTURE_SUFFIXES else ""
    return [one_line(f"Passed over {format_count(suffixes.total(), 'other file')} ({named}{more}).{hint}")]


def _list_details(report: "IndexReport", budget: ResultBudget) -> list[str]:
    details = [f"Failed: {failure.source}: {failure.reason}" for failure in report.failed]
    details += [f"Note on {note.source}: {note.reason}" for note in report.notes]
    details += [f"Gone, but its words are kept: {medium.location}" for medium in report.gone.values()]
    shown = fit_lines(map(one_line, details), budget)
    left = len(details) - len(shown)
    return [*shown, f"And {format_count(left, 'more line')} like these."] if left else shown
