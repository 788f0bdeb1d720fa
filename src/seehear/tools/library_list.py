"""`library_list`: what the library holds."""

from dataclasses import asdict
from typing import TYPE_CHECKING, TypedDict

from seehear.operations import READS_LOCALLY, call_text, tool
from seehear.operations.paging import parse_cursor
from seehear.result import Result, ResultData
from seehear.text.quoting import format_count, one_line
from seehear.timecode import clock
from seehear.tools._render.library import Entry, describe_selection, explain_empty_selection, render_entries

if TYPE_CHECKING:
    from seehear.search.library import Medium

_CURSOR_KEY = "i"
_PAGE_ITEMS = 100


class ItemData(TypedDict):
    source: str
    title: str
    date: str
    seconds: float
    speakers: list[str]
    kinds: list[str]
    key: str
    gone: bool


class LibraryListData(ResultData):
    items: list[ItemData]
    total: int
    cursor: str | None


@tool(command="list", effects=READS_LOCALLY)
def library_list(
    name: str = "", speaker: str = "", since: str = "", until: str = "", cursor: str = ""
) -> Result[LibraryListData]:
    """List the user's media, with dates and speakers.

    The date is when an item was recorded or published. `speaker`, `since` and `until` are as for `library_search`.

    Args:
        name: In the title.
        speaker: Who speaks.
        since: First day.
        until: Last day.
        cursor: The next page.
    """
    from seehear.search.library import Selection, known_media

    selection = Selection.parse(name, speaker, since, until)
    skipped = parse_cursor(cursor).get(_CURSOR_KEY, 0)
    known = known_media()
    media = sorted(selection.apply(known), key=lambda medium: medium.location)
    media.sort(key=lambda medium: medium.recorded, reverse=True)
    if not media:
        empty = f"The library is empty. To add to it: {call_text('video_index', paths=['FOLDER'])}"
        text = explain_empty_selection(selection, known) if known else empty
        return Result({"status": "complete", "items": [], "total": 0, "cursor": None}, text)
    filters = {name: value or None for name, value in asdict(selection).items()}

    def write_next(shown: int) -> str:
        left = len(media) - skipped - shown
        following = call_text("library_list", **filters, cursor=f"{_CURSOR_KEY}-{skipped + shown}")
        return f"{left:,} more: {following}" if left > 0 else ""

    page = media[skipped : skipped + _PAGE_ITEMS]
    items = [_make_item_data(medium) for medium in page]
    heading = f"{format_count(len(media), 'item')}{describe_selection(selection)}, newest first."
    entries = [Entry(medium, _describe_item(item)) for medium, item in zip(page, items, strict=True)]
    text, shown = render_entries(heading, entries, write_next)
    following = f"{_CURSOR_KEY}-{skipped + len(shown)}" if skipped + len(shown) < len(media) else None
    return Result({"status": "complete", "items": items[: len(shown)], "total": len(media), "cursor": following}, text)


def _make_item_data(medium: "Medium") -> ItemData:
    return {
        "source": medium.location,
        "title": medium.title,
        "date": medium.date,
        "seconds": round(medium.duration, 3),
        "speakers": list(medium.speakers),
        "kinds": sorted(medium.kinds),
        "key": medium.key,
        "gone": medium.gone,
    }


def _describe_item(item: ItemData) -> str:
    facts = [clock(item["seconds"]) if item["seconds"] else "", "+".join(item["kinds"]), ", ".join(item["speakers"])]
    return one_line("".join(f" | {fact}" for fact in facts if fact))
