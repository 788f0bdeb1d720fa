"""The one pager: fitting lists and long texts into a result's budget, and the cursor to the rest.

`take_fitting` serves a tool with one list, whose position is an argument such as `offset`. `fill_page` shares a page
among several lists, whose positions travel in a cursor.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from seehear.errors import ErrorCode, UsageError
from seehear.operations.budget import ResultBudget, text_tokens
from seehear.result import Picture
from seehear.text.quoting import CLOSE, OPEN, wrap_untrusted

Positions = Mapping[str, int]

CLIPPED = " [cut to fit the page]"

_CURSOR_ENTRY = r"[a-z]\d{0,20}-\d{1,12}"
_TEXT_ITEM = re.compile(r".{1,200}(?:\s|\Z)|.{1,200}", re.DOTALL)


@dataclass(frozen=True)
class PageItem:
    """Lines and pictures that stay together. `after` is the list's position once they have been shown."""

    text: str
    after: int
    pictures: Sequence[Picture] = ()


@dataclass(frozen=True)
class Section:
    """A list that only ever grows at its end.

    Attributes:
        key: Its name in a cursor: a letter, and digits if need be.
        noun: What its items are called where those left are counted.
        lead: Whether it is short and goes before the others when room is shared out.
        foreign: Whether its items are words from the medium, to be set apart.
        separator: What stands between its items.
    """

    key: str
    noun: str
    items: Sequence[PageItem]
    heading: str = ""
    lead: bool = False
    foreign: bool = False
    separator: str = "\n"


@dataclass(frozen=True)
class Page:
    """A page's text and pictures, how far each section has now been shown, and how many items are `left` by noun."""

    text: str
    positions: Positions
    left: dict[str, int]
    pictures: list[Picture]


def number_items(texts: Iterable[str]) -> list[PageItem]:
    """Make an item of each text, positioned by its number."""
    return [PageItem(text, number) for number, text in enumerate(texts, 1)]


def split_text(text: str) -> list[PageItem]:
    """Cut a long text between words into items, positioned by character. Join them with no separator."""
    return [PageItem(part[0], part.end()) for part in _TEXT_ITEM.finditer(text)]


def parse_cursor(cursor: str) -> Positions:
    """Return the position of each section that a cursor names, or raise `bad_cursor`."""
    cursor = cursor.strip()
    if cursor in ("", "0"):
        return {}
    if not re.fullmatch(rf"{_CURSOR_ENTRY}(?:\.{_CURSOR_ENTRY})*", cursor, re.ASCII):
        raise UsageError(
            ErrorCode.BAD_CURSOR, f"cursor {cursor!r:.100} is not one that this tool gave. Leave it out to start."
        )
    return {key: int(position) for key, position in (entry.split("-") for entry in cursor.split("."))}


def cursor_text(positions: Positions) -> str:
    return ".".join(f"{key}-{position}" for key, position in positions.items() if position)


def take_fitting(items: Iterable[PageItem], budget: ResultBudget) -> list[PageItem]:
    """Take items while they fit, and count them against `budget`.

    The first is always taken, cut if need be, so that paging moves on. `items` is read only one past the page.
    """
    taken: list[PageItem] = []
    for item in items:
        if not _try_add(item, budget):
            return taken or [_clip(item, budget)]
        taken.append(item)
    return taken


def fit_lines(texts: Iterable[str], budget: ResultBudget) -> list[str]:
    """Return the first of `texts` that `take_fitting` would take."""
    return [item.text for item in take_fitting(number_items(texts), budget)]


def fit_newest(texts: Sequence[str]) -> str:
    """Make a result's whole text of a list that starts with its newest entry, and count those that do not fit."""
    budget = ResultBudget.for_call()
    budget.reserve("And 0000 older ones.")
    lines = fit_lines(texts, budget)
    if older := len(texts) - len(lines):
        lines.append(f"And {older} older ones.")
    return "\n".join(lines)


def fill_page(sections: Sequence[Section], positions: Positions, budget: ResultBudget) -> Page:
    """Fill a page with as much as fits of what `positions` has not shown, and always with something."""
    shares = [
        _SectionShare(section, waiting)
        for section in sections
        if (waiting := [item for item in section.items if item.after > positions.get(section.key, 0)])
    ]
    for share in shares:
        if share.section.lead:
            share.fill(budget)
    # Long subtitles must not keep the transcript off the page, so each kind of list gets an equal part first.
    by_noun = {share.section.noun: share for share in reversed(shares) if not share.section.lead}
    if math.isfinite(budget.tokens) and by_noun:
        tokens_each = budget.tokens / len(by_noun)
        chars_each = budget.chars / len(by_noun)
        for share in by_noun.values():
            share.fill(budget, tokens_each, chars_each)
    for share in shares:
        share.fill(budget)
    if shares and not any(share.shown for share in shares):
        budget.reserve(shares[0].frame)
        shares[0].shown.append(_clip(shares[0].waiting[0], budget))
    return _build_page(shares, positions)


@dataclass
class _SectionShare:
    """The part of one page that a section has."""

    section: Section
    waiting: Sequence[PageItem]
    shown: list[PageItem] = field(default_factory=list)

    def fill(self, budget: ResultBudget, max_tokens: float = math.inf, max_chars: float = math.inf) -> None:
        token_floor = budget.tokens - max_tokens
        char_floor = budget.chars - max_chars
        for item in self.waiting[len(self.shown) :]:
            cost = item.text if self.shown else f"{self.frame}\n{item.text}"
            over_share = budget.tokens - text_tokens(cost) < token_floor or budget.chars - len(cost) < char_floor
            if over_share or not _try_add(replace(item, text=cost), budget):
                return
            self.shown.append(item)

    @property
    def frame(self) -> str:
        """All that the section adds around its items, for counting."""
        return f"\n{self.section.heading}" + (f"\n{OPEN}\n{CLOSE}" if self.section.foreign else "")

    @property
    def text(self) -> str:
        body = self.section.separator.join(item.text for item in self.shown)
        return f"{self.section.heading}\n{wrap_untrusted(body) if self.section.foreign else body}".lstrip("\n")


def _try_add(item: PageItem, budget: ResultBudget) -> bool:
    trial = replace(budget)
    if not (trial.try_add(item.text) and all(trial.try_add_image(each.width, each.height) for each in item.pictures)):
        return False
    budget.reserve(item.text)
    for picture in item.pictures:
        budget.try_add_image(picture.width, picture.height)
    return True


def _clip(item: PageItem, budget: ResultBudget) -> PageItem:
    """Cut an item down to the budget, closing a block of outside words that the cut leaves open."""
    pictures = [picture for picture in item.pictures if budget.try_add_image(picture.width, picture.height)]
    if budget.try_add(item.text):
        return replace(item, pictures=pictures)
    budget.reserve(CLOSE + CLIPPED)
    text = budget.reserve(budget.prefix(item.text))
    closing = f"\n{CLOSE}" if text.count(OPEN) > text.count(CLOSE) else ""
    return PageItem(text + closing + CLIPPED, item.after, pictures)


def _build_page(shares: list[_SectionShare], positions: Positions) -> Page:
    reached = dict(positions)
    left: dict[str, int] = {}
    for share in shares:
        if share.shown:
            reached[share.section.key] = share.shown[-1].after
        if count := len(share.waiting) - len(share.shown):
            left[share.section.noun] = left.get(share.section.noun, 0) + count
    text = "\n\n".join(share.text for share in shares if share.shown)
    return Page(text, reached, left, [picture for share in shares for item in share.shown for picture in item.pictures])
