"""One search through the text of all conversations."""

import time
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.operations import ResultBudget, call_text
from seehear.operations.paging import PageItem, take_fitting
from seehear.replay.catalogue import ConversationInfo, list_sessions
from seehear.replay.entries import TimelineEntry
from seehear.replay.scope import current_scope
from seehear.replay.search import ItemSelection, TextQuery, list_texts
from seehear.result import MissingPart, Result, Status
from seehear.text.quoting import format_count, one_line, wrap_untrusted
from seehear.tools.session_replay.data import ConversationHitData, ConversationHitsData, ConversationSearchData
from seehear.tools.session_replay.listing import SessionListRequest
from seehear.tools.session_replay.wording import as_match_data, as_session_data, describe_scope, describe_session

_CONVERSATIONS = 20
_HITS_EACH = 3
_CHARS_BEFORE = 50
_SNIPPET_CHARS = 160
_PARTIAL_SECONDS = 1


def search_conversations(request: SessionListRequest) -> Result[ConversationSearchData]:
    """Search the conversations from `request.offset` on, newest first, until a page is full."""
    if not (query := TextQuery(request.query)):
        raise UsageError(ErrorCode.MISSING_ARGUMENT, "query is required: the words to find.")
    selection = ItemSelection(query, paired=True, redacts=current_scope().redacts)
    return _ConversationSearch(request, selection, list_sessions(request.host)).run()


@dataclass
class _ConversationSearch:
    request: SessionListRequest
    selection: ItemSelection
    sessions: list[ConversationInfo]
    results: list[ConversationHitsData] = field(default_factory=list)
    blocks: list[PageItem] = field(default_factory=list)
    missing: list[MissingPart] = field(default_factory=list)

    def run(self) -> Result[ConversationSearchData]:
        call = current_call()
        limit = self.request.limit or _CONVERSATIONS
        reported = time.monotonic()
        reached = min(self.request.offset, len(self.sessions))
        while reached < len(self.sessions) and len(self.results) < limit:
            self._search_one(reached)
            reached += 1
            if time.monotonic() - reported > _PARTIAL_SECONDS:
                reported = time.monotonic()
                call.progress("Searching conversations", reached, len(self.sessions))
                call.publish(partial(self._build_page, reached, "partial"))
        return self._build_page(reached, "partial" if self.missing else "complete")

    def _search_one(self, position: int) -> None:
        session = self.sessions[position]
        try:
            entries = self.selection.select(session.summary)
            hits = [self._build_hit(self.selection.prepare(entry)) for entry in islice(entries, _HITS_EACH)]
            count = len(hits) + sum(1 for _ in entries)
        except (SeehearError, OSError) as error:
            self.missing.append(MissingPart(session.id, str(error)))
            return
        if session.summary.problem:
            self.missing.append(MissingPart(session.id, session.summary.problem))
        if hits:
            self.results.append({"session": as_session_data(session), "count": count, "hits": hits})
            lines = [f"{describe_session(session)} | {format_count(count, 'hit')}", *map(_format_hit, hits)]
            self.blocks.append(PageItem("\n".join(lines), position + 1))

    def _build_hit(self, entry: TimelineEntry) -> ConversationHitData:
        query = self.selection.query
        texts = [text for item in self.selection.list_items(entry) for text in list_texts(item).values()]
        # The text that holds the most terms says best why this is a hit.
        text = max(texts, key=lambda text: len({match.text.lower() for match in query.find(text)}))
        start = max(query.find(text)[0].start - _CHARS_BEFORE, 0)
        end = start + _SNIPPET_CHARS
        snippet = ("…" if start else "") + one_line(text[start:end]) + ("…" if end < len(text) else "")
        return {
            "index": entry.index,
            "kind": entry.item.kind,
            "name": entry.item.name,
            "time": entry.item.time,
            "withdrawn": entry.item.withdrawn,
            "snippet": snippet,
            "matches": as_match_data(query.find(snippet, "snippet")),
        }

    def _build_page(self, reached: int, status: Status) -> Result[ConversationSearchData]:
        budget = ResultBudget.for_call()
        # The true counts take more digits than these.
        budget.reserve(self._format_page([PageItem("", 0)], 0) + " " * 24)
        shown = take_fitting(self.blocks, budget)
        if len(shown) < len(self.blocks):
            reached = shown[-1].after
        damaged = {part.part for part in self.missing}
        data = ConversationSearchData(
            status=status,
            results=self.results[: len(shown)],
            damaged=[as_session_data(session) for session in self.sessions if session.id in damaged],
            searched=reached,
            total=len(self.sessions),
            next_offset=reached if reached < len(self.sessions) else None,
            missing=[part.as_data() for part in self.missing],
        )
        return Result(data, self._format_page(shown, reached))

    def _format_page(self, shown: list[PageItem], reached: int) -> str:
        searched = format_count(max(reached - self.request.offset, 0), "conversation")
        lines = [f"Found in {len(shown)} of {searched} searched, newest first.", *describe_scope()]
        if shown:
            lines.append(wrap_untrusted("\n".join(block.text for block in shown)))
            lines.append(f"Open a hit by its number: {call_text('session_replay', action='show', id='ID', offset=0)}")
        if self.missing:
            lines.append(f"Only in part, or not at all: {format_count(len(self.missing), 'damaged log')}.")
        if reached < len(self.sessions):
            lines.append(f"{len(self.sessions) - reached:,} more: {self.request.as_call('search', reached)}")
        return "\n".join(lines)


def _format_hit(hit: ConversationHitData) -> str:
    label = one_line(f"{hit['kind']} {hit['name'][:60]}") + (" (withdrawn)" if hit["withdrawn"] else "")
    return f"  #{hit['index']} {label}: {hit['snippet']}"
