"""A timeline's items with their indexes, and each tool call tied to its result."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from seehear.replay.rows import MB
from seehear.replay.timeline import Item

# How much may follow a call before it counts as unanswered.
_MAX_HELD_ITEMS = 500
_MAX_HELD_CHARS = 64 * MB


@dataclass
class TimelineEntry:
    """An item at its index. A call has its `result`, and a result has its `call`."""

    index: int
    item: Item
    result: "TimelineEntry | None" = None
    call: "TimelineEntry | None" = None

    def map_texts(self, change: Callable[[str], str]) -> "TimelineEntry":
        """Return the entry with `change` applied to all of its texts, and to those of its other half."""
        return TimelineEntry(
            self.index,
            self.item.map_texts(change),
            result=self.result and self.result.map_texts(change),
            call=self.call and self.call.map_texts(change),
        )


def link_calls(items: Iterable[Item]) -> Iterator[TimelineEntry]:
    """Yield the items in order, each call once its result has been read. Parallel calls are answered in any order."""
    held: deque[TimelineEntry] = deque()
    held_chars = 0
    unanswered: dict[str, deque[TimelineEntry]] = {}
    for index, item in enumerate(items):
        entry = TimelineEntry(index, item)
        if item.kind == "tool":
            # Some models use an id again, and then it means the latest call. Calls with none are answered in order.
            unanswered.setdefault(item.call_id, deque(maxlen=1 if item.call_id else None)).append(entry)
        elif item.kind == "result" and (calls := unanswered.get(item.call_id)):
            call = calls.popleft()
            entry.call = replace(call)
            call.result = TimelineEntry(index, item)
        held.append(entry)
        held_chars += item.chars
        while held and (not _awaits_result(held[0]) or len(held) > _MAX_HELD_ITEMS or held_chars > _MAX_HELD_CHARS):
            first = held.popleft()
            held_chars -= first.item.chars
            if _awaits_result(first) and (calls := unanswered[first.item.call_id]) and calls[0] is first:
                calls.popleft()
            yield first
    yield from held


def _awaits_result(entry: TimelineEntry) -> bool:
    return entry.item.kind == "tool" and entry.result is None
