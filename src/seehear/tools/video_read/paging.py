"""Lists that share a page, and the cursor that says how far each has been shown."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from seehear.errors import UsageError
from seehear.operations import Room
from seehear.operations.budget import text_tokens
from seehear.text.quoting import CLOSE, OPEN, fenced

Positions = Mapping[str, int]

_ENTRY = r"[a-z]\d{0,3}-\d{1,12}"
_CLIPPED = " [cut to fit the page]"


@dataclass(frozen=True)
class Item:
    """Some lines that stay together. `after` is the list's position once they have been shown."""

    text: str
    after: int


@dataclass(frozen=True)
class Section:
    """A list that only ever grows at its end. `noun` names its items where those left are counted.

    Sections that `lead` are short and get room first. `foreign` items are words from the medium.
    """

    key: str
    noun: str
    items: Sequence[Item]
    heading: str = ""
    lead: bool = False
    foreign: bool = False


@dataclass(frozen=True)
class Page:
    text: str
    positions: Positions
    left: dict[str, int]


def numbered(texts: Iterable[str]) -> list[Item]:
    return [Item(text, number) for number, text in enumerate(texts, 1)]


def parse_cursor(cursor: str) -> Positions:
    cursor = cursor.strip()
    if cursor in ("", "0"):
        return {}
    if not re.fullmatch(rf"{_ENTRY}(?:\.{_ENTRY})*", cursor, re.ASCII):
        raise UsageError(
            "bad_cursor", f"cursor {cursor!r:.100} is not one that video_read gave. Leave it out to start."
        )
    return {key: int(position) for key, position in (entry.split("-") for entry in cursor.split("."))}


def cursor_text(positions: Positions) -> str:
    return ".".join(f"{key}-{position}" for key, position in positions.items() if position)


@dataclass
class _Filling:
    section: Section
    waiting: Sequence[Item]
    shown: list[str] = field(default_factory=list)

    def take(self, room: Room, most_tokens: float = math.inf, most_chars: float = math.inf) -> None:
        floor_tokens, floor_chars = room.tokens - most_tokens, room.chars - most_chars
        for item in self.waiting[len(self.shown) :]:
            cost = item.text if self.shown else f"{self.frame}\n{item.text}"
            over_share = room.tokens - text_tokens(cost) < floor_tokens or room.chars - len(cost) < floor_chars
            if over_share or not room.take(cost):
                return
            self.shown.append(item.text)

    @property
    def frame(self) -> str:
        """All that the section adds around its items, for counting."""
        return f"\n{self.section.heading}" + (f"\n{OPEN}\n{CLOSE}" if self.section.foreign else "")

    @property
    def text(self) -> str:
        body = "\n".join(self.shown)
        return f"{self.section.heading}\n{fenced(body) if self.section.foreign else body}".lstrip("\n")


def fill_page(sections: Sequence[Section], positions: Positions, room: Room) -> Page:
    """As much as fits of what `positions` has not shown, and always something."""
    fillings = [
        _Filling(section, waiting)
        for section in sections
        if (waiting := [item for item in section.items if item.after > positions.get(section.key, 0)])
    ]
    for filling in fillings:
        if filling.section.lead:
            filling.take(room)
    # Long subtitles must not keep the transcript off the page, so each kind of list gets a share first.
    sharing = {filling.section.noun: filling for filling in reversed(fillings) if not filling.section.lead}
    if math.isfinite(room.tokens) and sharing:
        tokens, chars = room.tokens / len(sharing), room.chars / len(sharing)
        for filling in sharing.values():
            filling.take(room, tokens, chars)
    for filling in fillings:
        filling.take(room)
    if fillings and not any(filling.shown for filling in fillings):
        room.spend(fillings[0].frame + _CLIPPED)
        fillings[0].shown.append(room.prefix(fillings[0].waiting[0].text) + _CLIPPED)
    return _page(fillings, positions)


def _page(fillings: list[_Filling], positions: Positions) -> Page:
    reached, left = dict(positions), dict[str, int]()
    for filling in fillings:
        if filling.shown:
            reached[filling.section.key] = filling.waiting[len(filling.shown) - 1].after
        if count := len(filling.waiting) - len(filling.shown):
            left[filling.section.noun] = left.get(filling.section.noun, 0) + count
    return Page("\n\n".join(filling.text for filling in fillings if filling.shown), reached, left)
