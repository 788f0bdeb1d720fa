"""From a reading, whole or under way, to one page of the answer."""

from collections.abc import Mapping
from typing import Any

from seehear.context import current_call
from seehear.media.pictures import picture_from_file
from seehear.operations import ResultBudget, call_text, find_tool
from seehear.operations.paging import Page, Positions, Section, cursor_text, fill_page
from seehear.result import Picture, Result
from seehear.sources.resolution import Source
from seehear.tools.video_read.data import as_data
from seehear.tools.video_read.pipeline import MediaContents, ReadOptions, read_medium
from seehear.tools.video_read.wording import FRAMES_KEY, TURNS_NOUN, progress_note, sections_of

# The server puts a line of its own before a result that is not finished.
_SERVER_NOTE = " " * 200
_SHEET_SHARE = 0.5


class _PageIsFull(BaseException):
    """Ends a call for a later page that the stored words already fill. It must pass the handlers of failures."""

    def __init__(self, result: Result) -> None:
        self.result = result


def answer(source: Source, options: ReadOptions, positions: Positions, arguments: Mapping[str, Any]) -> Result:
    call, chosen = current_call(), _other_than_default(arguments)
    may_stop_early = bool(positions) and call.caller.face == "mcp"

    def publish(reading: MediaContents) -> None:
        nonlocal may_stop_early
        if may_stop_early and reading.transcript:
            may_stop_early = False
            result, page = _result(reading, positions, chosen)
            if TURNS_NOUN in page.left:
                raise _PageIsFull(result)
        call.publish(lambda: _result(reading, positions, chosen)[0])

    try:
        return _result(read_medium(source, options, publish), positions, chosen)[0]
    except _PageIsFull as full:
        return full.result


def _other_than_default(arguments: Mapping[str, Any]) -> dict[str, Any]:
    parameters, settings = find_tool("video_read").parameters, current_call().settings
    return {
        name: value
        for name, value in arguments.items()
        if name != "cursor" and value != parameters[name].default(lambda: settings)
    }


def _result(reading: MediaContents, positions: Positions, arguments: Mapping[str, Any]) -> tuple[Result, Page]:
    budget, sections = ResultBudget.for_call(), sections_of(reading, positions)
    images = [] if positions.get(FRAMES_KEY) else _sheet(reading, budget)
    note = budget.reserve(progress_note(reading))
    budget.reserve(_SERVER_NOTE if reading.pending else "")
    budget.reserve(_longest_footer(sections, positions, arguments))
    page = fill_page(sections, positions, budget)
    # Until the frames are chosen, those on the page only stand in, and a cursor would pass over the real ones.
    goes_on = (page.left or reading.pending) and not {"subtitles", "frames"} & set(reading.pending)
    cursor = cursor_text(page.positions) if goes_on else None
    footer = _footer(page.left, cursor, arguments) if cursor else ""
    text = "\n\n".join(filter(None, (page.text, note, footer))) or "Nothing is left after that cursor."
    return Result(as_data(reading) | {"cursor": cursor}, text, images), page


def _sheet(reading: MediaContents, budget: ResultBudget) -> list[Picture]:
    if reading.sheet is None or current_call().caller.face == "cli":
        return []
    try:
        picture = picture_from_file(reading.sheet, max_pixels=budget.pixels_each(1) * _SHEET_SHARE)
    except FileNotFoundError:
        # The cache was cleared while the reading went on. It takes the frames again at its end.
        return []
    budget.try_add_image(picture.width, picture.height)
    return [picture]


def _footer(left: Mapping[str, int], cursor: str, arguments: Mapping[str, Any]) -> str:
    next_call = call_text("video_read", **arguments, cursor=cursor)
    counts = ", ".join(f"{count} {noun}{'s' if count > 1 else ''}" for noun, count in left.items())
    return f"Not shown yet: {counts}. Next page: {next_call}" if left else f"For only what is new: {next_call}"


def _longest_footer(sections: list[Section], positions: Positions, arguments: Mapping[str, Any]) -> str:
    ends = {section.key: section.items[-1].after for section in sections if section.items}
    left = dict.fromkeys((section.noun for section in sections if section.items), 999_999)
    return "\n\n" + _footer(left, cursor_text({**positions, **ends}), arguments)
