"""Lists of the library's media as text, in which a folder is given once."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from seehear.operations import ResultBudget
from seehear.operations.paging import PageItem, take_fitting
from seehear.result import Picture
from seehear.text.quoting import CLOSE, OPEN, one_line, quoted, shorten

if TYPE_CHECKING:
    from seehear.search.library import Medium, Selection

_MAX_TITLE_CHARACTERS = 120
_MAX_SPEAKERS_NAMED = 20


@dataclass(frozen=True)
class Entry:
    """One entry of a list. One with no `facts` stands under the heading of the entry before, if of the same medium.

    Attributes:
        facts: What follows the medium's name and date in the heading.
        label: What goes before the name.
    """

    medium: "Medium"
    facts: str = ""
    lines: Sequence[str] = ()
    label: str = ""
    pictures: Sequence[Picture] = ()


def render_entries(
    heading: str,
    entries: Sequence[Entry],
    write_rest: Callable[[int], str],
    budget: ResultBudget | None = None,
) -> tuple[str, list[PageItem]]:
    """Return the text of the entries that fit, and those. `write_rest` tells of what follows so many entries."""
    budget = budget or ResultBudget.for_call()
    budget.reserve(f"{heading}\n{OPEN}\n{CLOSE}\n{write_rest(0)}000")
    shown = take_fitting(_make_items(entries), budget)
    block = [OPEN, *(item.text for item in shown), CLOSE] if shown else []
    return "\n".join(filter(None, [heading, *block, write_rest(len(shown))])), shown


def describe_selection(selection: "Selection") -> str:
    """Return the filters in words that follow a noun, with the days as they were understood."""
    parts = {
        "named": selection.name and quoted(selection.name),
        "with": selection.speaker and quoted(selection.speaker),
        "since": selection.since,
        "until": selection.until,
    }
    return "".join(f" {word} {value}" for word, value in parts.items() if value)


def explain_empty_selection(selection: "Selection", media: Sequence["Medium"]) -> str:
    """Say that none of `media` passes, and what would."""
    dates = [medium.date for medium in media]
    text = f"Nothing{describe_selection(selection)} among {len(media):,} dated {min(dates)} to {max(dates)}."
    if not selection.speaker:
        return text
    speakers = Counter(speaker for medium in media for speaker in medium.speakers).most_common(_MAX_SPEAKERS_NAMED)
    known = ", ".join(quoted(speaker) for speaker, _ in speakers) or "none"
    return f"{text} Speakers: {known}. transcript_edit gives them names."


def _make_items(entries: Sequence[Entry]) -> Iterator[PageItem]:
    folder = ""
    previous = None
    for number, entry in enumerate(entries, 1):
        medium = entry.medium
        own_folder, name = ("", medium.location) if medium.is_url else os.path.split(medium.location)
        lines = [one_line(f"In {os.path.join(own_folder, '')}")] if own_folder not in ("", folder) else []  # noqa: PTH118
        folder = own_folder or folder
        if entry.facts or medium is not previous:
            title = "" if name.startswith(f"{medium.title}.") else shorten(medium.title, _MAX_TITLE_CHARACTERS)
            marks = (f" {quoted(title)}" if title else "") + (" (file is gone)" if medium.gone else "")
            facts = f"| {medium.date} {entry.facts}" if medium.date else entry.facts
            lines.append(f"{entry.label}{one_line(name)}{marks} {facts}".rstrip())
        previous = medium
        yield PageItem("\n".join([*lines, *entry.lines]), number, entry.pictures)
