"""An entry of a timeline as `.data` gives it."""

from typing import cast

from seehear.replay.arguments import find_diffs, split_arguments
from seehear.replay.entries import TimelineEntry
from seehear.replay.packs import as_entry
from seehear.replay.search import TextQuery
from seehear.tools.session_replay.data import ItemData
from seehear.tools.session_replay.wording import as_match_data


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
