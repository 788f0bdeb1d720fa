"""From a medium's contents, whole or under way, to one page of the answer."""

from collections.abc import Mapping

from seehear.context import current_call
from seehear.operations import ResultBudget
from seehear.operations.paging import Page, Positions, Section, cursor_text, fill_page
from seehear.result import Result
from seehear.sources.resolution import Source
from seehear.tools.video_read.attachments import attach_crops, attach_sheet
from seehear.tools.video_read.conversion import as_data
from seehear.tools.video_read.data import VideoReadData
from seehear.tools.video_read.options import ReadOptions
from seehear.tools.video_read.pipeline import MediaContents, read_medium
from seehear.tools.video_read.sections import FRAMES_KEY, GROWING_NOUNS, describe_progress, list_sections


class _PageIsFull(BaseException):
    """Ends a call for a later page that the stored words already fill. It must pass the handlers of failures."""

    def __init__(self, result: Result[VideoReadData]) -> None:
        self.result = result


def read_page(source: Source, options: ReadOptions, positions: Positions) -> Result[VideoReadData]:
    """Read the medium and return the page at `positions`, offering partial pages on the way."""
    call = current_call()
    may_stop_early = bool(positions) and call.caller.interface == "mcp"

    def publish(contents: MediaContents) -> None:
        nonlocal may_stop_early
        if may_stop_early and contents.transcript:
            may_stop_early = False
            result, page = _build_page(contents, positions)
            if GROWING_NOUNS & page.left.keys():
                raise _PageIsFull(result)
        call.publish(lambda: _build_page(contents, positions)[0])

    try:
        return _build_page(read_medium(source, options, publish), positions)[0]
    except _PageIsFull as full:
        return full.result


def _build_page(contents: MediaContents, positions: Positions) -> tuple[Result[VideoReadData], Page]:
    budget = ResultBudget.for_call()
    sheet = [] if positions.get(FRAMES_KEY) else attach_sheet(contents, budget)
    sections = list_sections(contents, positions, attach_crops(contents, budget))
    note = budget.reserve(describe_progress(contents))
    budget.reserve(_write_longest_footer(contents, sections, positions))
    page = fill_page(sections, positions, budget)
    # Until the frames are chosen, those on the page only stand in, and a cursor would pass over the real ones.
    goes_on = (page.left or contents.pending) and not {"subtitles", "frames", "pictured"} & set(contents.pending)
    cursor = cursor_text(page.positions) if goes_on else None
    footer = _write_footer(contents, page.left, cursor) if cursor else ""
    text = "\n\n".join(filter(None, (page.text, note, footer))) or "Nothing is left after that cursor."
    return Result(as_data(contents, cursor), text, sheet + page.pictures), page


def _write_footer(contents: MediaContents, left: Mapping[str, int], cursor: str) -> str:
    next_call = contents.options.write_call(contents.source, cursor=cursor)
    counts = ", ".join(f"{count} {noun}{'s' if count > 1 else ''}" for noun, count in left.items())
    return f"Not shown yet: {counts}. Next page: {next_call}" if left else f"For only what is new: {next_call}"


def _write_longest_footer(contents: MediaContents, sections: list[Section], positions: Positions) -> str:
    ends = {section.key: section.items[-1].after for section in sections if section.items}
    left = dict.fromkeys((section.noun for section in sections if section.items), 999_999)
    return "\n\n" + _write_footer(contents, left, cursor_text({**positions, **ends}))
