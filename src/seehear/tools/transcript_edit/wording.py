"""The text of `transcript_edit`'s results."""

from collections.abc import Sequence
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from seehear.operations import ResultBudget, call_text
from seehear.operations.paging import fit_lines, number_items, take_fitting
from seehear.text.quoting import format_count, one_line, quoted, wrap_untrusted
from seehear.timecode import clock, precise_clock
from seehear.tools.transcript_edit.data import ChangeData, EditData

if TYPE_CHECKING:
    from seehear.speech.transcript import Line

_MAX_LINES_SHOWN = 5
_KEPT_FOR_COUNTS = 150
_MAX_CHARACTERS_SHOWN = 300


def describe_edit(edit: EditData) -> str:
    count = edit["count"]
    is_correction = edit["kind"] == "correction"
    if edit["kind"] == "outline":
        effect = "in effect" if count else "replaced by a later one"
    elif not count:
        effect = "not in effect: " + ("the words are not there" if is_correction else "no speaker fits it now")
    elif is_correction and edit["at"] is not None:
        effect = f"at {precise_clock(edit['at'], 1)}"
    else:
        effect = f"in {format_count(count, 'place' if is_correction else 'line')}"
    return f"Edit {edit['id']}, {edit['kind']}: {describe_change(edit['old'], edit['new'])}, {effect}"


def describe_change(old: str, new: str) -> str:
    return f"{quoted(_shorten(old))} -> " * bool(old) + quoted(_shorten(new))


def describe_changes(changes: Sequence[ChangeData], *, dry_run: bool) -> str:
    """Count each change's places, and show them as they read after it: in a dry run all that fit, else a few."""
    budget = ResultBudget.for_call()
    budget.reserve(" " * _KEPT_FOR_COUNTS)
    counts = []
    for change in changes:
        where = "" if change["at"] is None else f" at {precise_clock(change['at'], 1)}"
        others = f" and {change['in_other_tracks']} in other tracks" * bool(change["in_other_tracks"])
        edit = "" if dry_run else f"Edit {change['id']}, correction: "
        count = format_count(change["count"], "place")
        counts.append(f"{edit}{describe_change(change['old'], change['new'])}, in {count}{where}{others}")
    lines = fit_lines(counts, budget)
    if more := len(counts) - len(lines):
        lines.append(f"And {format_count(more, 'more change')}.")
    places = [place for change in changes for place in change["places"]]
    entries = (f"[{precise_clock(place['start'], 1)}] {_shorten(place['after'])}" for place in places)
    shown = list(takewhile(budget.try_add, islice(entries, None if dry_run else _MAX_LINES_SHOWN)))
    lines += [wrap_untrusted("\n".join(shown))] if shown else []
    if more := len(places) - len(shown):
        lines.append(f"Places not shown: {more}.")
    return "\n".join(["Dry run: nothing was stored."] * dry_run + lines)


def show_lines(lines: Sequence["Line"]) -> str:
    shown = (f"[{clock(line.start)}] {_shorten(line.text)}" for line in lines[:_MAX_LINES_SHOWN])
    return wrap_untrusted("\n".join(shown))


def _shorten(text: str) -> str:
    return one_line(text[:_MAX_CHARACTERS_SHOWN]) + ("…" if text[_MAX_CHARACTERS_SHOWN:] else "")


def fit_page(entries: list[str], offset: int, **arguments: object) -> list[str]:
    """Return the entries from `offset` on that fit, and the call for the rest."""

    def point_to_rest(position: int) -> str:
        return f"{len(entries) - position} more: {call_text('transcript_edit', **arguments, offset=position)}"

    if entries and offset >= len(entries):
        return [f"There are only {len(entries)}."]
    budget = ResultBudget.for_call()
    budget.reserve(point_to_rest(len(entries)) * 2)
    page = take_fitting(number_items(entries)[offset:], budget)
    reached = offset + len(page)
    return [item.text for item in page] + ([point_to_rest(reached)] if reached < len(entries) else [])
