"""`video_index`: adding media to the library, and removing them."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from seehear.context import current_call
from seehear.errors import SeehearError, UsageError
from seehear.locations import Location
from seehear.operations import Effects, NotOverMcp, ResultBudget, call_text, from_setting, tool
from seehear.result import MissingPart, Result
from seehear.text.quoting import one_line
from seehear.tools._render.clips import counted

if TYPE_CHECKING:
    from seehear.search.library.indexer import Report


@tool(command="index PATHS", effects=Effects())
def video_index(
    paths: Annotated[list[Location], Field(min_length=1)],
    ocr: bool = from_setting("ocr"),
    forget: Annotated[bool, NotOverMcp] = False,
    ray: Annotated[str | None, NotOverMcp] = None,
) -> Result:
    """Make videos, audio or subtitle files searchable with library_search. Uses subtitles, else transcribes.
    Skips what is unchanged.

    Each source is stored as soon as it is done, so a run that was stopped goes on where it was. A file that is gone,
    as on an unplugged drive, keeps its words.

    Args:
        paths: Files, folders or URLs.
        ocr: Also index the text on screen (slow).
        forget: Remove these sources' words and transcripts instead. The files stay.
        ray: The HOST:PORT of a Ray cluster that sees the files at the same paths, to spread the work over.
    """
    if forget:
        if ray:
            raise UsageError("bad_argument", "forget needs no cluster. Leave out ray.")
        return _forget(paths)
    from seehear.search.library.indexer import index_sources

    call = current_call()
    return _result(
        index_sources(paths, ocr=ocr, ray_address=ray, on_step=lambda so_far: call.publish(lambda: _result(so_far)))
    )


def _forget(paths: list[Location]) -> Result:
    from seehear.search import library

    removed = library.forget(paths)
    if not removed:
        raise SeehearError("not_indexed", f"The library holds nothing at {one_line(', '.join(map(str, paths)))}.")
    data = {"indexed": 0, "unchanged": 0, "failed": [], "forgotten": len(removed)}
    return Result(data, f"Forgot {counted(len(removed), 'source')}. No file of yours was touched.")


def _result(report: "Report") -> Result:
    noted = [medium for medium in (*report.indexed, *report.unchanged) if medium.note]
    missing = [MissingPart("meaning", report.words_only).as_data()] if report.words_only else []
    missing += [MissingPart(medium.location, medium.note).as_data() for medium in noted]
    status = "failed" if report.failed and not report.locations else "partial"
    data = {
        "status": status if report.failed or missing else "complete",
        "indexed": len(report.indexed),
        "unchanged": len(report.unchanged),
        "failed": [{"source": failure.source, "reason": failure.reason} for failure in report.failed],
        "gone": [medium.location for medium in report.gone],
        "missing": missing,
    }
    details = [f"Failed: {failure.source}: {failure.reason}" for failure in report.failed]
    details += [f"Note on {medium.location}: {medium.note}" for medium in noted]
    details += [f"Gone, but its words are kept: {medium.location}" for medium in report.gone]
    opening = [_summary(report)]
    if report.words_only:
        opening.append(f"Searches will go by words alone. {report.words_only}")
    closing = [f"Next: {call_text('library_search', query='QUESTION')}"] if report.locations else []
    budget = ResultBudget.for_call()
    budget.reserve("\n".join([*opening, *closing, "And 1,000,000 more lines like these."]))
    shown = [line for line in map(one_line, details) if budget.try_add(line)]
    if left := len(details) - len(shown):
        shown.append(f"And {counted(left, 'more line')} like these.")
    return Result(data, "\n".join([*opening, *shown, *closing]))


def _summary(report: "Report") -> str:
    origins = [medium.origin for medium in report.indexed]
    how = [f"{origins.count(origin):,} from {origin}" for origin in ("subtitles", "speech") if origin in origins]
    counts = {
        "unchanged": len(report.unchanged),
        "failed": len(report.failed),
        "gone": len(report.gone),
        "to go": report.waiting,
    }
    indexed = f"Indexed {counted(len(origins), 'source')}" + (f" ({', '.join(how)})" if how else "")
    return ", ".join([indexed, *(f"{count:,} {state}" for state, count in counts.items() if count)]) + "."
