"""One page of a timeline."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast

from seehear.locations import Location
from seehear.operations import ResultBudget, call_text
from seehear.operations.budget import MAX_IMAGES
from seehear.operations.paging import PageItem, split_text, take_fitting
from seehear.replay.arguments import find_diffs, split_arguments
from seehear.replay.catalogue import ConversationInfo, find_session
from seehear.replay.entries import TimelineEntry
from seehear.replay.packs import as_entry
from seehear.replay.rows import MB
from seehear.replay.scope import current_scope
from seehear.replay.search import ItemSelection, TextQuery
from seehear.replay.summaries import find_cached_matches
from seehear.result import Result
from seehear.text.quoting import format_count, one_line, wrap_untrusted
from seehear.tools.session_replay.data import ItemData, TimelineData
from seehear.tools.session_replay.item_text import clip_around, format_body, format_heading, load_pictures
from seehear.tools.session_replay.wording import (
    as_match_data,
    as_session_data,
    describe_session,
    list_missing,
    list_notes,
)

_ITEMS = 200
_PAGE_CHARS = 16 * MB
_NOTES_CHARS = 300
_LARGEST_NUMBER = 10**8


@dataclass(frozen=True)
class TimelinePageRequest:
    """The arguments of `show`. `cursor` is how much of the first item's text an earlier page held."""

    id: Location
    query: str = ""
    kinds: Sequence[str] = ()
    offset: int = 0
    limit: int | None = None
    cursor: int = 0
    paired: bool = False
    highlight: str = ""

    def as_call(self) -> str:
        return call_text(
            "session_replay",
            action="show",
            id=os.fspath(self.id),
            query=self.query or None,
            kinds=list(self.kinds) or None,
            offset=self.offset,
            limit=self.limit,
            cursor=self.cursor or None,
            paired=self.paired or None,
        )


def show_page(request: TimelinePageRequest) -> Result[TimelineData]:
    """Return the items from `request.offset` on that fit one result, and the call for the rest."""
    selection = ItemSelection(TextQuery(request.query), request.kinds, request.paired, current_scope().redacts)
    return _TimelinePage(request, find_session(request.id), selection).build()


@dataclass(frozen=True)
class _EntryChunk:
    """An entry's text, or a part of one that is too long for a page. `cut_at` is 0 where the entry ends."""

    entry: TimelineEntry
    item: PageItem
    cut_at: int = 0
    is_clipped: bool = False


@dataclass
class _TimelinePage:
    request: TimelinePageRequest
    session: ConversationInfo
    selection: ItemSelection
    room: ResultBudget = field(default_factory=ResultBudget.for_call)
    """What an empty page has for items."""
    match_indexes: list[int] = field(default_factory=list)

    @property
    def clips(self) -> bool:
        return math.isfinite(self.room.chars) and self.request.limit != 1

    def build(self) -> Result[TimelineData]:
        far = replace(self.request, offset=_LARGEST_NUMBER, cursor=_LARGEST_NUMBER)
        self.room.reserve(self._format_page([""], _LARGEST_NUMBER, far, far.offset if self.clips else None))
        chunks: list[_EntryChunk] = []
        # Later pages of a search need not test each item again, nor read beyond their own end.
        cached = find_cached_matches(self.session.summary, repr(self.selection))
        known = cached.load()
        with closing(self.selection.select(self.session.summary, known)) as entries:
            taken = take_fitting(self._offer_items(entries, chunks), replace(self.room))
            if known is not None:
                self.match_indexes = known
            # Without a filter the summary knows how many are left, which saves reading on.
            elif not self.selection.takes_all:
                self.match_indexes += (entry.index for entry in entries)
                cached.save(self.match_indexes)
        return self._build_result([replace(chunk, item=item) for chunk, item in zip(chunks, taken, strict=False)])

    def _offer_items(self, entries: Iterable[TimelineEntry], offered: list[_EntryChunk]) -> Iterator[PageItem]:
        """Yield what the page may hold, and keep in `offered` which entry each item is of."""
        count = chars = pictures = 0
        for entry in entries:
            self.match_indexes.append(entry.index)
            if entry.index < self.request.offset:
                continue
            if count == (self.request.limit or _ITEMS) or chars > _PAGE_CHARS:
                return
            count += 1
            chars += sum(item.chars for item in self.selection.list_items(entry))
            # Over MCP more pictures start the next page. Elsewhere they are in `.data`, and the page goes on.
            max_pictures = MAX_IMAGES if math.isfinite(self.room.tokens) else MAX_IMAGES - pictures
            for chunk in self._split_entry(self.selection.prepare(entry), max_pictures):
                pictures += len(chunk.item.pictures)
                offered.append(chunk)
                yield chunk.item

    def _split_entry(self, entry: TimelineEntry, max_pictures: int) -> Iterator[_EntryChunk]:
        skipped = self.request.cursor if entry.index == self.request.offset else 0
        heading = format_heading(entry, quotes_call=not self.selection.takes_all, continued=bool(skipped))
        whole = format_body(entry.item)
        if self.request.paired and entry.result:
            whole += f"\n  {entry.result.item.label}: {format_body(entry.result.item)}"
        body = whole[skipped:]
        if self.clips and not skipped:
            body = format_body(entry.item, partial(clip_around, self.selection.query))
        room = replace(self.room)
        pictures = [] if skipped else load_pictures(entry.item.images[:max_pictures], room, previews=self.clips)
        pictures = [picture for picture in pictures if room.try_add_image(picture.width, picture.height)]
        if room.fits(heading + body) or not body:
            yield _EntryChunk(
                entry, PageItem(heading + body, entry.index, pictures), is_clipped=body != whole[skipped:]
            )
            return
        # Too long for any page: give its true start, and the rest on the next pages.
        for number, part in enumerate(split_text(whole[skipped : skipped + int(max(room.chars, 0)) + 1000])):
            item = PageItem(part.text, entry.index) if number else PageItem(heading + part.text, entry.index, pictures)
            yield _EntryChunk(entry, item, cut_at=(skipped + part.after) % len(whole))

    def _build_result(self, chunks: list[_EntryChunk]) -> Result[TimelineData]:
        summary = self.session.summary
        texts: dict[int, str] = {}
        for chunk in chunks:
            texts[chunk.entry.index] = texts.get(chunk.entry.index, "") + chunk.item.text
        cut_at = chunks[-1].cut_at if chunks else 0
        resume_at = chunks[-1].entry.index + (not cut_at) if chunks else math.inf
        later = [index for index in self.match_indexes if index >= resume_at]
        following = replace(self.request, offset=later[0], cursor=cut_at) if later else None
        remaining = summary.items - later[0] if later and self.selection.takes_all else len(later)
        marked = TextQuery(self.request.highlight) or self.selection.query
        entries = {chunk.entry.index: chunk.entry for chunk in chunks}.values()
        data = TimelineData(
            status="partial" if summary.problem else "complete",
            session=as_session_data(self.session),
            items=[as_item_data(entry, marked, paired=self.request.paired) for entry in entries],
            total=summary.items if self.selection.takes_all else len(self.match_indexes),
            remaining=remaining,
            next_offset=following.offset if following else None,
            match_indexes=[] if self.selection.takes_all else self.match_indexes,
            notes=list_notes(summary),
            missing=list_missing(summary),
        )
        clipped = next((chunk.entry.index for chunk in chunks if chunk.is_clipped), None)
        pictures = [picture for chunk in chunks for picture in chunk.item.pictures]
        return Result(data, self._format_page(list(texts.values()), remaining, following, clipped), pictures)

    def _format_page(
        self, blocks: list[str], remaining: int, following: TimelinePageRequest | None, clipped: int | None
    ) -> str:
        summary = self.session.summary
        is_first = not (self.request.offset or self.request.cursor)
        heading = [describe_session(self.session)]
        if is_first and summary.metadata.notes:
            heading.append(f"Notes: {one_line(summary.metadata.notes)[: _NOTES_CHARS if self.clips else None]}")
        lines = [*summary.list_damage(), wrap_untrusted("\n".join([*heading, *blocks]))]
        if not blocks:
            lines.append(f"No item from there on matches. The timeline has {format_count(summary.items, 'item')}.")
        if is_first:
            lines += [note["text"] for note in list_notes(summary)]
        if is_first and summary.context_items and not self.request.kinds:
            lines.append(f"Hidden: {format_count(summary.context_items, 'item')} of injected context (kinds: context).")
        if clipped is not None:
            whole = replace(self.request, query="", offset=clipped, limit=1, cursor=0)
            lines.append(f"[…] marks clipped text. Read an item whole by its number: {whole.as_call()}")
        if following:
            lines.append(f"{format_count(remaining, 'more item')}: {following.as_call()}")
        return "\n".join(lines)


def as_item_data(entry: TimelineEntry, marked: TextQuery, *, paired: bool) -> ItemData:
    """Return the item as a pack holds it, with its ties and the places of the words in `marked`.

    With `paired`, a call also holds its result, its arguments one by one, and its edits as diffs.
    """
    data = cast(ItemData, {"index": entry.index, **as_entry(entry.item)})
    if marked:
        data["matches"] = as_match_data(marked.find_in_item(entry.item))
    if entry.call:
        data["call_index"] = entry.call.index
    if entry.result:
        data["result_index"] = entry.result.index
    if paired and entry.result:
        data["result"] = as_item_data(entry.result, marked, paired=False)
    if paired and entry.item.kind == "tool":
        fields = split_arguments(entry.item.text)
        diffs = find_diffs(fields)
        in_diffs = {name for diff in diffs for name in diff.field_names}
        data["fields"] = [{"name": each.name, "value": each.value, "in_diff": each.name in in_diffs} for each in fields]
        data["diffs"] = [
            {"path": diff.path, "lines": [{"sign": line[0], "text": line[1:]} for line in diff.lines]} for diff in diffs
        ]
    return data
