"""Lists that share a page, and the cursor that says how far each has been shown."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from seehear.errors import UsageError
from seehear.operations import ResultBudget
from seehear.operations.budget import text_tokens
from seehear.text.quoting import CLOSE, OPEN, wrap_untrusted

Positions = Mapping[str, int]

_ENTRY = r"[a-z]\d{0,3}-\d{1,12}"
_CLIPPED = " [cut to fit the page]"


@dataclass(frozen=True)
class PageItem:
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
    items: Sequence[PageItem]
    heading: str = ""
    lead: bool = False
    foreign: bool = False


@dataclass(frozen=True)
class Page:
    text: str
    positions: Positions
    left: dict[str, int]


def numbered(texts: Iterable[str]) -> list[PageItem]:
    return [PageItem(text, number) for number, text in enumerate(texts, 1)]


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
    waiting: Sequence[PageItem]
    shown: list[str] = field(default_factory=list)

    def take(self, budget: ResultBudget, most_tokens: float = math.inf, most_chars: float = math.inf) -> None:
        floor_tokens, floor_chars = budget.tokens - most_tokens, budget.chars - most_chars
        for item in self.waiting[len(self.shown) :]:
            cost = item.text if self.shown else f"{self.frame}\n{item.text}"
            over_share = budget.tokens - text_tokens(cost) < floor_tokens or budget.chars - len(cost) < floor_chars
            if over_share or not budget.try_add(cost):
                return
            self.shown.append(item.text)

    @property
    def frame(self) -> str:
        """All that the section adds around its items, for counting."""
        return f"\n{self.section.heading}" + (f"\n{OPEN}\n{CLOSE}" if self.section.foreign else "")

    @property
    def text(self) -> str:
        body = "\n".join(self.shown)
        return f"{self.section.heading}\n{wrap_untrusted(body) if self.section.foreign else body}".lstrip("\n")


def fill_page(sections: Sequence[Section], positions: Positions, budget: ResultBudget) -> Page:
    """As much as fits of what `positions` has not shown, and always something."""
    fillings = [
        _Filling(section, waiting)
        for section in sections
        if (waiting := [item for item in section.items if item.after > positions.get(section.key, 0)])
    ]
    for filling in fillings:
        if filling.section.lead:
            filling.take(budget)
    # Long subtitles must not keep the transcript off the page, so each kind of list gets a share first.
    sharing = {filling.section.noun: filling for filling in reversed(fillings) if not filling.section.lead}
    if math.isfinite(budget.tokens) and sharing:
        tokens, chars = budget.tokens / len(sharing), budget.chars / len(sharing)
        for filling in sharing.values():
            filling.take(budget, tokens, chars)
    for filling in fillings:
        filling.take(budget)
    if fillings and not any(filling.shown for filling in fillings):
        budget.reserve(fillings[0].frame + _CLIPPED)
        fillings[0].shown.append(budget.prefix(fillings[0].waiting[0].text) + _CLIPPED)
    return _page(fillings, positions)


def _page(fillings: list[_Filling], positions: Positions) -> Page:
    reached, left = dict(positions), dict[str, int]()
    for filling in fillings:
        if filling.shown:
            reached[filling.section.key] = filling.waiting[len(filling.shown) - 1].after
        if count := len(filling.waiting) - len(filling.shown):
            left[filling.section.noun] = left.get(filling.section.noun, 0) + count
    return Page("\n\n".join(filling.text for filling in fillings if filling.shown), reached, left)
